//! Gathering the secrets that an install holds.

use serde_json::Value;

use super::{is_reference, is_secret_name, is_secret_variable};

/// A shorter value would also hide ordinary words. Beside its key it is masked all the same.
const SHORTEST_KNOWN: usize = 6;

/// The secret values of an install, gathered before they are searched for.
#[derive(Debug, Clone, Default)]
pub struct Known(pub(super) Vec<String>);

impl Known {
    pub fn add(&mut self, value: &str) {
        let value = value.trim();
        // OpenClaw leaves these in place of a key that a local server does not need.
        let is_mark = matches!(value, "ollama-local" | "OLLAMA_API_KEY");
        if value.len() >= SHORTEST_KNOWN && !is_reference(value) && !is_mark {
            self.0.push(value.to_owned());
            // The same value as it stands inside a JSON string.
            let quoted = Value::from(value).to_string();
            self.0.push(quoted[1..quoted.len() - 1].to_owned());
        }
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub fn add_variable(&mut self, name: &str, value: &str) {
        if is_secret_variable(name, value) {
            self.add(value);
        }
    }

    /// Adds every secret in a config or store.
    pub fn add_from(&mut self, value: &Value) {
        self.visit("", "", value);
    }

    fn visit(&mut self, parent: &str, name: &str, value: &Value) {
        match value {
            Value::String(text) if matches!(parent, "env" | "vars" | "headers") => self.add_variable(name, text),
            Value::String(text) if is_secret_name(name) => self.add(text),
            Value::Array(items) => {
                for (before, item) in [&Value::Null].into_iter().chain(items).zip(items) {
                    let flag = before.as_str().filter(|flag| flag.starts_with("--"));
                    self.visit(parent, flag.unwrap_or(name), item);
                }
            }
            Value::Object(map) => map.iter().for_each(|(key, item)| self.visit(name, key, item)),
            _ => {}
        }
    }
}
