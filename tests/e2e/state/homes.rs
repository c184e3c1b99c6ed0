//! Made-up homes in the layouts of the real releases, and short ways to read what a check found.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{Home, closed_port};

pub const JSON_ERA: &str = "2026.2.12";
pub const SQLITE_ERA: &str = "2026.9.6";
pub const OFFLINE: &str = "--only state --only auth --only security --only workspace";
pub const TOKEN: &str = "5f0c1d9e7b3a48269d41c7e0b8a35f62c19d04e7a6b8f253";

pub const STATE_DB: &str = ".openclaw/state/openclaw.sqlite";
pub const MAIN_LOGINS: &str = ".openclaw/agents/main/agent/auth-profiles.json";
pub const SESSIONS: &str = ".openclaw/agents/main/sessions";

const STATE_SCHEMA: &str = "PRAGMA user_version = 18;
    CREATE TABLE config_machine_state (state_key TEXT PRIMARY KEY, value_json TEXT NOT NULL);
    CREATE TABLE cron_jobs (job_id TEXT, enabled INTEGER, job_json TEXT, sort_order INTEGER);
    CREATE TABLE migration_sources (source_path TEXT, source_size_bytes INTEGER);";
const AGENT_SCHEMA: &str = "PRAGMA user_version = 23;
    CREATE TABLE auth_profile_store (store_key TEXT PRIMARY KEY, store_json TEXT NOT NULL);
    CREATE TABLE session_nodes (session_key TEXT PRIMARY KEY, current_session_id TEXT, entry_json TEXT, updated_at INTEGER);
    CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT, updated_at INTEGER);
    CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT, event_zstd BLOB);
    CREATE TABLE session_transcript_cold_archives (session_id TEXT, archive_name TEXT, archive_blob BLOB);";

/// A healthy config of this release with these sections on top.
pub fn config(release: &str, sections: Value) -> String {
    let mut config = json!({
        "meta": { "lastTouchedVersion": release },
        "gateway": { "mode": "local", "port": closed_port(), "auth": { "token": TOKEN } },
    });
    for (name, section) in sections.as_object().unwrap() {
        match (config[name].as_object_mut(), section.as_object()) {
            (Some(ours), Some(theirs)) => ours.extend(theirs.clone()),
            _ => config[name] = section.clone(),
        }
    }
    format!("{config:#}\n")
}

pub fn home(release: &str, sections: Value) -> Home {
    let home = Home::with_config(config(release, sections));
    home.mkdir(SESSIONS);
    home
}

pub fn two_agents() -> Value {
    json!({ "agents": { "list": [{ "id": "main" }, { "id": "work" }] } })
}

/// Milliseconds since 1970, this many hours from now.
pub fn in_hours(hours: i64) -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64
        + hours * 3_600_000
        + hours.signum() * 60_000
}

pub fn oauth(provider: &str, refresh: &str, expires: i64) -> Value {
    json!({ "type": "oauth", "provider": provider, "access": format!("access-{refresh}"), "refresh": refresh, "expires": expires })
}

pub fn store(profiles: Value) -> String {
    json!({ "version": 1, "profiles": profiles }).to_string()
}

pub fn sidecar(database: &Path, suffix: &str) -> PathBuf {
    format!("{}{suffix}", database.display()).into()
}

impl Home {
    fn database(&self, relative: &str, schema: &str) -> Connection {
        let connection = Connection::open(self.write(relative, "")).unwrap();
        connection.execute_batch(&format!("PRAGMA synchronous = off; PRAGMA journal_mode = wal; {schema}")).unwrap();
        connection
    }

    /// The state database, with these shared logins. It is a live writer for as long as it is kept.
    pub fn state_database(&self, profiles: Value) -> Connection {
        let connection = self.database(STATE_DB, STATE_SCHEMA);
        connection
            .execute("INSERT INTO config_machine_state VALUES ('authProfiles.store', ?)", [store(profiles)])
            .unwrap();
        connection
    }

    pub fn agent_database(&self, folder: &str, profiles: Value) -> Connection {
        let connection = self.database(&format!(".openclaw/{folder}/openclaw-agent.sqlite"), AGENT_SCHEMA);
        connection.execute("INSERT INTO auth_profile_store VALUES ('primary', ?)", [store(profiles)]).unwrap();
        connection
    }

    /// Installs a package of this release whose command line is a shell script.
    pub fn install_release(&self, release: &str, script: &str) {
        self.write("lib/openclaw/package.json", json!({ "name": "openclaw", "version": release }).to_string());
        self.chmod(self.write("lib/openclaw/openclaw.mjs", ""), 0o755);
        self.link("bin/openclaw", "../lib/openclaw/openclaw.mjs");
        self.stand_in("node", &format!("shift\ncd \"$HOME/.openclaw\"\n{script}"));
    }

    /// What a check finds, one `severity: message | hint | file` for each finding.
    #[track_caller]
    pub fn found(&self, check: &str) -> Vec<String> {
        lines(&self.run(&format!("--json --only {check}")).findings(check))
    }

    /// Asserts that a check has exactly one finding for each list of fragments, in order.
    #[track_caller]
    pub fn finds(&self, check: &str, expected: &[&[&str]]) {
        assert_found(&self.found(check), expected);
    }
}

pub fn lines(findings: &[Value]) -> Vec<String> {
    let line = |finding: &Value| {
        let [severity, message, hint, file] =
            ["severity", "message", "fixHint", "file"].map(|key| finding[key].as_str().unwrap_or(""));
        format!("{severity}: {message} | {hint} | {file}")
    };
    findings.iter().map(line).collect()
}

#[track_caller]
pub fn assert_found(found: &[String], expected: &[&[&str]]) {
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (line, fragments) in found.iter().zip(expected) {
        assert!(fragments.iter().all(|fragment| line.contains(fragment)), "{line:?} lacks some of {fragments:?}");
    }
}
