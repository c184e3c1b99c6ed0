//! A profile's `.env`, read and written by the rules of python-dotenv. They are not those of OpenClaw's own.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Home;
use crate::files::{self, MIB};

/// A name, a value in quotes or bare, and the rest of the line.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let source = r#"(?mRx) ^ [\ \t]* (?: export [\ \t]+ )? '? (?<name> [^=\#\s']+ ) '? [\ \t]* = [\ \t]*
        (?<value> '(?: \\' | [^'] )*' | "(?: \\" | [^"] )*" | ) (?<rest> .* ) $"#;
    Regex::new(source).expect("the pattern is a tested constant")
});

/// python-dotenv expands `${NAME}` inside any quotes. This is its only way to spell that dollar.
const PLAIN_DOLLAR: &str = "${:-$}";

#[derive(Debug, thiserror::Error)]
#[error("has a quote that is never closed, which would swallow what is added. Close it, then export again")]
pub struct OpenQuote;

#[derive(Debug, Default)]
pub struct EnvFile {
    text: String,
    current: BTreeMap<String, Assignment>,
    changes: BTreeMap<String, String>,
}

#[derive(Debug)]
struct Assignment {
    value: String,
    /// Where the value is spelled.
    place: Range<usize>,
}

impl EnvFile {
    pub fn new(text: String) -> Self {
        let current =
            if text.is_empty() { BTreeMap::new() } else { ASSIGNMENT.captures_iter(&text).filter_map(read).collect() };
        Self { text, current, changes: BTreeMap::new() }
    }

    /// For looking only: a file that cannot be read has no variables.
    pub fn of(home: &Home) -> Self {
        Self::new(files::read_text(&home.env_file(), 8 * MIB).unwrap_or_default())
    }

    /// The value as it will be. An empty one is unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        let value = self.changes.get(name).or(self.current.get(name).map(|found| &found.value));
        value.map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The names and values as they will be.
    pub fn variables(&self) -> BTreeMap<&str, &str> {
        let current = self.current.iter().map(|(name, found)| (name, &found.value));
        current.chain(&self.changes).map(|(name, value)| (name.as_str(), value.as_str())).collect()
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.changes.insert(name.to_owned(), value.to_owned());
    }

    /// The new text, if anything was set. A value is replaced where it stands. The result is read back.
    pub fn edited(&self) -> Result<Option<String>, OpenQuote> {
        if self.changes.is_empty() {
            return Ok(None);
        }
        let line_end = files::line_end(&self.text);
        let (mut replaced, mut added) = (BTreeMap::new(), String::new());
        for (name, value) in &self.changes {
            match self.current.get(name) {
                Some(Assignment { place, .. }) => _ = replaced.insert((place.start, place.end), quoted(value)),
                None => added += &format!("{name}={}{line_end}", quoted(value)),
            }
        }
        let mut text = self.text.clone();
        for ((start, end), value) in replaced.into_iter().rev() {
            text.replace_range(start..end, &value);
        }
        if !added.is_empty() && !text.is_empty() && !text.ends_with(['\n', '\r']) {
            text += line_end;
        }
        let edited = Self::new(text + &added);
        if edited.variables() == self.variables() { Ok(Some(edited.text)) } else { Err(OpenQuote) }
    }
}

/// `None` for a line that Hermes passes over, as one with more than a comment after its closing quote.
fn read(found: Captures) -> Option<(String, Assignment)> {
    let start = found.name("value")?.start();
    let (quoted, rest) = (&found["value"], &found["rest"]);
    let (value, length) = match quoted.chars().next() {
        Some(quote) if rest.trim_start().chars().next().is_none_or(|next| next == '#') => {
            (unescaped(quoted.strip_prefix(quote)?.strip_suffix(quote)?, quote), quoted.len())
        }
        None if !rest.starts_with(['\'', '"']) => {
            let comment = [" #", "\t#"].iter().filter_map(|start| rest.find(start)).min();
            let bare = rest.get(..comment.unwrap_or(rest.len()))?.trim_end();
            (bare.to_owned(), bare.len())
        }
        _ => return None,
    };
    let assignment = Assignment { value: value.replace(PLAIN_DOLLAR, "$"), place: start..start + length };
    Some((found["name"].to_owned(), assignment))
}

fn unescaped(text: &str, quote: char) -> String {
    let (mut value, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next() {
        match (c, (c == '\\').then(|| chars.next()).flatten(), quote) {
            (_, Some(same @ ('\\' | '\'')), _) | (_, Some(same @ '"'), '"') => value.push(same),
            (_, Some('n'), '"') => value.push('\n'),
            (_, Some('r'), '"') => value.push('\r'),
            (_, Some('t'), '"') => value.push('\t'),
            (c, next, _) => value.extend([c].into_iter().chain(next)),
        }
    }
    value
}

fn quoted(value: &str) -> String {
    // Bare, an empty value would leave its place to a comment after it.
    if !value.is_empty() && value.chars().all(|c| c.is_ascii_alphanumeric() || "_-+=.,:/@*".contains(c)) {
        return value.to_owned();
    }
    let value = value.replace("${", &format!("{PLAIN_DOLLAR}{{"));
    // python-dotenv takes any backslash before a quote for an escape, even an escaped one. Outside quotes it has none.
    if value.ends_with('\\') && !value.contains(['#', '\n', '\r']) && !value.starts_with(['\'', '"', ' ', '\t']) {
        return value;
    }
    if !value.contains(['\'', '\\', '\n', '\r']) {
        return format!("'{value}'");
    }
    format!("\"{}\"", value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(text: &str, changes: &[(&str, &str)]) -> Result<String, OpenQuote> {
        let mut file = EnvFile::new(text.into());
        changes.iter().for_each(|(name, value)| file.set(name, value));
        file.edited().map(Option::unwrap_or_default)
    }

    #[test]
    fn a_value_stays_one_value_and_the_rest_of_the_file_stays() {
        let changes = [("A", "two words # x"), ("B", "3"), ("C", "it's\nD=4")];
        assert_eq!(
            edit("# keys\r\nA=\r\nexport B = \"1\r\n2\" # why\r\nE=5", &changes).unwrap(),
            "# keys\r\nA='two words # x'\r\nexport B = 3 # why\r\nE=5\r\nC=\"it's\\nD=4\"\r\n"
        );
    }

    #[test]
    fn lines_are_read_as_hermes_reads_them() {
        let file = EnvFile::new("NAME:\nA=a#b # c\nB: 2\n# C=3\nD='x' y\n'E'=\"\\\"\\n\"\rF=1\nF=`2`\n".into());
        assert_eq!(file.variables(), [("A", "a#b"), ("E", "\"\n"), ("F", "`2`")].into());
    }

    #[test]
    fn what_is_written_reads_back() {
        for value in ["${HOME}", r#"{"a": "b\n"}"#, r"C:\keys\", " padded ", "it's", "多"] {
            let edited = edit("NAME:\n", &[("A", value), ("B", "it's")]).unwrap();
            assert_eq!(EnvFile::new(edited).get("A"), Some(value));
        }
    }

    #[test]
    fn an_emptied_value_does_not_become_its_comment() {
        assert_eq!(edit("A=1 # why\n", &[("A", "")]).unwrap(), "A='' # why\n");
    }

    #[test]
    fn an_open_quote_does_not_swallow_a_key() {
        assert!(edit("A='open\n", &[("B", "two words")]).is_err());
    }
}
