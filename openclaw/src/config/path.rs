//! The address of a value, such as `agents.list[0].id` or `groups."*".requireMention`.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Segment {
    Key(String),
    Index(usize),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct KeyPath(Vec<Segment>);

impl Segment {
    pub fn as_key(&self) -> Option<&str> {
        match self {
            Self::Key(key) => Some(key),
            Self::Index(_) => None,
        }
    }

    fn of<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Key(key) => value.get(key),
            Self::Index(index) => value.get(index),
        }
    }
}

impl KeyPath {
    pub fn root() -> Self {
        Self::default()
    }

    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    pub fn child(&self, segment: Segment) -> Self {
        self.0.iter().cloned().chain([segment]).collect()
    }

    /// The path of one key below this one. The key is taken literally, dots and all.
    pub fn key(&self, key: &str) -> Self {
        self.child(Segment::Key(key.to_owned()))
    }

    pub fn index(&self, index: usize) -> Self {
        self.child(Segment::Index(index))
    }

    pub fn join(&self, rest: impl Into<Self>) -> Self {
        self.0.iter().cloned().chain(rest.into().0).collect()
    }

    pub fn parent(&self) -> Option<Self> {
        self.split_last().map(|(parent, _)| parent)
    }

    /// This path, then each one around it, up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    pub fn split_last(&self) -> Option<(Self, &Segment)> {
        self.0.split_last().map(|(last, parent)| (Self(parent.to_vec()), last))
    }

    /// The last segment, if that is a key.
    pub fn name(&self) -> Option<&str> {
        self.0.last()?.as_key()
    }

    pub fn starts_with(&self, ancestor: &Self) -> bool {
        self.0.starts_with(&ancestor.0)
    }

    pub fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(root, |value, segment| segment.of(value))
    }

    pub fn get_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        self.0.iter().try_fold(root, |value, segment| match segment {
            Segment::Key(key) => value.get_mut(key),
            Segment::Index(index) => value.get_mut(index),
        })
    }

    /// The paths and values directly below `value`, which stands at this path.
    pub fn children<'a>(&self, value: &'a Value) -> Vec<(Self, &'a Value)> {
        match value {
            Value::Object(map) => map.iter().map(|(key, child)| (self.key(key), child)).collect(),
            Value::Array(items) => items.iter().enumerate().map(|(n, child)| (self.index(n), child)).collect(),
            _ => Vec::new(),
        }
    }

    /// The paths in `root` that match a dotted pattern, in which `*` is any key or index.
    pub fn find(root: &Value, pattern: &str) -> Vec<Self> {
        Self::find_values(root, pattern).into_iter().map(|(path, _)| path).collect()
    }

    /// What [`KeyPath::find`] finds, with the values.
    pub fn find_values<'a>(root: &'a Value, pattern: &str) -> Vec<(Self, &'a Value)> {
        let mut found = vec![(Self::root(), root)];
        for part in pattern.split('.').filter(|part| !part.is_empty()) {
            found = match part {
                "*" => found.iter().flat_map(|(path, value)| path.children(value)).collect(),
                key => found
                    .iter()
                    .filter_map(|(path, value)| value.get(key).map(|child| (path.key(key), child)))
                    .collect(),
            };
        }
        found
    }

    /// The strings among what [`KeyPath::find`] finds, with their paths.
    pub fn find_texts<'a>(root: &'a Value, pattern: &str) -> Vec<(Self, &'a str)> {
        Self::find_values(root, pattern).into_iter().filter_map(|(path, value)| Some((path, value.as_str()?))).collect()
    }

    /// Every string in `root`, with its path.
    pub fn strings(root: &Value) -> Vec<(Self, &str)> {
        let (mut strings, mut pending) = (Vec::new(), vec![(Self::root(), root)]);
        while let Some((path, value)) = pending.pop() {
            match value {
                Value::String(text) => strings.push((path, text.as_str())),
                other => pending.extend(path.children(other).into_iter().rev()),
            }
        }
        strings
    }
}

impl FromIterator<Segment> for KeyPath {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Self(segments.into_iter().collect())
    }
}

/// Reads what [`fmt::Display`] writes.
impl From<&str> for KeyPath {
    fn from(mut text: &str) -> Self {
        let mut segments = Vec::new();
        while !text.is_empty() {
            let (segment, rest) = split_index(text).or_else(|| split_quoted(text)).unwrap_or_else(|| split_plain(text));
            segments.push(segment);
            text = rest.strip_prefix('.').unwrap_or(rest);
        }
        Self(segments)
    }
}

fn split_index(text: &str) -> Option<(Segment, &str)> {
    let (index, rest) = text.strip_prefix('[')?.split_once(']')?;
    Some((Segment::Index(index.parse().ok()?), rest))
}

fn split_quoted(text: &str) -> Option<(Segment, &str)> {
    let mut strings = text.starts_with('"').then(|| serde_json::Deserializer::from_str(text).into_iter())?;
    Some((Segment::Key(strings.next()?.ok()?), &text[strings.byte_offset()..]))
}

fn split_plain(text: &str) -> (Segment, &str) {
    let end = text.match_indices(['.', '[']).map(|(at, _)| at).find(|at| *at > 0);
    let (key, rest) = text.split_at(end.unwrap_or(text.len()));
    (Segment::Key(key.to_owned()), rest)
}

impl From<String> for KeyPath {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&KeyPath> for KeyPath {
    fn from(path: &KeyPath) -> Self {
        path.clone()
    }
}

impl From<KeyPath> for String {
    fn from(path: KeyPath) -> Self {
        path.to_string()
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_plain = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-$".contains(c));
        for (position, segment) in self.0.iter().enumerate() {
            let dot = if position == 0 { "" } else { "." };
            match segment {
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Key(key) if is_plain(key) => write!(f, "{dot}{key}")?,
                Segment::Key(key) => write!(f, "{dot}{}", Value::from(key.as_str()))?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_back_what_it_writes() {
        let path = KeyPath::from("agents.list").index(2).key("a.b[0]").key("").key("*").key("日").index(0);
        assert_eq!(path.to_string(), r#"agents.list[2]."a.b[0]".""."*".日[0]"#);
        assert_eq!(KeyPath::from(path.to_string()), path);
    }
}
