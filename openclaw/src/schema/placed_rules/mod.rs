//! Demands on the value at a fixed place in the config. The packs say which release makes which.

mod agents;
mod gateway;
mod integrations;

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Fault, Problem};
use crate::config::KeyPath;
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
        let path = (0..levels).try_fold(self.path.clone(), |path, _| path.parent());
        path.and_then(|path| path.get(self.config)).unwrap_or(&Value::Null)
    }
}

fn rules() -> impl Iterator<Item = &'static PlacedRule> {
    [agents::RULES, gateway::RULES, integrations::RULES].into_iter().flatten()
}

fn find(config: &Value, place: &str) -> Vec<KeyPath> {
    let Some(place) = place.strip_prefix('@') else { return KeyPath::find(config, place) };
    let scopes = ["agents.defaults", "agents.list.*", "agents.entries.*"];
    scopes.iter().flat_map(|scope| KeyPath::find(config, &format!("{scope}.{place}"))).collect()
}

/// A value that holds one of the `known` problems waits until that is put right.
pub fn check(config: &Value, pack: Pack, known: &[Problem]) -> Vec<Problem> {
    let known: BTreeSet<&KeyPath> = known.iter().map(|problem| &problem.path).collect();
    let mut problems = Vec::new();
    for rule in rules() {
        for path in rule.places.iter().flat_map(|place| find(config, place)) {
            let is_broken = path.get(config).is_some_and(|value| !(rule.holds)(&Site { config, path: &path, value }));
            if is_broken
                && FACTS.row("placed-rule", rule.name, pack.version).is_some()
                && !known.range::<&KeyPath, _>(&path..).next().is_some_and(|next| next.starts_with(&path))
            {
                problems.push(Problem { path, fault: Fault::Breach(rule.complaint) });
            }
        }
    }
    problems
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_packs_date_exactly_these_rules() {
        let dated = FACTS.tables().filter(|(table, _)| *table == "placed-rule").map(|(_, row)| row.key);
        assert_eq!(dated.collect::<BTreeSet<_>>(), rules().map(|rule| rule.name).collect());
    }
}
