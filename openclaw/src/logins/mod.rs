//! Logins to model providers, in JSON files or in SQLite.
//!
//! There is one shared store: the main agent's, or later a row of the state database. An agent's own
//! store adds to it, and wins where both have the same profile id.

mod login;
mod store;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

pub use login::{Credential, Login, Pause, Secret, Usage};
use store::Found;
pub(crate) use store::agent_rows;
pub use store::{Owner, PROFILES_FILE, Store};

use crate::agents::{Agent, MAIN};
use crate::sqlite::{self, StoreError};
use crate::{Install, parallel};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    Sqlite,
}

/// Where the target release reads logins.
pub fn format_of(install: &Install) -> Format {
    if install.release() >= sqlite::LOGINS_SINCE { Format::Sqlite } else { Format::Json }
}

/// Every store: the shared one first, then the agents' own. Read once for an install.
pub fn stores(install: &Install) -> Arc<Stores> {
    install.memo(|| read_all(install))
}

/// The logins that an agent can use.
pub fn of_agent(install: &Install, agent: &Agent) -> Result<Vec<Login>, StoreError> {
    let all = stores(install);
    let mut seen = HashSet::new();
    let logins = all.serving(agent)?.into_iter().flat_map(|store| &store.logins);
    Ok(logins.filter(|login| seen.insert(&login.id)).cloned().collect())
}

#[derive(Debug)]
pub struct Stores(Vec<(Owner, Result<Store, StoreError>)>);

impl Stores {
    pub fn iter(&self) -> impl Iterator<Item = Result<&Store, &StoreError>> {
        self.0.iter().map(|(_, store)| store.as_ref())
    }

    /// The stores that an agent draws on, its own first.
    pub fn serving(&self, agent: &Agent) -> Result<Vec<&Store>, StoreError> {
        let serves = |owner: &Owner| !matches!(owner, Owner::Agent(id) if *id != agent.id);
        self.0
            .iter()
            .rev()
            .filter(|(owner, _)| serves(owner))
            .map(|(_, store)| store.as_ref().map_err(Clone::clone))
            .collect()
    }

    /// The logins of every store that can be read.
    pub fn logins(&self) -> impl Iterator<Item = (&Store, &Login)> {
        self.iter().flatten().flat_map(|store| store.logins.iter().map(move |login| (store, login)))
    }

    /// The secrets of every store that can be read.
    pub fn secrets(&self) -> impl Iterator<Item = &Secret> {
        self.logins().flat_map(|(_, login)| login.credential.secrets())
    }
}

/// The folder whose store is the shared one, until a release moves that to the state database.
pub fn main_folder(install: &Install) -> PathBuf {
    let chosen = install.env().get("OPENCLAW_AGENT_DIR").map(|folder| install.paths.expand(folder));
    chosen.unwrap_or_else(|| install.paths.agent(MAIN).join("agent"))
}

fn read_all(install: &Install) -> Stores {
    let main = main_folder(install);
    let mut found = vec![(Owner::Shared, Store::in_state_database(&sqlite::state_database(&install.paths)))];
    let main_is_shared = !matches!(found.as_slice(), [(_, Ok(Some(_)))]);
    if main_is_shared {
        found.push((Owner::Shared, shared_in_files(install)));
    }
    let others: Vec<_> = install.agents().iter().filter(|agent| !(main_is_shared && agent.agent_dir == main)).collect();
    found.extend(parallel::map(&others, |agent| {
        let owner = Owner::Agent(agent.id.clone());
        (owner.clone(), Store::in_folder(install, owner, &agent.agent_dir))
    }));
    Stores(found.into_iter().filter_map(|(owner, store)| Some((owner, store.transpose()?))).collect())
}

/// The main agent's store or, in an install that has none yet, the newest of its forerunners.
fn shared_in_files(install: &Install) -> Found {
    let current = Store::in_folder(install, Owner::Shared, &main_folder(install)).transpose();
    current.or_else(|| forerunners(install).next()).transpose()
}

/// The shared stores of the first releases that are still there, newest first.
pub fn forerunners(install: &Install) -> impl Iterator<Item = Result<Store, StoreError>> {
    let (paths, main) = (&install.paths, main_folder(install));
    let files =
        [paths.state.join("agent").join(PROFILES_FILE), main.join("auth.json"), paths.credentials.join("oauth.json")];
    files.into_iter().filter_map(|file| Store::in_file(Owner::Shared, &file).transpose())
}
