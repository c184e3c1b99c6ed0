//! Exporting into a Hermes home that is already in use.

use rusqlite::Connection;
use serde_json::json;

use super::fleet::*;

const CONFIG: &str = "# My Hermes\nmodel:\n  default: my-model  # chosen with care\n  provider: custom\n  base_url: http://mine.invalid/v1\n\n\
    terminal:\n  # where it works\n  cwd: .\n  timeout: 45\nproviders:\n  lab:\n    base_url: http://lab.invalid\n    api_key: hunter2-of-hermes\n\
    fallback_providers:\n  # the cheap one\n  - provider: deepseek\n    model: deepseek-chat\n# the end\n";
const MAIN: &str = "export hermes --yes --include-secrets --agent main --json";

#[test]
fn config_yaml_keeps_its_comments_and_values_however_it_was_saved() {
    for saved in [CONFIG.to_owned(), format!("\u{feff}{}", CONFIG.replace('\n', "\r\n")), CONFIG.trim_end().to_owned()]
    {
        let home = fleet();
        home.write(".hermes/config.yaml", &saved);
        home.run("export hermes --agent main").exits(0).never_says("hunter2");
        let ran = home.run(MAIN).exits(0);
        assert_eq!(status(&ran, "main", "amazon-bedrock/"), "conflict");
        let merged = home.read(".hermes/config.yaml");
        let mut lines = merged.lines();
        for kept in saved.lines().filter(|line| *line != "  cwd: .") {
            assert!(lines.any(|line| line == kept), "{kept:?} is gone from\n{merged}");
        }
        // This parser refuses a key that is there twice.
        let config = yaml(&home, ".hermes/config.yaml");
        assert_eq!(config["terminal"]["cwd"], home.path(".hermes/workspace").to_str().unwrap());
        assert_eq!(config["providers"].as_object().unwrap().keys().collect::<Vec<_>>(), ["lab", "box"]);
        assert_eq!(config["fallback_providers"][1]["provider"], "openrouter");
    }
}

#[test]
fn overwrite_takes_the_conflicts_and_undo_gives_them_back() {
    let home = fleet();
    home.write(".hermes/config.yaml", CONFIG);
    home.write(".hermes/SOUL.md", "My own soul");
    home.write(".hermes/.env", "# keys\nOPENROUTER_API_KEY=their-own-key\nTELEGRAM_BOT_TOKEN=9:their-own-bot\n");
    home.write(".hermes/memories/MEMORY.md", "Their own memory");
    home.write(".hermes/skills/openclaw-imports/weather/SKILL.md", "Their own skill");
    let ran = home.run(MAIN).exits(0);
    assert_eq!(["soul", "OPENROUTER", "weather"].map(|name| status(&ran, "main", name)), ["conflict"; 3]);
    assert_eq!(
        holding(&home, ".hermes", "heir own"),
        ["memories/MEMORY.md", "skills/openclaw-imports/weather/SKILL.md"]
    );
    assert!(!home.read(".hermes/.env").contains("TELEGRAM_ALLOWED_USERS"), "our users must not be let into their bot");

    let before = home.users_tree();
    home.run(&format!("{MAIN} --overwrite")).exits(0).never_says("\"conflict\"");
    assert_eq!(
        yaml(&home, ".hermes/config.yaml")["model"],
        json!({ "default": "eu.anthropic.claude-sonnet-4-6", "provider": "bedrock", "base_url": "" })
    );
    assert!(home.read(".hermes/config.yaml").contains("# chosen with care"));
    assert!(home.read(".hermes/.env").starts_with("# keys\nOPENROUTER_API_KEY=made-up-secret-openrouter\n"));
    assert!(home.read(".hermes/memories/MEMORY.md").starts_with("Their own memory\n§\n"));
    home.run("undo").exits(0);
    assert_eq!(home.users_tree(), before);
}

#[test]
fn a_model_given_in_short_form_is_a_conflict_too() {
    let home = fleet();
    home.write(".hermes/config.yaml", "model: my-model\n");
    assert_eq!(status(&home.run(MAIN).exits(0), "main", "amazon-bedrock/"), "conflict");
    home.run(&format!("{MAIN} --overwrite")).exits(0);
    assert_eq!(yaml(&home, ".hermes/config.yaml")["model"]["provider"], "bedrock");
}

#[test]
fn a_config_that_is_ambiguous_or_broken_stops_the_export() {
    for (text, cause) in
        [("a: 1\nproviders: {}\nproviders: {}\n", "line 2 and again on line 3"), ("a: [1\n", "config.yaml")]
    {
        let home = fleet();
        home.write(".hermes/config.yaml", text);
        let before = home.tree();
        home.run(EXPORT).exits(2).says(cause);
        assert_eq!(home.tree(), before);
    }
}

#[test]
fn what_was_changed_in_hermes_since_stays() {
    let home = fleet();
    home.run(MAIN).exits(0);
    home.write(".hermes/SOUL.md", "Grown since");
    home.write(".hermes/memories/MEMORY.md", "Tidied since");
    let reply = "INSERT INTO messages (session_id, role, timestamp, content) SELECT id, 'user', 2e9, 'Said in Hermes' FROM sessions WHERE source = 'telegram'";
    Connection::open(home.path(".hermes/state.db")).unwrap().execute(reply, []).unwrap();
    let before = home.users_tree();
    assert_eq!(status(&home.run(MAIN).exits(0), "main", "soul"), "edited");
    assert_eq!(home.users_tree(), before);

    append(&home, MAIN_TRANSCRIPT, &message("user", "Said in OpenClaw"));
    assert_eq!(status(&home.run(&format!("{MAIN} --overwrite")).exits(0), "main", "1 chat"), "conflict");
    assert_eq!(holding(&home, ".hermes", "Said in Hermes"), ["state.db"]);
}

#[test]
fn a_live_database_waits_while_other_files_are_edited_hot() {
    let home = fleet();
    let path = home.mkdir(".hermes").join("state.db");
    let writer = Connection::open(&path).unwrap();
    let schema = "PRAGMA journal_mode = WAL;
        CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT, started_at REAL, message_count INTEGER, title TEXT);
        CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role TEXT, timestamp REAL, content TEXT);
        INSERT INTO messages (session_id, role, content) VALUES ('theirs', 'user', 'Only in the log')";
    writer.execute_batch(schema).unwrap();
    let ran = home.run(MAIN).exits(0).says("has the database open");
    assert_eq!([status(&ran, "main", "60 notes"), status(&ran, "main", "soul")], ["waiting", "carried"]);
    assert!(!home.path(".hermes/sessions/sessions.json").exists());

    // As after a crash: no writer, and rows that only the log has.
    writer.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    drop(writer);
    assert_eq!(holding(&home, ".hermes", "Only in the log"), ["state.db-wal"]);
    assert_eq!(status(&home.run(MAIN).exits(0), "main", "60 notes"), "carried");
    assert_eq!(holding(&home, ".hermes", "Only in the log"), ["state.db"]);
    assert!(!home.path(".hermes/state.db-shm").exists());
    assert_eq!(query(&home, ".hermes/state.db", "SELECT content FROM messages").len(), 63);
}

#[test]
fn a_cloud_memory_provider_is_warned_of_and_a_local_one_is_not() {
    let home = fleet();
    home.write(".hermes/config.yaml", "memory:\n  provider: honcho\n  memory_char_limit: 120\n");
    home.run("export hermes --yes --agent main").exits(0).says("honcho, a cloud service");
    assert!(home.read(".hermes/memories/MEMORY.md").chars().count() <= 120);
    home.write(".hermes/honcho.json", r#"{ "baseUrl": "http://localhost:8000" }"#);
    home.run("export hermes --agent main").exits(0).never_says("cloud");
}

#[test]
fn jobs_made_in_hermes_keep_their_clock_however_their_file_was_saved() {
    let home = fleet();
    let jobs = json!([{ "id": "theirs", "schedule": { "kind": "cron", "expr": "0 9 * * *" } }]);
    home.write(".hermes/cron/jobs.json", format!("\u{feff}{jobs}"));
    assert_eq!(status(&home.run(MAIN).exits(0), "main", "time zone"), "conflict");
    assert_eq!(home.read_json(".hermes/cron/jobs.json")["jobs"][0], jobs[0]);
}

#[test]
fn a_variable_that_needs_escaping_follows_its_changes() {
    let home = fleet();
    home.write(".hermes/.env", "\u{feff}NAME:\r\n");
    for folder in ["one", "two"] {
        append(&home, ".openclaw/.env", &format!("NOTES='C:\\{folder} ${{x}}'\n"));
        assert_eq!(status(&home.run(MAIN).exits(0), "main", "NOTES"), "carried");
        assert_eq!(status(&home.run(MAIN).exits(0), "main", "NOTES"), "unchanged");
    }
    assert!(home.read(".hermes/.env").starts_with("NAME:\r\n"));
}

#[test]
fn an_empty_database_behind_a_link_is_filled_where_it_is() {
    let home = fleet();
    home.link(".hermes/state.db", home.write("disk/hermes.db", ""));
    home.run(MAIN).exits(0);
    assert!(home.path(".hermes/state.db").is_symlink());
    assert_eq!(query(&home, "disk/hermes.db", "SELECT id FROM sessions").len(), 61);
}
