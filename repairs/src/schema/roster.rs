//! Agents that a config uses without listing any. Early releases made them up on first use; later ones refuse.

use std::collections::BTreeSet;

use openclaw::Install;
use openclaw::agents::{MAIN, normalize_id};
use openclaw::config::{Edit, KeyPath};
use openclaw::schema::{Dangling, Referent};
use serde_json::json;

use super::{recommended, some_of};
use crate::Repair;

/// Whether `name` is such an agent. A binding alone does not show that: it may name one that is gone.
pub fn is_unlisted(install: &Install, name: &Dangling) -> bool {
    name.referent == Referent::Agent
        && name.is_fatal
        && name.name == normalize_id(&name.name)
        && install.agents().iter().all(|agent| agent.entry.is_none())
        && (name.path.starts_with(&"broadcast".into()) || install.paths.agent(&name.name).is_dir())
}

/// Lists those agents beside the default one, so that every message goes where it went before.
pub fn list<'a>(unlisted: impl Iterator<Item = &'a Dangling>) -> Repair {
    let ids: BTreeSet<_> = unlisted.map(|name| name.name.as_str()).collect();
    let agents = [(MAIN, json!({ "default": true }))].into_iter().chain(ids.iter().map(|id| (*id, json!({}))));
    let edits = agents.map(|(id, value)| Edit::Set { path: KeyPath::from("agents.entries").key(id), value });
    recommended(format!("List the agents that are in use: {}", some_of(&ids)), edits)
}
