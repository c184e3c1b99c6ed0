//! Moving out: one reading of an agent (`source`), and a planner for each place that it can move to.

pub mod hermes;
mod ledger;
mod progress;
pub mod schedule;
mod source;
pub mod starchild;

use std::path::PathBuf;

pub use ledger::{Item, Kind, Status};
use openclaw::agents::{self, Agent};
use openclaw::sqlite::StoreError;
use openclaw::{Install, files};
pub use progress::Progress;
pub use source::{entries, known_secrets};

use crate::{Repair, migrations};

/// What an export would do, and what becomes of each thing that the agents have.
#[derive(Debug, Default)]
pub struct Export {
    pub items: Vec<Item>,
    pub warnings: Vec<String>,
    /// What is left to the user, in order.
    pub next_steps: Vec<String>,
    pub repairs: Vec<Repair>,
    /// How much the repairs will report to the [`Progress`].
    pub bytes: u64,
}

impl Export {
    fn merge(&mut self, part: Self) {
        self.items.extend(part.items);
        self.warnings.extend(part.warnings);
        self.next_steps.extend(part.next_steps);
        self.repairs.extend(part.repairs);
        self.bytes += part.bytes;
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no OpenClaw install in {}", .0.display())]
    NoInstall(PathBuf),
    #[error("{0}\nRepair the config first: clawdoctor --repair")]
    Config(String),
    #[error(transparent)]
    Hermes(#[from] openclaw::hermes::ConfigError),
    #[error("there is no agent {wanted:?}; the agents are {known}")]
    UnknownAgent { wanted: String, known: String },
    #[error("{} {why}", path.display())]
    Refused { path: PathBuf, why: String },
    #[error(transparent)]
    File(#[from] files::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Error {
    fn refused(path: impl Into<PathBuf>, why: impl Into<String>) -> Self {
        Self::Refused { path: path.into(), why: why.into() }
    }
}

/// The install with its old config keys where its release has them, so that each setting is looked for in few places.
/// The file is not changed.
pub fn with_current_keys(install: Install) -> Install {
    [migrations::Kind::Key, migrations::Kind::Value].into_iter().fold(install, |install, kind| {
        let Ok(config) = install.config() else { return install };
        let migrated = migrations::plan(&install, config, kind);
        install.with_config(Ok(migrated.draft.document().clone()))
    })
}

/// The agents with these ids, or all of them for none.
fn choose_agents<'a>(install: &'a Install, ids: &[String]) -> Result<Vec<&'a Agent>, Error> {
    let config = install.config().map_err(|error| Error::Config(error.to_string()))?;
    if !config.exists() && !install.default_agent().workspace.is_dir() {
        return Err(Error::NoInstall(install.paths.state.clone()));
    }
    let all = install.agents();
    let is = |agent: &Agent, id: &String| {
        agent.id == agents::normalize_id(id) && id.contains(|c: char| c.is_ascii_alphanumeric())
    };
    if let Some(wanted) = ids.iter().find(|id| !all.iter().any(|agent| is(agent, id))) {
        let known = all.iter().map(|agent| agent.id.as_str()).collect::<Vec<_>>().join(", ");
        return Err(Error::UnknownAgent { wanted: wanted.clone(), known });
    }
    Ok(all.iter().filter(|agent| ids.is_empty() || ids.iter().any(|id| is(agent, id))).collect())
}
