//! The home that the export tests start from, and ways to read what an export made of it.
#![allow(dead_code, reason = "the suite with the real Hermes uses a part")]

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{CONFIG, Home, Ran};

/// Every secret of the fixture has this in it.
pub const SECRET: &str = "made-up-secret";
pub const EXPORT: &str = "export hermes --yes --include-secrets";
pub const WORKSPACE: &str = ".openclaw/workspace";

/// `fixtures/three-agents` with 60 daily notes, from `note1st` to `note60th`.
pub fn fleet() -> Home {
    let home = Home::from_fixture("three-agents");
    for number in 1..=60 {
        let day = jiff::civil::date(2025, 12, 31) + jiff::Span::new().days(number);
        let word = if number == 1 { "note1st".into() } else { format!("note{number}th") };
        let rest =
            format!("- On {day} we settled a point of the supplier contract and noted who follows up.\n").repeat(8);
        home.write(format!("{WORKSPACE}/memory/{day}.md"), format!("# {day}\n\n- Main event: {word}\n{rest}"));
    }
    home
}

/// Merges `more` into the config.
pub fn configure(home: &Home, more: Value) {
    fn merge(into: &mut Value, more: Value) {
        match more {
            Value::Object(fields) if into.is_object() => {
                fields.into_iter().for_each(|(key, field)| merge(&mut into[key], field))
            }
            other => *into = other,
        }
    }
    let mut config = home.read_json(CONFIG);
    merge(&mut config, more);
    home.write(CONFIG, config.to_string());
}

pub fn append(home: &Home, file: &str, text: &str) {
    home.write(file, home.read(file) + text);
}

pub fn yaml(home: &Home, file: &str) -> Value {
    serde_saphyr::from_str(&home.read(file)).unwrap()
}

/// The first column of each row.
pub fn query(home: &Home, database: &str, sql: &str) -> Vec<String> {
    let connection = Connection::open(home.path(database)).unwrap();
    let mut statement = connection.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// The status of the one item of a `--json` run whose name has `name` in it.
#[track_caller]
pub fn status(ran: &Ran, agent: &str, name: &str) -> String {
    let report = ran.json();
    let found = report["items"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|item| item["agent"] == agent && item["name"].as_str().unwrap().contains(name));
    match found.collect::<Vec<_>>().as_slice() {
        [item] => item["status"].as_str().unwrap().to_owned(),
        other => panic!("{name}: {other:#?} in {report:#}"),
    }
}

/// The files below `folder` that hold `text`.
pub fn holding(home: &Home, folder: &str, text: &str) -> Vec<String> {
    let files = walkdir::WalkDir::new(home.path(folder))
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let holders = files.filter(|file| String::from_utf8_lossy(&fs::read(file.path()).unwrap()).contains(text));
    holders.map(|file| file.path().strip_prefix(home.path(folder)).unwrap().display().to_string()).collect()
}

/// One line of a transcript.
pub fn message(role: &str, text: &str) -> String {
    let message = json!({ "role": role, "content": [{ "type": "text", "text": text }] });
    format!("{}\n", json!({ "type": "message", "timestamp": "2026-03-02T08:00:00.000Z", "message": message }))
}

pub const MAIN_TRANSCRIPT: &str = ".openclaw/agents/main/sessions/00000000-0000-4000-8000-000000000004.jsonl";
