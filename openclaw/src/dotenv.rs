//! `.env` files, read by the rules of the Node package that OpenClaw uses.
//!
//! The Rust crates follow the shell instead: they expand `$NAME`, and stop at a line they do not like.

use std::path::Path;

use crate::config::{LINE_ENDS, is_space};
use crate::files::{self, MIB, Optional};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assignment {
    pub name: String,
    pub value: String,
    pub line: usize,
}

/// The assignments of a file in order; of two with one name, the last counts. A missing file has none.
pub fn read(path: &Path) -> Result<Vec<Assignment>, files::Error> {
    let bytes = files::read(path, 8 * MIB).optional()?.unwrap_or_default();
    Ok(parse(&encoding_rs::UTF_8.decode(&bytes).0))
}

pub fn parse(text: &str) -> Vec<Assignment> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut assignments = Vec::new();
    let (mut rest, mut line) = (text.as_str(), 1);
    while !rest.is_empty() {
        let lines_until = |later: &str| rest[..rest.len() - later.len()].matches('\n').count();
        let mut after = skip_space(rest);
        let exported = after.strip_prefix("export").and_then(|name| name.strip_prefix(is_space)).map(skip_space);
        if let Some((start, (name, assigned))) =
            exported.into_iter().chain([after]).find_map(|start| Some((start, split_name(start)?)))
        {
            let (value, remainder) = split_value(assigned);
            assignments.push(Assignment { name: name.to_owned(), value, line: line + lines_until(start) });
            after = remainder;
        }
        let next = after.split_once(LINE_ENDS).map_or("", |(_, next)| next);
        line += lines_until(next);
        rest = next;
    }
    assignments
}

fn skip_space(text: &str) -> &str {
    text.trim_start_matches(is_space)
}

/// Splits off `NAME =` or `NAME: `.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let after = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-'));
    let name = &text[..text.len() - after.len()];
    let value = skip_space(after).strip_prefix('=').or_else(|| after.strip_prefix(':')?.strip_prefix(is_space))?;
    (!name.is_empty()).then_some((name, value))
}

/// Splits off a value: quoted, perhaps over several lines, or bare up to a `#`.
fn split_value(text: &str) -> (String, &str) {
    // A quoted one may even start on a later line.
    let ahead = skip_space(text);
    let quote = ahead.chars().next().filter(|c| matches!(c, '"' | '\'' | '`'));
    let closed = quote.and_then(|quote| closed_at(ahead, quote)).map(|end| text.len() - ahead.len() + end);
    let end = closed.or_else(|| text.find(['#', '\n'])).unwrap_or(text.len());
    let raw = text[..end].trim_matches(is_space);
    let inner = quote.and_then(|quote| raw.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(raw);
    let value = if quote == Some('"') { inner.replace("\\n", "\n").replace("\\r", "\r") } else { inner.to_owned() };
    (value, &text[end..])
}

/// The end of a quoted value: the last quote that only a comment follows on its line, up to the first without a backslash.
fn closed_at(text: &str, quote: char) -> Option<usize> {
    let mut end = None;
    for (at, _) in text.match_indices(quote).skip(1) {
        let next = text[at + 1..].chars().find(|c| !is_space(*c) || LINE_ENDS.contains(c));
        if next.is_none_or(|next| next == '#' || LINE_ENDS.contains(&next)) {
            end = Some(at + 1);
        }
        if !text[..at].ends_with('\\') {
            break;
        }
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_spelling_that_node_reads() {
        let text = "\u{feff}A=1\r\n# note\r\nexport B = two words # why\nC='x # $y'\nD=\"l1\\nl2\"\nnonsense\n\
                    E=\"first\nsecond\"\nF: colon\nG=\nH=\"open";
        let found: Vec<_> = parse(text).into_iter().map(|a| format!("{}:{}={}", a.line, a.name, a.value)).collect();
        let expected = [
            "1:A=1",
            "3:B=two words",
            "4:C=x # $y",
            "5:D=l1\nl2",
            "7:E=first\nsecond",
            "9:F=colon",
            "10:G=",
            "11:H=\"open",
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn reads_the_odd_cases_as_node_does() {
        let cases: [(&str, &[&str]); 7] = [
            ("A:\tone\nB=\n  'two'\nC:\nthree\nD=\nE=four", &["A=one", "B=two", "C=three", "D=", "E=four"]),
            ("export = 1\nexport export=2", &["export=1", "export=2"]),
            ("# pasted\u{2028}A=1", &["A=1"]),
            ("A='1'\u{2029}B=2\u{2028}C=3", &["A=1", "B=2\u{2028}C=3"]),
            ("A\n=1", &["A=1"]),
            ("A=\"C:\\#dir\\\"\nB=\"2\"", &["A=C:\\#dir\\", "B=2"]),
            ("A='open # why", &["A='open"]),
        ];
        for (text, expected) in cases {
            let found: Vec<_> = parse(text).iter().map(|found| format!("{}={}", found.name, found.value)).collect();
            assert_eq!(found, expected, "{text:?}");
        }
    }
}
