//! One forgiving pass over the outermost object or list, noting each slip on the way.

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
    if rest.starts_with("//") {
        Some(line_length(rest))
    } else if let Some(comment) = rest.strip_prefix("/*") {
        Some(comment.find("*/")? + 4)
    } else {
        rest.chars().next().filter(|c| c.is_whitespace() || *c == '\u{feff}').map(char::len_utf8)
    }
}

pub(super) fn line_length(rest: &str) -> usize {
    rest.find(['\r', '\n']).unwrap_or(rest.len())
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\0' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}')
}

/// Scans from the opening bracket at `at` and gives the end of its closing one, or `None` at anything it cannot explain.
pub(super) fn scan(text: &str, mut at: usize, fixes: &mut Vec<Fix>) -> Option<usize> {
    let (mut closers, mut expecting) = (Vec::new(), Expecting::Value);
    let (mut value_end, mut key) = (at, "");
    loop {
        let rest = &text[at..];
        if let Some(length) = trivia(rest) {
            at += length;
            continue;
        }
        let c = rest.chars().next()?;
        let mut length = c.len_utf8();
        let mut fix = |slip, span, text: &str| fixes.push(Fix { slip, span, text: text.to_owned() });
        if let Some(plain) = [('，', ","), ('：', ":")].iter().find_map(|(wide, plain)| (*wide == c).then_some(plain))
        {
            fix(Slip::OddCharacter, at..at + length, plain);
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
                    strings::scan(text, at, key, fixes)?
                } else {
                    word(rest, at, is_key, fixes)
                };
                value_end = at + length;
                expecting = if is_key { Expecting::Colon } else { Expecting::Comma };
                if is_key {
                    key = &rest[..length];
                }
            }
        }
        at += length;
    }
}

/// The length of a bare key, a number or a keyword.
fn word(rest: &str, at: usize, is_key: bool, fixes: &mut Vec<Fix>) -> usize {
    let ends = |c: char| c.is_whitespace() || is_invisible(c) || strings::opens(c) || ",，:：{}[]/#".contains(c);
    let length = rest.char_indices().skip(1).find(|(_, c)| ends(*c)).map_or(rest.len(), |(end, _)| end);
    let meant = match &rest[..length] {
        "True" | "TRUE" => Some("true"),
        "False" | "FALSE" => Some("false"),
        "None" | "Null" | "NULL" => Some("null"),
        _ => None,
    };
    fixes.extend(meant.filter(|_| !is_key).map(|text| Fix {
        slip: Slip::Keyword,
        span: at..at + length,
        text: text.to_owned(),
    }));
    length
}
