//! Hermes's session database. It is only ever replaced whole, by a copy that has our sessions added.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use openclaw::files;
use openclaw::sqlite::{self, Cause, Database, Sidecar, StoreError};
use rusqlite::{Connection, params};
use serde_json::Value;

use super::receipt::Digest;
use super::turns::{Tally, Turn};
use crate::TaskError;

/// What the ids of our sessions start with.
pub const PREFIX: &str = "openclaw_";

/// The two bytes of a database's header that say whether it is in WAL mode.
const JOURNAL_MODE_AT: u64 = 18;
const WITHOUT_WAL: [u8; 2] = [1, 1];

/// The columns that we fill or that Hermes's indexes name. On first opening the file, Hermes adds its other columns and
/// tables and builds the search index, so this fits whichever version is installed.
const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS sessions (
        id TEXT PRIMARY KEY, source TEXT NOT NULL, parent_session_id TEXT REFERENCES sessions(id),
        started_at REAL NOT NULL, message_count INTEGER DEFAULT 0, title TEXT);
    CREATE TABLE IF NOT EXISTS messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL REFERENCES sessions(id),
        role TEXT NOT NULL, timestamp REAL NOT NULL, content TEXT);
    CREATE INDEX IF NOT EXISTS idx_messages_session ON messages(session_id, timestamp);";

/// What the database has from earlier exports, and which session each chat is in.
#[derive(Debug, Default)]
pub struct Contents {
    pub sessions: HashMap<String, Digest>,
    pub routes: HashMap<String, String>,
}

pub fn contents(path: &Path) -> Result<Contents, StoreError> {
    let read = |database: &Database| -> Result<Contents, Cause> {
        let mut contents = Contents::default();
        if database.has_table("messages")? {
            let mut ids = database.prepare("SELECT id FROM sessions WHERE id GLOB ? || '*'")?;
            let mut messages =
                database.prepare("SELECT role, content FROM messages WHERE session_id = ? ORDER BY timestamp, id")?;
            for id in ids.query_map([PREFIX], |row| row.get::<_, String>(0))? {
                let (id, mut tally) = (id?, Tally::default());
                let mut rows = messages.query([&id])?;
                while let Some(row) = rows.next()? {
                    tally.add(
                        row.get_ref(0)?.as_bytes().unwrap_or_default(),
                        row.get_ref(1)?.as_bytes().unwrap_or_default(),
                    );
                }
                contents.sessions.insert(id, tally.digest());
            }
        }
        Ok(contents)
    };
    Ok(Contents { routes: routes(path)?, ..Database::read(path, read)?.unwrap_or_default() })
}

/// The session of each chat, by key. These win over `sessions.json`.
pub fn routes(path: &Path) -> Result<HashMap<String, String>, StoreError> {
    let read = |database: &Database| -> Result<_, Cause> {
        if !database.has_table("gateway_routing")? {
            return Ok(HashMap::new());
        }
        let mut routes = database.prepare("SELECT session_key, ifnull(entry_json ->> 'session_id', '') FROM gateway_routing WHERE json_valid(entry_json)")?;
        Ok(routes.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?)
    };
    Ok(Database::read(path, read)?.unwrap_or_default())
}

/// Copies all that `current` holds, with what is still in its `-wal`.
pub fn copy(current: &Path, scratch: &Path) -> Result<(), TaskError> {
    require_closed(current)?;
    Ok(sqlite::snapshot(current, scratch)?)
}

pub fn copy_log(current: &Path, copy: &mut File) -> Result<(), TaskError> {
    require_closed(current)?;
    io::copy(&mut files::open(&Sidecar::Wal.of(current))?, copy)?;
    Ok(())
}

/// Hermes may have started since the plan was made.
fn require_closed(database: &Path) -> Result<(), String> {
    let refusal = |holder| Err(format!("{holder} has opened {} in the meantime", database.display()));
    sqlite::holder(database).map_or(Ok(()), refusal)
}

/// The copy, open for adding to.
pub struct Staging(Connection);

impl Staging {
    /// `file` is the empty file at `scratch`.
    pub fn open(current: &Path, file: &mut File, scratch: &Path) -> Result<Self, TaskError> {
        if current.exists() {
            copy(current, scratch)?;
            // Opened in WAL mode it would grow sidecars, which a kill leaves behind. Hermes turns the mode on again.
            file.seek(SeekFrom::Start(JOURNAL_MODE_AT))?;
            file.write_all(&WITHOUT_WAL)?;
        }
        let connection = Connection::open(scratch)?;
        // The engine discards this file unless it is finished, so it needs no journal.
        connection.execute_batch(&format!("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; {TABLES}"))?;
        Ok(Self(connection))
    }

    /// Makes a session empty, whether or not it existed. Titles are unique in Hermes.
    pub fn start(&self, id: &str, source: &str, title: &str, at: f64) -> rusqlite::Result<()> {
        self.0.prepare_cached("DELETE FROM messages WHERE session_id = ?")?.execute([id])?;
        let insert =
            "INSERT INTO sessions (id, source, started_at, message_count) VALUES (?, ?, ?, 0) ON CONFLICT DO NOTHING";
        self.0.prepare_cached(insert)?.execute(params![id, source, at])?;
        self.0
            .prepare_cached("UPDATE OR IGNORE sessions SET title = ifnull(title, ?) WHERE id = ?")?
            .execute([title, id])
            .map(drop)
    }

    pub fn add(&self, id: &str, turn: &Turn) -> rusqlite::Result<()> {
        let mut insert =
            self.0.prepare_cached("INSERT INTO messages (session_id, role, timestamp, content) VALUES (?, ?, ?, ?)")?;
        insert.execute(params![id, <&str>::from(turn.speaker), turn.at, turn.text]).map(drop)
    }

    pub fn end(&self, id: &str) -> rusqlite::Result<()> {
        let update = "UPDATE sessions SET (message_count, started_at) =
            (SELECT count(*), ifnull(min(timestamp), started_at) FROM messages WHERE session_id = ?1) WHERE id = ?1";
        self.0.prepare_cached(update)?.execute([id]).map(drop)
    }

    /// Lets `sessions.json` decide where these chats go. Hermes takes from there the keys that the database lacks.
    pub fn forget_routes(&self, keys: &[String]) -> rusqlite::Result<()> {
        if keys.is_empty() {
            return Ok(());
        }
        let delete = "DELETE FROM gateway_routing WHERE session_key IN (SELECT value FROM json_each(?))";
        self.0.execute(delete, [Value::from(keys).to_string()]).map(drop)
    }

    pub fn finish(self) -> rusqlite::Result<()> {
        self.0.execute_batch("COMMIT")?;
        self.0.close().map_err(|(_, error)| error)
    }
}
