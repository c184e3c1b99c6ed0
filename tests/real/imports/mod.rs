//! The real OpenClaw judges what we import, from homes that the real Hermes and Codex wrote.

use std::path::Path;

use serde_json::{Value, json};

use crate::peer::{Peer, RELEASES};
use crate::support::{BINARY, CONFIG, Home, Ran};

const NEWEST: &str = "2026.9.6";

/// The three sources, with `openclaw` installed and not yet set up.
fn moving_in(openclaw: &Peer) -> Home {
    let home = Home::from_fixture("moving-in");
    openclaw.install_in(&home);
    // The newest release tries to fetch a plugin for each provider that has a key, and npm would retry for minutes.
    home.write(".npmrc", "fetch-retries=0\n");
    home
}

/// Our binary, where the programs that it starts have no network.
fn ours(peer: &Peer, home: &Home, args: &str) -> Ran {
    Ran::from(peer.jail(home, BINARY).args(args.split_whitespace()))
}

fn names(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|entry| entry[key].as_str().unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs the real programs"]
fn every_release_lists_the_imported_skills_servers_model_and_credentials() {
    for release in RELEASES {
        let openclaw = Peer::openclaw(release);
        let home = moving_in(&openclaw);
        let tokens =
            json!({ "access_token": "made-up-access", "refresh_token": "made-up-refresh", "account_id": "acct1" });
        home.write(".codex/auth.json", json!({ "tokens": tokens }).to_string());
        for provider in ["hermes", "claude", "claude --from shop", "codex"] {
            ours(&openclaw, &home, &format!("migrate apply {provider} --yes --include-secrets"))
                .exits(0)
                .never_says("made-up-");
        }
        assert_eq!(
            ours(&openclaw, &home, "migrate apply codex --yes --include-secrets --json").json()["summary"]["migrated"],
            0
        );

        let skills = openclaw.run(&home, "skills list --json").exits(0).json();
        let listed = names(&skills["skills"], "name");
        for skill in
            ["pdf-tools", "bare", "claude-command-git-tag", "claude-command-日报", "arxiv", "changelog", "travel"]
        {
            assert!(listed.iter().any(|name| name == skill), "{release} does not list {skill}");
        }
        assert_eq!(skills["skills"][listed.iter().position(|name| name == "old-habit").unwrap()]["disabled"], true);

        let models = openclaw.run(&home, "models status --json").exits(0).json();
        assert_eq!(models["defaultModel"], "openrouter/anthropic/claude-sonnet-4.6", "{release}");
        assert_eq!(models["fallbacks"], json!(["home-box/box-7b"]), "{release}");
        let with_credentials = names(&models["auth"]["providers"], "provider");
        for provider in ["openrouter", "lab", "home-box"] {
            assert!(
                with_credentials.iter().any(|name| name == provider),
                "{release}: {provider} in {with_credentials:?}"
            );
        }
        assert!(models["auth"]["providersWithOAuth"].to_string().contains("openai"), "{release}: {}", models["auth"]);

        if release != RELEASES[0] {
            openclaw.run(&home, "config validate").exits(0);
            let servers = openclaw.run(&home, "mcp list --json").exits(0).json();
            for server in ["files", "wiki", "notes", "tracker", "clock", "browser", "events"] {
                assert!(servers[server].is_object(), "{release} does not list {server}: {servers}");
            }
        }
    }
}

#[test]
#[ignore = "needs the real programs"]
fn importing_a_login_does_not_make_openclaw_distrust_the_config() {
    let (openclaw, home) = (Peer::openclaw(NEWEST), Home::with_config("// mine\n{ gateway: { mode: 'local' } }\n"));
    openclaw.install_in(&home);
    home.write(".npmrc", "fetch-retries=0\n");
    home.write(format!("{CONFIG}.bak"), "// stale\n{ gateway: { mode: 'local' } }\n");
    let tokens = json!({ "access_token": "made-up-access", "refresh_token": "made-up-refresh", "account_id": "acct1" });
    home.write(".codex/auth.json", json!({ "tokens": tokens }).to_string());
    ours(&openclaw, &home, "migrate apply codex --yes --include-secrets").exits(0);

    let models = openclaw.run(&home, "models status --json").exits(0).never_says("anomaly").json();
    assert!(names(&models["auth"]["providers"], "provider").contains(&"openai".to_owned()));
    assert!(home.read(CONFIG).starts_with("// mine"));
}

#[test]
#[ignore = "needs the real programs"]
fn without_consent_the_config_is_still_valid() {
    for release in RELEASES {
        let openclaw = Peer::openclaw(release);
        let home = moving_in(&openclaw);
        for provider in ["hermes", "claude"] {
            ours(&openclaw, &home, &format!("migrate apply {provider} --yes")).exits(0);
        }
        openclaw.run(&home, "config get agents.defaults.userTimezone").exits(0).says("Asia/Shanghai");
    }
}

#[test]
#[ignore = "needs the real programs"]
fn we_carry_everything_that_openclaws_own_import_does() {
    let openclaw = Peer::openclaw(NEWEST);
    for provider in ["claude", "codex", "hermes"] {
        let import = format!("migrate apply {provider} --yes --include-secrets --json");
        let (their_home, our_home) = (moving_in(&openclaw), moving_in(&openclaw));
        if provider == "codex" {
            their_home.write(CONFIG, json!({ "plugins": Peer::codex_provider() }).to_string());
        }
        let (theirs, we) =
            (openclaw.run(&their_home, &import).exits(0).json(), ours(&openclaw, &our_home, &import).exits(0).json());
        let carried = |report: &Value, home: &Home| -> Vec<(Value, String)> {
            let items = report["items"].as_array().unwrap().iter().filter(|item| item["status"] == "migrated");
            let source =
                |item: &Value| item["source"].as_str().unwrap_or_default().replace(home.root().to_str().unwrap(), "");
            items.map(|item| (item["id"].clone(), source(item))).collect()
        };
        let our_items = carried(&we, &our_home);
        for (id, source) in carried(&theirs, &their_home) {
            // It writes entries for a plugin that is not installed, and for an endpoint that it has built in.
            let id = match id.as_str().unwrap() {
                "config:memory-plugin:honcho" => "archive:memory-settings.json",
                "config:model-provider:openrouter" => "config:default-model",
                id => id,
            };
            assert!(our_items.iter().any(|ours| ours.0 == id || ours.1 == source), "{provider}: {id} from {source}");
        }
        // We have the journal, and write an archive only when asked to.
        assert!(theirs.as_object().unwrap().keys().all(|key| we.get(key).is_some() || key == "backupPath"), "{theirs}");
        ours(&openclaw, &their_home, "--only import --json").never_says(&format!("migrate {provider}"));
    }
}

#[test]
#[ignore = "needs the real programs"]
fn imports_what_hermes_itself_wrote() {
    let (hermes, openclaw, home) = (Peer::named("hermes"), Peer::openclaw(NEWEST), Home::new());
    for args in [
        "config set model.provider anthropic",
        "config set model.default claude-sonnet-4-6",
        "auth add anthropic --type api-key --api-key sk-ant-made-up --label one",
        "profile create work",
        "sessions stats",
    ] {
        hermes.run(&home, args).exits(0);
    }
    let source = home.tree();
    let report =
        home.run("migrate apply hermes --yes --include-secrets --json").exits(0).never_says("sk-ant-made-up").json();
    assert!(source.iter().all(|entry| home.tree().get_key_value(entry.0) == Some(entry)));
    let ids = names(&report["items"], "id");
    assert!(
        ["workspace:SOUL.md", "archive:state.db", "manual:profile:work"]
            .iter()
            .all(|id| ids.iter().any(|found| found == id)),
        "{ids:?}"
    );
    let models = openclaw.run(&home, "models status --json").exits(0).says("env: ANTHROPIC_API_KEY").json();
    assert_eq!(models["defaultModel"], "anthropic/claude-sonnet-4-6");
}

#[test]
#[ignore = "needs the real programs"]
fn the_real_app_server_lists_and_installs_curated_plugins() {
    let (codex, home) = (Peer::named("codex"), Home::with_config("{}"));
    home.link("bin/codex", codex.launcher());
    // The catalogue as Codex fetches it, since there is no network to fetch it from.
    let catalogue = Path::new(".codex/.tmp/plugins");
    let plugins = ["notes", "sleeper"].map(|name| {
        home.write(
            catalogue.join(format!("plugins/{name}/.codex-plugin/plugin.json")),
            json!({ "name": name }).to_string(),
        );
        json!({ "name": name, "source": { "source": "local", "path": format!("./plugins/{name}") } })
    });
    home.write(
        catalogue.join(".agents/plugins/api_marketplace.json"),
        json!({ "name": "openai-api-curated", "plugins": plugins }).to_string(),
    );
    home.write(catalogue.with_extension("sha"), "0123456789abcdef0123456789abcdef01234567\n");
    codex.run(&home, "plugin add notes@openai-api-curated").exits(0);
    codex.run(&home, "plugin add sleeper@openai-api-curated").exits(0);
    let (rest, _) = home
        .read(".codex/config.toml")
        .rsplit_once("true")
        .map(|(rest, end)| (rest.to_owned(), end.to_owned()))
        .unwrap();
    home.write(".codex/config.toml", rest + "false\n");
    let before = home.users_tree();

    let report = ours(&codex, &home, "migrate apply codex --yes --json --verify-plugin-apps").exits(0).json();
    let item = |id: &str| report["items"].as_array().unwrap().iter().find(|item| item["id"] == id).unwrap();
    assert_eq!(
        (&item("plugin:notes")["status"], &item("plugin:sleeper")["reason"]),
        (&json!("migrated"), &json!("plugin_disabled"))
    );
    let own = ".openclaw/agents/main/agent/codex-home";
    assert!(
        home.read(format!("{own}/config.toml")).contains("notes@")
            && home.path(format!("{own}/plugins/cache/openai-api-curated/notes")).is_dir()
    );

    let judged = Home::with_config(home.read(CONFIG));
    Peer::openclaw(NEWEST).run(&judged, "config validate").exits(0);
    home.run("undo").exits(0);
    assert_eq!(home.users_tree(), before);
}

#[test]
#[ignore = "needs the real programs"]
fn the_example_provider_imports_notes_and_openclaw_tolerates_it() {
    let (openclaw, home) = (Peer::openclaw(NEWEST), Home::with_config("{}"));
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/provider")).unwrap().flatten() {
        home.write(Path::new(".openclaw/extensions/notebook").join(file.file_name()), home.read(file.path()));
    }
    home.write("notebook/想法.md", "Plant beans.");
    home.write("notebook/timezone", "Europe/Oslo\n");
    ours(&openclaw, &home, "migrate apply notebook --yes").exits(0).says("Imported 2 items");
    assert_eq!(home.read(".openclaw/workspace/memory/imports/notebook/想法.md"), "Plant beans.");
    openclaw.run(&home, "config validate").exits(0);
}

#[test]
#[ignore = "needs the real programs"]
fn a_provider_in_javascript_runs_inside_openclaw_and_can_be_undone() {
    let openclaw = Peer::openclaw(NEWEST);
    let home = Home::with_config("{ plugins: { entries: { greeter: { enabled: true } } } }");
    openclaw.install_in(&home);
    let manifest = json!({ "id": "greeter", "contracts": { "migrationProviders": ["greeter"] }, "configSchema": { "type": "object" } });
    home.write(".openclaw/extensions/greeter/openclaw.plugin.json", manifest.to_string());
    home.write(".openclaw/extensions/greeter/index.js", include_str!("greeter.js"));
    ours(&openclaw, &home, "migrate list").says("greeter");
    let before = home.tree();
    ours(&openclaw, &home, "migrate greeter --dry-run").exits(0).says("memory:hello -> ~/.openclaw/workspace");
    assert_eq!(home.tree(), before);
    ours(&openclaw, &home, "migrate apply greeter --yes").exits(0).says("Imported 1 item");
    assert_eq!(home.read(".openclaw/workspace/memory/hello.md"), "Hello");
    ours(&openclaw, &home, "undo").exits(0);
    assert!(!home.path(".openclaw/workspace/memory").exists());
}
