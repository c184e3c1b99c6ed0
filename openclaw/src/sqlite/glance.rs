//! All that a check needs of an agent's database, read in one visit.
//!
//! SQLite parses the whole schema for each connection, which is nine tenths of the cost of a small query.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde_json::Value;

use super::{Database, StoreError};
use crate::{Install, logins, sessions};

#[derive(Debug, Clone)]
pub(crate) struct Glance {
    /// The credentials, and their order and usage.
    pub logins: (Value, Value),
    /// The session keys that name another agent.
    pub foreign_keys: Vec<String>,
}

type Seen = Result<Option<Glance>, StoreError>;
/// Whoever asks first fills it, and the others wait.
type Slot = Arc<OnceLock<Seen>>;

/// By database and agent.
#[derive(Default)]
struct Glances(Mutex<HashMap<(PathBuf, String), Slot>>);

pub(crate) fn glance(install: &Install, path: &Path, agent: &str) -> Seen {
    let read = |database: &Database| {
        let foreign_keys = sessions::foreign_keys(database, agent).unwrap_or_default();
        Ok(Glance { logins: logins::agent_rows(database)?, foreign_keys })
    };
    let (all, key) = (install.memo(Glances::default), (path.to_owned(), agent.to_owned()));
    let slot = all.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
    slot.get_or_init(|| Database::read(path, read)).clone()
}
