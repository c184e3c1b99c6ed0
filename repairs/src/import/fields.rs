//! Reading the loosely typed settings of other programs.

use std::path::Path;

use openclaw::files::{self, Optional};
use serde_json::Value;

use super::notes;

pub trait Fields {
    /// The first of these keys that holds text.
    fn text(&self, keys: &[&str]) -> Option<&str>;

    /// The first of these keys that is set.
    fn first(&self, keys: &[&str]) -> &Value;

    /// The entries of a mapping; anything else has none.
    fn entries(&self) -> impl Iterator<Item = (&str, &Value)>;

    /// A list's elements, or the one value that stands in its place.
    fn elements(&self) -> &[Value];

    /// Text, a number or a boolean, as a program would get it.
    fn scalar(&self) -> Option<String>;

    fn texts(&self) -> Vec<String> {
        self.elements().iter().filter_map(Value::scalar).collect()
    }
}

impl Fields for Value {
    fn text(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| self[key].as_str().map(str::trim).filter(|text| !text.is_empty()))
    }

    fn first(&self, keys: &[&str]) -> &Value {
        keys.iter().map(|key| &self[key]).find(|value| !value.is_null()).unwrap_or(&Value::Null)
    }

    fn entries(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }

    fn elements(&self) -> &[Value] {
        match self {
            Value::Array(elements) => elements,
            Value::Null => &[],
            one => std::slice::from_ref(one),
        }
    }

    fn scalar(&self) -> Option<String> {
        match self {
            Value::String(text) => Some(text.clone()),
            Value::Number(_) | Value::Bool(_) => Some(self.to_string()),
            _ => None,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    #[error(transparent)]
    Read(#[from] files::Error),
    #[error("{0} is not valid JSON: {1}")]
    Syntax(String, String),
}

/// A JSON file, comments and trailing commas allowed. A missing or blank one is null.
pub fn read_json(path: &Path) -> Result<Value, JsonError> {
    let text = files::read_text(path, notes::TEXT_LIMIT).optional()?.unwrap_or_default();
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    serde_json::from_str(&text).or_else(|error| {
        openclaw::config::parse_value(&text)
            .map_err(|_| JsonError::Syntax(path.display().to_string(), error.to_string()))
    })
}
