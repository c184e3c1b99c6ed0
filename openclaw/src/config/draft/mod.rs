//! Editing a config in memory. No edit fails, and none deletes a value: what has to give way is parked.

mod operations;

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

use super::layers::Weaker;
use super::layout::Fragment;
use super::{Document, KeyPath};

/// One change to a config, as data. See the methods of [`Draft`] for what each does.
#[derive(Debug, Clone, PartialEq)]
pub enum Edit {
    Set { path: KeyPath, value: Value },
    Move { from: KeyPath, to: KeyPath },
    Park { path: KeyPath, reason: String },
    Replace { path: KeyPath, value: Value, reason: String },
    ParkDuplicates { path: KeyPath },
    Discard { path: KeyPath },
}

/// A value that was taken out of the config, with its text and comments.
#[derive(Debug, Clone)]
pub struct Parked {
    pub path: KeyPath,
    pub reason: String,
    pub file: PathBuf,
    pub value: Value,
    fragment: Fragment,
}

#[derive(Debug, Clone)]
pub struct Draft {
    document: Arc<Document>,
    edits: Vec<Edit>,
    parked: Vec<Parked>,
}

impl Draft {
    /// Costs nothing until the first edit.
    pub fn new(document: &Arc<Document>) -> Self {
        Self { document: document.clone(), edits: Vec::new(), parked: Vec::new() }
    }

    /// The edited config. It locates a moved value where the user wrote it.
    pub fn document(&self) -> &Arc<Document> {
        &self.document
    }

    pub fn value(&self) -> &Value {
        self.document.value()
    }

    pub fn get(&self, path: &KeyPath) -> Option<&Value> {
        path.get(self.value())
    }

    /// The paths that match a dotted pattern, in which `*` is any key or index.
    pub fn find(&self, pattern: &str) -> Vec<KeyPath> {
        KeyPath::find(self.value(), pattern)
    }

    /// Everything done so far. Applied to the same config, they give the same result.
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    pub fn parked(&self) -> &[Parked] {
        &self.parked
    }

    /// Writes a value, and the objects on the way to it. An index past the end appends.
    pub fn set(&mut self, path: &KeyPath, value: impl Into<Value>) {
        self.apply(Edit::Set { path: path.clone(), value: value.into() });
    }

    /// Moves a value with its text and comments. If `to` is set already, that wins and `from` is parked.
    /// One path may lie inside the other, which wraps or unwraps the value.
    pub fn move_to(&mut self, from: &KeyPath, to: &KeyPath) {
        self.apply(Edit::Move { from: from.clone(), to: to.clone() });
    }

    /// Like [`Draft::move_to`], but two objects are merged key by key.
    pub fn merge_into(&mut self, from: &KeyPath, to: &KeyPath) {
        match (self.get(from), self.get(to)) {
            (Some(Value::Object(old)), Some(Value::Object(_))) if !to.starts_with(from) => {
                for key in old.keys().cloned().collect::<Vec<_>>() {
                    self.merge_into(&from.key(&key), &to.key(&key));
                }
                if self.get(from).is_some_and(|rest| *rest == json!({})) {
                    self.discard(from);
                }
            }
            _ => self.move_to(from, to),
        }
    }

    /// Takes a value out, to be kept in the parked file.
    pub fn park(&mut self, path: &KeyPath, reason: impl Into<String>) {
        self.apply(Edit::Park { path: path.clone(), reason: reason.into() });
    }

    /// Gives a key another value and parks the old one. The key keeps its place and its comments.
    pub fn replace(&mut self, path: &KeyPath, value: impl Into<Value>, reason: impl Into<String>) {
        self.apply(Edit::Replace { path: path.clone(), value: value.into(), reason: reason.into() });
    }

    /// Removes a value that now stands elsewhere. Its comments stay.
    pub fn discard(&mut self, path: &KeyPath) {
        self.apply(Edit::Discard { path: path.clone() });
    }

    pub fn apply(&mut self, edit: Edit) {
        let changed = match &edit {
            Edit::Set { path, value } => self.write(path, value),
            Edit::Move { from, to } => self.relocate(from, to),
            Edit::Park { path, reason } => self.take_to_park(path, reason),
            Edit::Replace { path, value, reason } => self.park_in_place(path, reason, value.clone()),
            Edit::ParkDuplicates { path } => self.park_weaker(path, Weaker::Duplicate),
            Edit::Discard { path } => self.erase(path),
        };
        if changed.is_some() {
            self.edits.push(edit);
        }
    }

    /// Writes a value that was parked from another document, with its text and comments.
    pub fn adopt(&mut self, path: &KeyPath, parked: &Parked) {
        self.place(path, parked.value.clone(), Some(parked.fragment.clone()), None);
    }
}
