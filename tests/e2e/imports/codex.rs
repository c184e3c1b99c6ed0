//! The account and app cases need a login, so a scripted app-server plays them, in the real one's words.

use serde_json::{Value, json};

use super::{SECRET, archived, item, moving_in, workspace};
use crate::support::{CONFIG, Home, Ran};

const REFUSAL: &str = r#""error":{"code":-32603,"message":"down"}"#;
const UNKNOWN: &str = r#""error":{"code":-32600,"message":"Invalid request: unknown variant"}"#;

fn result(value: Value) -> String {
    format!(r#""result":{value}"#)
}

pub fn with_server(answers: &[(&str, &str)]) -> Home {
    serve(moving_in(), answers)
}

/// Has the curated plugins `calendar` (with an app), `notes` and `off`. Each of `answers` is a pattern and its reply.
pub fn serve(home: Home, answers: &[(&str, &str)]) -> Home {
    let plugin = |name, enabled| json!({ "id": format!("{name}@openai-curated"), "name": name, "installed": true, "enabled": enabled });
    let list = result(json!({ "marketplaces": [
        { "name": "openai-curated", "path": "/catalogue", "plugins": [plugin("calendar", true), plugin("notes", true), plugin("off", false)] },
        { "name": "team", "path": "/team", "plugins": [plugin("deploy", true)] },
    ] }));
    let usual = [
        ("plugin/installed", list.clone()),
        ("plugin/list", list),
        ("plugin/read*calendar", result(json!({ "plugin": { "apps": [{ "id": "cal", "name": "Calendar" }] } }))),
        ("account/read", result(json!({ "account": { "type": "chatgpt" } }))),
        ("app/installed", result(json!({ "apps": [{ "id": "cal", "enabled": true, "callable": true }] }))),
        ("app/read", result(json!({ "apps": [{ "id": "cal" }] }))),
        ("id", result(json!({}))),
    ];
    let all = answers.iter().copied().chain(usual.iter().map(|(pattern, reply)| (*pattern, reply.as_str())));
    let cases: String = all.map(|(pattern, reply)| format!("*{pattern}*) reply='{reply}' ;;\n")).collect();
    home.stand_in(
        "codex",
        &format!(
            r#"cat "$CODEX_HOME/auth.json" >"$HOME/login-seen"; touch "$CODEX_HOME/state.sqlite"
            while read -r line; do
                echo "$line" >>"$HOME/calls"
                case $line in {cases} *) continue ;; esac
                case $line$reply in *'plugin/install"'*'"result"'*)
                    name=${{line##*Name\":\"}}; name=${{name%%\"*}}
                    mkdir -p plugins/cache/openai-curated/$name; echo $name >plugins/cache/openai-curated/$name/README
                    grep -qs $name config.toml || echo "[plugins.'$name@openai-curated']" >>config.toml
                    sort -o config.toml config.toml
                esac
                id=${{line#*:}}
                echo 'noise'; echo '{{"method":"note"}}'; echo "{{\"id\":${{id%%,*}},$reply}}"
            done"#
        ),
    );
    home
}

fn plugins(home: &Home) -> Value {
    home.config()["plugins"]["entries"]["codex"]["config"]["codexPlugins"]["plugins"].clone()
}

#[test]
fn without_codex_its_files_are_imported_and_its_cache_is_listed() {
    let home = moving_in();
    let ran = home.run("migrate apply codex --yes --json").exits(0).says("`codex` is not on PATH");
    for file in ["skills/changelog/SKILL.md", "skills/travel/SKILL.md", "memory/imports/codex/MEMORY.md"] {
        assert!(home.path(workspace(file)).exists(), "{file}");
    }
    assert!(!home.path(workspace("skills/builtin")).exists() && archived(&ran, "hooks/hooks.json").is_file());
    assert!(item(&ran, "plugin:calendar")["reason"].as_str().unwrap().contains("cached bundle"));
    assert!(home.config()["mcp"].is_null() && !home.path(workspace("AGENTS.md")).exists());

    home.run("migrate apply codex --yes --item workspace:AGENTS.md --item config:mcp-server:remote")
        .exits(0)
        .says("REMOTE_TOKEN");
    assert!(home.read(workspace("AGENTS.md")).contains("Run the linter"));
    let remote = &home.config()["mcp"]["servers"]["remote"];
    assert_eq!(
        (&remote["enabled"], &remote["headers"]["Authorization"]),
        (&json!(false), &json!("Bearer ${REMOTE_TOKEN}"))
    );
}

#[test]
fn follows_codex_home() {
    let home = moving_in();
    home.write("other/skills/second/SKILL.md", "Second.");
    Ran::from(home.command("migrate plan codex").env("CODEX_HOME", home.path("other")))
        .says("skill:second")
        .never_says("changelog");
}

#[test]
fn eligible_plugins_are_installed_and_written_to_the_config() {
    let home = with_server(&[]);
    home.write(
        ".codex/auth.json",
        json!({ "tokens": { "access_token": "access", "refresh_token": SECRET } }).to_string(),
    );
    let ran = home.run("migrate apply codex --yes --json").exits(0);
    let entry = |name| json!({ "enabled": true, "marketplaceName": "openai-curated", "pluginName": name });
    let entries = json!({ "calendar": entry("calendar"), "notes": entry("notes") });
    let settings = json!({ "enabled": true, "allow_destructive_actions": true, "plugins": entries });
    assert_eq!(
        home.config()["plugins"]["entries"]["codex"],
        json!({ "enabled": true, "config": { "codexPlugins": settings } })
    );
    assert_eq!(item(&ran, "plugin:off")["reason"], "plugin_disabled");
    assert_eq!(item(&ran, "plugin:deploy")["kind"], "manual");

    let own = ".openclaw/agents/main/agent/codex-home";
    assert_eq!(home.read(format!("{own}/plugins/cache/openai-curated/notes/README")), "notes\n");
    assert_eq!(home.read(format!("{own}/config.toml")).matches("@openai-curated").count(), 2);

    let calls = home.read("calls");
    assert!(calls.matches("\"plugin/install\"").count() == 2 && !calls.contains("app/"), "{calls}");
    assert!(home.read("login-seen").contains("access") && !home.read("login-seen").contains(SECRET));
    assert!(!home.path(".codex/state.sqlite").exists());
}

#[test]
fn each_obstacle_has_its_typed_reason() {
    let account = |kind| result(json!({ "account": kind }));
    let apps =
        |enabled, callable| result(json!({ "apps": [{ "id": "cal", "enabled": enabled, "callable": callable }] }));
    let (no_apps, old_list) =
        (result(json!({ "apps": [] })), result(json!({ "data": [{ "id": "cal", "isAccessible": false }] })));
    let verify = "--verify-plugin-apps";
    let cases: [(&[(&str, &str)], _, _); 12] = [
        (&[("plugin/read", REFUSAL)], "", Some("plugin_read_unavailable")),
        (&[("account/read", &account(json!({ "type": "apiKey" })))], verify, Some("codex_subscription_required")),
        (&[("account/read", &account(Value::Null))], "", Some("codex_subscription_required")),
        (&[("account/read", REFUSAL)], "", Some("codex_account_unavailable")),
        (&[("account/read", REFUSAL)], verify, None),
        (&[("app/installed", REFUSAL)], verify, Some("app_inventory_unavailable")),
        (&[("app/installed", &no_apps)], verify, Some("app_missing")),
        (&[("app/installed", &apps(false, false))], verify, Some("app_disabled")),
        (&[("app/installed", &apps(true, false))], verify, Some("app_inaccessible")),
        (&[("app/read", &no_apps)], verify, Some("app_inaccessible")),
        (&[("app/installed", UNKNOWN), ("app/list", &old_list)], verify, Some("app_inaccessible")),
        (&[("plugin/installed", UNKNOWN)], "", None),
    ];
    for (answers, flag, reason) in cases {
        let calendar =
            item(&with_server(answers).run(&format!("migrate plan codex --json {flag}")).exits(0), "plugin:calendar");
        assert_eq!(calendar["reason"].as_str(), reason, "{answers:?}");
        assert_eq!(calendar["kind"], if reason.is_some() { "manual" } else { "plugin" });
    }
}

#[test]
fn a_plugin_that_needs_authorizing_is_written_disabled_and_one_that_fails_is_not_written() {
    let needs = result(json!({ "appsNeedingAuth": [{ "id": "cal", "name": "Calendar", "installUrl": SECRET }] }));
    let home = with_server(&[("plugin/install\\\"*calendar", &needs), ("plugin/install\\\"*notes", REFUSAL)]);
    let ran = home.run("migrate apply codex --yes --json").exits(1).never_says(SECRET);
    let calendar = item(&ran, "plugin:calendar");
    assert_eq!((&calendar["status"], &calendar["reason"]), (&json!("skipped"), &json!("auth_required")));
    assert_eq!(calendar["details"]["appsNeedingAuth"], json!([{ "id": "cal", "name": "Calendar" }]));
    assert_eq!(item(&ran, "plugin:notes")["status"], "error");
    assert_eq!(
        plugins(&home),
        json!({ "calendar": { "enabled": false, "marketplaceName": "openai-curated", "pluginName": "calendar" } })
    );
}

#[test]
fn plugin_narrows_the_choice_and_the_users_policy_stays() {
    let home = with_server(&[]);
    let own = json!({ "allow_destructive_actions": "ask", "plugins": { "cal": { "enabled": false, "pluginName": "calendar" } } });
    home.write(
        CONFIG,
        json!({ "plugins": { "entries": { "codex": { "config": { "codexPlugins": own } } } } }).to_string(),
    );
    home.run("migrate apply codex --yes").exits(1).says("plugin exists");
    home.run("migrate apply codex --yes --plugin notes").exits(0);
    assert_eq!(Vec::from_iter(plugins(&home).as_object().unwrap().keys()), ["cal", "notes"]);
    assert!(home.read(CONFIG).contains("\"ask\""));
}

#[test]
fn a_server_that_hangs_or_dies_leaves_the_cached_bundles() {
    for (script, said) in [("exit 3", "ended before"), ("exec sleep 600", "did not answer initialize")] {
        let home = moving_in();
        home.stand_in("codex", script);
        home.run("migrate plan codex")
            .exits(0)
            .says(said)
            .says("plugin:calendar: a cached bundle")
            .says("skill:changelog");
    }
}
