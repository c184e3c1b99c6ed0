//! Finding the one value that a rejected value was meant to be.

use openclaw::config::KeyPath;
use openclaw::schema::Schema;
use serde_json::{Value, json};

use super::spelling::intended;

#[derive(Debug, PartialEq)]
pub enum Reading {
    /// The same thing, written differently.
    Rewritten(Value),
    /// The value is right, but belongs one level down: in a list, or under a key.
    Inside(KeyPath),
    /// The only item of a list is what is wanted.
    OnlyItem,
}

pub fn reading(schema: &Schema, path: &KeyPath, value: &Value) -> Option<Reading> {
    let fits = |candidate: &Value| schema.fits(path, candidate);
    let rewritten = || respellings(schema, path, value).into_iter().find(fits).map(Reading::Rewritten);
    // "a, b" may be one item or two.
    let is_one_item = !value.is_null()
        && !value.is_array()
        && value.as_str().is_none_or(|text| !text.contains(',') && !text.trim().is_empty());
    let listed = || (is_one_item && fits(&json!([value]))).then(|| Reading::Inside(path.index(0)));
    let keyed = || {
        let key = if value.is_boolean() { "enabled" } else { "primary" };
        let is_named = schema.keys_at(path).iter().any(|name| name == key);
        (is_named && fits(&json!({ key: value }))).then(|| Reading::Inside(path.key(key)))
    };
    let unlisted =
        || matches!(value.as_array().map(Vec::as_slice), Some([only]) if fits(only)).then_some(Reading::OnlyItem);
    rewritten().or_else(listed).or_else(keyed).or_else(unlisted)
}

fn respellings(schema: &Schema, path: &KeyPath, value: &Value) -> Vec<Value> {
    match value {
        Value::String(text) => {
            let text = text.trim();
            // A leading zero or plus belongs to an id or a phone number, which JSON's grammar keeps out.
            let number = text.parse::<serde_json::Number>().ok().map(Value::from);
            let switch = match text.to_lowercase().as_str() {
                "true" | "yes" | "on" => Some(true.into()),
                "false" | "no" | "off" => Some(false.into()),
                _ => None,
            };
            let choices = schema.choices_at(path);
            let choice = intended(text, choices.iter().filter_map(Value::as_str)).map(Value::from);
            [choice, number, switch].into_iter().flatten().collect()
        }
        // A fraction is no id, and may have lost digits.
        Value::Number(number) if !number.is_f64() => {
            let switch = number.as_u64().filter(|bit| *bit <= 1).map(|bit| (bit == 1).into());
            switch.into_iter().chain([number.to_string().into()]).collect()
        }
        Value::Bool(on) => {
            let choices = schema.choices_at(path);
            let words: &[&str] = if *on { &["on"] } else { &["off", "disabled"] };
            words.iter().map(|word| Value::from(*word)).filter(|word| choices.contains(word)).collect()
        }
        _ => Vec::new(),
    }
}
