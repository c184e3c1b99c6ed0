//! The batch script that OpenClaw's task runs: `set` lines, perhaps a `cd`, then the command.

use std::path::Path;
use std::sync::Arc;

use crate::service::{Flaw, Service, Source, Syntax, Variable, Word};

pub fn read(service: &mut Service) -> Result<(), Flaw> {
    let source = Source::read_narrow(service.file())?;
    service.sources.push(source.clone());
    parse(service, &source);
    Ok(())
}

/// For a task that runs a command line of its own.
pub fn read_command(service: &mut Service, line: String) -> Result<(), Flaw> {
    parse(service, &Source::decode(Path::new(""), line.into_bytes())?);
    Ok(())
}

fn parse(service: &mut Service, source: &Arc<Source>) {
    for (start, whole) in source.lines() {
        let line = whole.trim_start().trim_start_matches('@');
        let place = source.at(start..start + whole.len());
        let (verb, rest) = line.split_once(' ').unwrap_or((line, ""));
        match verb.to_lowercase().as_str() {
            _ if is_guard(line) => service.guard = Some(place),
            "set" => {
                let rest = &*without_carets(rest.trim_start());
                let assignment =
                    rest.strip_prefix('"').and_then(|rest| rest.rsplit_once('"')).map_or(rest, |(inner, _)| inner);
                if let Some((name, value)) = assignment.split_once('=') {
                    let value = value.replace("%%", "%").replace("^\"", "\"").replace("^!", "!").replace("^^", "^");
                    let name = name.to_uppercase().replace("%%", "%");
                    service.variables.push(Variable { name, value, place, syntax: Syntax::Batch });
                }
            }
            "cd" => service.folder = Some(rest.trim_start_matches("/d").trim().trim_matches('"').into()),
            "" | "echo" | "rem" | "chcp" | "setlocal" | "title" => {}
            _ if line.starts_with(':') => {}
            // Of a script that its owner has extended, the line that starts the gateway is the one that matters.
            _ if service.starts_gateway() => {}
            _ => {
                service.command = words(source, start + whole.len() - line.len(), line);
                service.start = Some(place);
            }
        }
    }
}

/// The words of a line, up to a redirection or another command.
fn words(source: &Arc<Source>, start: usize, line: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut rest = line;
    while rest.starts_with(|c| !"<>|&".contains(c)) && !rest.starts_with("2>") {
        let mut quoted = false;
        let length = rest.find(|c: char| {
            quoted ^= c == '"';
            !quoted && (c.is_whitespace() || "<>|&".contains(c))
        });
        let (raw, after) = rest.split_at(length.unwrap_or(rest.len()));
        let at = start + line.len() - rest.len();
        words.push(Word {
            value: without_quotes(raw).replace("%%", "%").replace("^!", "!"),
            place: source.at(at..at + raw.len()),
            syntax: Some(Syntax::Batch),
            is_known: !raw.replace("%%", "").contains('%') && (raw.is_ascii() || !source.has_stray_bytes()),
        });
        rest = after.trim_start();
    }
    words
}

fn is_guard(line: &str) -> bool {
    line.strip_suffix(crate::service::GUARD).is_some_and(|start| start.ends_with("& rem "))
}

/// Outside quotes, a caret makes text of the operator after it.
fn without_carets(line: &str) -> String {
    let plain = |part: &str| {
        ["&", "|", "<", ">"].iter().fold(part.to_owned(), |part, mark| part.replace(&format!("^{mark}"), mark))
    };
    let parts = line.split('"').enumerate();
    parts
        .map(|(position, part)| if position % 2 == 0 { plain(part) } else { part.to_owned() })
        .collect::<Vec<_>>()
        .join("\"")
}

/// Inside quotes, two quotes stand for one.
fn without_quotes(raw: &str) -> String {
    let (mut word, mut quoted, mut chars) = (String::new(), false, raw.chars().peekable());
    while let Some(c) = chars.next() {
        if c != '"' || (quoted && chars.next_if_eq(&'"').is_some()) {
            word.push(c);
        } else {
            quoted = !quoted;
        }
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_ends_in_the_guards_name_is_no_guard() {
        assert!(is_guard("echo off & clawdoctor <nul & rem clawdoctor-guard"));
        assert!(!is_guard("openclaw gateway --profile clawdoctor-guard"));
    }

    #[test]
    fn a_quote_in_a_value_reads_back_as_we_write_it() {
        assert_eq!(without_quotes(r#""a ""b"" c""#), r#"a "b" c"#);
        assert_eq!(without_quotes(r#""""#), "");
        assert_eq!(without_carets(r#""A=^&"b^&c""#), r#""A=^&"b&c""#);
    }
}
