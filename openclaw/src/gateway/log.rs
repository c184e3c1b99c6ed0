//! The last real error in what the gateway wrote, and what it means.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::access::Owner;
use crate::{Install, files, service};

/// How much of a log's end is read.
const TAIL: u64 = 256 << 10;
const LINE_LIMIT: usize = 300;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LoggedError {
    pub line: String,
    pub meaning: Option<&'static str>,
}

/// What gateways print as they fail, in lower case. A line counts for the first that it holds.
const CAUSES: [(&[&str], &str); 11] = [
    (&["invalid config", "config invalid"], "the gateway rejects its config; the config findings say what to change"),
    (
        &["gateway start blocked"],
        "the gateway only starts when the config says that it runs here: set gateway.mode to \"local\"",
    ),
    (
        &["refusing to bind", "auth is set to", "gateway auth mode"],
        "the gateway does not start without a token or password; `clawdoctor --generate-gateway-token` makes one",
    ),
    (
        &["eaddrinuse", "already in use", "already running", "already listening", "owns gateway-lifecycle"],
        "another process holds the gateway's port or its lock; stop that one, or set another gateway.port",
    ),
    (
        &["requires state migration", "maintenance_required"],
        "the state folder is from an earlier release and must be migrated while the gateway is stopped",
    ),
    (
        &["cannot find module", "cannot find package", "err_module_not_found"],
        "the OpenClaw package is incomplete, as after an interrupted update; install it again",
    ),
    (
        &[
            "requires node",
            "node.js v22.12+",
            "unsupported node",
            "node_module_version",
            "'node': no such",
            "‘node’: no such",
        ],
        "the service's Node is missing, or not one that this release runs on",
    ),
    (&["heap out of memory", "oom-kill"], "the gateway ran out of memory"),
    (&["enospc", "no space left"], "the disk is full"),
    (
        &["eacces", "permission denied"],
        "the service may not use a file that it needs; running `sudo openclaw` leaves files that belong to root",
    ),
    (
        &["missing env var", "missingenvvar"],
        "the config names a variable that the service does not have; put it in .env in the state folder",
    ),
];

/// Lines after which a start has succeeded: what came before them is history.
const STARTED: [&str; 3] = ["listening on ws", "http server listening", "[gateway] ready"];

/// Errors that a gateway lives through.
const HARMLESS: [&str; 5] = ["non-fatal", "shutdown timed out", "[ws]", "[tools]", "npm error"];

/// From the service's own output first, since a gateway that cannot load never opens its log.
pub fn last_error(install: &Install) -> Option<LoggedError> {
    let printed = || {
        let service = service::of(install)?;
        last_error_in(&service.handle.supervisor.output(&service)?)
    };
    printed().or_else(|| files(install).iter().find_map(|path| last_error_in(&tail(path)?)))
}

fn files(install: &Install) -> Vec<PathBuf> {
    if let Some(path) = install.setting("logging.file").and_then(Value::as_str) {
        return vec![install.paths.expand(path)];
    }
    let name = format!("openclaw{}-{}.log", install.paths.profile_suffix(), jiff::ZonedDateTime::now().date());
    let temp = std::env::temp_dir();
    let user = Owner::current().uid;
    let folders = [PathBuf::from("/tmp/openclaw"), temp.join("openclaw"), temp.join(format!("openclaw-{user}"))];
    // These folders are shared, so the log may be another user's.
    let is_ours = |path: &PathBuf| Owner::nearest(path) == Owner::nearest(&install.paths.state);
    let shared = folders.into_iter().map(|folder| folder.join(&name)).filter(is_ours);
    [install.paths.state.join("logs/gateway.err.log")].into_iter().chain(shared).collect()
}

/// The end of a file, however large it is; `None` if it is empty or cannot be read.
pub(crate) fn tail(path: &Path) -> Option<String> {
    let mut file = files::open(path).ok()?;
    let start = file.metadata().ok()?.len().saturating_sub(TAIL);
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start)).and_then(|_| file.take(TAIL).read_to_end(&mut bytes)).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let whole_lines = if start > 0 { text.split_once('\n')?.1 } else { &text };
    (!whole_lines.is_empty()).then(|| whole_lines.to_owned())
}

/// The newest error that has a known meaning, else the newest of any kind, since the last good start.
pub fn last_error_in(log: &str) -> Option<LoggedError> {
    let mut unexplained = None;
    for (line, is_error) in log.lines().rev().map(entry) {
        let lower = line.to_lowercase();
        let holds = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
        if holds(&STARTED) {
            break;
        }
        if holds(&HARMLESS) {
            continue;
        }
        let meaning = CAUSES.iter().find(|(signs, _)| holds(signs)).map(|(_, meaning)| *meaning);
        if meaning.is_some() {
            return Some(LoggedError { line: shorten(&line), meaning });
        }
        if is_error || holds(&["error:", "error [", "fatal", "failed to start", "uncaught"]) {
            unexplained.get_or_insert_with(|| LoggedError { line: shorten(&line), meaning });
        }
    }
    unexplained
}

/// The words of a line, which is plain text or a JSON record, and whether the record calls it an error.
fn entry(line: &str) -> (String, bool) {
    let Some(record) = line.starts_with('{').then(|| serde_json::from_str::<Value>(line).ok()).flatten() else {
        let plain = anstream::adapter::strip_str(line).to_string();
        let stamped = plain.split_once(' ').filter(|(first, _)| first.parse::<jiff::Timestamp>().is_ok());
        return (stamped.map_or(plain.as_str(), |(_, rest)| rest).trim().to_owned(), false);
    };
    // The parts of the message are numbered; the first may name the subsystem, in JSON of its own.
    let parts =
        ["0", "1", "2"].into_iter().filter_map(|key| record[key].as_str()).filter(|part| !part.starts_with('{'));
    let is_error = matches!(record["_meta"]["logLevelName"].as_str(), Some("ERROR" | "FATAL"));
    (parts.collect::<Vec<_>>().join(" ").replace('\n', " "), is_error)
}

/// Cuts at a space, so that no half of a secret is left where masking would not know it.
fn shorten(line: &str) -> String {
    if line.len() <= LINE_LIMIT {
        return line.to_owned();
    }
    let start = &line[..line.floor_char_boundary(LINE_LIMIT)];
    format!("{} …", start.rsplit_once(' ').map_or("", |(whole, _)| whole))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_cause_among_advice_colours_and_stack_traces() {
        for (log, line, meaning) in [
            (
                "2027-01-02T09:37:54.044+00:00 Gateway failed to start: Invalid config at /h/openclaw.json.\n\
                 <root>: Invalid input\nRun \"openclaw doctor --fix\" to repair, then retry.\n",
                "Gateway failed to start: Invalid config at /h/openclaw.json.",
                Some("rejects its config"),
            ),
            (
                "\x1b[36m[gateway]\x1b[39m \x1b[31mrequires state migration.\x1b[39m\n",
                "[gateway] requires state migration.",
                Some("earlier release"),
            ),
            (
                "Error: Cannot find module '/x/index.js'\n    at Module._load (node:internal)\n\nNode.js v24.16.0\n",
                "Error: Cannot find module '/x/index.js'",
                Some("incomplete"),
            ),
            (
                r#"{"0":"{\"subsystem\":\"gateway\"}","1":"plugin x threw","_meta":{"logLevelName":"ERROR"}}"#,
                "plugin x threw",
                None,
            ),
        ] {
            let found = last_error_in(log).unwrap();
            assert_eq!(found.line, line);
            assert_eq!(found.meaning.is_some(), meaning.is_some());
            assert!(found.meaning.unwrap_or_default().contains(meaning.unwrap_or_default()));
        }
    }

    #[test]
    fn an_error_before_a_good_start_and_a_harmless_one_are_not_the_cause() {
        let log = "Config invalid\n[gateway] listening on ws://127.0.0.1:18789 (PID 7)\n\
                   [openclaw] Non-fatal unhandled rejection (continuing): TypeError: fetch failed\n";
        assert_eq!(last_error_in(log), None);
    }
}
