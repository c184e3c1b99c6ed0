//! Providers that plugins declare.

use serde_json::{Value, json};

use super::{ENV, SECRET, item, moving_in, workspace};
use crate::support::Home;

const PLUGIN: &str = ".openclaw/extensions/acme";

/// A provider `acme` that plans these items, and notes that it was started.
fn with_provider(items: Value) -> Home {
    let home = moving_in();
    home.write(
        format!("{PLUGIN}/openclaw.plugin.json"),
        r#"{ "id": "acme", "contracts": { "migrationProviders": ["acme", "script-only"] } }"#,
    );
    home.write(
        format!("{PLUGIN}/clawdoctor.provider.json"),
        r#"{ "version": 1, "providers": { "acme": { "command": ["acme"] } } }"#,
    );
    home.write(
        "answer",
        json!({ "source": "shop", "items": items, "errors": { "vetoed": "changed my mind" } }).to_string(),
    );
    home.stand_in("acme", "cat >>$HOME/requests; cat $HOME/answer");
    home
}

fn doing(id: &str, action: Value) -> Value {
    json!({ "id": id, "kind": "file", "actions": [action] })
}

#[test]
fn listing_and_checking_start_no_plugin() {
    let home = with_provider(json!([]));
    let listed = home.run("migrate list --json").exits(0).json();
    let ids: Vec<_> = listed["providers"].as_array().unwrap().iter().map(|provider| &provider["id"]).collect();
    assert_eq!(ids, ["claude", "codex", "hermes", "acme", "script-only"]);
    home.run("--only import --repair --import-from acme").exits(1);
    assert!(!home.path("requests").exists());
    home.run("migrate plan script-only").exits(2).says("OpenClaw, which is not installed");

    home.write(crate::support::CONFIG, "{ plugins: { deny: ['acme'] } }");
    home.run("migrate list").never_says("acme");
}

#[test]
fn a_providers_actions_go_through_the_engine() {
    let home = with_provider(json!([
        doing("note", json!({ "do": "append", "to": "USER.md", "text": "Likes tea." })),
        doing(
            "server",
            json!({ "do": "set", "path": ["mcp", "servers", "a"], "value": { "command": "a", "env": { "KEY": SECRET } } })
        ),
        doing("key", json!({ "do": "secret", "name": "ACME_API_KEY", "value": SECRET })),
        doing("old", json!({ "do": "archive", "from": "CLAUDE.md", "to": "old.md" })),
        doing("vetoed", json!({ "do": "write", "to": "vetoed.md", "text": "" })),
        doing("include", json!({ "do": "set", "path": ["mcp", "servers", "b"], "value": { "$include": "../x.json" } })),
        doing("typo", json!({ "do": "set", "path": ["gatewy"], "value": 1 })),
    ]));
    let ran = home.run("migrate apply acme --yes --json").exits(1).never_says(SECRET);
    let statuses =
        ["note", "server", "key", "old", "vetoed", "include", "typo"].map(|id| item(&ran, id)["status"].clone());
    assert_eq!(statuses, ["migrated", "migrated", "skipped", "migrated", "error", "skipped", "skipped"]);
    assert_eq!(home.config()["mcp"]["servers"]["a"]["env"]["KEY"], "${ACME_A_KEY}");
    assert!(!home.path(ENV).exists() && !home.path(workspace("vetoed.md")).exists());
    home.run("undo").exits(0);
    assert!(!home.path(workspace("")).exists() && home.config()["mcp"].is_null());
}

#[test]
fn a_providers_actions_cannot_leave_the_install() {
    let write = |to: &str| json!({ "do": "write", "to": to, "text": "x" });
    let actions = [
        write("../../escaped"),
        write("/proc/escaped"),
        write("door/escaped"),
        json!({ "do": "copy", "from": "../.hermes/.env", "to": "stolen" }),
        json!({ "do": "archive", "from": "CLAUDE.md", "to": "../../../../../escaped" }),
        json!({ "do": "set", "path": [], "value": {} }),
        json!({ "do": "secret", "name": "NODE_OPTIONS", "value": "--inspect" }),
        json!({ "do": "run", "command": "true" }),
    ];
    let home = with_provider(actions.iter().map(|action| doing("bad", action.clone())).collect());
    home.link(workspace("door"), home.root());
    home.write("requests", "");
    let paths = || Vec::from_iter(home.tree().into_keys());
    let before = paths();
    assert_eq!(
        home.run("migrate apply acme --yes --include-secrets --json").exits(1).json()["summary"]["errors"],
        actions.len()
    );
    assert_eq!(paths(), before);
}

#[test]
fn a_broken_provider_is_named() {
    let home = with_provider(json!([]));
    home.write("answer", "Traceback");
    home.run("migrate plan acme").exits(2).says("the provider acme failed: its answer to `detect` breaks the contract");
}

#[test]
fn overwriting_a_file_of_a_shared_folder_leaves_its_other_files() {
    let home = with_provider(json!([doing("notes", json!({ "do": "copy", "from": "notes", "to": "memory" }))]));
    home.write("shop/notes/monday.md", "New.");
    home.write(workspace("memory/monday.md"), "Old.");
    home.write(workspace("memory/tuesday.md"), "Mine.");
    home.run("migrate apply acme --yes --overwrite").exits(0);
    assert_eq!(["monday", "tuesday"].map(|day| home.read(workspace(&format!("memory/{day}.md")))), ["New.", "Mine."]);
}
