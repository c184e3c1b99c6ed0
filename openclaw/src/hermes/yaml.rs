//! YAML as Hermes reads it: the last of two equal keys wins. Hermes says nothing about the first, so we do.

use std::collections::HashMap;
use std::{fmt, iter};

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use serde_saphyr::{DuplicateKeyPolicy, Spanned};

/// A parsed document. An empty one is an empty mapping.
#[derive(Debug)]
pub struct Yaml {
    pub value: Value,
    pub duplicates: Vec<DuplicateKey>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct DuplicateKey {
    /// Dotted, from the top of the document.
    pub path: String,
    pub first_line: u64,
    pub line: u64,
}

impl fmt::Display for DuplicateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, first_line, line } = self;
        write!(f, "`{path}` is set on line {first_line} and again on line {line}; line {line} wins")
    }
}

/// Says what is wrong and where, without quoting the lines: they may hold a key.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct YamlError(String);

pub fn parse(text: &str) -> Result<Yaml, YamlError> {
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        with_snippet: false,
    };
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let root = serde_saphyr::from_str_with_options(text, options).map_err(|error| YamlError(error.to_string()))?;
    let mut reader = Reader { text, path: Vec::new(), duplicates: Vec::new() };
    let value = Some(reader.value(root)).filter(|value| !value.is_null()).unwrap_or_else(|| Map::new().into());
    Ok(Yaml { value, duplicates: reader.duplicates })
}

struct Reader<'t> {
    text: &'t str,
    /// The keys above the node that is being read.
    path: Vec<String>,
    duplicates: Vec<DuplicateKey>,
}

impl Reader<'_> {
    fn value(&mut self, node: Node) -> Value {
        match node {
            Node::Scalar(value) => value,
            Node::List(nodes) => {
                nodes.into_iter().zip(0..).map(|(node, index)| self.child(&index.to_string(), node)).collect()
            }
            Node::Mapping(entries) => {
                let (mut values, mut lines) = (Map::new(), HashMap::new());
                for (key, node) in entries {
                    let line = key.referenced.line();
                    if let Some(first_line) = lines.insert(key.value.clone(), line) {
                        let path = [&self.path[..], std::slice::from_ref(&key.value)].concat().join(".");
                        self.duplicates.push(DuplicateKey { path, first_line, line });
                    }
                    let value = self.child(&key.value, node);
                    values.insert(key.value, value);
                }
                values.into()
            }
        }
    }

    fn child(&mut self, name: &str, node: Spanned<Node>) -> Value {
        if let Some(word) = self.bare_word(&node) {
            return word.into();
        }
        self.path.push(name.to_owned());
        let value = self.value(node.value);
        self.path.pop();
        value
    }

    /// Hermes takes `y`, `n`, `0189` and `12e4` for text, and so writes them without quotes.
    fn bare_word(&self, node: &Spanned<Node>) -> Option<&str> {
        let (Node::Scalar(value), span) = (&node.value, node.defined.span()) else { return None };
        let word = self.text.get(span.byte_offset()? as usize..)?.get(..span.byte_len()? as usize)?;
        let is_letter = value.is_boolean() && matches!(word, "y" | "Y" | "n" | "N");
        let is_code = value.is_f64() && !word.contains('.') && word.parse().ok() == value.as_f64();
        (is_letter || is_code).then_some(word)
    }
}

/// A value as it is written, with every duplicate key.
enum Node {
    Scalar(Value),
    List(Vec<Spanned<Node>>),
    Mapping(Vec<(Spanned<String>, Spanned<Node>)>),
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $scalar:ty),*) => {
        $(fn $method<E>(self, value: $scalar) -> Result<Node, E> {
            Ok(Node::Scalar(value.into()))
        })*
    };
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Node, A::Error> {
        iter::from_fn(|| sequence.next_element().transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut mapping: A) -> Result<Node, A::Error> {
        iter::from_fn(|| mapping.next_entry().transpose()).collect::<Result<_, _>>().map(Node::Mapping)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_last_duplicate_wins_and_both_lines_are_named() {
        let yaml = parse("model:\n  default: a\n  default: b\nlist:\n  - x: 1\n    x: 2\n").unwrap();
        assert_eq!(yaml.value, json!({"model": {"default": "b"}, "list": [{"x": 2}]}));
        let found: Vec<_> = yaml.duplicates.iter().map(|key| (key.path.as_str(), key.first_line, key.line)).collect();
        assert_eq!(found, [("model.default", 2, 3), ("list.0.x", 5, 6)]);
    }

    #[test]
    fn overriding_a_merged_key_is_no_duplicate() {
        let yaml = parse("base: &b {a: 1, b: 1}\nown:\n  <<: *b\n  a: 2\n").unwrap();
        assert_eq!(yaml.value["own"], json!({"a": 2, "b": 1}));
        assert_eq!(yaml.duplicates, []);
    }

    #[test]
    fn reads_files_as_people_save_them() {
        let yaml = parse("\u{feff}# 配置\r\nenabled: no\r\n1001: chat\r\nempty:\r\n").unwrap();
        assert_eq!(yaml.value, json!({"enabled": false, "1001": "chat", "empty": null}));
        assert_eq!(parse("# nothing yet\n").unwrap().value, json!({}));
    }

    #[test]
    fn words_that_only_look_like_switches_and_numbers_stay_text() {
        let yaml = parse("\u{feff}é: [y, &no n, *no, 0189, 12e4, yes, 1.5, 12]\r\n").unwrap();
        assert_eq!(yaml.value["é"], json!(["y", "n", "n", "0189", "12e4", true, 1.5, 12]));
    }

    #[test]
    fn an_error_names_the_line_and_does_not_quote_it() {
        let error = parse("a: 1\napi_key: sk-made-up: [\n").unwrap_err().to_string();
        assert!(error.contains("line 2") && !error.contains("sk-made-up"), "{error}");
    }

    #[test]
    fn refuses_deep_nesting_and_alias_bombs() {
        assert!(parse(&"[".repeat(10_000)).is_err());
        let levels = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)));
        assert!(parse(&format!("a0: &a0 [x]\n{}", levels.collect::<String>())).is_err());
    }
}
