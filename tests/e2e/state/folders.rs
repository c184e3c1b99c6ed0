use serde_json::json;

use super::homes::*;
use crate::support::{CONFIG, Home, Ran};

const CHECK: &str = "state/multiple-dirs";

#[test]
fn a_first_time_user_is_pointed_to_onboarding() {
    let home = Home::new();
    home.run(&format!("--repair --force {OFFLINE}")).exits(0).says("openclaw onboard").never_says("warning");
    assert!(home.tree().is_empty());
}

#[test]
fn a_vanished_state_folder_cannot_be_recovered() {
    let home = Home::new();
    Ran::from(home.command("--only state").env("OPENCLAW_STATE_DIR", home.path("gone")))
        .exits(1)
        .says("cannot recover");
}

#[test]
fn a_cloud_synced_state_folder_is_found_through_a_link() {
    let home = Home::new();
    home.write("Dropbox (Acme)/claw/openclaw.json", config(JSON_ERA, json!({})));
    home.link(".openclaw", "Dropbox (Acme)/claw");
    home.finds("state/directory", &[&["warning", "Dropbox syncs", "OPENCLAW_STATE_DIR"]]);
}

#[test]
fn remote_mode_says_where_to_look_and_asks_for_no_token() {
    let home = home(JSON_ERA, json!({ "gateway": { "mode": "remote", "auth": {} } }));
    home.finds("state/remote-mode", &[&["info", "another host"]]);
    home.finds("auth", &[]);
}

#[test]
fn an_old_name_moves_in_one_run_and_comes_back_with_undo() {
    let home = Home::new();
    home.write(".clawdbot/clawdbot.json", config(JSON_ERA, json!({})));
    let transcript = home.write(".clawdbot/agents/main/sessions/a.jsonl", "{}\n{}\n");
    let index = json!({ "agent:main:main": { "sessionId": "a", "sessionFile": transcript } });
    home.write(".clawdbot/agents/main/sessions/sessions.json", index.to_string());
    let before = home.users_tree();

    home.run("--non-interactive --only state").exits(0).says("No problems remain");
    assert_eq!(home.read(CONFIG), home.read(".clawdbot/clawdbot.json"));
    assert!(home.path(".clawdbot").is_symlink() && !home.path(CONFIG).is_symlink());
    assert_eq!(home.read_json(format!("{SESSIONS}/sessions.json"))["agent:main:main"]["sessionFile"], "a.jsonl");

    let repaired = home.tree();
    home.run("--repair --force --only state").exits(0).says("No problems found");
    assert_eq!(home.tree(), repaired);
    home.run("undo").exits(0);
    assert_eq!(home.users_tree(), before);
}

#[test]
fn an_old_folder_fills_a_new_one_without_overwriting() {
    let home = Home::new();
    home.write(".moltbot/moltbot.json", config(JSON_ERA, json!({})));
    home.write(".moltbot/credentials/a.json", "old login");
    home.write(".moltbot/logs/gateway.log", "old log");
    home.write(".openclaw/logs/gateway.log", "new log");
    home.run("--non-interactive --only state/multiple-dirs").exits(0);
    assert_eq!(home.read(".openclaw/credentials/a.json"), "old login");
    assert_eq!(home.read(".moltbot/moltbot.json"), home.read(CONFIG));
    assert_eq!(
        [".moltbot", ".openclaw"].map(|state| home.read(format!("{state}/logs/gateway.log"))),
        ["old log", "new log"]
    );
}

#[test]
fn two_whole_installs_are_never_merged() {
    let home = home(JSON_ERA, json!({}));
    home.write(".clawdbot/clawdbot.json", "{}");
    let before = home.tree();
    home.run("--repair --force --only state").exits(0).says("an older state folder");
    assert_eq!(home.tree(), before);
}

#[test]
fn a_second_folder_is_a_warning_unless_it_is_a_profile() {
    let home = home(JSON_ERA, json!({}));
    home.write(".openclaw-lab/openclaw.json", config(JSON_ERA, json!({})));
    let mut elsewhere = home.command("--json --only state/multiple-dirs");
    elsewhere.env("OPENCLAW_STATE_DIR", home.path(".openclaw-lab"));
    assert_found(
        &lines(&Ran::from(&mut elsewhere).findings(CHECK)),
        &[&["warning", "OPENCLAW_STATE_DIR points elsewhere"]],
    );
    assert!(Ran::from(elsewhere.env("OPENCLAW_PROFILE", "lab")).findings(CHECK).is_empty());
}

#[test]
fn other_accounts_folders_are_mentioned() {
    let homes = Home::new();
    for user in ["one", "two"] {
        homes.write(format!("home/{user}/{CONFIG}"), "{}");
    }
    let ran = Ran::from(homes.command("--json --only state/multiple-dirs").env("HOME", homes.path("home/one")));
    assert_found(&lines(&ran.findings(CHECK)), &[&["info", "home/two/.openclaw"]]);
}

#[test]
fn a_name_that_is_set_aside_does_not_meet_one_that_moves_later() {
    let home = home(JSON_ERA, json!({}));
    for (file, text) in
        [("sessions/a.jsonl", "1"), ("sessions/a.legacy.jsonl", "2"), ("agents/main/sessions/a.jsonl", "3")]
    {
        home.write(format!(".openclaw/{file}"), text);
    }
    home.run("--non-interactive --only state/legacy-layout").exits(0);
    let kept = ["a.legacy", "a.legacy.legacy", "a"].map(|name| home.read(format!("{SESSIONS}/{name}.jsonl")));
    assert_eq!(kept, ["1", "2", "3"]);
}

#[test]
fn a_config_under_an_old_name_in_the_new_folder_is_renamed() {
    let home = Home::new();
    home.write(".openclaw/moltbot.json", config(JSON_ERA, json!({})));
    home.run("--non-interactive --only state/multiple-dirs").exits(0);
    assert_eq!(home.read(".openclaw/moltbot.json"), home.read(CONFIG));
    home.finds(CHECK, &[]);
}
