//! Files never move, and nothing is imported, under a gateway that is writing to them.

use std::path::PathBuf;

use openclaw::{Install, gateway, sqlite};

use crate::Action;

#[derive(Debug, thiserror::Error)]
pub enum InUse {
    #[error("{holder} has {} open", database.display())]
    Database { database: PathBuf, holder: sqlite::Holder },
    #[error("the gateway is running")]
    Gateway,
}

/// Fails if another process has one of these databases open.
pub fn require_closed(databases: &[PathBuf]) -> Result<(), InUse> {
    let held = databases.iter().find_map(|database| Some((database.clone(), sqlite::holder(database)?)));
    held.map_or(Ok(()), |(database, holder)| Err(InUse::Database { database, holder }))
}

/// A first action that looks once more: a prompt may have waited for minutes.
pub fn still_closed(databases: Vec<PathBuf>) -> Action {
    Action::task("make sure that no database is in use", move || Ok(require_closed(&databases).map(|()| Vec::new())?))
}

/// Fails while the install is in use; else gives [`still_closed`] for all its databases.
pub fn require_idle(install: &Install) -> Result<Action, InUse> {
    let databases: Vec<_> = sqlite::databases(install).into_iter().map(|(_, path)| path).collect();
    require_closed(&databases)?;
    if gateway::is_running(install) { Err(InUse::Gateway) } else { Ok(still_closed(databases)) }
}
