//! What a JSON5 text holds, found without the product's parser.

use std::collections::BTreeSet;

use openclaw::config::Source;
use serde_json::Value;

/// The comments and plain values of some files, overridden values too.
#[derive(Debug, Default)]
pub struct Contents {
    pub comments: BTreeSet<String>,
    pub values: BTreeSet<String>,
}

impl Contents {
    pub fn of(files: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut contents = Self::default();
        for bytes in files {
            let source = Source::new("".into(), Some(bytes.as_ref().to_vec()));
            let (comments, tokens): (Vec<_>, Vec<_>) = tokens(&source.text).partition(|token| token.starts_with('/'));
            contents.comments.extend(comments.iter().map(|comment| comment.trim_end().to_owned()));
            let values = tokens.windows(2).filter(|pair| pair[1] != ":");
            let values = values.filter_map(|pair| json5::from_str::<Value>(pair[0]).ok());
            // One number has several spellings.
            contents.values.extend(values.map(|value| value.as_f64().map_or(value, |n| (n + 0.0).into()).to_string()));
        }
        contents
    }
}

fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    let is_space = |c: char| c.is_whitespace() || c == '\u{feff}';
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_space);
        let end = match rest.chars().next()? {
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map(|end| end + 4),
            '/' => rest.find(['\r', '\n', '\u{2028}', '\u{2029}']),
            quote @ ('"' | '\'') => {
                let mut escaped = false;
                let closes = |c| {
                    let closes = c == quote && !escaped;
                    escaped = c == '\\' && !escaped;
                    closes
                };
                rest[1..].find(closes).map(|end| end + 2)
            }
            '{' | '}' | '[' | ']' | ',' | ':' => Some(1),
            _ => rest.find(|c| is_space(c) || "{}[],:/".contains(c)),
        };
        let token;
        (token, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(token)
    })
}
