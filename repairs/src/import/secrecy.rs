//! Tells secrets from ordinary settings. In doubt it says "secret": that costs a line in `.env`, the other
//! mistake leaks a key.

use std::ops::Range;
use std::sync::LazyLock;

use openclaw::secrets::{self, Known, Secrets};
use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    Secret,
    Plain,
    /// The name says nothing, so the value decides.
    Unknown,
}

/// Beyond the names that all output is masked by.
const SECRET_WORDS: &[&str] = &["auth", "oauth", "bearer", "pat", "pw", "session", "sig", "signature", "webhook"];
const PLAIN_ENDINGS: &[&str] = &[
    "root",
    "dir",
    "directory",
    "folder",
    "path",
    "file",
    "home",
    "url",
    "uri",
    "endpoint",
    "host",
    "port",
    "level",
    "region",
    "mode",
    "model",
    "name",
    "user",
    "email",
    "env",
    "version",
    "type",
    "timeout",
    "profile",
    "project",
];
/// What people write where a local server takes any key, and a switch's two values.
const PLACEHOLDERS: &[&str] =
    &["", "true", "false", "none", "empty", "dummy", "local", "ollama", "lm-studio", "not-needed", "no-key-required"];

impl Secrecy {
    pub fn of_name(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
        if PLAIN_ENDINGS.iter().any(|ending| name.ends_with(ending)) || name.starts_with("--no-") {
            Self::Plain
        } else if words.any(|word| secrets::is_secret_name(word) || SECRET_WORDS.contains(&word)) {
            Self::Secret
        } else {
            Self::Unknown
        }
    }

    /// People set headers to sign in; the few other uses are well known.
    pub fn of_header(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        let known = ["accept", "accept-language", "content-type", "user-agent", "http-referer", "x-title"];
        if known.contains(&name.as_str()) || name.ends_with("-version") { Self::Plain } else { Self::Secret }
    }

    /// Whether all of `value` is a secret.
    pub fn covers(self, value: &str) -> bool {
        match self {
            Self::Secret => !PLACEHOLDERS.iter().any(|placeholder| placeholder.eq_ignore_ascii_case(value)),
            Self::Plain => false,
            Self::Unknown => {
                let is_one_word = !value.contains(char::is_whitespace) && !value.contains("://") && !is_path(value);
                is_one_word && (value.len() >= 16 || value.len() >= 7 && mixes_letters_and_digits(value))
            }
        }
    }
}

pub fn is_harmless(name: &str, value: &str) -> bool {
    !Secrecy::of_name(name).covers(value) && secret_spans(value).is_empty()
}

/// The secrets inside a longer text, in order: an address's password, a `token=...` pair, anything shaped like a key.
pub fn secret_spans(text: &str) -> Vec<Range<usize>> {
    static RECOGNISABLE: LazyLock<Secrets> = LazyLock::new(|| Known::default().into());
    static PAIR: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([A-Za-z0-9_-]+)(?:=|": ?| )["']?([^ &;"']+)"#));
    static BEARER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:Bearer|Basic) ([^ "']+)"#));

    let mut spans = RECOGNISABLE.find(text.as_bytes());
    if text.contains("Bearer ") || text.contains("Basic ") && text.contains("Authorization") {
        spans.extend(BEARER.captures_iter(text).filter_map(|found| found.get(1)).map(|found| found.range()));
    }
    if text.contains(['=', '"']) || text.contains("--") {
        let mut from = 0;
        while let Some((name, value)) = PAIR.captures_at(text, from).and_then(|found| found.get(1).zip(found.get(2))) {
            // In prose a space joins any two words; only a flag names what follows it.
            let is_pair = !text[name.end()..].starts_with(' ')
                || name.as_str().starts_with("--") && !value.as_str().starts_with('-');
            let is_secret = is_pair
                && !matches!(value.as_str(), "Bearer" | "Basic")
                && Secrecy::of_name(name.as_str()) == Secrecy::Secret
                && Secrecy::Secret.covers(value.as_str());
            spans.extend(is_secret.then(|| value.range()));
            from = if is_secret { value.end() } else { value.start() };
        }
    }
    if !is_path(text) {
        spans.extend(key_shaped_words(text));
    }
    spans.retain(|span| {
        text.get(span.clone()).is_some_and(|found| !found.contains("${")) && !text[..span.start].ends_with("${")
    });
    spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    spans
}

fn key_shaped_words(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut start = 0;
    for piece in text.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_')) {
        let word = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_'));
        let is_uuid = word.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
        let is_random = word.split(['-', '_']).any(|part| part.len() >= 20 && mixes_letters_and_digits(part));
        // A pinned commit or image digest looks random too.
        let is_pin = ["@", "#", "sha256:"].iter().any(|mark| text[..start].ends_with(mark));
        if (is_uuid || is_random) && !is_pin {
            spans.push(start..start + word.len());
        }
        start += piece.len();
    }
    spans
}

fn mixes_letters_and_digits(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.contains(|c: char| c.is_ascii_alphabetic())
}

fn is_path(text: &str) -> bool {
    ["/", "~/", "./", "../"].iter().any(|start| text.starts_with(start)) || text.get(1..3) == Some(":\\")
}

pub fn pattern(literal: &'static str) -> Regex {
    Regex::new(literal).expect("the pattern is a tested constant")
}
