use std::os::unix::fs::{MetadataExt, lchown};
use std::os::unix::process::CommandExt;

use serde_json::json;
use walkdir::WalkDir;

use super::homes::*;
use crate::support::{BINARY, CONFIG, Home, Ran, is_root};

const CHECK: &str = "state/permissions";
const USER: u32 = 54_321;

fn give_to_user(home: &Home) {
    WalkDir::new(home.root())
        .into_iter()
        .for_each(|entry| lchown(entry.unwrap().path(), Some(USER), Some(USER)).unwrap());
}

fn give_to_root(home: &Home, relative: &str) {
    lchown(home.path(relative), Some(0), Some(0)).unwrap();
}

#[test]
fn every_file_with_secrets_is_closed() {
    let home = home(JSON_ERA, json!({ "tools": { "$include": "./tools.json5" } }));
    let files = ["tools.json5", "openclaw.json.bak", "openclaw.json.last-good", ".env", "credentials/oauth.json"];
    let deeper = ["credentials/whatsapp/default/creds.json", "agents/main/agent/auth-profiles.json"];
    let files: Vec<_> = files.iter().chain(&deeper).map(|file| home.write(format!(".openclaw/{file}"), "{}")).collect();
    files.iter().for_each(|file| home.chmod(file, 0o664));
    home.chmod(".openclaw/credentials", 0o755);
    let before = home.users_tree();

    assert_eq!(home.found(CHECK).len(), files.len() + 1);
    home.run("--repair --only state/permissions").exits(0);
    assert!(files.iter().all(|file| home.mode(file) == 0o600) && home.mode(".openclaw/credentials") == 0o700);
    home.run("undo").exits(0);
    assert_eq!(home.users_tree(), before);
}

#[test]
fn a_link_to_a_private_file_is_private() {
    let home = Home::new();
    home.link(CONFIG, home.write("dotfiles/openclaw.json", config(JSON_ERA, json!({}))));
    home.finds(CHECK, &[]);
}

#[test]
fn a_healthy_install_gets_a_short_report_and_no_writes() {
    let home = home(SQLITE_ERA, json!({}));
    drop((home.state_database(json!({})), home.agent_database("agents/main/agent", json!({}))));
    let before = home.tree();
    assert!(home.run(&format!("--repair --force --deep {OFFLINE}")).exits(0).stdout.lines().count() <= 3);
    assert_eq!(home.tree(), before);
}

#[test]
fn what_sudo_left_to_root_gets_the_exact_chown() {
    if !is_root() {
        return;
    }
    let home = home(JSON_ERA, json!({}));
    give_to_user(&home);
    home.write(format!("{SESSIONS}/sessions.json"), "{}");
    home.finds(CHECK, &[&["error", "belongs to root", "sudo chown -R 54321:54321 ", "/.openclaw |", "sessions.json"]]);
}

#[test]
fn a_config_that_the_user_cannot_read_is_not_an_empty_one() {
    if !is_root() {
        return;
    }
    let home = home(JSON_ERA, json!({}));
    // The build folder may be out of that user's reach.
    let binary = home.path("clawdoctor");
    std::fs::hard_link(BINARY, &binary).or_else(|_| std::fs::copy(BINARY, &binary).map(drop)).unwrap();
    WalkDir::new(home.root())
        .into_iter()
        .flatten()
        .filter(|entry| entry.path() != binary)
        .for_each(|entry| lchown(entry.path(), Some(USER), Some(USER)).unwrap());
    give_to_root(&home, CONFIG);
    let mut as_user = home.program(&binary);
    as_user.args(format!("--repair --force --generate-gateway-token {OFFLINE}").split(' ')).uid(USER).gid(USER);
    Ran::from(&mut as_user).exits(1).says("chown").never_says("no token");
    assert!(!home.path(".openclaw/clawdoctor").exists());
}

#[test]
fn whatever_root_creates_belongs_to_the_user() {
    if !is_root() {
        return;
    }
    let home = Home::new();
    home.write(
        ".clawdbot/clawdbot.json",
        config(JSON_ERA, json!({ "gateway": { "auth": { "token": "${MY_TOKEN}" } } })),
    );
    home.write(".clawdbot/sessions/sessions.json", "{}");
    home.install_release(SQLITE_ERA, "mv agents/main/sessions/sessions.json imported; touch made-by-openclaw");
    give_to_user(&home);
    home.run(&format!("--repair --generate-gateway-token {OFFLINE}")).exits(0);
    assert!(home.path(".openclaw/made-by-openclaw").exists() && home.path(".openclaw/.env").exists());
    for entry in WalkDir::new(home.root()) {
        let entry = entry.unwrap();
        assert_eq!(entry.metadata().unwrap().uid(), USER, "{}", entry.path().display());
    }
}

#[test]
fn a_link_never_leads_root_to_change_a_file_that_is_not_the_users() {
    if !is_root() {
        return;
    }
    let outside = Home::new();
    let file = outside.write("system/file", "A=1\n");
    let index = json!({ "agent:main:main": { "sessionId": "a", "sessionFile": "/old/a.jsonl" } });
    outside.write("system/sessions.json", index.to_string());
    outside.write("system/a.jsonl", "{}\n{}\n");
    outside.chmod(&file, 0o644);
    outside.chmod("system", 0o755);
    let before = outside.tree();

    let home = Home::with_config(config(JSON_ERA, json!({ "gateway": { "auth": { "token": "${MY_TOKEN}" } } })));
    [".env", "openclaw.json.bak"].iter().for_each(|name| home.link(format!(".openclaw/{name}"), &file));
    ["credentials", "agent", "agents/main/sessions"]
        .iter()
        .for_each(|name| home.link(format!(".openclaw/{name}"), outside.path("system")));
    give_to_user(&home);
    home.run(&format!("--repair --force --generate-gateway-token {OFFLINE}")).never_says("chown");
    assert_eq!(outside.tree(), before);
}
