//! Which databases an install has, and since when.

use std::path::PathBuf;

use serde_json::Value;

use crate::agents::Agent;
use crate::paths::Paths;
use crate::release::Version;
use crate::{Install, sessions};

/// The first release that keeps cron jobs in SQLite, and the first with any database.
pub const CRON_SINCE: Version = Version::new(2026, 6, 1);
/// The first release that keeps logins in SQLite.
pub const LOGINS_SINCE: Version = Version::new(2026, 6, 5);
/// The first release that keeps sessions and transcripts in SQLite.
pub const SESSIONS_SINCE: Version = Version::new(2026, 8, 1);

pub(crate) const AGENT_DATABASE: &str = "openclaw-agent.sqlite";

/// The schema numbers, state and agent, from each release on. Later releases are asked: they publish theirs in `package.json`.
const SCHEMAS: [(Version, u32, u32); 5] = [
    (Version::new(2026, 8, 1), 15, 19),
    (Version::new(2026, 9, 3), 16, 19),
    (Version::new(2026, 9, 4), 17, 19),
    (Version::new(2026, 9, 5), 17, 21),
    (Version::new(2026, 9, 6), 18, 23),
];

/// The two kinds of database, each with schema numbers of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    State,
    Agent,
}

impl Role {
    /// The newest schema that the target release opens, where we can know it.
    pub fn supported_schema(self, install: &Install) -> Option<u32> {
        let release = install.release();
        if release < SESSIONS_SINCE {
            return (release >= CRON_SINCE).then_some(1);
        }
        let &(_, state, agent) = SCHEMAS.iter().rfind(|(since, ..)| *since <= release)?;
        let is_beyond = SCHEMAS.iter().all(|(listed, ..)| *listed < release);
        if is_beyond { self.published(install) } else { Some(if self == Self::State { state } else { agent }) }
    }

    fn published(self, install: &Install) -> Option<u32> {
        let package = install.package().filter(|package| package.version == install.release())?;
        let manifest: Value = super::json::read(&package.root.join("package.json")).ok()??;
        let role = if self == Self::State { "state" } else { "agent" };
        manifest["openclaw"]["schemaVersions"][role].as_u64()?.try_into().ok()
    }
}

/// The database that all agents share.
pub fn state_database(paths: &Paths) -> PathBuf {
    paths.state.join("state").join("openclaw.sqlite")
}

/// The database with an agent's logins and, unless `session.store` says otherwise, its sessions.
pub fn agent_database(agent: &Agent) -> PathBuf {
    agent.agent_dir.join(AGENT_DATABASE)
}

/// Every place where this install keeps a database, whether or not there is one yet.
pub fn databases(install: &Install) -> Vec<(Role, PathBuf)> {
    let of_agent = |agent| [agent_database(agent), sessions::Store::of(install, agent).database];
    let mut all: Vec<_> = install.agents().iter().flat_map(of_agent).map(|path| (Role::Agent, path)).collect();
    all.push((Role::State, state_database(&install.paths)));
    all.sort();
    all.dedup();
    all
}
