//! `upgrade-check`.

use super::*;

fn home(config: &str, node: &str) -> Home {
    let home = Home::with_config(config);
    home.stand_in("node", &format!("echo v{node}"));
    home
}

#[test]
fn sorts_what_is_rejected_by_who_can_put_it_right_and_writes_nothing() {
    let home = home(
        "{ agents: { defaults: { memorySearch: { enabled: true } } }, gateway: { bind: 'lan', tailscale: { mode: 'serve' } } }",
        "24.16.0",
    );
    let before = home.tree();
    home.run("upgrade-check 2026.2.12").exits(0).says("would start");
    let ran = home.run("upgrade-check latest").exits(1).says("would not start");
    let (repairs, decisions) = ran.stdout.split_once("This needs you").unwrap();
    assert!(repairs.contains("memorySearch") && decisions.contains("gateway.bind"), "{}", ran.stdout);
    assert_eq!(home.tree(), before);
}

#[test]
fn an_old_node_alone_keeps_the_gateway_down() {
    let home = home("{ gateway: { mode: 'local' } }", "22.20.0");
    home.run("upgrade-check 2026.6.35").exits(0).says("Node 22.20.0 is new enough");
    let answer = home.run("upgrade-check 2026.9.6 --json").exits(1).json();
    assert_eq!((&answer["ok"], &answer["node"]["ok"]), (&false.into(), &false.into()));
    assert_eq!(answer["findings"][0]["checkId"], "service/node");
}

#[test]
fn a_key_that_is_still_read_is_listed_but_is_no_obstacle() {
    home("{ agents: { list: [{ id: 'main' }] } }", "24.16.0")
        .run("upgrade-check 2026.9.6")
        .exits(0)
        .says("agents.entries");
}

#[test]
fn refuses_what_is_no_version_and_owns_up_to_an_unknown_one() {
    let home = home("{}", "24.16.0");
    home.run("upgrade-check soon").exits(2).says("2026.9.6");
    home.run("upgrade-check 2099.1.1").exits(0).says("does not know OpenClaw 2099.1.1");
}
