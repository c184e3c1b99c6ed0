//! Traps in the history: a map that leads nowhere, turns that do not alternate, a database torn from its `-wal`.

use std::collections::BTreeMap;
use std::path::Path;

use openclaw::files;
use openclaw::sqlite::{Cause, Database, Sidecar};
use openclaw::wording::count;

use super::Severity::{Error, Warning};
use super::Subject;
use crate::export::hermes::{routing, session_map, state_db};

pub fn check(subject: &mut Subject) {
    stray_logs(subject);
    let path = subject.home.state_db();
    let map = subject.json(session_map::FILE);
    let entries = map.as_object().into_iter().flatten().filter(|(key, _)| !key.starts_with('_'));
    let mut routes: BTreeMap<String, String> = entries
        .map(|(key, entry)| (key.clone(), entry["session_id"].as_str().unwrap_or_default().to_owned()))
        .collect();
    let examined = state_db::routes(&path).and_then(|stored| {
        routes.extend(stored);
        Database::read(&path, |database| examine(database, &routes))
    });
    let (lost, unalternating) = match examined {
        Ok(found) => found.unwrap_or_else(|| (routes.keys().cloned().collect(), Vec::new())),
        Err(error) => {
            return subject.report(
                Error,
                "hermes/database",
                error.to_string(),
                "Keep the file, and try: hermes sessions repair",
            );
        }
    };

    let namespace = format!("{}:", routing::namespace(&subject.home));
    let is_hermes_key = |key: &str| {
        key.strip_prefix(&namespace).and_then(|rest| rest.split(':').nth(1)).is_some_and(|kind| kind != "direct")
    };
    let foreign: Vec<String> = routes.into_keys().filter(|key| !is_hermes_key(key)).collect();
    let lost: Vec<String> = lost.into_iter().filter(|key| is_hermes_key(key)).collect();
    let mut report = |found: Vec<String>, check, noun, trouble: &str, hint: &str| {
        if let Some(first) = found.first() {
            subject.report(Warning, check, format!("{} {trouble}, such as {first}.", count(found.len(), noun)), hint);
        }
    };
    let again = "`clawdoctor export hermes` writes history in the form that Hermes needs.";
    report(foreign, "hermes/session-map", "session key", "will match no message, so those chats start empty", again);
    report(lost, "hermes/session-map", "session key", "will lead to no session in state.db", again);
    report(
        unalternating,
        "hermes/alternation",
        "session",
        "with two messages of one speaker in a row, which Anthropic and Bedrock reject",
        "Start such a chat afresh with /new.",
    );
}

fn stray_logs(subject: &mut Subject) {
    let has_content = |path: &Path| path.metadata().is_ok_and(|metadata| metadata.len() > 0);
    for file in files::list(&subject.home.dir).unwrap_or_default() {
        let database = file.with_extension("db");
        if file == Sidecar::Wal.of(&database) && has_content(&file) && !has_content(&database) {
            let message =
                format!("{} has no database beside it. It holds changes that the database lacks.", file.display());
            let hint = "Stop Hermes, and put the database, its -wal and its -shm together under one name.";
            subject.report(Error, "hermes/database", message, hint);
        }
    }
}

/// The keys whose session is missing, and the sessions whose turns do not alternate.
fn examine(database: &Database, routes: &BTreeMap<String, String>) -> Result<(Vec<String>, Vec<String>), Cause> {
    if !database.has_table("sessions")? || !database.has_table("messages")? {
        return Ok((routes.keys().cloned().collect(), Vec::new()));
    }
    let (mut session, mut lost) = (database.prepare("SELECT 1 FROM sessions WHERE id = ?")?, Vec::new());
    for (key, id) in routes {
        lost.extend((!session.exists([id])?).then(|| key.clone()));
    }
    let active = if database.column_exists(None, "messages", "active")? { "active IS NOT 0" } else { "1" };
    let mut repeats = database.prepare(&format!(
        "SELECT DISTINCT session_id FROM (
            SELECT session_id, role, lag(role) OVER (PARTITION BY session_id ORDER BY id) AS before
            FROM messages WHERE {active} AND role IN ('user', 'assistant', 'tool'))
         WHERE role = before AND role != 'tool'"
    ))?;
    Ok((lost, repeats.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?))
}
