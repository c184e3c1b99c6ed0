//! Sessions as rows: a node for each key, a window for each conversation it has had, and their events.

use std::io::Read;
use std::path::Path;

use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row};
use serde_json::Value;

use super::message::{decompress, each_line};
use super::session::{Details, Transcript};
use super::{Message, Session};
use crate::sqlite::{self, Cause, Database, StoreError};
use crate::{Install, files};

/// OpenClaw compresses no larger event.
const COMPRESSED_EVENT_LIMIT: u64 = 4 * files::MIB;

pub(super) fn sessions(database: &Database) -> Result<Vec<Session>, Cause> {
    if !database.has_table("session_nodes")? {
        // Some prereleases had other tables. Their sessions must not pass for none.
        return if database.has_table("transcript_events")? { Err(Cause::Shape) } else { Ok(Vec::new()) };
    }
    let mut query = database.prepare(
        "SELECT session_key, current_session_id, entry_json, updated_at, 1 FROM session_nodes
         UNION ALL
         SELECT session_key, session_id, entry_json, earlier.updated_at, 0
         FROM session_windows AS earlier JOIN session_nodes USING (session_key) WHERE session_id != current_session_id",
    )?;
    let session = |row: &Row| {
        let details: Details = serde_json::from_slice(bytes(row, 2)?).unwrap_or_default();
        Ok(Session {
            current: row.get(4)?,
            updated_at: Timestamp::from_millisecond(row.get(3)?).ok(),
            ..details.into_session(row.get(1)?, row.get(0)?, Transcript::Rows)
        })
    };
    query.query_and_then([], session)?.collect()
}

/// The keys in an agent's database that name another agent.
pub fn keys_of_other_agents(install: &Install, path: &Path, agent: &str) -> Result<Vec<String>, StoreError> {
    Ok(sqlite::glance(install, path, agent)?.map(|glance| glance.foreign_keys).unwrap_or_default())
}

pub(crate) fn foreign_keys(database: &Database, agent: &str) -> Result<Vec<String>, Cause> {
    if !database.has_table("session_nodes")? {
        return Ok(Vec::new());
    }
    // `;` follows `:`, so these are the two stretches of the index around the agent's own keys.
    let mut query = database.prepare(
        "SELECT session_key FROM session_nodes
         WHERE (session_key > 'agent:' AND session_key < ?1 || ':') OR (session_key >= ?1 || ';' AND session_key < 'agent;')",
    )?;
    Ok(query.query_map([format!("agent:{agent}")], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

pub(super) fn read(database: &Database, id: &str, each: &mut dyn FnMut(Message)) -> Result<(), Cause> {
    let mut event = |event: &[u8]| Message::of_event(event).into_iter().for_each(&mut *each);
    read_cold(database, id, &mut event)?;

    let compressed =
        if database.column_exists(None, "transcript_events", "event_zstd")? { "event_zstd" } else { "NULL" };
    let mut query = database.prepare(&format!(
        "SELECT event_json, {compressed} FROM transcript_events WHERE session_id = ? ORDER BY seq"
    ))?;
    let mut rows = query.query([id])?;
    while let Some(row) = rows.next()? {
        match bytes(row, 1)? {
            [] => event(bytes(row, 0)?),
            frame => {
                let mut text = Vec::new();
                decompress(frame)?.take(COMPRESSED_EVENT_LIMIT).read_to_end(&mut text)?;
                event(&text);
            }
        }
    }
    Ok(())
}

/// A conversation that has long been idle is moved out of its rows, into one compressed archive.
fn read_cold(database: &Database, id: &str, event: &mut dyn FnMut(&[u8])) -> Result<(), Cause> {
    if !database.has_table("session_transcript_cold_archives")? {
        return Ok(());
    }
    let query = "SELECT archive_name, archive_blob FROM session_transcript_cold_archives WHERE session_id = ?";
    let found =
        database.query_row(query, [id], |row| Ok((row.get::<_, String>(0)?, row.get::<_, Option<Vec<u8>>>(1)?)));
    let archive: Box<dyn Read> = match found.optional()? {
        None => return Ok(()),
        Some((_, Some(blob))) => Box::new(std::io::Cursor::new(blob)),
        Some((name, None)) => {
            let folder = database.path().parent().unwrap_or(Path::new(""));
            let folder = if folder.ends_with("agent") { folder.with_file_name("sessions") } else { folder.to_owned() };
            let file = files::open(&folder.join("cold").join(name));
            Box::new(file.map_err(|error| Cause::Damaged(format!("a transcript is kept outside it; {error}")))?)
        }
    };
    each_line(decompress(archive)?, |line| {
        let record: Value = serde_json::from_slice(line).unwrap_or_default();
        if let Some(text) = record["row"]["event_json"].as_str() {
            event(text.as_bytes());
        }
    })
}

fn bytes<'a>(row: &'a Row, column: usize) -> Result<&'a [u8], Cause> {
    Ok(row.get_ref(column)?.as_bytes_or_null().map_err(|_| Cause::Shape)?.unwrap_or_default())
}
