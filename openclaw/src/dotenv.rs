//! `.env` files, read by the rules of the Node package that OpenClaw uses.
//!
//! The Rust crates follow the shell instead: they expand `$NAME`, and stop at a line they do not like.

use std::path::Path;

use crate::config::is_space;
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
        if let Some((name, after)) = name(rest) {
            let (value, after) = value(after);
            assignments.push(Assignment { name: name.to_owned(), value, line });
            line += rest[..rest.len() - after.len()].matches('\n').count();
            rest = after;
        }
        rest = rest.split_once('\n').map_or("", |(_, next)| next);
        line += 1;
    }
    assignments
}

fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches(|c| c != '\n' && is_space(c))
}

/// Splits `export NAME =` or `NAME: ` off the start of a line.
fn name(line: &str) -> Option<(&str, &str)> {
    let line = skip_blanks(line);
    let line = line.strip_prefix("export").filter(|rest| rest.starts_with([' ', '\t'])).map_or(line, skip_blanks);
    let after = line.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-'));
    let name = &line[..line.len() - after.len()];
    let value = skip_blanks(after).strip_prefix('=').or_else(|| after.strip_prefix(':')?.strip_prefix(is_space))?;
    (!name.is_empty()).then_some((name, skip_blanks(value)))
}

/// Splits off a value: quoted, perhaps over several lines, or bare up to a `#`.
fn value(text: &str) -> (String, &str) {
    // A quoted one may even start on a later line.
    let ahead = text.trim_start_matches(is_space);
    let quote = ahead.chars().next().filter(|c| matches!(c, '"' | '\'' | '`'));
    let closed = quote.and_then(|quote| closed_at(ahead, quote)).map(|end| text.len() - ahead.len() + end);
    let end = closed.or_else(|| text.find(['#', '\n'])).unwrap_or(text.len());
    let raw = text[..end].trim_matches(is_space);
    let inner = quote.and_then(|quote| raw.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(raw);
    let value = if quote == Some('"') { inner.replace("\\n", "\n").replace("\\r", "\r") } else { inner.to_owned() };
    (value, &text[end..])
}

/// The end of a quoted value, provided that only a comment follows it on its line.
fn closed_at(text: &str, quote: char) -> Option<usize> {
    let (at, _) = text.match_indices(quote).skip(1).find(|(at, _)| !text[..*at].ends_with('\\'))?;
    matches!(skip_blanks(&text[at + 1..]).chars().next(), None | Some('#' | '\n')).then_some(at + 1)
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
    fn a_value_may_follow_a_tab_or_a_line_break() {
        let found = parse("A:\tone\nB=\n  'two'\nC:\nthree\nD=\nE=four");
        let pairs: Vec<_> = found.iter().map(|found| (found.name.as_str(), found.value.as_str())).collect();
        assert_eq!(pairs, [("A", "one"), ("B", "two"), ("C", "three"), ("D", ""), ("E", "four")]);
    }
}
