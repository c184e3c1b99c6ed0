//! Old configs, brought up to a release.

mod cases;
mod chain;
mod rules;

use serde_json::json;

use crate::support::{CONFIG, Home, assert_current};
use cases::{Case, migrate};

#[test]
fn each_case_comes_out_as_written() {
    for case in Case::all() {
        assert_eq!(case.migrated(case.release()), case.file["after"], "{}", case.name);
    }
}

#[test]
fn a_config_saved_on_windows_gives_the_same_result_and_keeps_its_line_ends() {
    let plain = Home::from_fixture("old-home");
    let windows = Home::with_config(format!("\u{feff}{}", plain.read(CONFIG).replace('\n', "\r\n")));
    let [plain, windows] = [plain, windows].map(|home| {
        migrate(&home, "latest").exits(0);
        home.read(CONFIG).split("wizard:").next().unwrap().to_owned()
    });
    assert_eq!(windows, format!("\u{feff}{}", plain.replace('\n', "\r\n")));
}

#[test]
fn the_manual_lists_the_rows_that_run() {
    assert_current("docs/migrations.md", &repairs::migrations::manual());
}

#[test]
fn the_oldest_config_keeps_every_setting_and_comment() {
    let home = Home::from_fixture("old-home");
    let before = home.read(CONFIG);
    migrate(&home, "2026.2.12").exits(0);

    let config = home.config();
    let mention = json!({ "*": { "requireMention": true } });
    assert_eq!(config["channels"]["whatsapp"]["allowFrom"], json!(["+15555550100"]));
    assert_eq!(config["channels"]["whatsapp"]["groups"], mention);
    assert_eq!(config["channels"]["telegram"]["groups"], mention);
    assert_eq!(config["channels"].as_object().unwrap().len(), 2);
    assert_eq!(
        config["bindings"],
        json!([{ "agentId": "ops", "match": { "channel": "telegram", "accountId": "default" } }])
    );
    assert_eq!(config["agents"]["list"][0]["identity"]["name"], "Pinchy");
    assert_eq!(config["agents"]["defaults"]["model"]["fallbacks"], json!(["anthropic/claude-sonnet-4-5"]));
    assert_eq!(config["tools"]["media"]["audio"]["models"][0]["command"], "whisper");
    assert!(["routing", "agent", "identity"].iter().all(|old| config.get(old).is_none()));
    assert!(!home.path(".openclaw/clawdoctor/parked.json5").exists());

    let after = home.read(CONFIG);
    assert!(before.lines().filter_map(|line| line.split_once("// ")).all(|(_, comment)| after.contains(comment)));
    let tree = home.tree();
    migrate(&home, "2026.2.12").exits(0);
    assert_eq!(home.tree(), tree);
}
