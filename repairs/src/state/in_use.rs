//! Files never move, and nothing is imported, under a gateway that is writing to them.

use std::path::PathBuf;

use openclaw::{Install, gateway, sqlite};

use super::legacy_layout;
use crate::Action;

#[derive(Debug, thiserror::Error)]
pub enum InUse {
    #[error("{holder} has {} open", database.display())]
    Database { database: PathBuf, holder: sqlite::Holder },
    #[error("the gateway is running")]
    Gateway,
}

impl InUse {
    pub fn hint(&self) -> String {
        format!("{self}; stop it, then run `clawdoctor --repair`")
    }
}

/// Fails while the install is in use. Else it gives a first action that looks once more: a prompt may wait for minutes.
pub fn require_idle(install: &Install) -> Result<Action, InUse> {
    look(install)?;
    let install = install.reopen();
    Ok(Action::task("make sure that the gateway is stopped and no database is in use", move || {
        look(&install.reopen())?;
        Ok(Vec::new())
    }))
}

fn look(install: &Install) -> Result<(), InUse> {
    let current = sqlite::databases(install).into_iter().map(|(_, path)| path);
    for database in current.chain(legacy_layout::old_databases(&install.paths)) {
        if let Some(holder) = sqlite::holder(&database) {
            return Err(InUse::Database { database, holder });
        }
    }
    if gateway::is_running(install) { Err(InUse::Gateway) } else { Ok(()) }
}
