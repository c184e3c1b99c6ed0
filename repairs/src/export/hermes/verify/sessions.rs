//! Traps in the history: a map that leads nowhere, turns that do not alternate, a database torn from its `-wal`.

use std::collections::BTreeMap;

use openclaw::files;
use openclaw::sqlite::{Cause, Database};
use openclaw::wording::count;

use super::Severity::{Error, Warning};
use super::Subject;
use crate::export::hermes::{routing, session_map, state_db};

pub fn check(subject: &mut Subject) {
    for file in files::list(&subject.home.dir).unwrap_or_default() {
        let database = file.to_str().and_then(|name| name.strip_suffix("-wal"));
        let is_empty = |path: &str| std::fs::metadata(path).ok().is_none_or(|metadata| metadata.len() == 0);
        if database.is_some_and(is_empty) && !is_empty(&file.to_string_lossy()) {
            let message =
                format!("{} has no database beside it. It holds changes that the database lacks.", file.display());
            subject.report(
                Error,
                "hermes/database",
                message,
                "Stop Hermes, and put the database, its -wal and its -shm together under one name.",
            );
        }
    }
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
    let (foreign, native): (Vec<String>, Vec<String>) = routes.into_keys().partition(|key| !is_hermes_key(key));
    let lost: Vec<String> = native.into_iter().filter(|key| lost.contains(key)).collect();
    let mut report = |found: Vec<String>, check, noun, trouble: &str, hint: &str| {
        if let Some(first) = found.first() {
            subject.report(Warning, check, format!("{} {trouble}, such as {first}.", count(found.len(), noun)), hint);
        }
    };
    let again = "`clawdoctor export hermes` writes history in the form that Hermes needs.";
    report(foreign, "hermes/session-map", "session key", "will match no message, so those chats start empty", again);
    report(lost, "hermes/session-map", "session key", "lead to no session in state.db", again);
    report(
        unalternating,
        "hermes/alternation",
        "session",
        "with two messages of one speaker in a row, which Anthropic and Bedrock reject",
        "Start such a chat afresh with /new.",
    );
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
