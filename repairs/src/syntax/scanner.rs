//! One forgiving pass over the outermost object or list, noting each slip on the way.

use openclaw::config::{LINE_ENDS, comment_length, is_space};

use super::{Fix, Slip, strings};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Expecting {
    /// A key in an object, a value in a list, or the closing bracket.
    Member,
    Colon,
    Value,
    Comma,
}

/// The length of the white space or comment that starts `rest`.
pub(super) fn trivia(rest: &str) -> Option<usize> {
    comment_length(rest).or_else(|| rest.chars().next().filter(|c| is_space(*c)).map(char::len_utf8))
}

pub(super) fn line_length(rest: &str) -> usize {
    rest.find(LINE_ENDS).unwrap_or(rest.len())
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\0' | '\u{85}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}')
}

/// Scans from the opening bracket at `at` and gives the end of its closing one, or `None` at anything it cannot explain.
pub(super) fn scan(text: &str, mut at: usize, fixes: &mut Vec<Fix>) -> Option<usize> {
    let (mut closers, mut expecting) = (Vec::new(), Expecting::Value);
    let (mut value_end, mut wants_path) = (at, false);
    loop {
        let rest = &text[at..];
        if let Some(length) = trivia(rest) {
            at += length;
            continue;
        }
        let c = rest.chars().next()?;
        let mut length = c.len_utf8();
        let mut fix = |slip, span, text: &str| fixes.push(Fix { slip, span, text: text.to_owned() });
        match c {
            '，' => fix(Slip::OddCharacter, at..at + length, ","),
            '：' => fix(Slip::OddCharacter, at..at + length, ":"),
            _ => {}
        }
        let in_object = closers.last() == Some(&'}');
        match (c, expecting) {
            _ if is_invisible(c) => fix(Slip::OddCharacter, at..at + length, ""),
            ('#', Expecting::Member | Expecting::Comma) => {
                fix(Slip::HashComment, at..at + 1, "//");
                length = line_length(rest);
            }
            (',' | '，', Expecting::Comma) => expecting = Expecting::Member,
            // In a list it may stand for a value that got lost.
            (',', Expecting::Member) if in_object => fix(Slip::ExtraComma, at..at + 1, ""),
            (':' | '：', Expecting::Colon) => expecting = Expecting::Value,
            ('}' | ']', Expecting::Member | Expecting::Comma) if closers.pop() == Some(c) => {
                (expecting, value_end) = (Expecting::Comma, at + 1);
                if closers.is_empty() {
                    return Some(value_end);
                }
            }
            ('}' | ']' | ',' | '，' | ':' | '：', _) | (_, Expecting::Colon) => return None,
            (_, Expecting::Comma) if value_end == at && !text[..at].ends_with(['}', ']']) => return None,
            (_, Expecting::Comma) => {
                fix(Slip::MissingComma, value_end..value_end, ",");
                (expecting, length) = (Expecting::Member, 0);
            }
            ('{' | '[', _) => {
                closers.push(if c == '{' { '}' } else { ']' });
                expecting = Expecting::Member;
            }
            _ => {
                let is_key = in_object && expecting == Expecting::Member;
                length = if strings::opens(c) {
                    strings::scan(text, at, wants_path, fixes)?
                } else {
                    word(rest, at, is_key, fixes)
                };
                value_end = at + length;
                expecting = if is_key { Expecting::Colon } else { Expecting::Comma };
                if is_key {
                    wants_path = strings::names_a_path(&rest[..length]);
                }
            }
        }
        at += length;
    }
}

/// The length of a bare key, a number or a keyword.
fn word(rest: &str, at: usize, is_key: bool, fixes: &mut Vec<Fix>) -> usize {
    let ends = |c: char| is_space(c) || is_invisible(c) || strings::opens(c) || ",，:：{}[]/#".contains(c);
    let length = rest.char_indices().skip(1).find(|(_, c)| ends(*c)).map_or(rest.len(), |(end, _)| end);
    let word = &rest[..length];
    let meant = if is_key {
        needs_quotes(word).then(|| (Slip::BareKey, format!("\"{word}\"")))
    } else {
        keyword(word).map(|keyword| (Slip::Keyword, keyword.to_owned()))
    };
    fixes.extend(meant.map(|(slip, text)| Fix { slip, span: at..at + length, text }));
    length
}

/// Whether a key is a name such as `voice-call`, an id or `*`, which JSON5 takes only in quotes.
fn needs_quotes(key: &str) -> bool {
    let is_mark = |c: char| "-.*+@".contains(c);
    key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || is_mark(c))
        && (key.contains(is_mark) || key.starts_with(|c: char| c.is_ascii_digit()))
}

fn keyword(word: &str) -> Option<&'static str> {
    match word {
        "True" | "TRUE" => Some("true"),
        "False" | "FALSE" => Some("false"),
        "None" | "Null" | "NULL" => Some("null"),
        _ => None,
    }
}
