use serde_json::json;

use crate::support::{CONFIG, Home};

fn messages(home: &Home, check: &str, release: &str) -> Vec<String> {
    let findings = home.run(&format!("--json --only {check} --release {release}")).findings(check);
    findings
        .iter()
        .map(|found| format!("{}: {}", found["severity"].as_str().unwrap(), found["message"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_duplicate_key_names_both_lines_and_the_loser_is_parked() {
    let home = Home::with_config("{\n  logging: { level: 'debug' }, // first\n  logging: { file: 'x' },\n}");
    assert_eq!(
        messages(&home, "config/duplicate-keys", "latest"),
        ["warning: logging is written twice: line 3 wins, and line 2 is ignored"]
    );
    home.run("--repair --only config/duplicate-keys").exits(0).says("parked.json5");
    assert_eq!(home.config(), json!({ "logging": { "file": "x" } }));
    let parked = ".openclaw/clawdoctor/parked.json5";
    assert_eq!(home.read_json(parked)["parked"][0]["value"], json!({ "level": "debug" }));
    assert!(home.read(parked).contains("// first") && home.mode(parked) == 0o600);
}

#[test]
fn an_unset_variable_is_an_error_only_where_the_release_refuses_it() {
    let home = Home::with_config("{ env: { vars: { C: 'c' } }, logging: { file: '${A}/${B}/${C}/$${D}/${lower}' } }");
    home.write(".openclaw/.env", "\u{feff}# mine\r\nexport A = \"a\"\r\nB=\r\n");
    let unset = "logging.file refers to B, which is not set";
    assert_eq!(
        messages(&home, "config/env-refs", "2026.2.12"),
        [format!("error: {unset}, so the gateway will not start")]
    );
    assert_eq!(messages(&home, "config/env-refs", "2026.9.6"), [format!("warning: {unset}")]);
}

#[test]
fn a_look_alike_is_respelled_once_its_variable_is_set() {
    for spelling in
        ["env:MY_KEY", "$MY_KEY", "${my_key}", "${MY_KEY:-x}", "{{ MY_KEY }}", "%MY_KEY%", "process.env.MY_KEY"]
    {
        let home = Home::with_config(format!("{{ gateway: {{ auth: {{ token: '{spelling}' }} }} }}"));
        let repair = "--repair --only config/env-refs --release 2026.2.12";
        home.run(repair).says("only expands ${MY_KEY}").never_says("undo");
        home.write(".openclaw/.env", "MY_KEY=made-up-value");
        home.run(repair).exits(0);
        assert_eq!(home.config()["gateway"]["auth"]["token"], "${MY_KEY}");
    }
}

#[test]
fn templates_and_passwords_are_not_taken_for_look_alikes() {
    let home = Home::with_config(
        "{ a: { args: ['{{MediaPath}}', '$HOME', 'Bearer <token>', 'env:prod'], password: '$ECRET', token: '${PATH}' } }",
    );
    assert_eq!(messages(&home, "config/env-refs", "2026.2.12"), [""; 0]);
}

#[test]
fn a_redacted_field_alone_comes_back_from_a_backup() {
    let home = Home::with_config(
        "{ gateway: { port: 2, auth: { token: '__OPENCLAW_REDACTED__' } }, x: { apiKey: 'YOUR_KEY_HERE' } }",
    );
    home.write(format!("{CONFIG}.bak"), "{ gateway: { port: 1, auth: { token: 'the-real-token' } } }");
    for args in ["--dry-run", "--repair"] {
        home.run(&format!("{args} --only config/env-refs"))
            .says("x.apiKey holds a placeholder")
            .never_says("the-real-token");
    }
    assert_eq!(home.config()["gateway"], json!({ "port": 2, "auth": { "token": "the-real-token" } }));
}

#[test]
fn a_secret_from_a_backup_goes_to_no_other_entry_of_a_list() {
    let agents = |agents: [(&str, &str); 2]| {
        let agent = |(id, key)| json!({ "id": id, "memorySearch": { "remote": { "apiKey": key } } });
        json!({ "agents": { "list": agents.map(agent) } })
    };
    let servers = |url: &str, token: &str| json!({ "servers": [{ "url": url, "token": token }] });
    const MARK: &str = "__OPENCLAW_REDACTED__";
    for (now, backup, comes_back) in [
        (agents([("a", MARK), ("b", "key-b")]), agents([("a", "key-a"), ("b", "key-b")]), true),
        (agents([("a", MARK), ("b", "key-b")]), agents([("b", "key-b"), ("a", "key-a")]), false),
        (servers("https://a.example", MARK), servers("https://a.example", "key-a"), true),
        (servers("https://a.example", MARK), servers("https://b.example", "key-b"), false),
    ] {
        let home = Home::with_config(now.to_string());
        home.write(format!("{CONFIG}.bak"), backup.to_string());
        home.run("--repair --only config/env-refs").exits(0);
        assert_eq!(home.config(), if comes_back { backup } else { now });
    }
}

#[test]
fn an_opencode_override_is_named() {
    let home =
        Home::with_config("{ models: { providers: { 'opencode-zen': { api: 'openai-completions' }, mine: {} } } }");
    let expected = "warning: models.providers.opencode-zen overrides OpenCode's built-in catalog, and sends every model to the openai-completions API";
    assert_eq!(messages(&home, "config/opencode-override", "2026.2.12"), [expected]);
}

#[test]
fn the_hooks_model_is_held_to_the_allowlist_and_the_catalog() {
    let with = |model: &str, rest: &str| {
        let home = Home::with_config(format!("{{ hooks: {{ gmail: {{ model: '{model}' }} }}, {rest} }}"));
        messages(&home, "config/hooks-model", "2026.9.6").join("\n")
    };
    let listed = "agents: { defaults: { model: { primary: 'p/main' }, models: { 'p/small': { alias: 'Mini' } } } }";
    assert_eq!([with("mini", listed), with("p/main", listed), with("p/any", "")], ["", "", ""]);
    assert!(with("p/big", listed).contains("agents.defaults.models does not allow"));
    assert!(
        with("q/big", "agents: { defaults: { modelPolicy: { allow: ['p/*'] } } }")
            .contains("modelPolicy.allow does not allow")
    );
    assert!(with("p/", "").contains("is not a model"));
    assert!(
        with("p/b", "models: { mode: 'replace', providers: { p: { models: [{ id: 'a' }] } } }")
            .contains("not in the catalog")
    );
}

#[test]
fn a_fallback_is_an_allowed_hooks_model_in_the_releases_that_say_so() {
    let defaults = "model: { primary: 'p/a', fallbacks: ['p/b'] }, models: { 'p/a': {} }";
    let home = Home::with_config(format!(
        "{{ hooks: {{ gmail: {{ model: 'p/b' }} }}, agents: {{ defaults: {{ {defaults} }} }} }}"
    ));
    let warnings = ["2026.2.12", "2026.6.35"].map(|release| messages(&home, "config/hooks-model", release).len());
    assert_eq!(warnings, [1, 0]);
}

#[test]
fn only_a_catalog_that_is_complete_can_lack_a_model() {
    for (discovery, findings) in [("static", 1), ("refreshable", 0)] {
        let home = Home::with_config("{ hooks: { gmail: { model: 'p/new' } } }");
        let catalog = json!({ "providers": { "p": { "models": [{ "id": "old" }] } }, "discovery": { "p": discovery } });
        let manifest = json!({ "id": "p", "providers": ["p"], "modelCatalog": catalog });
        home.write("openclaw/dist/extensions/p/openclaw.plugin.json", manifest.to_string());
        home.write("openclaw/package.json", r#"{ "name": "openclaw", "version": "2026.9.6" }"#);
        home.chmod(home.write("openclaw/openclaw.mjs", ""), 0o755);
        home.link("bin/openclaw", "../openclaw/openclaw.mjs");
        assert_eq!(messages(&home, "config/hooks-model", "2026.9.6").len(), findings, "{discovery}");
    }
}
