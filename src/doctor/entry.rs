//! A finding in the course of a run.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use checks::Finding;
use openclaw::config::KeyPath;
use repairs::Repair;
use serde::Serialize;

/// What became of a finding's repair.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Status {
    Available,
    Applied,
    Declined,
    Failed { error: String },
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub check: &'static str,
    pub finding: Finding,
    pub status: Status,
}

/// Tells a finding again after the install has been read anew.
pub type Identity = (&'static str, String, Option<KeyPath>, Option<PathBuf>);

impl Entry {
    pub fn identity(&self) -> Identity {
        (self.check, self.finding.message.clone(), self.finding.path.clone(), self.finding.file.clone())
    }

    pub fn is_served_by(&self, repair: &Arc<Repair>) -> bool {
        self.finding.repair.as_ref().is_some_and(|ours| Arc::ptr_eq(ours, repair))
    }
}

/// The entries that each repair serves.
#[derive(Default)]
pub struct Served<'a> {
    repairs: Vec<&'a Arc<Repair>>,
    entries: HashMap<*const Repair, Vec<&'a Entry>>,
}

impl<'a> Served<'a> {
    pub fn new(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut served = Self::default();
        for entry in entries {
            let Some(repair) = &entry.finding.repair else { continue };
            let entries = served.entries.entry(Arc::as_ptr(repair)).or_default();
            if entries.is_empty() {
                served.repairs.push(repair);
            }
            entries.push(entry);
        }
        served
    }

    /// Each once, in the order of the entries.
    pub fn repairs(&self) -> impl Iterator<Item = &'a Arc<Repair>> {
        self.repairs.iter().copied()
    }

    pub fn by(&self, repair: &Arc<Repair>) -> &[&'a Entry] {
        self.entries.get(&Arc::as_ptr(repair)).map_or(&[], Vec::as_slice)
    }
}
