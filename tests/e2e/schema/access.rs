//! No repair lets more people reach the agent.

use super::*;

#[test]
fn a_rejected_guard_is_not_parked() {
    for config in [
        "{ channels: { telegram: { allowedUsers: ['1'] } } }",
        "{ channels: { telegram: { allowFrom: { me: 1 } } } }",
        "{ channels: { telegram: { allowFrom: [{ id: 1 }] } } }",
        "{ channels: { telegram: { groups: ['-100'] } } }",
        "{ channels: { telegram: { enabled: 'later' } } }",
        "{ channels: { whatsapp: { allowFrom: '+1, +2' } } }",
        "{ channels: { slack: { access: { whitelist: ['U1'] } } } }",
        "{ gateway: { auth: { secretPhrase: 'made-up-phrase' } } }",
        "{ tools: { deny: { exec: true } } }",
        "{ agents: { defaults: { sandbox: 7 } } }",
        "{ tools: { fs: { workspaceOnly: 'always' } } }",
        "{ tools: { elevated: { enabled: 'never' } } }",
    ] {
        assert_asks(NEW, config, "it is not parked");
    }
}

#[test]
fn nothing_is_guessed_open() {
    for config in [
        "{ channels: { telegram: { dmPolicy: 'opne' } } }",
        "{ channels: { telegram: { grouppolicy: 'open' } } }",
        "{ channels: { telegram: { allowfrom: ['*'] } } }",
        "{ channels: { telegram: { allowFrom: '*' } } }",
        "{ gateway: { auth: { mode: 'None' } } }",
        "{ gateway: { bind: 'LAN' } }",
    ] {
        assert_asks(NEW, config, "would let more people in");
    }
    assert_asks(OLD, "{ channels: { telegram: { dmPolicy: 'open' } } }", "needs \"*\" in allowFrom");
}

#[test]
fn two_allowlists_are_not_merged_or_dropped() {
    assert_asks(NEW, "{ channels: { telegram: { allowFrom: [1], allowfrom: [2] } } }", "keep one of the two");
}

#[test]
fn an_allowlist_of_plugins_is_never_emptied() {
    assert_asks(OLD, "{ plugins: { allow: ['gone'] } }", "allows every plugin");
    assert_repairs(
        NEW,
        "{ plugins: { allow: ['gone'], slots: { memory: 'gone' } } }",
        "{ plugins: { allow: ['gone'], slots: {} } }",
        "{ 'plugins.slots.memory': 'gone' }",
    );
}

#[test]
fn a_whole_channel_may_be_parked_since_that_switches_it_off() {
    let pager = "{ allowFrom: ['1'] }";
    assert_repairs(
        NEW,
        &format!("{{ channels: {{ pager: {pager} }} }}"),
        "{ channels: {} }",
        &format!("{{ 'channels.pager': {pager} }}"),
    );
    let twitch = "{ accounts: { default: { allowFrom: ['1'] } } }";
    assert_repairs(
        NEW,
        &format!("{{ channels: {{ twitch: {twitch} }} }}"),
        "{ channels: {} }",
        &format!("{{ 'channels.twitch': {twitch} }}"),
    );
}

#[test]
fn a_rejected_secret_is_not_shown() {
    let home = Home::with_config(
        "{ gateway: { auth: { token: 918273645546372819 } }, myService: { apiKey: 'sk-made-up-0123456789' } }",
    );
    for args in ["--dry-run", "--dry-run --json", "--repair"] {
        home.run(&format!("{args} --only config --release {NEW}"))
            .never_says("918273645546372819")
            .never_says("sk-made-up-0123456789");
    }
    assert_eq!(home.config()["gateway"]["auth"]["token"], "918273645546372819");
}
