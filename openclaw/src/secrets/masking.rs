//! Finding secrets in text, and hiding them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};

use super::{Known, is_reference, is_secret_name};

/// What stands in for a secret in output. It never reaches a file of the user's.
pub const MASK: &str = "********";

/// Credentials that give themselves away by their shape. Where there is a group, only that is secret.
static RECOGNISABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:sk|pk|rk|gsk|xai|pplx|tvly|hf|nvapi|r8|glpat|npm|gh[pousr]|github_pat|xox[a-z]|xapp|whsec|ntn|lin_api)[-_][\w-]{16,}
        | \b(?:AIza|ya29\.|ABSK)[\w./+=-]{20,}
        | \b(?:AKIA|ASIA)[A-Z0-9]{16}\b
        | \beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
        | \d{6,12}:[\w-]{30,}
        | \b[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}
        | \b(?:Bearer|Basic)\x20([\w.~+/=-]{20,})
        | ://[^\s/:@]*:([^\s/@]+)@
        | [?&](?:[\w-]*[Tt]oken|[\w-]*[Kk]ey|secret|password|sig)=([\w.~%+/=-]+)
        | (?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]+)
        | -----BEGIN[A-Z\x20]*PRIVATE\x20KEY-----(?:[\w+/=\s\\:,]|-\w)*",
    )
});

/// `name: value` or `name=value`, in JSON5, YAML, TOML, a unit file or a comment, parsed or not.
static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([\w-]+)(?:["']|\xE2\x80\x9D)?[\x20\t]*[:=][\x20\t]*"#));

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).ignore_whitespace(true).unicode(false).build().expect("the pattern is a tested constant")
}

/// Finds known and recognisable secrets in text.
#[derive(Debug, Clone)]
pub struct Secrets(AhoCorasick);

impl From<Known> for Secrets {
    fn from(Known(mut values): Known) -> Self {
        values.sort_unstable();
        values.dedup();
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA));
        Self(builder.build(values).expect("the limits on file sizes keep the automaton small enough"))
    }
}

impl Secrets {
    /// The places of all secrets in `bytes`, in order and apart.
    pub fn find(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let mut spans: Vec<_> = self.0.find_overlapping_iter(bytes).map(|found| found.range()).collect();
        if could_be_recognised(bytes) {
            spans.extend(
                RECOGNISABLE.captures_iter(bytes).filter_map(|found| Some(found.iter().flatten().last()?.range())),
            );
        }
        merged(spans)
    }

    /// [`Secrets::find`], and whatever stands after a secret's name. For text quoted from a file.
    pub fn find_in_source(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = self.find(text.as_bytes());
        for found in ASSIGNMENT.captures_iter(text.as_bytes()) {
            let start = found.get_match().end();
            if is_secret_name(&String::from_utf8_lossy(&found[1])) {
                let value = assigned_value(&text[start..]);
                let shown = &text[start + value.start..start + value.end];
                if !shown.is_empty() && !is_reference(shown) && !matches!(shown, "true" | "false" | "null") {
                    spans.push(start + value.start..start + value.end);
                }
            }
        }
        merged(spans)
    }

    /// A message with its secrets masked.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        mask_spans(text, &self.find(text.as_bytes()))
    }

    /// Text quoted from a file, with its secrets masked.
    pub fn mask_source<'a>(&self, text: &'a str) -> Cow<'a, str> {
        mask_spans(text, &self.find_in_source(text))
    }
}

/// Most output holds nothing like a credential, and is spared the cost of compiling the pattern.
fn could_be_recognised(bytes: &[u8]) -> bool {
    const SIGNS: [&[u8]; 7] = [b"-----", b"hooks", b"Beare", b"Basic", b"AIza", b"ya29.", b"ABSK"];
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.+=".contains(byte);
    bytes.iter().any(|byte| b"@?&".contains(byte))
        || bytes.windows(5).any(|five| SIGNS.iter().any(|sign| five.starts_with(sign)))
        || bytes.split(|byte| !in_word(byte)).any(|word| word.len() >= 19)
}

/// Where the value lies that starts `rest`: inside its quotes, or up to the end of the word.
fn assigned_value(rest: &str) -> Range<usize> {
    let rest = &rest[..rest.floor_char_boundary(16 * 1024)];
    let line_end = |from: usize| rest[from..].find(['\r', '\n']).map_or(rest.len(), |end| from + end);
    let closer = match rest.chars().next() {
        None | Some('{') => return 0..0,
        Some('[') => return 1..rest.find([']', '\r', '\n']).unwrap_or(rest.len()),
        Some(quote @ ('"' | '\'' | '`')) => quote,
        Some('“' | '”') => '”',
        Some('‘' | '’') => '’',
        Some(_) => return 0..rest.find([',', '"', '\r', '\n']).unwrap_or(rest.len()),
    };
    let start = closer.len_utf8();
    let mut escaped = false;
    let close = rest[start..].find(|c| {
        let ends = c == '\n' || (c == closer && !escaped);
        escaped = c == '\\' && !escaped;
        ends
    });
    start..close.map_or_else(|| line_end(start), |end| start + end)
}

fn merged(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    spans
}

/// `text` with [`MASK`] in place of each span that [`Secrets`] found in it.
pub fn mask_spans<'a>(text: &'a str, spans: &[Range<usize>]) -> Cow<'a, str> {
    if spans.is_empty() {
        return text.into();
    }
    let (mut masked, mut done) = (String::new(), 0);
    for span in spans {
        masked += &text[done..text.floor_char_boundary(span.start).max(done)];
        masked += MASK;
        done = text.ceil_char_boundary(span.end);
    }
    (masked + &text[done..]).into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn secrets() -> Secrets {
        let mut known = Known::default();
        known.add_from(&json!({
            "gateway": { "auth": { "mode": "password", "password": "correct horse" } },
            "env": { "ODD_NAME": "q8Zr2LmWx91Ta", "REGION": "us-west-2" },
            "args": ["--api-key", "on-the-command-line", "--token", "horseradish"],
        }));
        known.into()
    }

    #[test]
    fn masks_known_and_recognisable_values_in_messages() {
        for (text, expected) in [
            ("saw correct horse in us-west-2", "saw ******** in us-west-2"),
            ("q8Zr2LmWx91Ta on-the-command-line", "******** ********"),
            ("correct horseradish, grated", "********, grated"),
            ("ABSKmade/up/made/up/made/up", "********"),
            ("use sk-ant-0123456789abcdefghij.", "use ********."),
            ("https://me:pw@host/a?token=abc&x=1", "https://me:********@host/a?token=********&x=1"),
            ("gateway.auth.token: missing", "gateway.auth.token: missing"),
        ] {
            assert_eq!(secrets().mask(text), expected);
        }
    }

    #[test]
    fn masks_by_name_in_text_that_does_not_parse() {
        for (text, expected) in [
            (r#"// botToken: "1:x", mode: "token""#, r#"// botToken: "********", mode: "token""#),
            (r#"{"apiKey":'a\'b' "port":1}"#, r#"{"apiKey":'********' "port":1}"#),
            ("token: “curly”, maxTokens: 5", "token: “********”, maxTokens: 5"),
            (r#"password: "cut off"#, r#"password: "********"#),
            ("Environment=OPENCLAW_GATEWAY_TOKEN=abc", "Environment=OPENCLAW_GATEWAY_TOKEN=********"),
            (r#"apiKey: "${MY_KEY}", token: {"#, r#"apiKey: "${MY_KEY}", token: {"#),
        ] {
            assert_eq!(secrets().mask_source(text), expected);
        }
    }
}
