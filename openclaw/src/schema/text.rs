//! Kinds of text that a setting may have to be.

use serde::Deserialize;
use url::Url;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Uri,
    HttpUrl,
    Duration,
    OneUnitDuration,
    ByteSize,
    Executable,
    AbsolutePath,
    HomeOrAbsolutePath,
    RelativePath,
    SecretPointer,
    /// One that OpenClaw treats as a hint.
    #[serde(other)]
    Unchecked,
}

impl Format {
    pub fn fits(self, text: &str) -> bool {
        let text = text.trim();
        let lower = text.to_lowercase();
        match self {
            Self::Uri => Url::parse(text).is_ok(),
            Self::HttpUrl => Self::Uri.fits(text) && (lower.starts_with("http:") || lower.starts_with("https:")),
            Self::Duration => {
                units(&lower).is_some_and(|units| units == [""] || units.iter().all(|unit| TIME.contains(unit)))
            }
            Self::OneUnitDuration => Self::Duration.fits(text) && units(&lower).is_some_and(|units| units.len() <= 1),
            Self::ByteSize => units(&lower).is_some_and(|units| matches!(units[..], [unit] if BYTES.contains(&unit))),
            Self::Executable => {
                let is_path = text.starts_with(['.', '~']) || text.contains(['/', '\\']);
                let is_name =
                    !text.starts_with('-') && text.chars().all(|c| c.is_ascii_alphanumeric() || "._+-".contains(c));
                !text.is_empty() && !text.contains(|c| ";&|`$<>\"'\r\n\0".contains(c)) && (is_path || is_name)
            }
            Self::AbsolutePath => is_absolute(text),
            Self::HomeOrAbsolutePath => is_absolute(text) || text.starts_with('~'),
            Self::RelativePath => {
                !is_absolute(text)
                    && !text.starts_with('~')
                    && !text.contains(':')
                    && !text.split(['/', '\\']).any(|part| part == "..")
            }
            Self::SecretPointer => {
                text == "value"
                    || (text.starts_with('/') && text.split('~').skip(1).all(|rest| rest.starts_with(['0', '1'])))
            }
            Self::Unchecked => true,
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Uri => "a URL",
            Self::HttpUrl => "an http:// or https:// URL",
            Self::Duration => "a duration such as \"30m\" or \"1h30m\" (ms, s, m, h, d)",
            Self::OneUnitDuration => "a duration in one unit, such as \"90m\" (ms, s, m, h, d)",
            Self::ByteSize => "a size such as \"10mb\" (b, kb, mb, gb, tb)",
            Self::Executable => "a program's name or path, without arguments or shell characters",
            Self::AbsolutePath => "an absolute path",
            Self::HomeOrAbsolutePath => "an absolute path, or one that starts with ~",
            Self::RelativePath => "a relative path that stays in its folder",
            Self::SecretPointer => "a JSON pointer such as \"/providers/openai/apiKey\", or \"value\"",
            Self::Unchecked => "text",
        }
    }
}

const TIME: [&str; 5] = ["ms", "s", "m", "h", "d"];
const BYTES: [&str; 10] = ["", "b", "k", "kb", "m", "mb", "g", "gb", "t", "tb"];

/// The unit after each number in text such as `1h30m`; `None` if it is not made of those.
fn units(mut text: &str) -> Option<Vec<&str>> {
    let mut units = Vec::new();
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        number.parse::<f64>().ok().filter(|_| number.trim_matches('.') == number)?;
        let (unit, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        units.push(unit);
        text = rest;
    }
    Some(units)
}

/// The length of a duration such as `1h30m`. A bare number counts as that many days.
pub fn milliseconds(duration: &str) -> Option<f64> {
    let lower = duration.trim().to_lowercase();
    let numbers = lower.split(char::is_alphabetic).filter(|number| !number.is_empty());
    let length = |(number, unit): (&str, &str)| {
        let factor = match unit {
            "ms" => 1.0,
            "s" => 1e3,
            "m" => 6e4,
            "h" => 36e5,
            "d" | "" => 864e5,
            _ => return None,
        };
        Some(number.parse::<f64>().ok()? * factor)
    };
    numbers.zip(units(&lower)?).map(length).sum()
}

pub fn is_exec_secret_id(id: &str) -> bool {
    matches(r"^[A-Za-z0-9][\w.:/#-]{0,255}$", id) && !id.split('/').any(|part| matches!(part, "." | ".."))
}

pub fn has_scheme(text: &str) -> bool {
    text.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+.-".contains(c))
    })
}

/// Absolute on any system, since a config may be checked elsewhere than it runs.
pub fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..])
}

/// Patterns are JavaScript's. This engine has their syntax, and compiles one in microseconds.
pub fn compile(pattern: &str) -> Option<regress::Regex> {
    regress::Regex::with_flags(pattern, if pattern.contains("\\p{") { "u" } else { "" }).ok()
}

/// A pattern that does not compile says nothing against the text.
pub fn matches(pattern: &str, text: &str) -> bool {
    compile(pattern).is_none_or(|pattern| pattern.find(text).is_some())
}

#[cfg(test)]
mod tests {
    use super::Format::*;

    #[test]
    fn formats_take_what_openclaw_takes() {
        let cases = [
            (Duration, ["30m", "1h30m", " 1.5H ", "15"], ["30 min", "m", "1h30", "-1m"]),
            (OneUnitDuration, ["30m", "7d", "0m", "15"], ["1h30m", "1w", ".5h", "1..5m"]),
            (ByteSize, ["10mb", "2K", "512", "1.5gb"], ["10 mb", "mb", "1mib", ""]),
            (Executable, ["imsg", "/opt/my tools/x", "~/x", "C:\\x.exe"], ["", "-x", "a b", "/x; y"]),
            (
                HttpUrl,
                ["http://a", "HTTPS://a/b", "http://[::1]:1", "https://例.jp"],
                ["https://<your-host>/", "ftp://a", "http://host:port", "${URL}"],
            ),
        ];
        for (format, good, bad) in cases {
            assert_eq!(
                (good.map(|text| format.fits(text)), bad.map(|text| format.fits(text))),
                ([true; 4], [false; 4]),
                "{format:?}"
            );
        }
    }
}
