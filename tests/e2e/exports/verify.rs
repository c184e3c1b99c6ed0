//! `export hermes --verify` on homes that others have filled.

use rusqlite::Connection;

use super::cutover::run_beside_gateway;
use super::fleet::*;
use crate::support::{Home, Ran};

const VERIFY: &str = "export hermes --verify --json";

fn traps(home: &Home) -> Vec<String> {
    traps_in(home.run(VERIFY))
}

fn traps_in(ran: Ran) -> Vec<String> {
    let ran = ran.never_says(SECRET);
    let findings = ran.findings("hermes/");
    let traps: Vec<String> =
        findings.iter().map(|finding| finding["checkId"].as_str().unwrap().replace("hermes/", "")).collect();
    assert_eq!(ran.code, Some(i32::from(findings.iter().any(|finding| finding["severity"] != "info"))));
    traps
}

#[test]
fn each_trap_is_found_alone() {
    let bedrock =
        |model: &str| format!("model:\n  default: {model}\n  provider: bedrock\nbedrock:\n  region: eu-west-1\n");
    for (file, text, trap) in [
        ("config.yaml", "custom_providers: []\ncustom_providers: []\n".to_owned(), "duplicate-keys"),
        ("config.yaml", "model: [\n".into(), "config"),
        ("config.yaml", "terminal:\n  cwd: .\n".into(), "working-folder"),
        ("config.yaml", "terminal:\n  cwd: /no/such/folder\n".into(), "working-folder"),
        ("config.yaml", "model:\n  default: amazon-bedrock/us.anthropic.claude-sonnet-4-6\n".into(), "model"),
        ("config.yaml", "model: claude-sonnet-4-6\n".into(), "provider"),
        ("config.yaml", bedrock("anthropic.claude-sonnet-4-6"), "bedrock"),
        ("config.yaml", bedrock("us.anthropic.claude-sonnet-4-6"), "bedrock"),
        ("config.yaml", "memory:\n  provider: mem0\n".into(), "memory-provider"),
        ("memories/USER.md", "x".repeat(1376), "memory-limit"),
        ("memories/MEMORY.md", "2026-01-01: We settled a point of the contract.\n§\n".repeat(40), "daily-notes"),
        (".env", "DISCORD_BOT_TOKEN=made-up-secret\n".into(), "home-channel"),
        ("state.db-wal", "changes".into(), "database"),
        ("state.db", "not a database, but long enough to be taken for one".into(), "database"),
        ("sessions/sessions.json", r#"{ "agent:ops:main": { "sessionId": "a" } }"#.into(), "session-map"),
        ("sessions/sessions.json", r#"{ "agent:main:telegram:dm:1": { "session_id": "gone" } }"#.into(), "session-map"),
        ("hermes-agent/cli.py", "# shop-patch:quiet\n".into(), "patches"),
    ] {
        let home = Home::new();
        home.write(".hermes/config.yaml", format!("terminal:\n  cwd: {}\n", home.mkdir("work").display()));
        assert_eq!(traps(&home), [""; 0]);
        home.write(format!(".hermes/{file}"), &text);
        let before = home.tree();
        assert_eq!(traps(&home), [trap], "{text}");
        assert_eq!(home.tree(), before);
    }
}

#[test]
fn two_clients_on_one_login_and_two_messages_in_a_row_are_found() {
    let home = fleet();
    home.run(EXPORT).exits(0);
    home.write(".hermes/profiles/ops/.env", home.read(".hermes/.env"));
    assert_eq!(traps(&home), ["single-client"]);
    assert_eq!(traps_in(run_beside_gateway(&home, VERIFY)), ["single-client"; 4]);

    let home = fleet();
    home.run(EXPORT).exits(0);
    Connection::open(home.path(".hermes/state.db")).unwrap().execute("UPDATE messages SET role = 'user'", []).unwrap();
    assert_eq!(traps(&home), ["alternation"]);
}

#[test]
fn a_folder_without_hermes_is_not_called_free_of_traps() {
    Home::new().run("export hermes --verify").exits(2).says("holds no Hermes profile");
}
