//! Which release a config is judged by, and the manual's list of them.

use std::fmt::Write;

use openclaw::release::{Pack, Version};
use openclaw::schema::Schema;

use super::*;
use crate::support::assert_current;

fn guessed(config: &str) -> Version {
    let report = Home::with_config(config).run("--json --only config/syntax").json();
    assert_eq!(report["release"]["source"], "inferred");
    report["release"]["version"].as_str().unwrap().parse().unwrap()
}

#[test]
fn the_guess_is_the_oldest_release_that_knows_the_keys() {
    assert_eq!(guessed("{}"), openclaw::release::latest());
    assert_eq!(guessed("{ gateway: { port: 1 }, agent: {}, chanels: {} }"), Pack::all()[0].version);
    for (config, key) in [
        ("{ agents: { entries: { a: {} } }, myNotes: 1 }", "agents.entries"),
        ("{ channels: { irc: { nick: 'a' } } }", "channels.irc"),
        ("{ bindings: [{ agentId: 'main', match: { channel: 'a' }, comment: 'b' }] }", "bindings[0].comment"),
    ] {
        let oldest = Pack::all().iter().find(|pack| Schema::of(pack.version).accepts(key)).unwrap();
        assert_eq!(guessed(config), oldest.version, "{config}");
    }
}

#[test]
fn nothing_is_parked_on_a_guess() {
    let home = Home::with_config("{ myNotes: 1, gateway: { port: '1' } }");
    home.run("--repair --only config").exits(1).says("--release");
    assert_eq!(home.config(), parse("{ myNotes: 1, gateway: { port: 1 } }"));
}

#[test]
fn nothing_is_parked_for_a_release_without_a_pack() {
    let config = "{ brandNew: 1, gateway: { bind: 'mesh', ports: 2 } }";
    let home = Home::with_config(config);
    repair(&home, "2099.1.1").exits(0).says("brandNew");
    assert_eq!(home.config(), parse(config));
}

#[test]
fn a_newer_config_is_not_downgraded_by_parking() {
    assert_asks(OLD, "{ secrets: {} }", "upgrade to");
    assert_asks(
        OLD,
        "{ meta: { lastTouchedVersion: '2026.9.6' }, brandNew: 1 }",
        "OpenClaw 2026.9.6 wrote this config",
    );
}

#[test]
fn the_manual_lists_every_release() {
    const MARK: &str = "## Known releases\n";
    let written = include_str!("../../../docs/releases.md");
    let mut page = format!("{}{MARK}\n", written.split(MARK).next().unwrap());
    page +=
        "The last two columns name the channels that first came with a release, and those that it no longer brings.\n";
    page += "A package after a channel is where it moved to.\n\n";
    page += "| Release | Node | State schema | Agent schema | Channels added | Channels gone |\n| --- | --- | --- | --- | --- | --- |\n";
    let mut before = Vec::new();
    for pack in Pack::all() {
        let now: Vec<_> = pack.bundled_plugins().flat_map(|plugin| plugin.channels).collect();
        let moved = |channel: &String| match pack.official_plugins().find(|plugin| plugin.channels.contains(channel)) {
            Some(plugin) => format!("{channel} (`{}`)", plugin.package),
            None => channel.clone(),
        };
        let added = Vec::from_iter(now.iter().filter(|channel| !before.contains(*channel)).cloned()).join(", ");
        let gone = Vec::from_iter(before.iter().filter(|channel| !now.contains(channel)).map(moved)).join(", ");
        let [state, agent] =
            [pack.state_schema, pack.agent_schema].map(|schema| schema.map(|n| n.to_string()).unwrap_or_default());
        writeln!(
            page,
            "| {} | `{}` | {state} | {agent} | {added} | {gone} |",
            pack.version,
            pack.node.replace('|', "\\|")
        )
        .unwrap();
        before = now;
    }
    assert_current("docs/releases.md", &page);
}
