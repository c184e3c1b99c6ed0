//! An agent's conversations, in `sessions.json` with JSONL transcripts or in SQLite.

mod folder;
mod message;
mod rows;
mod session;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use folder::{Entry, INDEX_FILE, index, transcripts};
pub use message::{Message, Role};
pub(crate) use rows::foreign_keys;
pub use rows::keys_of_other_agents;
use serde_json::Value;
use session::Transcript;
pub use session::{Route, Session, agent_of_key};

use crate::Install;
use crate::agents::Agent;
use crate::sqlite::{AGENT_DATABASE, Database, StoreError};

/// Where one agent's history is. Any of these files may be absent.
#[derive(Debug, Clone)]
pub struct Store {
    /// The JSON index. Its transcripts lie beside it.
    pub index: PathBuf,
    pub database: PathBuf,
    /// Whether `session.store` puts every agent's sessions into this one index.
    pub shared: bool,
    agent: Agent,
    /// The index from before there were several agents, which belongs to the default one.
    first_index: Option<PathBuf>,
    connection: Connection,
}

/// Reading a transcript at a time must not cost a connection each. A copy of a store opens its own.
#[derive(Debug, Default)]
struct Connection(std::sync::Mutex<Option<Database>>);

impl Clone for Connection {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Store {
    pub fn of(install: &Install, agent: &Agent) -> Self {
        let chosen = install.setting("session.store").and_then(Value::as_str).filter(|path| !path.trim().is_empty());
        let path = chosen.map_or_else(
            || agent.sessions_dir.join(INDEX_FILE),
            |path| install.paths.expand(&path.replace("{agentId}", &agent.id)),
        );
        let database = database_for(&path, agent);
        Self {
            index: if path == database { agent.sessions_dir.join(INDEX_FILE) } else { path },
            database,
            shared: chosen.is_some_and(|path| !path.contains("{agentId}")),
            agent: agent.clone(),
            first_index: agent.is_default.then(|| install.paths.state.join("sessions").join(INDEX_FILE)),
            connection: Connection::default(),
        }
    }

    /// The folders that hold its transcript files: beside the index, and the agent's own.
    pub fn folders(&self) -> Vec<&Path> {
        let mut folders: Vec<_> = self.index.parent().into_iter().chain([self.agent.sessions_dir.as_path()]).collect();
        folders.dedup();
        folders
    }

    /// Every conversation, oldest first: the current ones, and earlier or unindexed transcripts.
    /// One that is both in the database and in a file is taken from the database.
    pub fn sessions(&self) -> Result<Vec<Session>, StoreError> {
        let mut all = Database::read(&self.database, rows::sessions)?.unwrap_or_default();
        all.extend(folder::sessions(&self.index, &self.folders())?);
        if let Some(index) = &self.first_index {
            all.extend(folder::sessions(index, index.parent().as_slice())?);
        }
        let mut seen = HashSet::new();
        all.retain(|session| self.owns(session) && seen.insert(session.id.clone()));
        all.sort_by_key(|session| session.updated_at);
        Ok(all)
    }

    fn owns(&self, session: &Session) -> bool {
        let named = session.key.as_deref().and_then(agent_of_key);
        let in_own_folder =
            matches!(&session.transcript, Transcript::File(file) if file.starts_with(&self.agent.sessions_dir));
        !self.shared || named.map_or(self.agent.is_default || in_own_folder, |id| id == self.agent.id)
    }

    /// Hands over a session's messages in the order they were written, one at a time.
    pub fn read(&self, session: &Session, mut each: impl FnMut(Message)) -> Result<(), StoreError> {
        match &session.transcript {
            Transcript::Missing => Ok(()),
            Transcript::File(path) => folder::read(path, &mut each),
            Transcript::Rows => {
                let mut connection = self.connection.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
                if connection.as_ref().is_none_or(Database::was_disturbed) {
                    *connection = Database::open(&self.database)?;
                }
                let read =
                    |database| rows::read(database, &session.id, &mut each).map_err(|cause| cause.at(&self.database));
                connection.as_ref().map_or(Ok(()), read)
            }
        }
    }
}

/// The database that SQLite-era releases derive from the path of a JSON index.
fn database_for(index: &Path, agent: &Agent) -> PathBuf {
    if index.extension().is_some_and(|extension| extension == "sqlite") {
        return index.to_owned();
    }
    let agent_root = index.ancestors().nth(2).filter(|root| root.parent().is_some_and(|up| up.ends_with("agents")));
    let plain = match agent_root {
        Some(root) if index.ends_with("sessions/sessions.json") => return root.join("agent").join(AGENT_DATABASE),
        _ if index.ends_with(INDEX_FILE) => index.with_file_name(AGENT_DATABASE),
        _ => index.with_extension("sqlite"),
    };
    let own = plain.with_extension(format!("{}.sqlite", agent.id));
    if own.exists() { own } else { plain }
}
