//! Demands on the value at a fixed place in the config. The packs say which release makes which.

mod agents;
mod gateway;
mod integrations;

use serde_json::Value;

use super::{Fault, Problem, in_agents};
use crate::config::{KeyPath, PathSet};
use crate::release::Pack;
use crate::release::history::FACTS;

struct PlacedRule {
    /// Its name in the packs, and among the examples in `tools/release-pack/placed-rules.json`.
    name: &'static str,
    /// Patterns for [`KeyPath::find`]. One that starts with `@` stands below the agents' defaults and below each agent.
    places: &'static [&'static str],
    holds: fn(&Site) -> bool,
    complaint: &'static str,
}

/// A value that a rule is about.
struct Site<'a> {
    config: &'a Value,
    path: &'a KeyPath,
    value: &'a Value,
}

impl Site<'_> {
    /// Anything but text passes: its type is the shape's business.
    fn text(&self, fits: impl Fn(&str) -> bool) -> bool {
        self.value.as_str().is_none_or(fits)
    }

    fn key(&self) -> &str {
        self.path.name().unwrap_or_default()
    }

    /// The value that many levels further out.
    fn above(&self, levels: usize) -> &Value {
        self.path.ancestors().nth(levels).and_then(|path| path.get(self.config)).unwrap_or(&Value::Null)
    }
}

fn rules() -> impl Iterator<Item = &'static PlacedRule> {
    [agents::RULES, gateway::RULES, integrations::RULES].into_iter().flatten()
}

fn find<'a>(config: &'a Value, place: &str) -> Vec<(KeyPath, &'a Value)> {
    match place.strip_prefix('@') {
        Some(below) => in_agents(config, below),
        None => KeyPath::find_values(config, place),
    }
}

/// A value that holds one of the `known` problems waits until that is put right.
pub fn check(config: &Value, pack: Pack, known: &[Problem]) -> Vec<Problem> {
    let known: PathSet = known.iter().map(|problem| problem.path.clone()).collect();
    let mut problems = Vec::new();
    for rule in rules() {
        for (path, value) in rule.places.iter().flat_map(|place| find(config, place)) {
            if !(rule.holds)(&Site { config, path: &path, value })
                && FACTS.row("placed-rule", rule.name, pack.version).is_some()
                && !known.reaches_into(&path)
            {
                problems.push(Problem { path, fault: Fault::Breach(rule.complaint) });
            }
        }
    }
    problems
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_packs_date_exactly_these_rules() {
        let dated = FACTS.tables().filter(|(table, _)| *table == "placed-rule").map(|(_, row)| row.key);
        assert_eq!(dated.collect::<BTreeSet<_>>(), rules().map(|rule| rule.name).collect());
    }
}
