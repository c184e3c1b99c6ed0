//! The examples by which the pack tool dates each placed rule.

use serde_json::{Map, Value};

/// Each config, and whether the newest release takes it.
pub fn placed_rules() -> Vec<(String, bool)> {
    let rules: Map<String, Value> =
        serde_json::from_str(include_str!("../../../tools/release-pack/placed-rules.json")).unwrap();
    let mut examples = Vec::new();
    for rule in rules.values() {
        for (kind, is_good) in [("good", true), ("bad", false)] {
            for value in rule[kind].as_array().unwrap() {
                examples.push((rule["config"].to_string().replace(r#""?""#, &value.to_string()), is_good));
            }
        }
    }
    examples
}
