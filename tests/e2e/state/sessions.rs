use openclaw::paths::Paths;
use openclaw::sessions::Store;
use openclaw::{Install, Options};
use serde_json::{Value, json};

use super::homes::*;
use crate::support::Home;

const CHECK: &str = "state/sessions";
const HEADER: &str = r#"{"type":"session","id":"a"}"#;

fn said(text: &str) -> String {
    json!({ "type": "message", "message": { "role": "user", "content": [{ "type": "text", "text": text }] } })
        .to_string()
}

fn with_sessions(index: Value, transcripts: &[&str]) -> Home {
    let home = home(JSON_ERA, json!({}));
    home.write(format!("{SESSIONS}/sessions.json"), index.to_string());
    transcripts
        .iter()
        .for_each(|name| drop(home.write(format!("{SESSIONS}/{name}"), format!("{HEADER}\r\n{}\r\n", said(name)))));
    home
}

/// Each session of the default agent as `id current: texts`.
fn history(home: &Home) -> Vec<String> {
    let install = Install::open(Paths::in_home(home.root()), Options::default());
    let store = Store::of(&install, install.default_agent());
    let tell = |session: &openclaw::sessions::Session| {
        let mut texts = Vec::new();
        store.read(session, |message| texts.push(message.text)).unwrap();
        format!("{} {}: {}", session.id, session.current, texts.join(", "))
    };
    store.sessions().unwrap().iter().map(tell).collect()
}

#[test]
fn what_openclaw_keeps_beside_its_transcripts_is_no_finding() {
    let index = json!({
        "agent:main:main": { "sessionId": "a" },
        "agent:main:telegram:group:1:topic:2": { "sessionId": "b", "sessionFile": "b-topic-2.jsonl" },
        "agent:main:cron:1": { "sessionId": "never-spoke" },
        "global": null,
        "odd": 1,
    });
    let beside = ["a.jsonl", "b-topic-2.jsonl", "a.trajectory.jsonl", "a.checkpoint.1.jsonl", "c.jsonl.deleted.2026"];
    with_sessions(index, &beside).finds(CHECK, &[]);
}

#[test]
fn missing_transcripts_are_one_finding_that_names_the_newest() {
    let index = json!({ "agent:main:old": { "sessionId": "a", "updatedAt": 1 }, "agent:main:main": { "sessionId": "b", "updatedAt": 2 } });
    with_sessions(index, &[]).finds(CHECK, &[&["warning", "transcript of agent:main:main and 1 more"]]);
}

#[test]
fn transcripts_that_no_index_mentions_are_grouped_and_kept() {
    let home = with_sessions(json!({}), &["a.jsonl", "b.jsonl", "c.jsonl"]);
    let before = home.tree();
    home.finds(CHECK, &[&["info", "a.jsonl and 2 more", "they are kept"]]);
    home.run("--repair --force --only state").exits(0);
    assert_eq!(home.tree(), before);
}

#[test]
fn a_main_transcript_of_one_line_is_not_growing() {
    let home = with_sessions(json!({ "agent:main:main": { "sessionId": "a" } }), &[]);
    home.write(format!("{SESSIONS}/a.jsonl"), format!("{HEADER}\r\n\r\n"));
    home.finds(CHECK, &[&["warning", "only one line", "a.jsonl"]]);
}

#[test]
fn keys_of_another_agent_are_found_in_both_layouts() {
    let expected: &[&[&str]] = &[&["warning", "another agent's keys: agent:ma:main and 1 more"]];
    let keys = ["agent:ma:main", "agent:main-2:main", "agent:main:main", "global"];
    with_sessions(keys.iter().map(|key| (*key, json!({ "sessionId": "a" }))).collect(), &["a.jsonl"])
        .finds(CHECK, expected);

    let home = home(SQLITE_ERA, json!({}));
    let database = home.agent_database("agents/main/agent", json!({}));
    keys.iter()
        .for_each(|key| _ = database.execute("INSERT INTO session_nodes VALUES (?, 'a', '{}', 1)", [key]).unwrap());
    home.finds(CHECK, expected);
}

#[test]
fn a_broken_index_is_an_error_with_its_place() {
    let home = with_sessions(json!({}), &[]);
    home.write(format!("{SESSIONS}/sessions.json"), "{\n  \"agent:main:main\": {");
    home.finds(CHECK, &[&["error", "not valid JSON (line 2", "sessions.json"]]);
}

#[test]
fn a_missing_or_locked_folder_is_mended() {
    let home = home(JSON_ERA, json!({}));
    home.mkdir(".openclaw/agents/main/agent");
    std::fs::remove_dir(home.path(SESSIONS)).unwrap();
    home.run("--repair --only state/sessions").exits(0).says("Create the sessions folder");
    home.chmod(SESSIONS, 0o500);
    home.run("--repair --only state/sessions").exits(0);
    assert_eq!(home.mode(SESSIONS), 0o700);
}

#[test]
fn history_of_a_removed_agent_is_pointed_out() {
    let home = home(JSON_ERA, json!({}));
    home.write(".openclaw/agents/gone/sessions/a.jsonl", HEADER);
    home.finds(CHECK, &[&["info", "agents/gone"]]);
}

#[test]
fn history_in_files_includes_resets_but_not_what_was_deleted() {
    let home = with_sessions(
        json!({ "agent:main:main": { "sessionId": "a", "updatedAt": 1 } }),
        &["a.jsonl", "b.jsonl.reset.1", "c.jsonl.deleted.1"],
    );
    assert_eq!(history(&home), ["a true: a.jsonl", "b false: b.jsonl.reset.1"]);
}

#[test]
fn history_in_rows_includes_compressed_events_and_cold_archives() {
    // A Zstandard frame of one stored block.
    let frame = |text: String| {
        let block = (text.len() as u32) << 3 | 1;
        [&[0x28, 0xb5, 0x2f, 0xfd, 0, 0], &block.to_le_bytes()[..3], text.as_bytes()].concat()
    };
    let home = home(SQLITE_ERA, json!({}));
    let database = home.agent_database("agents/main/agent", json!({}));
    let rows = "INSERT INTO session_nodes VALUES ('agent:main:main', 'now', '{}', 2);
        INSERT INTO session_windows VALUES ('now', 'agent:main:main', 2), ('then', 'agent:main:main', 1);
        INSERT INTO session_transcript_cold_archives VALUES ('then', 'a.jsonl.zst', NULL)";
    database.execute_batch(rows).unwrap();
    let events = "INSERT INTO transcript_events VALUES ('now', 2, NULL, ?), ('now', 1, ?, NULL)";
    database.execute(events, (frame(said("packed")), said("plain"))).unwrap();
    drop(database);
    home.write(
        format!("{SESSIONS}/cold/a.jsonl.zst"),
        frame(json!({ "kind": "event", "row": { "event_json": said("cold") } }).to_string()),
    );
    assert_eq!(history(&home), ["then false: cold", "now true: plain, packed"]);
}

#[test]
fn many_agents_are_each_reported_once_and_in_order() {
    let ids: Vec<_> = (10..50).map(|number| format!("a{number}")).collect();
    let home =
        home(JSON_ERA, json!({ "agents": { "list": ids.iter().map(|id| json!({ "id": id })).collect::<Value>() } }));
    for id in &ids {
        home.write(
            format!(".openclaw/agents/{id}/sessions/sessions.json"),
            json!({ "global": { "sessionId": "a" } }).to_string(),
        );
    }
    let found = home.found(CHECK);
    assert!(found.len() == ids.len() && found.is_sorted(), "{found:#?}");
}
