//! The front matter of a SKILL.md.

use std::borrow::Cow;

use serde_json::Value;

use crate::config::parse_value;
use crate::hermes::yaml;

/// What a SKILL.md says about itself.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Manifest {
    pub name: Option<String>,
    pub description: Option<String>,
    pub metadata: Metadata,
}

/// The `metadata.openclaw` block: when a skill may be offered to the model.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Metadata {
    /// Its key under `skills.entries`, where that is not its name.
    pub key: Option<String>,
    /// Offered whatever `requires` says.
    pub always: bool,
    /// Node's names for the systems it runs on; empty means all.
    pub os: Vec<String>,
    /// The variable that `skills.entries.KEY.apiKey` fills.
    pub primary_env: Option<String>,
    pub requires: Requires,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Requires {
    pub bins: Vec<String>,
    pub any_bins: Vec<String>,
    pub env: Vec<String>,
    pub config: Vec<String>,
}

/// Splits a Markdown file into its front matter and its body.
pub fn split_front_matter(text: &str) -> Option<(&str, &str)> {
    let is_fence = |line: &str| line.trim_end() == "---";
    let (first, rest) = text.trim_start_matches('\u{feff}').split_once('\n')?;
    if !is_fence(first) {
        return None;
    }
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        if is_fence(line) {
            return Some((rest.get(..length)?, rest.get(length + line.len()..)?));
        }
        length += line.len();
    }
    None
}

impl Manifest {
    /// Reads each field by itself, as OpenClaw does: real skills hold colons in plain
    /// descriptions and JSON5 in `metadata`, so the block as a whole is often not YAML.
    pub fn parse(text: &str) -> Self {
        let mut manifest = Self::default();
        let text = if text.contains('\n') { Cow::from(text) } else { text.replace('\r', "\n").into() };
        let Some((block, _)) = split_front_matter(&text) else { return manifest };
        for (key, source) in fields(block) {
            match key {
                "name" => manifest.name = scalar(source),
                "description" => manifest.description = scalar(source),
                "metadata" => manifest.metadata = Metadata::parse(source).unwrap_or_default(),
                _ => {}
            }
        }
        manifest
    }
}

/// Whether a field breaks YAML in the usual way: by a colon in text that has no quotes.
pub(super) fn has_bare_colon(text: &str) -> bool {
    let is_bare = |value: &str| !value.starts_with(['"', '\'', '{', '[', '|', '>']) && value.contains(": ");
    let block = split_front_matter(text).unwrap_or_default().0;
    fields(block).any(|(_, source)| source.lines().next().is_some_and(|line| is_bare(line.trim())))
}

/// Each top-level key, with the source of its value: the rest of its line and the indented lines below.
fn fields(mut block: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let mut lines = block.split_inclusive('\n');
        let first = lines.next()?;
        let continues = |line: &&str| line.starts_with([' ', '\t', '\r', '\n', '}', ']']);
        let length = first.len() + lines.take_while(continues).map(str::len).sum::<usize>();
        let (field, rest) = block.split_at(length);
        block = rest;
        Some(field.split_once(':').unwrap_or_default())
    })
}

fn as_yaml(source: &str) -> Option<Value> {
    yaml::parse(&format!("value:{source}")).ok()?.value.get_mut("value").map(Value::take)
}

fn scalar(source: &str) -> Option<String> {
    let line = source.trim();
    let bare = line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(line);
    // Nearly every value is one plain line, and a run reads a hundred of them.
    let needs_yaml = bare.contains(['\n', '\\']) || line.starts_with('\'') || line.contains(" #");
    let parsed = needs_yaml.then(|| as_yaml(source)).flatten();
    let text = parsed.as_ref().and_then(Value::as_str).unwrap_or(bare).trim();
    (!text.is_empty()).then(|| text.replace("\r\n", "\n"))
}

impl Metadata {
    fn parse(source: &str) -> Option<Self> {
        let all = match parse_value(source).ok().or_else(|| as_yaml(source))? {
            Value::String(quoted) => parse_value(&quoted).ok()?,
            all => all,
        };
        let own = all.get("openclaw").or_else(|| all.get("clawdbot"))?;
        let text = |key| own.get(key).and_then(Value::as_str).map(str::to_owned);
        let list = |pointer| own.pointer(pointer).map(names).unwrap_or_default();
        Some(Self {
            key: text("skillKey"),
            always: own.get("always") == Some(&Value::Bool(true)),
            os: list("/os"),
            primary_env: text("primaryEnv"),
            requires: Requires {
                bins: list("/requires/bins"),
                any_bins: list("/requires/anyBins"),
                env: list("/requires/env"),
                config: list("/requires/config"),
            },
        })
    }
}

/// A list of names, written as a list or with commas.
fn names(value: &Value) -> Vec<String> {
    let names: Vec<&str> = match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        Value::String(text) => text.split(',').collect(),
        _ => Vec::new(),
    };
    names.into_iter().map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const JSON5: &str = "---\nname: notes\ndescription: Use when: asked\nmetadata:\n  {\n    openclaw: { os: ['linux'], requires: { bins: ['a', 'b'], }, },\n  }\n---\nBody\n";
    const YAML: &str = "---\n# mine\nname: 'notes'\ndescription: >\n  Use when:\n  asked\n\nmetadata:\n  clawdbot:\n    os: linux\n    requires:\n      bins:\n        - a\n        - b\n---\nBody\n";

    #[test]
    fn every_spelling_reads_the_same() {
        let expected = Manifest {
            name: Some("notes".into()),
            description: Some("Use when: asked".into()),
            metadata: Metadata {
                os: vec!["linux".into()],
                requires: Requires { bins: vec!["a".into(), "b".into()], ..Requires::default() },
                ..Metadata::default()
            },
        };
        for text in [JSON5, YAML] {
            assert_eq!(Manifest::parse(text), expected);
            assert_eq!(Manifest::parse(&text.replace('\n', "\r")), expected);
            assert_eq!(Manifest::parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), expected);
        }
    }

    #[test]
    fn lines_that_are_not_yaml_lose_their_carriage_returns() {
        let manifest = Manifest::parse("---\r\ndescription: Use when:\r\n  asked: twice\r\n---\r\n");
        assert_eq!(manifest.description.as_deref(), Some("Use when:\n  asked: twice"));
    }

    #[test]
    fn front_matter_needs_both_fences() {
        assert_eq!(split_front_matter("---\na: 1\n---\nBody\n---\n"), Some(("a: 1\n", "Body\n---\n")));
        assert_eq!(split_front_matter("---\na: 1\n"), None);
        assert_eq!(split_front_matter("# Title\n---\n"), None);
    }
}
