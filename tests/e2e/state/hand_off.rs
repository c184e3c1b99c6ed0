//! The import into SQLite, with a script in the place of OpenClaw. `tests/real` runs the real one.

use serde_json::json;

use super::homes::*;
use crate::support::{CONFIG, Home};

const CHECK: &str = "state/legacy-layout";
pub const REPAIR: &str = "--non-interactive --only state/legacy-layout";

/// Like the real doctor, it archives what it imports and rewrites the config.
pub const IMPORTS: &str = r#"echo "$* $OPENCLAW_SERVICE_REPAIR_POLICY" >>calls
mv agents/main/sessions/sessions.json agents/main/imported
[ "$2" = --fix ] && mv agents/main/agent/auth-profiles.json agents/main/agent/migrated
config=${OPENCLAW_CONFIG_PATH:-openclaw.json}
echo '{}' | tee "$config.bak" >"$config""#;

fn unimported(script: &str) -> Home {
    let home = home(JSON_ERA, json!({}));
    home.write(format!("{SESSIONS}/sessions.json"), "{}");
    home.install_release(SQLITE_ERA, script);
    home
}

pub fn with_logins(script: &str, expires: i64) -> Home {
    let home = unimported(script);
    home.write(MAIN_LOGINS, store(json!({ "anthropic:me": oauth("anthropic", "refresh-1", expires) })));
    home
}

#[test]
fn sessions_get_the_narrow_command_and_the_config_is_kept() {
    let home = unimported(IMPORTS);
    home.write(".openclaw/media/film", "far too large to copy");
    let (before, config) = (home.users_tree(), home.read(CONFIG));
    home.finds(CHECK, &[&["error", "will not start until these sessions are imported"]]);
    home.run(&format!("--dry-run {REPAIR}")).says("--session-sqlite import");
    assert_eq!(home.users_tree(), before);

    home.run(REPAIR).exits(0);
    home.run(REPAIR).exits(0);
    assert_eq!(home.read(".openclaw/calls"), "doctor --session-sqlite import --session-sqlite-all-agents external\n");
    assert_eq!(home.read(CONFIG), config);
    assert!(!home.path(".openclaw/openclaw.json.bak").exists());
    assert_eq!(home.tree().values().filter(|file| file.contains("far too large")).count(), 1);
    home.run("undo").exits(0);
    assert_eq!(home.users_tree(), before);
}

#[test]
fn logins_need_the_whole_doctor_once() {
    let home = with_logins(IMPORTS, in_hours(900));
    home.run(REPAIR).exits(0);
    assert_eq!(home.read(".openclaw/calls"), "doctor --fix --non-interactive external\n");
}

#[test]
fn an_import_that_would_spend_a_refresh_token_waits_for_a_prompt() {
    let home = with_logins(IMPORTS, in_hours(3));
    home.run("--repair --force --only state/legacy-layout").exits(1).says("in a terminal");
    assert!(!home.read(".openclaw/calls").contains("--fix"));
}

#[test]
fn so_does_one_that_would_pick_up_a_token_from_the_first_store() {
    let home = unimported(IMPORTS);
    home.write(MAIN_LOGINS, store(json!({ "openai:key": { "type": "api_key", "key": "made-up" } })));
    home.write(
        ".openclaw/credentials/oauth.json",
        json!({ "anthropic": { "refresh": "made-up", "expires": 1 } }).to_string(),
    );
    home.run(REPAIR).exits(1).says("in a terminal");
}

#[test]
fn a_failed_import_is_rolled_back_and_not_advised_again() {
    let home = unimported("rm agents/main/sessions/sessions.json; echo 'entry 3 is malformed' >&2; exit 1");
    let before = home.users_tree();
    home.run(REPAIR).exits(1).says("entry 3 is malformed").says("moving that file aside").never_says("--repair");
    assert_eq!(home.users_tree(), before);
}

#[test]
fn an_import_that_changes_nothing_is_tried_once() {
    let home = unimported("echo called >>calls");
    home.run(REPAIR).exits(1).says("the finding remains");
    assert_eq!(home.read(".openclaw/calls"), "called\n");
}

#[test]
fn an_index_that_openclaw_has_imported_and_kept_is_no_finding() {
    let home = unimported(IMPORTS);
    let index = home.path(SESSIONS).join("sessions.json");
    home.state_database(json!({})).execute("INSERT INTO migration_sources VALUES (?, 2)", [index.to_str()]).unwrap();
    home.finds(CHECK, &[]);
}

#[test]
fn nothing_is_handed_off_under_a_writer_or_over_damage() {
    let home = unimported(IMPORTS);
    let writer = home.state_database(json!({}));
    home.run(REPAIR).exits(1).says("stop it");
    drop(writer);
    home.write(STATE_DB, "garbage ".repeat(100));
    home.run(REPAIR).exits(1).says("state/databases");
    assert!(!home.path(".openclaw/calls").exists());
}

#[test]
fn a_release_that_is_not_installed_yet_is_only_a_warning() {
    let home = home(SQLITE_ERA, json!({}));
    home.write(format!("{SESSIONS}/sessions.json"), "{}");
    home.finds(CHECK, &[&["warning", "install OpenClaw 2026.9.6"]]);
}

#[test]
fn a_kill_while_openclaw_works_leaves_the_config_whole_and_the_next_run_clears_up() {
    let home = with_logins(&format!("{IMPORTS}\nkill -KILL $PPID"), in_hours(900));
    let (before, config) = (home.users_tree(), home.read(CONFIG));
    assert_eq!((home.run(REPAIR).code, home.read(CONFIG)), (None, config));
    home.run(REPAIR).exits(0);
    assert!(home.users_tree().keys().all(|path| !path.to_str().unwrap().contains("import.json")));
    while home.run("undo").code == Some(0) {}
    assert_eq!(home.users_tree(), before);
}
