//! Strings as word processors and Windows users write them.

use super::{Fix, Slip};

const CURLY_DOUBLE: [char; 3] = ['“', '”', '„'];
const CURLY_SINGLE: [char; 3] = ['‘', '’', '‚'];

pub(super) fn opens(c: char) -> bool {
    matches!(c, '"' | '\'') || CURLY_DOUBLE.contains(&c) || CURLY_SINGLE.contains(&c)
}

/// The length of the string at `at`, which is the value of `key` or follows it.
pub(super) fn scan(text: &str, at: usize, key: &str, fixes: &mut Vec<Fix>) -> Option<usize> {
    let open = text[at..].chars().next()?;
    let body = &text[at + open.len_utf8()..];
    let is_double = open == '"' || CURLY_DOUBLE.contains(&open);
    let (straight, curly) = if is_double { ('"', CURLY_DOUBLE) } else { ('\'', CURLY_SINGLE) };
    let is_path = is_raw_windows_path(body, straight, key);

    let plain_end = (open == straight && !is_path).then(|| closing_quote(body, straight)).flatten();
    let line = body.char_indices().take_while(|(_, c)| !matches!(c, '\r' | '\n'));
    let mut ends = line.clone().filter(|(_, c)| *c == straight || curly.contains(c));
    let (end, close) = (plain_end.filter(|end| may_follow(&body[end + 1..])).map(|end| (end, straight)))
        .or_else(|| ends.find(|(end, c)| *c == straight || may_follow(&body[end + c.len_utf8()..])))
        .filter(|(_, close)| *close != straight || open != straight || is_path)
        .or(plain_end.map(|end| (end, straight)))
        // With the comma after it missing too, the first curly quote is all there is to go by.
        .or_else(|| line.clone().find(|(_, c)| open != straight && curly.contains(c)))?;

    let length = open.len_utf8() + end + close.len_utf8();
    let inner = if is_path { doubled(&body[..end]) } else { body[..end].to_owned() };
    let is_curly = open != straight || close != straight;
    if is_curly || is_path {
        let quote = if is_curly && !inner.contains('"') { '"' } else { straight };
        let slip = if is_curly { Slip::CurlyQuotes } else { Slip::Backslashes };
        fixes.push(Fix { slip, span: at..at + length, text: format!("{quote}{inner}{quote}") });
    }
    Some(length)
}

/// Where JSON5 itself ends the string.
fn closing_quote(body: &str, quote: char) -> Option<usize> {
    let mut escaped = false;
    let (end, last) = body.char_indices().find(|&(_, c)| {
        let ends = !escaped && (c == quote || c == '\n');
        escaped = (c == '\\' && !escaped) || (c == '\r' && escaped);
        ends
    })?;
    (last == quote).then_some(end)
}

/// Whether `rest` goes on as it may after a string.
fn may_follow(rest: &str) -> bool {
    let rest = rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
    rest.starts_with([',', '，', ':', '：', '}', ']', '\n']) || rest.starts_with("//") || rest.starts_with("/*")
}

/// JSON5 accepts most of these, and quietly drops the backslashes.
fn is_raw_windows_path(body: &str, quote: char, key: &str) -> bool {
    let body = &body[..body.find([quote, '\n']).unwrap_or(body.len())];
    let after_root = match body.as_bytes() {
        [drive, b':', b'\\', ..] if drive.is_ascii_alphabetic() => &body[2..],
        [b'~' | b'.', b'\\', ..] => &body[1..],
        [b'\\', b'\\', host, ..] if host.is_ascii_alphanumeric() => body[2..].trim_start_matches(|c| c != '\\'),
        [b'%', ..] => body[1..].split_once('%').map_or("", |(_, rest)| rest),
        _ => "",
    };
    // `Q:\nWhy?` is a prompt. It takes an escape that nobody means, or a key that asks for a path.
    let has_odd_escape =
        after_root.split('\\').skip(1).any(|part| !part.starts_with(['n', 'r', 't']) && !part.is_empty());
    let key = key.to_lowercase();
    let wants_path =
        ["workspace", "dir", "path", "file", "store", "command", "cwd", "root"].iter().any(|word| key.contains(word));
    after_root.starts_with('\\') && !after_root.starts_with("\\\\") && (has_odd_escape || wants_path)
}

/// Doubles each single backslash, and the two that start a network path.
fn doubled(path: &str) -> String {
    let network = if path.starts_with("\\\\") { "\\\\" } else { "" };
    network.to_owned() + &path.replace("\\\\", "\\").replace('\\', "\\\\")
}
