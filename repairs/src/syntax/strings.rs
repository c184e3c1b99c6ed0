//! Strings as word processors and Windows users write them.

use super::{Fix, Slip};

const CURLY_DOUBLE: [char; 3] = ['“', '”', '„'];
const CURLY_SINGLE: [char; 3] = ['‘', '’', '‚'];
/// Windows' own limit, and as far as a string is read to see whether it is a path.
const LONGEST_PATH: usize = 260;

pub(super) fn opens(c: char) -> bool {
    matches!(c, '"' | '\'') || CURLY_DOUBLE.contains(&c) || CURLY_SINGLE.contains(&c)
}

pub(super) fn names_a_path(key: &str) -> bool {
    let key = key.to_lowercase();
    ["workspace", "dir", "path", "file", "store", "command", "cwd", "root"].iter().any(|word| key.contains(word))
}

/// The length of the string at `at`. `wants_path` is what [`names_a_path`] says of the key before it.
pub(super) fn scan(text: &str, at: usize, wants_path: bool, fixes: &mut Vec<Fix>) -> Option<usize> {
    let open = text[at..].chars().next()?;
    let body = &text[at + open.len_utf8()..];
    let is_double = open == '"' || CURLY_DOUBLE.contains(&open);
    let (straight, curly) = if is_double { ('"', CURLY_DOUBLE) } else { ('\'', CURLY_SINGLE) };
    let is_path = is_raw_windows_path(body, straight, wants_path);

    let is_plain = open == straight && !is_path;
    let plain_end = is_plain.then(|| closing_quote(body, straight)).flatten().map(|end| (end, straight));
    let mut quotes = (body.char_indices().take_while(|(_, c)| !matches!(c, '\r' | '\n')))
        .filter(|(_, c)| *c == straight || curly.contains(c));
    let is_followed = |&(end, close): &(usize, char)| may_follow(&body[end + close.len_utf8()..]);
    let (end, close) = match plain_end {
        Some(end) if is_followed(&end) => end,
        _ => match quotes.clone().find(|quote| quote.1 == straight || is_followed(quote)) {
            Some((_, close)) if is_plain && close == straight => plain_end?,
            Some(quote) => quote,
            // With the comma after it missing too, the first curly quote is all there is to go by.
            None if open != straight => quotes.next()?,
            None => plain_end?,
        },
    };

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
fn is_raw_windows_path(body: &str, quote: char, wants_path: bool) -> bool {
    let body = &body[..body.floor_char_boundary(LONGEST_PATH)];
    let body = &body[..body.find([quote, '\n']).unwrap_or(body.len())];
    let after_root = match body.as_bytes() {
        [drive, b':', b'\\', ..] if drive.is_ascii_alphabetic() => &body[2..],
        [b'~' | b'.', b'\\', ..] => &body[1..],
        [b'\\', b'\\', host, ..] if host.is_ascii_alphanumeric() => body[2..].trim_start_matches(|c| c != '\\'),
        [b'%', ..] => body[1..].split_once('%').map_or("", |(_, rest)| rest),
        _ => "",
    };
    // `Q:\nWhy?` is a prompt. It takes an escape that nobody means, or a key that asks for a path.
    after_root.starts_with('\\') && !after_root.starts_with("\\\\") && (wants_path || has_odd_escape(after_root))
}

fn has_odd_escape(text: &str) -> bool {
    let is_meant = |escape: &str| match escape.as_bytes() {
        [b'u', code @ ..] => code.get(..4).is_some_and(|code| code.iter().all(u8::is_ascii_hexdigit)),
        other => matches!(other, [] | [b'n' | b'r' | b't' | b'\'' | b'"', ..]),
    };
    text.split("\\\\").any(|stretch| !stretch.split('\\').skip(1).all(is_meant))
}

/// Doubles each single backslash, and the two that start a network path.
fn doubled(path: &str) -> String {
    let network = if path.starts_with("\\\\") { "\\\\" } else { "" };
    network.to_owned() + &path.replace("\\\\", "\\").replace('\\', "\\\\")
}
