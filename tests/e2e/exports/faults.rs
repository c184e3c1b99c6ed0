//! An export with history and secrets into a Hermes home that is in use, under kills and disk errors.

use std::sync::LazyLock;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use serde_json::json;

use super::fleet::*;
use crate::support::faults::{Fault, at_each_step};
use crate::support::{Home, Tree};

const DATABASE: &str = ".hermes/state.db";
const THEIRS: &str = "Only in the log";

/// Both homes are as small as they can be, because each system call costs a run.
fn homes() -> Home {
    let telegram = json!({ "botToken": format!("1:{SECRET}"), "allowFrom": ["1001"] });
    let agents = json!({ "defaults": { "model": "anthropic/claude-haiku-4-5" } });
    let home = Home::with_config(json!({ "agents": agents, "channels": { "telegram": telegram } }).to_string());
    home.write(format!("{WORKSPACE}/SOUL.md"), "Be brief.\n");
    let index = json!({ "agent:main:telegram:dm:1001": { "sessionId": "chat" } });
    home.write(".openclaw/agents/main/sessions/sessions.json", index.to_string());
    home.write(".openclaw/agents/main/sessions/chat.jsonl", message("user", "Hello") + &message("assistant", "Yes?"));

    home.write(".hermes/config.yaml", "# mine\nmodel: my-model\n");
    home.write(".hermes/.env", "TELEGRAM_HOME_CHANNEL=1001\n");
    home.chmod(".hermes/.env", 0o644);
    home.write(".hermes/SOUL.md", "My own soul\n");
    home.write(".hermes/sessions/sessions.json", r#"{ "agent:main:discord:dm:7": { "session_id": "theirs" } }"#);
    home.mkdir(".hermes/migration/clawdoctor");
    crashed_database(&home);
    home
}

/// The same bytes every time, though SQLite salts its log.
fn crashed_database(home: &Home) {
    static FILES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        let scratch = Home::new();
        let writer = Connection::open(scratch.path("state.db")).unwrap();
        writer.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
        let schema = "PRAGMA page_size = 512; PRAGMA journal_mode = WAL;
            CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT, started_at REAL, message_count INTEGER, title TEXT);
            CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role TEXT, timestamp REAL, content TEXT)";
        writer.execute_batch(schema).unwrap();
        writer.execute("INSERT INTO messages (session_id, content) VALUES ('theirs', ?)", [THEIRS]).unwrap();
        drop(writer);
        ["state.db", "state.db-wal"].map(|name| std::fs::read(scratch.path(name)).unwrap())
    });
    home.write(DATABASE, &FILES[0]);
    home.write(format!("{DATABASE}-wal"), &FILES[1]);
}

/// The messages that Hermes would find if it started now. It is shown a copy, since opening the files changes them.
fn messages(home: &Home, step: &str) -> Vec<String> {
    let copy = Home::new();
    for file in [DATABASE.to_owned(), format!("{DATABASE}-wal")] {
        _ = std::fs::read(home.path(&file)).map(|bytes| copy.write(&file, bytes));
    }
    assert_eq!(query(&copy, DATABASE, "PRAGMA integrity_check"), ["ok"], "{step}");
    query(&copy, DATABASE, "SELECT content FROM messages ORDER BY id")
}

/// After a fault at any step Hermes still has its history and no secret lies open, the export can be run again, and
/// undoing gives back Hermes's home.
fn survives(args: &str, faults: &[Fault]) {
    let of_hermes =
        |home: &Home| home.users_tree().into_iter().filter(|(path, _)| path.starts_with(".hermes")).collect::<Tree>();
    let before = of_hermes(&homes());
    for &fault in faults {
        let mut again = false;
        at_each_step(fault, args, homes, |home, step| {
            assert_eq!(messages(home, step)[0], THEIRS, "{step}");
            for file in holding(home, "", SECRET) {
                assert_eq!(home.mode(&file), 0o600, "{step}: {file}");
            }
            again = !again;
            if again {
                let ran = home.run(args);
                assert_eq!(ran.code, Some(0), "{step}: {}", ran.stdout);
                assert_eq!(messages(home, step), [THEIRS, "Hello", "Yes?"], "{step}");
                assert_eq!(holding(home, ".hermes", SECRET), [".env"], "{step}");
            }
            while home.run("undo").code == Some(0) {}
            let after = of_hermes(home);
            let paths: Vec<_> =
                after.keys().chain(before.keys()).filter(|path| after.get(*path) != before.get(*path)).collect();
            assert!(paths.is_empty(), "{step}: {paths:?} differ");
        });
    }
}

/// Its steps are among those of an overwrite, so one kind of fault is enough here.
#[test]
fn a_merge_loses_nothing() {
    survives(&format!("{EXPORT} --json"), &[Fault::Kill]);
}

#[test]
fn an_overwrite_loses_nothing() {
    survives(&format!("{EXPORT} --json --overwrite"), &[Fault::Kill, Fault::FullDisk, Fault::Denied]);
}
