//! A repair: a list of actions that is taken whole or not at all.

use std::sync::Arc;

use openclaw::config::Draft;
use serde::Serialize;

use crate::Action;

/// How much a repair presumes. The policy decides by this whether to apply it, ask, or leave it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Class {
    /// Key migrations and state moves.
    Safe,
    /// Permissions, syntax, typos and parking.
    Recommended,
    /// Restarts, units, linger and sandbox images.
    Service,
    /// Replacing what the user wrote.
    Aggressive,
    /// Taking in another agent's data.
    Import,
    /// Only ever done at a prompt, such as spending a refresh token.
    Attended,
}

#[derive(Debug)]
pub struct Repair {
    pub class: Class,
    /// What it does, as a command: "Move the old sessions to agent main".
    pub summary: String,
    pub actions: Vec<Action>,
    /// The user asked for this very repair by a flag.
    pub requested: bool,
    /// Going back would do harm, so it is left out of every rollback and undo.
    pub irreversible: bool,
}

impl Repair {
    pub fn new(class: Class, summary: impl Into<String>, actions: impl IntoIterator<Item = Action>) -> Self {
        Self {
            class,
            summary: summary.into(),
            actions: actions.into_iter().collect(),
            requested: false,
            irreversible: false,
        }
    }

    /// The repair that makes a draft's edits.
    pub fn edit(class: Class, summary: impl Into<String>, draft: &Draft) -> Self {
        Self::new(class, summary, [Action::edit(draft)])
    }

    pub fn requested(self, requested: bool) -> Self {
        Self { requested, ..self }
    }

    pub fn irreversible(self) -> Self {
        Self { irreversible: true, ..self }
    }

    /// For giving one repair to several findings.
    pub fn shared(self) -> Arc<Self> {
        Arc::new(self)
    }
}
