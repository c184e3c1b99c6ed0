//! The agents: a list with an `id` in each, and later a map from id to agent.

use std::collections::HashMap;

use openclaw::agents::{MAIN, normalize_id};
use openclaw::config::KeyPath;
use serde_json::{Value, json};

use crate::migrations::rule::{Migration, since};
use crate::migrations::scope::keys;
use crate::migrations::site::Site;

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    since(2026, 8, 1).within(keys!("agents")).runs(&["list"], "`agents.entries`, keyed by id", key_by_id),
    since(2026, 8, 1).within(keys!("agents")).runs(&["entries"], "marked `ownership: \"explicit\"` when it has several agents and no default", explicit_ownership),
    since(2026, 8, 1).within(keys!("broadcast.*.*", "broadcast.*.agents.*")).runs(&[""], "the agent's key, when that is spelled another way", follow_key),
];

/// The agents' places with their ids, in whichever form the config lists them.
fn listed(site: &Site) -> Vec<(String, KeyPath)> {
    let entries = KeyPath::from("agents.entries");
    if site.is_object(&entries) {
        return site.keys(&entries).into_iter().map(|id| (id.clone(), entries.key(&id))).collect();
    }
    let list = site.children(&KeyPath::from("agents.list"));
    list.into_iter().filter_map(|agent| Some((site.text(&agent.key("id"))?, agent))).collect()
}

pub fn default_agent_id(site: &Site) -> String {
    let agents = listed(site);
    let marked = agents.iter().find(|(_, agent)| site.flag(&agent.key("default")) == Some(true));
    marked.or(agents.first()).map_or_else(|| MAIN.to_owned(), |(id, _)| id.clone())
}

/// Where each agent stands, by its id as OpenClaw spells it.
pub struct Roster(HashMap<String, KeyPath>);

impl Roster {
    pub fn of(site: &Site) -> Self {
        // Of two with one id, the first counts.
        Self(listed(site).into_iter().rev().map(|(id, agent)| (normalize_id(&id), agent)).collect())
    }

    /// Finds the agent, or adds it.
    pub fn entry(&mut self, site: &mut Site, id: &str) -> KeyPath {
        let agent = self.place_of(site, id);
        identify(site, &agent, id);
        agent
    }

    pub fn merge_into(&mut self, site: &mut Site, settings: &KeyPath, id: &str) {
        let agent = self.place_of(site, id);
        site.merge(settings, &agent);
        identify(site, &agent, id);
    }

    /// Where the agent stands, or is about to.
    fn place_of(&mut self, site: &Site, id: &str) -> KeyPath {
        let entries = KeyPath::from("agents.entries");
        let new = |id: &String| {
            if site.is_object(&entries) { entries.key(id) } else { site.end_of(&KeyPath::from("agents.list")) }
        };
        self.0.entry(normalize_id(id)).or_insert_with_key(new).clone()
    }
}

fn identify(site: &mut Site, agent: &KeyPath, id: &str) {
    match agent.name() {
        Some(_) => site.fill(agent, json!({})),
        None => site.fill(&agent.key("id"), id),
    };
}

fn key_by_id(agents: &mut Site) {
    let Some(list) = agents.get("list").and_then(Value::as_array) else { return };
    let ids: Option<Vec<String>> = list.iter().map(|agent| Some(agent.get("id")?.as_str()?.to_owned())).collect();
    if agents.is_filled("entries") {
        return agents.retire("list", "`agents.entries` is already set");
    }
    let Some(ids) = ids.filter(|ids| !ids.iter().any(|id| id.contains("${"))) else {
        return agents.hold("Give every agent an `id` written out in full: it becomes the agent's key.");
    };
    keep_one_default(agents);
    for written in ids {
        let id = normalize_id(&written);
        let numbered = (2..).map(|copy| format!("{id}-{copy}"));
        let mut places = std::iter::once(id.clone()).chain(numbered).map(|key| agents.path("entries").key(&key));
        let Some(entry) = places.find(|entry| !agents.has(entry)) else { return };
        agents.shift(&agents.path("list").index(0), &entry);
        let mut agent = agents.enter(entry);
        if agent.owner_key() == Some(written.as_str()) {
            agent.discard("id");
        } else {
            agent.retire("id", "the agent's key is its id, in the spelling that OpenClaw uses");
        }
    }
    agents.drop_if_empty("list");
}

/// In a list the first marked agent is the default, or else the first. A map has no order, so it needs exactly one mark.
fn keep_one_default(agents: &mut Site) {
    let all = agents.children("list");
    let marks = all.iter().map(|agent| agent.key("default"));
    let marked: Vec<KeyPath> = marks.filter(|mark| agents.flag(mark) == Some(true)).collect();
    let explicit = agents.has("ownership");
    for surplus in marked.iter().skip(usize::from(!explicit)) {
        agents.enter(surplus.clone()).retire("", "only one agent can be the default");
    }
    if let [first, _, ..] = all.as_slice()
        && marked.is_empty()
        && !explicit
    {
        agents.rewrite(&first.key("default"), true);
    }
}

fn explicit_ownership(agents: &mut Site) {
    let all = agents.children("entries");
    if all.len() > 1 && !all.iter().any(|agent| agents.flag(&agent.key("default")) == Some(true)) {
        agents.fill("ownership", "explicit");
    }
}

/// A binding may spell an agent's id loosely. A broadcast list may not.
fn follow_key(name: &mut Site) {
    let (Some(written), entries) = (name.text(""), KeyPath::from("agents.entries")) else { return };
    let id = normalize_id(&written);
    // Text without a letter or digit would come out as `main`.
    let is_name = written.contains(|c: char| c.is_ascii_alphanumeric()) && !written.contains("${");
    if is_name && !name.has(&entries.key(&written)) && name.has(&entries.key(&id)) {
        name.rewrite("", id);
    }
}
