//! One thing in a source, and what becomes of it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::change::Change;

/// OpenClaw's kinds of item.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Config,
    Workspace,
    Memory,
    Skill,
    Plugin,
    Secret,
    Auth,
    Archive,
    Manual,
    #[serde(other)]
    File,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Planned,
    Migrated,
    /// The install has it already.
    Present,
    Unselected,
    /// It is nothing but credentials, and there is no consent.
    Withheld,
    Skipped(String),
    Conflict(String),
    Error(String),
}

impl Status {
    /// As OpenClaw's JSON spells it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Planned => "planned",
            Self::Migrated => "migrated",
            Self::Present | Self::Unselected | Self::Withheld | Self::Skipped(_) => "skipped",
            Self::Conflict(_) => "conflict",
            Self::Error(_) => "error",
        }
    }

    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Planned | Self::Migrated => None,
            Self::Present => Some("already imported"),
            Self::Unselected => Some("not selected for migration"),
            Self::Withheld => Some("credentials are only copied with --include-secrets"),
            Self::Skipped(reason) | Self::Conflict(reason) | Self::Error(reason) => Some(reason),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Item {
    pub id: String,
    pub kind: Kind,
    pub status: Status,
    pub selected: bool,
    /// It is planned although it is in conflict.
    pub overwrites: bool,
    pub source: Option<PathBuf>,
    /// What a person should know about it.
    pub message: Option<String>,
    /// What `--skill` or `--plugin` calls it.
    pub name: Option<String>,
    pub(super) details: Map<String, Value>,
    pub(super) changes: Vec<Change>,
    /// Changes that need consent.
    pub(super) secrets: Vec<Change>,
    /// The `${VARIABLES}` that its settings refer to.
    pub(super) variables: Vec<String>,
    /// The id of an earlier item without which this one is pointless.
    pub(super) needs: Option<String>,
    /// The provider's last word, whatever the install holds.
    pub(super) verdict: Option<Status>,
    /// Its changes are made, but it does not work yet, for this reason.
    pub(super) unfinished: Option<String>,
}

impl Item {
    pub(super) fn new(id: impl Into<String>, kind: Kind, source: &Path) -> Self {
        Self {
            id: id.into(),
            kind,
            status: Status::Planned,
            selected: true,
            overwrites: false,
            source: Some(source.to_owned()),
            message: None,
            name: None,
            details: Map::new(),
            changes: Vec::new(),
            secrets: Vec::new(),
            variables: Vec::new(),
            needs: None,
            verdict: None,
            unfinished: None,
        }
    }

    /// Something that is only listed, with why it stays behind.
    pub(super) fn manual(name: impl Display, source: &Path, reason: impl Into<String>) -> Self {
        Self::new(format!("manual:{name}"), Kind::Manual, source).skipped(reason)
    }

    pub(super) fn change(mut self, change: Change) -> Self {
        self.changes.push(change);
        self
    }

    /// With the change, or failed if what it takes could not be read.
    pub(super) fn try_change(self, change: Result<Change, impl Display>) -> Self {
        match change {
            Ok(change) => self.change(change),
            Err(error) => self.failed(error),
        }
    }

    pub(super) fn secret(mut self, change: Change) -> Self {
        self.secrets.push(change);
        self
    }

    pub(super) fn skipped(self, reason: impl Into<String>) -> Self {
        Self { verdict: Some(Status::Skipped(reason.into())), ..self }
    }

    pub(super) fn failed(self, error: impl Display) -> Self {
        Self { verdict: Some(Status::Error(error.to_string())), ..self }
    }

    /// Offered, but imported only when asked for by name.
    pub(super) fn optional(self) -> Self {
        Self { selected: false, ..self }
    }

    pub(super) fn needs(self, id: impl Into<String>) -> Self {
        Self { needs: Some(id.into()), ..self }
    }

    pub(super) fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Adds a sentence to its message.
    pub(super) fn note(self, sentence: impl Display) -> Self {
        let message = self.message.map_or_else(|| sentence.to_string(), |earlier| format!("{earlier} {sentence}"));
        Self { message: Some(message), ..self }
    }

    pub(super) fn detail(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.details.insert(key.to_owned(), value.into());
        self
    }

    pub fn is_sensitive(&self) -> bool {
        !self.secrets.is_empty() || matches!(self.kind, Kind::Secret | Kind::Auth)
    }

    /// Where it goes: a file, a folder or a setting.
    pub fn target(&self) -> Option<String> {
        self.changes.iter().chain(&self.secrets).find_map(Change::target)
    }

    pub(super) fn consented(&self, include_secrets: bool) -> impl Iterator<Item = &Change> {
        self.changes.iter().chain(self.secrets.iter().filter(move |_| include_secrets))
    }
}
