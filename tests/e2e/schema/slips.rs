//! Mistakes that have one reading, and those that have none.

use super::*;
use crate::support::CONFIG;

#[test]
fn a_misspelt_section_keeps_its_contents_and_comments() {
    let text =
        "{\r\n  // my bot\r\n  chanels: { telegram: { botToken: \"${BOT}\", allowfrom: [1] } }, // mine\r\n}\r\n";
    let home = Home::with_config(text);
    home.write(".openclaw/.env", "BOT=1:made-up-token\n");
    repair(&home, NEW).exits(0).says("Rename chanels to channels");
    let expected = "  // my bot\r\n  channels: { telegram: { botToken: \"${BOT}\", allowFrom: [1] } }, // mine\r\n";
    assert!(home.read(CONFIG).contains(expected), "{}", home.read(CONFIG));
}

#[test]
fn keys_go_where_they_were_meant() {
    for (before, after) in [
        ("{ port: 18800 }", "{ gateway: { port: 18800 } }"),
        ("{ 'gateway.port': 18800 }", "{ gateway: { port: 18800 } }"),
        ("{ gateway: { auth: { port: 1, mode: 'token' } } }", "{ gateway: { auth: { mode: 'token' }, port: 1 } }"),
        ("{ agents: { workspace: '~/w' } }", "{ agents: { defaults: { workspace: '~/w' } } }"),
        ("{ mcpServers: { a: { command: 'a' } } }", "{ mcp: { servers: { a: { command: 'a' } } } }"),
        ("{ workspace: '~/w' }", "{ agents: { defaults: { workspace: '~/w' } } }"),
        ("{ channels: { telgram: { bot_token: 'x' } } }", "{ channels: { telegram: { botToken: 'x' } } }"),
        (
            "{ channels: { signal: { dm: { policy: 'disabled' } } } }",
            "{ channels: { signal: { dmPolicy: 'disabled' } } }",
        ),
        ("{ loging: { level: 'info' }, logging: { file: 'a' } }", "{ logging: { file: 'a', level: 'info' } }"),
    ] {
        assert_repairs(NEW, before, after, "{}");
    }
}

#[test]
fn values_are_written_as_they_were_meant() {
    for (before, after) in [
        ("{ gateway: { port: '18800', mode: 'Local' } }", "{ gateway: { port: 18800, mode: 'local' } }"),
        (
            "{ cron: { enabled: 'no' }, logging: { level: 'debgu' } }",
            "{ cron: { enabled: false }, logging: { level: 'debug' } }",
        ),
        ("{ hooks: { token: { source: 'env', provider: 'default', id: 'HOME' } } }", "{ hooks: { token: '${HOME}' } }"),
        ("{ cron: false }", "{ cron: { enabled: false } }"),
        ("{ channels: { whatsapp: { allowFrom: '+1555' } } }", "{ channels: { whatsapp: { allowFrom: ['+1555'] } } }"),
        ("{ channels: { whatsapp: { allowFrom: [1555] } } }", "{ channels: { whatsapp: { allowFrom: ['1555'] } } }"),
        ("{ logging: { file: ['a.log'] } }", "{ logging: { file: 'a.log' } }"),
        (
            "{ models: { providers: { mine: { baseUrl: 'http://a', models: [{ id: 'm' }] } } } }",
            "{ models: { providers: { mine: { baseUrl: 'http://a', models: [{ id: 'm', name: 'm' }] } } } }",
        ),
    ] {
        assert_repairs(NEW, before, after, "{}");
    }
}

#[test]
fn what_has_no_place_is_parked() {
    assert_repairs(NEW, "{ myNotes: { a: 1 }, cron: {} }", "{ cron: {} }", "{ myNotes: { a: 1 } }");
    assert_repairs(
        NEW,
        "{ logging: { enabled: true, file: null } }",
        "{ logging: {} }",
        "{ 'logging.enabled': true, 'logging.file': null }",
    );
    assert_repairs(
        NEW,
        "{ skills: { load: { extraDirs: [{}, 'a', {b: 1}, 'c'] } } }",
        "{ skills: { load: { extraDirs: ['a', 'c'] } } }",
        "{ 'skills.load.extraDirs[0]': {}, 'skills.load.extraDirs[2]': { b: 1 } }",
    );
}

#[test]
fn one_agents_setting_does_not_become_everyones() {
    assert_repairs(
        NEW,
        "{ agents: { entries: { a: { maxConcurrent: 1 } } } }",
        "{ agents: { entries: { a: {} } } }",
        "{ 'agents.entries.a.maxConcurrent': 1 }",
    );
}

#[test]
fn a_key_with_two_places_nearby_goes_to_neither() {
    let home = Home::with_config("{ agents: { defaults: { tools: { deny: ['exec'] } } } }");
    repair(&home, NEW).exits(1);
    assert_eq!(home.config(), parse("{ agents: { defaults: { tools: { deny: ['exec'] } } } }"));
}

#[test]
fn many_faults_are_one_repair() {
    let agents = |entry: &str| {
        let entries: Vec<_> = (0..30).map(|n| format!("a{n}: {entry}")).collect();
        format!("{{ agents: {{ ownership: 'explicit', entries: {{ {} }} }} }}", entries.join(", "))
    };
    let home = Home::with_config(agents("{ modle: 'mine/a', notes: 1 }"));
    repair(&home, NEW).exits(0).says("Correct or park 60 settings");
    assert_eq!(home.config(), parse(&agents("{ model: 'mine/a' }")));
}

#[test]
fn a_choice_is_left_to_a_person() {
    assert_asks(NEW, "{ gateway: { bind: 'everywhere' } }", r#""auto", "lan", "loopback", "custom" or "tailnet""#);
    assert_asks(NEW, "{ gateway: { port: 99999 } }", "at most 65535");
    assert_asks(NEW, "{ logging: { level: 'info', levle: 'debug' } }", "logging.level, which is set too");
    assert_asks(NEW, "{ models: { providers: { mine: { models: [] } } } }", "baseUrl is missing");
    assert_asks(NEW, "{ env: { vars: { PORT: '1' } }, gateway: { port: '${PORT}' } }", "always text");
}

#[test]
fn a_fault_that_needs_a_person_does_not_hold_up_the_others() {
    let home = Home::with_config(
        "{ agents: { defaults: { memorySearch: { enabled: true } } }, gateway: { port: '18800', bind: 'wan' } }",
    );
    repair(&home, NEW).exits(1);
    let expected = "{ memory: { search: { enabled: true } }, gateway: { port: 18800, bind: 'wan' } }";
    assert_eq!(
        (&home.config()["memory"], &home.config()["gateway"]),
        (&parse(expected)["memory"], &parse(expected)["gateway"])
    );
}

#[test]
fn an_old_key_is_never_parked_for_want_of_its_migration() {
    let home = Home::with_config("{ agent: { workspace: '~/w' }, myNotes: 1 }");
    home.run("--repair --only config/schema --release 2026.9.6").exits(0);
    assert_eq!(home.config(), parse("{ agent: { workspace: '~/w' } }"));
}

#[test]
fn a_slip_in_an_included_file_is_put_right_there() {
    let home = Home::with_config("{ gateway: { $include: './gateway.json5' } }");
    home.write(".openclaw/gateway.json5", "{ prot: 18800 } // mine\n");
    repair(&home, NEW).exits(0);
    assert_eq!(home.read(".openclaw/gateway.json5"), "{ port: 18800 } // mine\n");
    assert_eq!(home.read(CONFIG), "{ gateway: { $include: './gateway.json5' } }");
}
