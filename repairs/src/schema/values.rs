//! Finding the one value that a rejected value was meant to be.

use openclaw::config::KeyPath;
use openclaw::env;
use openclaw::schema::Schema;
use serde_json::{Value, json};

use super::spelling::intended;

/// `value` written another way, in a list, under a key or out of its list: whichever fits at `path`.
pub fn reading(schema: &Schema, path: &KeyPath, value: &Value) -> Option<Value> {
    // "a, b" may be one item or two.
    let is_one_item = !value.is_null()
        && !value.is_array()
        && value.as_str().is_none_or(|text| !text.contains(',') && !text.trim().is_empty());
    let listed = is_one_item.then(|| json!([value]));
    let key = if value.is_boolean() { "enabled" } else { "primary" };
    let keyed = schema.keys_at(path).iter().any(|name| name == key).then(|| json!({ key: value }));
    let unlisted = value.as_array().filter(|items| items.len() == 1).and_then(|items| items.first().cloned());
    let reshaped = [listed, keyed, unlisted].into_iter().flatten();
    respellings(schema, path, value).into_iter().chain(reshaped).find(|meant| schema.fits(path, meant))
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
        // Where a secret reference is not taken, the variable that it names is.
        Value::Object(reference) if reference.get("source").is_some_and(|source| source == "env") => {
            let variable = value["id"].as_str().filter(|name| env::is_name(name));
            variable.map(|name| format!("${{{name}}}").into()).into_iter().collect()
        }
        _ => Vec::new(),
    }
}
