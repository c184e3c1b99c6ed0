//! Which release rejects what. Each row was seen on the releases that it names.

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::support::CONFIG;

#[test]
fn rules_hold_in_the_releases_that_have_them() {
    let rows = [
        ("{ channels: { signal: { dmPolicy: 'open' } } }", "channels.signal.dmPolicy", [true, false, false]),
        ("{ channels: { slack: { mode: 'http' } } }", "channels.slack.mode", [true, false, false]),
        ("{ gateway: { bind: 'lan', tailscale: { mode: 'serve' } } }", "gateway.bind", [false, true, true]),
        ("{ agents: { defaults: { heartbeat: { every: 'hourly' } } } }", "agents.defaults.heartbeat.every", [true; 3]),
        (
            "{ agents: { defaults: { heartbeat: { every: '1h30m' } } } }",
            "agents.defaults.heartbeat.every",
            [true, false, false],
        ),
        ("{ agents: { defaults: { heartbeat: { target: 'pager' } } } }", "agents.defaults.heartbeat.target", [true; 3]),
        (
            "{ agents: { defaults: { sandbox: { docker: { network: 'host' } } } } }",
            "agents.defaults.sandbox.docker.network",
            [false, true, true],
        ),
        (
            "{ models: { providers: { openai: { apiKey: 'k', models: [] } } } }",
            "models.providers.openai.baseUrl",
            [true, false, false],
        ),
        ("{ gateway: { tls: { certPath: '' } } }", "gateway.tls.certPath", [false, true, true]),
        (
            "{ agents: { defaults: { heartbeat: { activeHours: { start: '8am' } } } } }",
            "agents.defaults.heartbeat.activeHours.start",
            [false, false, true],
        ),
        (
            "{ channels: { telegram: { customCommands: [{ command: 'a', description: ' ' }] } } }",
            "channels.telegram.customCommands[0].description",
            [true, false, false],
        ),
        (
            "{ models: { providers: { mine: { baseUrl: '', models: [] } } } }",
            "models.providers.mine.baseUrl",
            [true; 3],
        ),
        (
            "{ hooks: { mappings: [{ transform: { module: 'a:b.js' } }] } }",
            "hooks.mappings[0].transform.module",
            [false, true, true],
        ),
        ("{ agents: { defaults: { heartbeat: { every: '.5h' } } } }", "agents.defaults.heartbeat.every", [true; 3]),
        ("{ plugins: { entries: { gone: { enabled: true } } } }", "plugins.entries.gone", [true, false, false]),
        ("{ plugins: { load: { paths: ['/nowhere'] } } }", "plugins.load.paths[0]", [true, true, false]),
        (
            "{ gateway: { auth: { token: { source: 'env', provider: 'default', id: 'A' } } } }",
            "gateway.auth.token",
            [true, false, false],
        ),
    ];
    for (config, path, verdicts) in rows {
        let home = Home::with_config(config);
        let expected = verdicts.map(|rejects| Vec::from_iter(rejects.then_some(path)));
        assert_eq!([OLD, MIDDLE, NEW].map(|release| rejected(&home, release)), expected, "{config}");
    }
}

#[test]
fn each_placed_rule_tells_its_good_examples_from_its_bad() {
    let home = Home::new();
    for (config, is_good) in examples::placed_rules() {
        home.write(CONFIG, &config);
        // Where a migration puts the value right, its check reports it.
        let errors =
            home.run(&format!("--json --only config --severity-min error --release {NEW}")).findings("config/");
        assert_eq!(errors.len(), usize::from(!is_good), "{config}: {errors:?}");
    }
}

#[test]
fn agents_keep_their_files_apart() {
    let home = Home::with_config(
        "{ agents: { entries: { a: { default: true, agentDir: '/x', identity: { avatar: '../me.png' } }, b: { agentDir: '/x' } } } }",
    );
    assert_eq!(rejected(&home, NEW), ["agents.entries.a.identity.avatar", "agents.entries.b.agentDir"]);
}

#[test]
fn a_model_policy_names_whole_models_or_whole_prefixes() {
    let allow = "['ollama:x', 'a/b*', '*', 'openrouter:auto', 'a/b/*', 'a/b:c']";
    let home = Home::with_config(format!("{{ agents: {{ defaults: {{ modelPolicy: {{ allow: {allow} }} }} }} }}"));
    let mut paths = rejected(&home, NEW);
    paths.sort();
    assert_eq!(paths, [0, 1, 2].map(|index| format!("agents.defaults.modelPolicy.allow[{index}]")));
}

#[test]
fn a_model_policy_knows_no_alias_of_another_agent() {
    let policy = "modelPolicy: { allow: ['Shared', 'own'] }";
    let agents =
        format!("a: {{ default: true, models: {{ 'p/a': {{ alias: 'own' }} }}, {policy} }}, b: {{ {policy} }}");
    let defaults = "models: { 'p/s': { alias: 'shared' } }";
    let home = Home::with_config(format!("{{ agents: {{ defaults: {{ {defaults} }}, entries: {{ {agents} }} }} }}"));
    assert_eq!(rejected(&home, NEW), ["agents.entries.b.modelPolicy.allow[1]"]);
}

#[test]
fn a_url_from_a_template_is_no_url() {
    let home = Home::with_config("{ mcp: { servers: { a: { url: 'https://<your-host>/mcp' } } } }");
    assert_eq!(rejected(&home, NEW), ["mcp.servers.a.url"]);
}

#[test]
fn an_agents_own_secret_references_are_held_to_the_rules_too() {
    let key = "{ source: 'exec', provider: 'vault', id: 'op://My Vault/key' }";
    let home = Home::with_config(format!(
        "{{ agents: {{ entries: {{ a: {{ sandbox: {{ ssh: {{ identityData: {key} }} }} }} }} }} }}"
    ));
    assert_eq!(rejected(&home, NEW), ["agents.entries.a.sandbox.ssh.identityData.id"]);
}

#[test]
fn a_union_is_judged_as_the_variant_that_was_meant() {
    let home = Home::with_config("{ gateway: { auth: { token: { source: 'file', provider: 'mine', id: 'a' } } } }");
    assert_eq!(rejected(&home, NEW), ["gateway.auth.token.id"]);
}

#[test]
fn a_variable_is_judged_by_its_value() {
    let home = Home::with_config("{ gateway: { bind: '${BIND}' } }");
    home.write(".openclaw/.env", "BIND=loopback\n");
    assert_eq!(rejected(&home, NEW), [] as [&str; 0]);
}

fn leaves(value: &Value) -> Vec<&Value> {
    match value {
        Value::Object(map) => map.values().flat_map(leaves).collect(),
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

fn jumble() -> impl Strategy<Value = Value> {
    let keys = "(gateway|gatway|port|logging|file|level|cron|enabled|skills|load|extraDirs|ui|notes|tools|web|hooks|a\\.b|日本)";
    let leaf =
        prop_oneof![Just(json!(null)), any::<bool>().prop_map(Value::from), "kept[0-9]{6}".prop_map(Value::from)];
    let nested = leaf.prop_recursive(3, 16, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::btree_map(keys, inner, 0..4).prop_map(Value::from_iter),
        ]
    });
    prop::collection::btree_map(keys, nested, 1..5).prop_map(Value::from_iter)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_config_settles_in_one_run_and_loses_no_text(config in jumble()) {
        let home = Home::with_config(config.to_string());
        repair(&home, NEW).never_says("panicked").never_says("the finding remains");
        let kept = json!([home.config(), parked(&home)]);
        for text in leaves(&config).into_iter().filter(|leaf| leaf.is_string()) {
            prop_assert!(leaves(&kept).contains(&text), "{text} is lost");
        }
        let settled = home.tree();
        repair(&home, NEW);
        prop_assert_eq!(home.tree(), settled);
    }
}
