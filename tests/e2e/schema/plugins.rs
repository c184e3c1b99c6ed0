//! Plugins and agents that the config names.

use serde_json::json;

use super::*;
use crate::support::CONFIG;

const GONE: &str = "{
  plugins: { allow: ['gone', 'telegram'], entries: { gone: { config: { size: 1 } } }, slots: { memory: 'gone' } },
  channels: { gone: { room: 'a' } },
}";

fn install(home: &Home, folder: &str, id: &str) {
    let size = json!({ "size": { "$ref": "#/$defs/size" } });
    let schema =
        json!({ "additionalProperties": false, "properties": size, "$defs": { "size": { "type": "integer" } } });
    let manifest = json!({ "id": id, "channels": [id], "configSchema": schema });
    home.write(format!("{folder}/openclaw.plugin.json"), manifest.to_string());
}

#[test]
fn an_absent_plugin_is_parked_everywhere_at_once() {
    let aside = "{ 'plugins.allow[0]': 'gone', 'plugins.entries.gone': { config: { size: 1 } }, 'plugins.slots.memory': 'gone', 'channels.gone': { room: 'a' } }";
    for release in [OLD, NEW] {
        assert_repairs(
            release,
            GONE,
            "{ plugins: { allow: ['telegram'], entries: {}, slots: {} }, channels: {} }",
            aside,
        );
    }
}

#[test]
fn nothing_is_parked_while_the_plugins_cannot_be_seen() {
    let home = Home::with_config(GONE);
    home.link(".openclaw/extensions", "extensions");
    repair(&home, NEW).exits(1).says("cannot be read");
    assert_eq!(home.read(CONFIG), GONE);
}

#[test]
fn a_plugin_is_found_beside_a_config_that_is_kept_elsewhere() {
    let home = Home::new();
    let config = home.write("elsewhere/openclaw.json", GONE);
    install(&home, "elsewhere/extensions/gone", "gone");
    Ran::from(home.command("--lint --only config --release 2026.9.6").env("OPENCLAW_CONFIG_PATH", config)).exits(0);
}

#[test]
fn it_comes_back_once_it_is_installed_and_only_once() {
    let home = Home::with_config(GONE);
    repair(&home, NEW).exits(0);
    install(&home, ".openclaw/extensions/gone", "gone");
    repair(&home, NEW).exits(0).says("Restore");
    assert_eq!(home.config(), parse(&GONE.replace("'gone', 'telegram'", "'telegram', 'gone'")));

    home.write(CONFIG, "{ channels: {}, plugins: { allow: ['telegram'] } }");
    assert_eq!(findings(&home, NEW), [] as [Value; 0]);
}

#[test]
fn two_plugins_that_stood_at_one_place_in_a_list_both_come_back() {
    let home = Home::new();
    for id in ["one", "two"] {
        home.write(CONFIG, format!("{{ plugins: {{ allow: ['telegram', '{id}'] }} }}"));
        repair(&home, OLD).exits(0);
    }
    for id in ["one", "two"] {
        install(&home, &format!(".openclaw/extensions/{id}"), id);
        repair(&home, OLD).exits(0);
    }
    assert_eq!(home.config()["plugins"]["allow"], json!(["telegram", "one", "two"]));
}

#[test]
fn many_keys_are_parked_and_come_back_together() {
    let groups: Value = (0..300).map(|n| (format!("-{n}"), json!({ "disableAudioPreflight": true }))).collect();
    let config = json!({ "meta": { "lastTouchedVersion": OLD }, "channels": { "telegram": { "groups": groups } } });
    let home = Home::with_config(config.to_string());
    repair(&home, OLD).exits(0);
    assert_eq!(parked(&home).as_object().unwrap().len(), 300);
    repair(&home, MIDDLE).exits(0);
    assert_eq!(home.config(), config);
}

#[test]
fn a_key_comes_back_with_the_release_that_has_it() {
    let config = "{ meta: { lastTouchedVersion: '2026.2.12' }, gateway: { allowRealIpFallback: false } }";
    let home = Home::with_config(config);
    repair(&home, OLD).exits(0);
    assert_eq!(home.config()["gateway"], json!({}));
    repair(&home, MIDDLE).exits(0);
    assert_eq!(home.config(), parse(config));
}

#[test]
fn a_channel_that_moved_into_a_package_gets_its_install_command() {
    let home = Home::with_config("{ channels: { discord: { token: 'x' } } }");
    assert_eq!(findings(&home, OLD), [] as [Value; 0]);
    repair(&home, NEW).exits(0).says("@openclaw/discord");
    assert_eq!(parked(&home), json!({}));

    home.write(".openclaw/npm/projects/discord/package.json", r#"{ "dependencies": { "@openclaw/discord": "1" } }"#);
    install(&home, ".openclaw/npm/projects/discord/node_modules/@openclaw/discord", "discord");
    assert_eq!(findings(&home, NEW), [] as [Value; 0]);
}

#[test]
fn switching_off_a_plugin_that_is_not_there_is_no_fault() {
    let home = Home::with_config(
        "{ plugins: { deny: ['a'], entries: { b: { enabled: false }, codex: { config: { sessionCatalog: { enabled: false } } } } } }",
    );
    assert_eq!(findings(&home, NEW), [] as [Value; 0]);
}

#[test]
fn a_search_provider_that_moved_keeps_its_place() {
    let search = "tools: { web: { search: { provider: 'kimi' } } }";
    assert_repairs(
        NEW,
        &format!("{{ {search} }}"),
        &format!("{{ {search}, plugins: {{ entries: {{ moonshot: {{ enabled: true }} }} }} }}"),
        "{}",
    );
    assert_asks(NEW, "{ tools: { web: { search: { provider: 'altavista' } } } }", "choose one of");
}

#[test]
fn a_plugins_settings_are_judged_by_its_manifest() {
    let home =
        Home::with_config("{ plugins: { load: { paths: ['~/mine'] }, entries: { mine: { config: { sise: '3' } } } } }");
    install(&home, "mine", "mine");
    assert_eq!(rejected(&home, NEW), ["plugins.entries.mine.config.sise"]);
    repair(&home, NEW).exits(0);
    assert_eq!(home.config()["plugins"]["entries"]["mine"]["config"], json!({ "size": 3 }));

    home.write("mine/openclaw.plugin.json", "{ cut off");
    assert_eq!(rejected(&home, NEW), [] as [&str; 0]);
}

#[test]
fn messages_are_not_rerouted_on_a_guess() {
    let binding = "bindings: [{ agentId: 'gone', match: { channel: 'telegram' } }]";
    assert_asks(
        NEW,
        &format!("{{ agents: {{ entries: {{ home: {{ default: true }}, work: {{}} }} }}, {binding} }}"),
        "one of: home, work",
    );
    assert_asks(NEW, &format!("{{ {binding} }}"), "one of: main");

    let many: Value = (10..60).map(|n| (format!("a{n}"), json!({ "default": n == 10 }))).collect();
    assert_asks(NEW, &format!("{{ agents: {{ entries: {many} }}, {binding} }}"), "a21 and 38 more");

    let home = Home::with_config(format!("{{ agents: {{ list: [{{ id: 'home' }}] }}, {binding} }}"));
    assert_eq!(findings(&home, OLD)[0]["severity"], "warning");
}

#[test]
fn a_withdrawn_model_is_parked_only_if_it_stands_by() {
    let model = |settings: &str| format!("{{ agents: {{ defaults: {{ model: {settings} }} }} }}");
    let gone = "'google/gemini-2.0-flash-exp'";
    let aside = format!("{{ 'agents.defaults.model.fallbacks[0]': {gone} }}");
    assert_repairs(
        NEW,
        &model(&format!("{{ fallbacks: [{gone}, 'mine/a'] }}")),
        &model("{ fallbacks: ['mine/a'] }"),
        &aside,
    );
    repair(&Home::with_config(model(gone)), NEW).exits(1).says("has withdrawn");
}

#[test]
fn agents_that_were_in_use_without_a_list_are_listed() {
    let broadcast = "broadcast: { '1@g.us': ['main', 'helper'] }";
    let listed = format!("{{ {broadcast}, agents: {{ entries: {{ main: {{ default: true }}, helper: {{}} }} }} }}");
    assert_repairs(NEW, &format!("{{ {broadcast} }}"), &listed, "{}");
}
