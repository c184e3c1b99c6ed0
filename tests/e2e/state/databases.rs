use std::fs;
use std::os::unix::fs::FileExt;

use serde_json::json;

use super::homes::*;
use crate::support::Home;

const CHECK: &str = "state/databases";

fn sqlite_home() -> Home {
    home(SQLITE_ERA, json!({}))
}

#[test]
fn garbage_is_named_and_kept_while_the_other_checks_finish() {
    let home = home(SQLITE_ERA, json!({ "channels": { "telegram": { "groupPolicy": "open" } } }));
    home.write(STATE_DB, "garbage ".repeat(1000));
    let before = home.tree();
    home.finds(CHECK, &[&["error", "is not a SQLite database", "state/openclaw.sqlite"]]);
    home.run(&format!("--repair --force {OFFLINE}")).exits(1).says("security/dm-policy");
    assert_eq!(home.tree(), before);
}

#[test]
fn a_file_cut_short_is_damage() {
    let home = sqlite_home();
    drop(home.state_database(json!({})));
    fs::File::options().write(true).open(home.path(STATE_DB)).unwrap().set_len(6000).unwrap();
    home.finds(CHECK, &[&["error", "is damaged", ".recover"]]);
}

#[test]
fn only_a_deep_check_reads_every_page() {
    let home = sqlite_home();
    let rows = "CREATE TABLE filler AS WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 99) SELECT zeroblob(999) FROM n";
    home.state_database(json!({})).execute_batch(rows).unwrap();
    let file = fs::File::options().write(true).open(home.path(STATE_DB)).unwrap();
    file.write_all_at(&[0xff; 4096], file.metadata().unwrap().len() - 4096).unwrap();
    home.finds(CHECK, &[]);
    home.run("--deep --only state/databases").exits(1).says("is damaged");
}

#[test]
fn a_newer_schema_is_reported_and_left_alone() {
    let home = sqlite_home();
    home.state_database(json!({})).execute_batch("PRAGMA user_version = 99").unwrap();
    let before = home.tree();
    home.finds(CHECK, &[&["error", "schema 99", "up to 18", "do not delete"]]);
    home.run(&format!("--repair --force {OFFLINE}")).exits(1);
    assert_eq!(home.tree(), before);
    home.run("--only state/databases --release 2026.2.12").exits(0).says("does not see what is in it");
}

#[test]
fn a_log_without_its_database_is_an_error() {
    let home = sqlite_home();
    home.write(format!("{STATE_DB}-wal"), "frames");
    home.finds(CHECK, &[&["error", "its database is missing", "openclaw.sqlite-wal"]]);
}

#[test]
fn a_pipe_in_place_of_a_log_does_not_hang() {
    let home = sqlite_home();
    drop(home.state_database(json!({})));
    nix::unistd::mkfifo(&sidecar(&home.path(STATE_DB), "-wal"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    home.finds(CHECK, &[&["error", "pipe"]]);
}

#[test]
fn a_live_writer_is_read_without_a_write_and_without_waiting() {
    let home = sqlite_home();
    let writer = home.state_database(json!({ "anthropic:me": oauth("anthropic", "", in_hours(-5)) }));
    writer.execute_batch("BEGIN IMMEDIATE; DELETE FROM config_machine_state").unwrap();
    // Closing a file that this process has locked would drop the lock, so another process reads the bytes.
    let digest = || {
        let mut sum = home.program("/bin/sh");
        sum.args(["-c", "/usr/bin/cksum .openclaw/state/*"]).output().unwrap().stdout
    };
    let before = digest();
    home.run(&format!("--deep --repair {OFFLINE}")).exits(0).says("anthropic:me of agent main expired 5 hours ago");
    assert_eq!(digest(), before);
    assert!(!before.is_empty());
    writer.execute_batch("COMMIT; PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
}

#[test]
fn what_a_crash_leaves_is_healthy_and_stays_as_it_is() {
    for suffixes in [&["", "-wal", "-shm"][..], &["", "-wal"]] {
        let (live, home) = (sqlite_home(), sqlite_home());
        let _writer = live.state_database(json!({ "anthropic:me": oauth("anthropic", "", in_hours(-5)) }));
        for suffix in suffixes {
            home.write(format!("{STATE_DB}{suffix}"), fs::read(sidecar(&live.path(STATE_DB), suffix)).unwrap());
        }
        let before = home.tree();
        home.run(&format!("--deep {OFFLINE}")).exits(0).says("anthropic:me").never_says(CHECK);
        assert_eq!(home.tree(), before);
    }
}

#[test]
fn a_database_moves_with_its_log_and_never_under_a_writer() {
    let home = home("2026.6.35", json!({}));
    drop(home.agent_database("agents/main/agent", json!({})));
    let writer = home.agent_database("agent", json!({}));
    home.run("--repair --force --only state/legacy-layout").says(&format!("process {} has", std::process::id()));
    assert!(home.path(".openclaw/agent/openclaw-agent.sqlite").exists());

    writer.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    drop(writer);
    let before = home.users_tree();
    home.run("--repair --only state/legacy-layout").exits(0);
    let exists = |name: &str| home.path(".openclaw/agents/main/agent").join(name).exists();
    assert!(["", "-wal", "-shm"].iter().all(|suffix| exists(&format!("openclaw-agent.legacy.sqlite{suffix}"))));
    assert!(!exists("openclaw-agent.sqlite-wal"));
    home.run("undo").exits(0);
    assert_eq!(home.users_tree(), before);
}
