//! The account of an export: every thing that an agent has, and what becomes of it.

use std::fmt::Display;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Persona,
    Memory,
    Notes,
    History,
    Files,
    Skill,
    Task,
    Channel,
    Model,
    McpServer,
    Key,
    Setting,
}

/// In the order of how much attention each needs, so that the status of a whole is the greatest of its parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// The target has it already.
    Unchanged,
    /// It was exported before and changed at the target since. That change stays.
    Edited,
    Carried,
    /// Kept for reference, where the target does not act on it.
    Archived,
    Skipped,
    /// A secret that was not asked for.
    Withheld,
    /// A running program holds it. Exporting again after that has stopped carries it.
    Waiting,
    /// The user has to set it up at the target.
    Manual,
    /// The target has something else in its place, which stays.
    Conflict,
    Failed,
}

#[derive(Debug, Clone, Serialize)]
pub struct Item {
    pub agent: String,
    pub kind: Kind,
    pub name: String,
    pub status: Status,
    /// Where it goes, inside the profile or bundle.
    pub target: Option<String>,
    pub reason: Option<String>,
}

impl Item {
    pub(super) fn to(&mut self, target: impl Display) -> &mut Self {
        self.target = Some(target.to_string());
        self
    }

    /// Adds to the reason.
    pub(super) fn because(&mut self, reason: impl Display) -> &mut Self {
        self.reason = Some(self.reason.take().map_or_else(|| reason.to_string(), |first| format!("{first}; {reason}")));
        self
    }

    pub(super) fn because_of(&mut self, reasons: impl IntoIterator<Item: Display>) -> &mut Self {
        reasons.into_iter().fold(self, Self::because)
    }
}

/// The items of one agent.
#[derive(Debug)]
pub(super) struct Ledger {
    agent: String,
    items: Vec<Item>,
}

impl Ledger {
    pub fn new(agent: &str) -> Self {
        Self { agent: agent.to_owned(), items: Vec::new() }
    }

    pub fn add(&mut self, kind: Kind, name: impl Display, status: Status) -> &mut Item {
        let (agent, name) = (self.agent.clone(), name.to_string());
        self.items.push_mut(Item { agent, kind, name, status, target: None, reason: None })
    }

    /// The value of `result`. A failure becomes an item, and the rest of the export goes on.
    pub fn attempt<T>(&mut self, kind: Kind, name: impl Display, result: Result<T, impl Display>) -> Option<T> {
        result.inspect_err(|error| _ = self.add(kind, name, Status::Failed).because(error)).ok()
    }

    pub fn has(&self, kind: Kind, name: &str) -> bool {
        self.items.iter().any(|item| item.kind == kind && item.name == name)
    }

    pub fn sorted(&mut self) -> &[Item] {
        self.items.sort_by_key(|item| item.kind);
        &self.items
    }

    pub fn into_items(mut self) -> Vec<Item> {
        self.sorted();
        self.items
    }
}
