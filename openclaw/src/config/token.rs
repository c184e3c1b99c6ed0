//! What one key or plain value of JSON5 means to JavaScript.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::IgnoredAny;
use serde_json::Value;

const QUOTES: [char; 2] = ['"', '\''];

pub(super) fn key(raw: &str) -> Result<String, &'static str> {
    if raw.starts_with(QUOTES) {
        return string(raw);
    }
    if is_identifier(raw) {
        return Ok(raw.to_owned());
    }
    let object = json5::from_str::<HashMap<String, IgnoredAny>>(&format!("{{{raw}:0}}"));
    object.ok().and_then(|object| object.into_keys().next()).ok_or("a key with such characters needs quotes")
}

/// Whether a key surely needs no quotes.
pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '$'))
}

/// `Infinity` and `NaN` are null, as they are once JavaScript has saved them.
pub(super) fn value(raw: &str) -> Result<Value, &'static str> {
    if raw.starts_with(QUOTES) {
        return string(raw).map(Value::String);
    }
    // An integer that is too large for Rust is still a number to JavaScript.
    let as_float = |_| json5::from_str::<f64>(raw).map(Value::from);
    json5::from_str(raw).or_else(as_float).map_err(|_| "expected a value; text needs quotes")
}

fn string(raw: &str) -> Result<String, &'static str> {
    if !raw.contains('\\') {
        return Ok(raw[1..raw.len() - 1].to_owned());
    }
    json5::from_str(raw)
        .or_else(|_| json5::from_str(&without_half_characters(raw)))
        .map_err(|_| "this string has a backslash that starts no valid escape")
}

/// JavaScript writes half a surrogate pair wherever it has cut a text in the middle of an emoji. Rust has no such string.
fn without_half_characters(raw: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|(\\u(?i:d[89a-f][0-9a-f]{2}))|\\.")
            .expect("the pattern is a tested constant")
    });
    let whole = |escape: &Captures| escape.get(1).map_or(&escape[0], |_| r"\ufffd").to_owned();
    ESCAPE.replace_all(raw, whole).into_owned()
}
