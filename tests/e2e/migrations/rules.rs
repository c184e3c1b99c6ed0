//! The promises that every migration keeps, each on a config that tempts it to break them.

use serde_json::{Value, json};

use super::cases::migrate;
use crate::support::{CONFIG, Home};

const PARKED: &str = ".openclaw/clawdoctor/parked.json5";

fn migrated(config: &str, release: &str) -> Home {
    let home = Home::with_config(config);
    migrate(&home, release).exits(0);
    home
}

fn parked(home: &Home) -> Vec<Value> {
    let entries = home.read_json(PARKED)["parked"].as_array().unwrap().clone();
    entries.iter().map(|entry| json!([entry["path"], entry["value"]])).collect()
}

fn findings(config: &str, release: &str) -> Vec<Value> {
    Home::with_config(config).run(&format!("--json --only config --release {release}")).findings("config/")
}

#[test]
fn the_new_key_wins_and_the_old_value_is_parked() {
    let home =
        migrated(r#"{ routing: { queue: { mode: "steer" } }, messages: { queue: { mode: "collect" } } }"#, "2026.2.12");
    assert_eq!(home.config(), json!({ "messages": { "queue": { "mode": "collect" } } }));
    assert_eq!(parked(&home), [json!(["routing.queue", { "mode": "steer" }])]);
}

#[test]
fn no_channel_is_switched_on() {
    let home = migrated(
        r#"{ routing: { allowFrom: ["+15555550100"], groupChat: { requireMention: true } }, web: { enabled: true } }"#,
        "latest",
    );
    assert_eq!(home.config(), json!({}));
    assert_eq!(parked(&home).len(), 3);
}

#[test]
fn a_linked_whatsapp_gets_its_allowlist_without_having_had_a_section() {
    let home = Home::with_config(r#"{ routing: { allowFrom: ["+15555550100"] } }"#);
    home.write(".openclaw/credentials/creds.json", "{}");
    migrate(&home, "2026.2.12").exits(0);
    assert_eq!(home.config(), json!({ "channels": { "whatsapp": { "allowFrom": ["+15555550100"] } } }));
}

#[test]
fn a_mention_rule_admits_no_further_groups() {
    let config = r#"{ routing: { groupChat: { requireMention: false } }, channels: { telegram: { groups: { "-1": {}, "-2": { requireMention: true } } } } }"#;
    let groups = json!({ "-1": { "requireMention": false }, "-2": { "requireMention": true } });
    assert_eq!(migrated(config, "2026.2.12").config()["channels"]["telegram"]["groups"], groups);
}

#[test]
fn a_room_that_either_key_closed_stays_closed() {
    let home =
        migrated(r#"{ channels: { slack: { channels: { C1: { allow: false, enabled: true } } } } }"#, "2026.6.35");
    assert_eq!(home.config()["channels"]["slack"]["channels"]["C1"], json!({ "enabled": false }));
}

#[test]
fn an_entry_that_loses_its_last_key_stays_listed() {
    let home = migrated(
        r#"{ agents: { list: [{ id: "main", contextTokens: 9 }] }, channels: { telegram: { groups: { "-1": { errorCooldownMs: 5 } } } } }"#,
        "latest",
    );
    assert_eq!(
        home.config(),
        json!({ "agents": { "entries": { "main": {} } }, "channels": { "telegram": { "groups": { "-1": {} } } } })
    );
}

#[test]
fn the_first_of_several_agents_stays_the_default() {
    let home = migrated(r#"{ agents: { list: [{ id: "zed" }, { id: "7" }, { id: "My Helper" }] } }"#, "latest");
    assert_eq!(home.config()["agents"], json!({ "entries": { "zed": { "default": true }, "7": {}, "my-helper": {} } }));
}

#[test]
fn an_old_key_joins_the_agents_in_their_new_form() {
    let home = migrated(r#"{ identity: { name: "Pinchy" }, agents: { entries: { home: {} } } }"#, "latest");
    assert_eq!(home.config(), json!({ "agents": { "entries": { "home": { "identity": { "name": "Pinchy" } } } } }));
}

#[test]
fn it_stops_at_the_target() {
    let config = r#"{ memorySearch: { provider: "openai" } }"#;
    let search = json!({ "provider": "openai" });
    assert_eq!(migrated(config, "2026.6.35").config(), json!({ "agents": { "defaults": { "memorySearch": search } } }));
    assert_eq!(migrated(config, "2026.9.6").config(), json!({ "memory": { "search": search } }));
}

#[test]
fn a_newer_config_gets_a_warning_and_is_not_turned_back() {
    let config = r#"{ meta: { lastTouchedVersion: "2026.9.6" }, browser: { profiles: { own: { driver: "extension" } } }, agents: { entries: { main: {} } } }"#;
    let home = Home::with_config(config);
    migrate(&home, "2026.6.35 --repair").exits(0).says("written for OpenClaw 2026.9.6, which is newer than 2026.6.35");
    assert_eq!(home.read(CONFIG), config);
}

#[test]
fn a_key_that_the_release_still_reads_is_no_error() {
    let found =
        findings("{\n  agents: { list: [{ id: 'main' }] },\n  messages: { tts: { auto: 'off' } },\n}", "2026.9.6");
    let found: Vec<Value> =
        found.iter().map(|finding| json!([finding["path"], finding["line"], finding["severity"]])).collect();
    assert_eq!(found, [json!(["messages.tts", 3, "error"]), json!(["agents.list", 2, "warning"])]);
}

#[test]
fn a_reference_moves_and_its_value_is_written_nowhere() {
    let home = Home::with_config(r#"{ tools: { web: { search: { apiKey: "${BRAVE_KEY}" } } } }"#);
    home.write(".openclaw/.env", "BRAVE_KEY=made-up-brave-key-0123\n");
    migrate(&home, "2026.6.35").exits(0).never_says("made-up-brave-key");
    assert_eq!(home.config()["plugins"]["entries"]["brave"]["config"]["webSearch"]["apiKey"], "${BRAVE_KEY}");
    assert_eq!(home.tree().values().filter(|file| file.contains("made-up-brave-key")).count(), 1);
}

#[test]
fn an_included_file_is_edited_where_it_is() {
    let main = r#"{ agents: { $include: "./agents.json5" } }"#;
    let home = Home::with_config(main);
    home.write(
        ".openclaw/agents.json5",
        "{\n  list: [\n    // The only one\n    { id: 'main', name: 'Pinchy' },\n  ],\n}\n",
    );
    migrate(&home, "latest").exits(0);
    assert_eq!(home.read(CONFIG), main);
    assert_eq!(
        home.read(".openclaw/agents.json5"),
        "{\n  entries: {\n    // The only one\n    main: { name: 'Pinchy' },\n  },\n}\n"
    );
}

#[test]
fn a_retired_model_is_named_but_not_replaced_unasked() {
    let config = r#"{ agents: { defaults: { model: { primary: "openai/gpt-4o" } } } }"#;
    let home = Home::with_config(config);
    migrate(&home, "latest --repair").exits(0).says("its successor is `openai/gpt-5.5`");
    assert_eq!(home.read(CONFIG), config);
}

#[test]
fn a_model_is_not_renamed_away_from_its_login() {
    let config = r#"{ auth: { profiles: { "openai-codex:me": { provider: "openai-codex", mode: "oauth" } } }, agents: { defaults: { model: "openai-codex/gpt-5.5" } } }"#;
    let home = Home::with_config(config);
    migrate(&home, "latest --repair --force").says("Sign in first");
    assert_eq!(home.read(CONFIG), config);
}

#[test]
fn a_model_follows_its_subscription_unasked_unless_a_key_would_pay() {
    for (first, model) in [("plan", "openai/gpt-5.5"), ("key", "openai-codex/gpt-5.5")] {
        let home = Home::with_config(format!(
            "{{ agents: {{ defaults: {{ model: 'openai-codex/gpt-5.5' }} }}, auth: {{ order: {{ openai: ['{first}'] }},
               profiles: {{ plan: {{ provider: 'openai', mode: 'oauth' }}, key: {{ provider: 'openai', mode: 'api_key' }} }} }} }}"
        ));
        migrate(&home, "latest").exits(0);
        assert_eq!(home.config()["agents"]["defaults"]["model"], model);
    }
}

#[test]
fn what_has_two_readings_is_left_to_a_person() {
    let signal = r#"channels: { signal: { account: "+15555550100", httpUrl: "http://127.0.0.1:8080" } }"#;
    let written_by = |release: &str| format!(r#"{{ meta: {{ lastTouchedVersion: "{release}" }}, {signal} }}"#);
    let home = Home::with_config(written_by("2026.6.35"));
    home.run("--repair --non-interactive --only config --release latest").exits(1).says("channels.signal.apiMode");
    assert_eq!(home.read(CONFIG), written_by("2026.6.35"));

    // That release knew only one kind of server.
    let transport = json!({ "kind": "external-native", "url": "http://127.0.0.1:8080" });
    assert_eq!(migrated(&written_by("2026.2.12"), "latest").config()["channels"]["signal"]["transport"], transport);
}

#[test]
fn an_account_keeps_the_streaming_settings_that_it_inherited() {
    let config = r#"{ channels: { discord: { chunkMode: "newline", accounts: { a: { blockStreaming: true }, b: { streaming: { mode: "off" } }, c: {} } } } }"#;
    let accounts = json!({
        "a": { "streaming": { "block": { "enabled": true }, "chunkMode": "newline" } },
        "b": { "streaming": { "mode": "off", "chunkMode": "newline" } },
        "c": {},
    });
    assert_eq!(migrated(config, "latest").config()["channels"]["discord"]["accounts"], accounts);
}

#[test]
fn a_sandboxed_browser_that_had_no_network_gets_none_by_inheritance() {
    let config = r#"{ agents: { defaults: { sandbox: { browser: { network: "none" } } }, entries: { main: { sandbox: { browser: { enabled: true } } } } } }"#;
    assert_eq!(
        migrated(config, "latest").config()["agents"]["entries"]["main"]["sandbox"]["browser"]["enabled"],
        false
    );
}

#[test]
fn a_signal_account_is_not_renamed_into_use_or_onto_another() {
    let accounts = r#"{ "No Number": {}, "A B": { account: "+15555550100" }, "A.B": { account: "+15555550101" } }"#;
    let config = format!("{{ channels: {{ signal: {{ accounts: {accounts} }} }} }}");
    assert_eq!(migrated(&config, "latest").read(CONFIG), config);
}

#[test]
fn an_exec_mode_does_not_win_over_a_stricter_setting() {
    let config = r#"{ tools: { exec: { security: "deny", mode: "full" } } }"#;
    let home = Home::with_config(config);
    home.run("--repair --only config --release latest").exits(1).says("keep either");
    assert_eq!(home.read(CONFIG), config);
}
