//! OpenClaw's SQLite databases, and what they share with the JSON files they replaced.
//!
//! We read, check and copy them. Only OpenClaw writes their rows.

mod database;
mod error;
mod glance;
mod holder;
pub mod json;
mod layout;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use database::{Database, snapshot};
pub use error::{Cause, StoreError};
pub(crate) use glance::glance;
pub use holder::{Holder, holder};
pub(crate) use layout::AGENT_DATABASE;
pub use layout::{CRON_SINCE, LOGINS_SINCE, Role, SESSIONS_SINCE, agent_database, databases, state_database};

use crate::files;

/// A file that SQLite keeps beside a database. Neither is whole without the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sidecar {
    Wal,
    Shm,
    Journal,
}

impl Sidecar {
    pub const ALL: [Self; 3] = [Self::Wal, Self::Shm, Self::Journal];

    pub fn of(self, database: &Path) -> PathBuf {
        let mut name = database.as_os_str().to_owned();
        name.push(match self {
            Self::Wal => "-wal",
            Self::Shm => "-shm",
            Self::Journal => "-journal",
        });
        name.into()
    }
}

/// Every name that belongs to a database, existing or not.
pub fn family_names(database: &Path) -> impl Iterator<Item = PathBuf> {
    [database.to_owned()].into_iter().chain(Sidecar::ALL.map(|sidecar| sidecar.of(database)))
}

/// The files that make up a database now. They only ever move together.
pub fn family(database: &Path) -> Vec<PathBuf> {
    family_names(database).filter(|file| files::occupied(file)).collect()
}
