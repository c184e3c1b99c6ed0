//! Our verdicts on configs, against those of the releases themselves.

#[path = "../../e2e/schema/examples.rs"]
mod examples;
pub mod judge;

use std::fs;

use serde_json::{Value, json};

use crate::peer::{Peer, RELEASES};
use crate::support::{CONFIG, Home};

/// The errors that the `config/` checks find in a home.
fn errors(home: &Home, release: &str) -> Vec<Value> {
    home.run(&format!("--json --only config --severity-min error --release {release}")).findings("config/")
}

fn agrees_on_its_manual(release: &str) {
    let peer = Peer::openclaw(release);
    let examples = judge::examples(&peer);
    let (home, mut missed, mut false_alarms) = (Home::new(), Vec::new(), Vec::new());
    for (example, complaints) in examples.iter().zip(judge::complaints(&peer, &Home::new(), &examples)) {
        home.write(CONFIG, example);
        match (errors(&home, release).first(), complaints.first()) {
            (Some(error), None) => false_alarms.push(format!("{}\n{example}", error["message"])),
            (None, Some(complaint)) => missed.push(format!("{complaint}\n{example}")),
            _ => {}
        }
    }
    println!("{release}: {} examples, {} missed, {} false alarms", examples.len(), missed.len(), false_alarms.len());
    assert!(examples.len() > 400);
    assert!(false_alarms.is_empty(), "{}", false_alarms.join("\n"));
    assert!(missed.len() * 100 <= examples.len(), "{}", missed.join("\n"));
}

#[test]
#[ignore = "needs the real programs"]
fn agrees_with_2026_2_12_on_the_examples_in_its_manual() {
    agrees_on_its_manual("2026.2.12");
}

#[test]
#[ignore = "needs the real programs"]
fn agrees_with_2026_9_6_on_the_examples_in_its_manual() {
    agrees_on_its_manual("2026.9.6");
}

#[test]
#[ignore = "needs the real programs"]
fn the_examples_of_placed_rules_are_as_good_or_bad_as_they_say() {
    let (configs, are_good): (Vec<_>, Vec<_>) = examples::placed_rules().into_iter().unzip();
    let complaints = judge::complaints(&Peer::openclaw("2026.9.6"), &Home::new(), &configs);
    for ((config, is_good), complaints) in configs.iter().zip(are_good).zip(complaints) {
        assert_eq!(complaints.is_empty(), is_good, "{config}: {complaints:?}");
    }
}

#[test]
#[ignore = "needs the real programs"]
fn what_is_repaired_is_accepted() {
    let broken = [
        r#"{ chanels: { telegram: { botToken: "1:x", allowfrom: "123", dmPolicy: "Allowlist" } }, myNotes: { a: 1 } }"#,
        r#"{ port: "18800", "logging.level": "Debug", agents: { defaults: { model: "openai/gpt-5", heartbeat: { evry: "30m" } } } }"#,
        r#"{ plugins: { allow: ["gone", "telegram"], entries: { gone: { enabled: true } }, slots: { memory: "gone" } }, channels: { gone: {} } }"#,
        r#"{ models: { providers: { mine: { baseURL: "http://127.0.0.1:1", models: [{ id: "m", contextWindow: "8192" }] } } } }"#,
        r#"{ tools: { web: { search: { provider: "brave" } } }, channels: { qqbot: { appId: "1" }, bluebubbles: { enabled: true } } }"#,
    ];
    for release in RELEASES {
        let repaired = broken.map(|config| {
            let home = Home::with_config(config);
            home.run(&format!("--repair --non-interactive --only config --release {release}")).exits(0);
            home.read(CONFIG)
        });
        let complaints = judge::complaints(&Peer::openclaw(release), &Home::new(), &repaired);
        assert!(complaints.iter().all(Vec::is_empty), "{release}: {complaints:?}");
    }
}

#[test]
#[ignore = "needs the real programs"]
fn an_installed_plugin_is_judged_by_its_manifest() {
    let home = Home::new();
    let schema =
        json!({ "type": "object", "additionalProperties": false, "properties": { "size": { "type": "integer" } } });
    let manifest = json!({ "id": "mine", "channels": ["pager"], "configSchema": schema });
    let package = json!({ "name": "mine", "version": "1.0.0", "openclaw": { "extensions": ["./index.js"] } });
    home.write(".openclaw/extensions/mine/openclaw.plugin.json", manifest.to_string());
    home.write(".openclaw/extensions/mine/package.json", package.to_string());
    home.write(".openclaw/extensions/mine/index.js", "module.exports = { register() {} };");
    let settings = [json!({ "size": 1 }), json!({ "size": 1.5 }), json!({ "colour": 1 })];
    let configs = settings.map(|config| {
        json!({ "plugins": { "entries": { "mine": { "config": config } } }, "channels": { "pager": { "a": 1 } } })
            .to_string()
    });
    for release in RELEASES {
        let theirs: Vec<_> =
            judge::complaints(&Peer::openclaw(release), &home, &configs).iter().map(Vec::is_empty).collect();
        let ours = configs.iter().map(|config| {
            home.write(CONFIG, config);
            errors(&home, release).is_empty()
        });
        assert_eq!((theirs, ours.collect()), (vec![true, false, false], vec![true, false, false]), "{release}");
    }
}

#[test]
#[ignore = "needs the real programs"]
fn a_release_without_a_pack_gives_its_own_schema() {
    // The newest release, under a version that nobody knows.
    let (peer, home) = (
        Peer::openclaw("2026.9.6"),
        Home::with_config(r#"{ myNotes: 1, channels: { telegram: { botToken: "1:x" } } }"#),
    );
    home.write("openclaw/package.json", r#"{ "name": "openclaw", "version": "2099.1.1" }"#);
    let real = fs::canonicalize(peer.package().join("openclaw.mjs")).unwrap();
    let script = home.write("openclaw/openclaw.mjs", format!("process.argv[1] = {0}; await import({0});", json!(real)));
    home.chmod(&script, 0o755);
    home.link("bin/openclaw", script);
    home.link("bin/node", peer.node());

    home.run("--repair --only config").exits(0).says("does not know OpenClaw 2099.1.1");
    assert_eq!(home.config()["myNotes"], 1);
    home.run("--repair --deep --only config").exits(0).says("Park myNotes");
    assert_eq!(home.config(), json!({ "channels": { "telegram": { "botToken": "1:x" } } }));
}
