//! Auditing and repairing systemd units.

use serde_json::json;

use super::machine::{Machine, PACKAGE, RELEASES, UNIT, stock, stock_unit};
use super::mock::TOKEN;
use crate::support::Ran;

const REPAIR: &str = "--repair --only service/supervisor,service/node";
const DROP_IN: &str = ".config/systemd/user/openclaw-gateway.service.d/override.conf";
const STALE: &str = "stale-token-0123456789abcdef";

fn with_unit(text: &str) -> (Machine, String) {
    let machine = Machine::systemd("2026.6.35");
    let text = machine.define(UNIT, text);
    (machine, text)
}

fn customised() -> String {
    stock_unit()
        .replace("TimeoutStartSec=30", "# slow disk\nTimeoutStartSec=120\nEnvironmentFile=%h/my.env\nNice=5")
        .replace("/home/alex/lib/node_modules/openclaw/dist/index.js", "/home/alex/old/dist/index.js")
}

#[test]
fn the_units_of_the_real_releases_pass() {
    for release in RELEASES {
        let machine = Machine::systemd(release);
        machine.define(UNIT, &stock(release, "openclaw-gateway.service"));
        machine.start();
        let (_gateway, before) = (machine.gateway(), machine.tree());
        machine.finds("service", &[]);
        machine.run("--repair --force --only service,gateway").exits(0);
        assert_eq!(machine.tree(), before);
    }
}

#[test]
fn an_old_entry_script_is_the_only_thing_that_changes() {
    for line_end in ["\n", "\r\n"] {
        let (machine, before) = with_unit(&format!("\u{feff}{}", customised().replace('\n', line_end)));
        machine.write("my.env", "A=1\n");
        machine.write(DROP_IN, "[Service]\nMemoryMax=2G\n");
        machine.finds("service/supervisor", &["error: the service's entry script ~/old/dist/index.js does not exist"]);

        machine.run(REPAIR).exits(0);
        assert_eq!(machine.read(UNIT), before.replace("/old/", &format!("/{PACKAGE}/")));
        assert_eq!(machine.read(DROP_IN), "[Service]\nMemoryMax=2G\n");
        assert_eq!(machine.calls(), ["daemon-reload"]);

        machine.run("undo").exits(0);
        assert_eq!((machine.read(UNIT), machine.calls()), (before, vec!["daemon-reload".to_owned()]));
    }
}

#[test]
fn a_comment_in_another_code_page_survives_and_other_oddities_are_named() {
    let machine = Machine::systemd("2026.6.35");
    let with_comment = |unit: &str| [b"# f\xfcr J\xfcrgen\n", machine.fit(unit).as_bytes()].concat();
    machine.write(UNIT, with_comment(&stock_unit().replace("RestartSec=5", "RestartSec=0")));
    machine.run(REPAIR).exits(0);
    assert_eq!(std::fs::read(machine.path(UNIT)).unwrap(), with_comment(&stock_unit()));

    machine
        .write(UNIT, format!("\u{feff}{}", stock_unit()).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    machine.run("--only service/supervisor").exits(1).says("is saved as UTF-16");
    machine.define(UNIT, &stock_unit().replace('\n', "\r"));
    machine.run("--only service/supervisor").says("ends lines with CR alone");
    machine.define(UNIT, &(stock_unit() + "\0\0\0"));
    machine.run("--only service/supervisor").says("holds zero bytes");
}

#[test]
fn a_service_left_on_an_earlier_package_moves_to_the_installed_one() {
    let (machine, before) = with_unit(&stock_unit().replace("/lib/node_modules/openclaw/", "/old/"));
    machine.package("old", "2026.2.12");
    assert_eq!(
        machine.run("--json --only service/extra").json()["release"],
        json!({ "version": "2026.2.12", "source": "installed" })
    );
    machine.finds(
        "service/supervisor",
        &["warning: the service still runs OpenClaw 2026.2.12, and 2026.6.35 is installed"],
    );
    machine.run(REPAIR).exits(0);
    assert_eq!(machine.read(UNIT), before.replace("/old/", &format!("/{PACKAGE}/")));
}

#[test]
fn force_replaces_a_customised_unit_but_keeps_the_secrets_that_the_gateway_needs() {
    let (machine, before) =
        with_unit(&customised().replace("Nice=5", "Nice=5\nEnvironment=MY_API_KEY=key-0123456789 COLOUR=red"));
    machine.write("my.env", "");
    machine.run(&format!("{REPAIR} --force")).exits(0).never_says("key-0123456789");
    let after = machine.read(UNIT);
    assert!(
        after.contains("Environment=MY_API_KEY=key-0123456789\n")
            && !after.contains("Nice")
            && !after.contains("COLOUR"),
        "{after}"
    );
    machine.finds("service/supervisor", &[]);
    machine.run("undo").exits(0);
    assert_eq!(machine.read(UNIT), before);
}

#[test]
fn a_bare_unit_gains_only_the_lines_that_it_lacks() {
    let command = "ExecStart=/home/alex/node/bin/node \\\n  # the package\n  /home/alex/lib/node_modules/openclaw/dist/index.js gateway";
    let (machine, before) =
        with_unit(&format!("[Service]\n{command}\nRestart=no\nEnvironment=\"PATH=%h/node/bin:$PATH\""));
    machine.finds(
        "service/supervisor",
        &[
            "warning: the service's PATH lacks the system's folders ($PATH is not",
            "warning: the unit lacks After=network-online.target and Wants=network-online.target",
            "warning: the unit does not restart",
            "warning: the unit's restart delay",
        ],
    );
    machine.run(REPAIR).exits(0);
    let edited =
        before.replace("=no", "=always").replace("$PATH\"", "$PATH:/usr/local/bin:/usr/bin:/bin\"\nRestartSec=5");
    assert_eq!(
        machine.read(UNIT),
        format!("[Unit]\nAfter=network-online.target\nWants=network-online.target\n\n{edited}")
    );
    machine.finds("service/supervisor", &[]);
}

#[test]
fn a_line_is_not_added_to_one_that_ends_in_a_backslash() {
    let unit = stock_unit().replace("RestartSec=5\n", "").replace("\n\n[Install]", "\nNice=1 \\\n\n[Install]");
    let (machine, before) = with_unit(&unit);
    machine.run(REPAIR).exits(0);
    assert_eq!(machine.read(UNIT), before.replace("Nice=1 \\\n", "Nice=1 \\\n\nRestartSec=5\n"));
    machine.finds("service/supervisor", &[]);
}

#[test]
fn a_new_section_does_not_take_in_a_line_that_has_none() {
    let stock = stock_unit();
    let (machine, before) =
        with_unit(&format!("Requires=gone.service\n{}", &stock[stock.find("[Service]").unwrap()..]));
    machine.run(REPAIR).exits(0);
    let section = "[Unit]\nAfter=network-online.target\nWants=network-online.target\n";
    assert_eq!(machine.read(UNIT), before.replace("[Service]", &format!("{section}[Service]")));
}

#[test]
fn a_fault_in_a_drop_in_is_corrected_there() {
    let (machine, before) = with_unit(&stock_unit());
    let command =
        "ExecStart=\nExecStart=-%h/node/bin/node %h/lib/node_modules/openclaw/dist/index.js gateway --port=1234";
    machine.write(DROP_IN, format!("[Service]\n{command}\nRestartSec=100ms\n"));
    machine.run(REPAIR).exits(0);
    assert_eq!(machine.read(UNIT), before);
    assert_eq!(
        machine.read(DROP_IN),
        format!("[Service]\n{}\nRestartSec=5\n", command.replace("1234", &machine.port.to_string()))
    );
}

#[test]
fn port_drift_is_settled_in_favour_of_the_config() {
    let (machine, before) = with_unit(&stock_unit());
    let configured = super::mock::free_port();
    machine.configure(json!({ "gateway": { "port": configured } }));
    machine.finds(
        "service/supervisor",
        &[&format!("warning: the service uses port PORT, but the config says {configured}")],
    );
    machine.run(REPAIR).exits(0);
    assert_eq!(machine.read(UNIT), before.replace(&machine.port.to_string(), &configured.to_string()));
}

#[test]
fn a_port_that_only_the_unit_has_goes_into_the_config() {
    let (machine, before) = with_unit(&stock_unit());
    machine.configure(json!({ "gateway": { "port": null } }));
    machine.run(REPAIR).exits(0);
    assert_eq!((machine.read(UNIT), &machine.config()["gateway"]["port"]), (before, &json!(machine.port)));
}

#[test]
fn a_stale_token_is_named_with_the_one_that_wins_and_is_never_shown() {
    let token = format!("OPENCLAW_GATEWAY_TOKEN={STALE}");
    for (written, left) in [
        (format!("Environment={token}\n"), ""),
        (format!("Environment= \\\n  {token}\n"), ""),
        (format!("Environment=A=1 \\\n  {token}\nNice=5\n"), "Environment=A=1 \\\n\nNice=5\n"),
        (format!("Environment=A=1 \"{token}\" B=2\n"), "Environment=A=1 B=2\n"),
        (format!("Environment={token} B=2\n"), "Environment= B=2\n"),
    ] {
        let (machine, before) = with_unit(&stock_unit().replace("\n\n[Install]", &format!("\n{written}\n[Install]")));
        machine.run("--only service/supervisor").says("gateway.auth.token").says("the config wins").never_says(STALE);
        machine.finds("auth/gateway-token", &[]);
        machine.run(&format!("{REPAIR} --dry-run")).never_says(STALE).never_says(TOKEN);
        machine.run(REPAIR).exits(0).never_says(STALE);
        assert_eq!(machine.read(UNIT), before.replace(&written, left));
    }
}

#[test]
fn a_token_on_the_command_line_wins_over_the_config() {
    let (machine, before) = with_unit(&stock_unit().replace(" gateway ", &format!(" gateway --token {STALE} ")));
    machine.finds("service/supervisor", &["error: the service's --token is not gateway.auth.token, and wins"]);
    machine.run(REPAIR).exits(0).never_says(STALE);
    assert_eq!(machine.read(UNIT), before.replace(&format!(" --token {STALE}"), ""));
}

#[test]
fn an_environment_file_overrides_the_unit() {
    let lines = format!("Environment=OPENCLAW_GATEWAY_TOKEN={STALE}\nEnvironmentFile=%h/*.env\nRestart=always");
    let (machine, _) = with_unit(&stock_unit().replace("Restart=always", &lines));
    machine.write("my.env", format!("# the token\r\nOPENCLAW_GATEWAY_TOKEN=\"{TOKEN}\"\r\n"));
    machine.finds("service/supervisor", &[]);
    machine.finds("auth/gateway-token", &[]);

    machine.write("my.env", format!("A=1\nOPENCLAW_GATEWAY_TOKEN='{STALE}'\nB=2\n"));
    let finding = &machine.run("--json --only service/supervisor").findings("service")[0];
    assert_eq!((&finding["file"], &finding["line"]), (&json!(machine.path("my.env")), &json!(2)));
    machine.run(REPAIR).exits(0);
    assert_eq!(machine.read("my.env"), "A=1\nB=2\n");
}

#[test]
fn a_token_that_the_config_refers_to_is_not_stale_and_opens_the_gateway() {
    let (machine, _) =
        with_unit(&stock_unit().replace("Restart=always", &format!("Environment=MY_TOKEN={TOKEN}\nRestart=always")));
    machine.configure(json!({ "gateway": { "auth": { "token": "${MY_TOKEN}" } } }));
    machine.start();
    let _gateway = machine.gateway();
    machine.finds("service", &[]);
    machine.finds("config/env-refs", &[]);
    machine.finds("gateway", &["info: the gateway at ws://127.0.0.1:PORT is healthy"]);
}

#[test]
fn a_required_environment_file_must_exist() {
    let (machine, _) = with_unit(&stock_unit().replace("EnvironmentFile=-", "EnvironmentFile="));
    machine.finds(
        "service/supervisor",
        &["error: the service needs ~/.openclaw/gateway.systemd.env, which does not exist"],
    );
}

#[test]
fn a_removed_node_version_takes_the_package_along_and_one_run_brings_the_gateway_back() {
    let gone = "/home/alex/.nvm/versions/node/v22.1.0";
    let (machine, before) =
        with_unit(&stock_unit().replace("=/home/alex/node/bin/node /home/alex", &format!("={gone}/bin/node {gone}")));
    let _gateway = machine.gateway();
    machine.finds(
        "service/node",
        &["error: the service runs ~/.nvm/versions/node/v22.1.0/bin/node, which no longer exists"],
    );
    machine.run("--repair --only service,gateway").exits(0).says("is healthy");
    assert_eq!(machine.read(UNIT), before.replace("/.nvm/versions/node/v22.1.0", ""));
    let mut calls = machine.calls();
    calls.dedup();
    assert_eq!(calls, ["daemon-reload", "restart openclaw-gateway.service"]);
}

#[test]
fn a_managed_node_is_only_left_for_a_system_node_that_the_release_supports() {
    let managed = ".local/share/mise/installs/node/24/bin/node";
    for (system, moves) in [("20.20.2", false), ("25.1.0", false), ("24.16.0", true)] {
        let machine = Machine::systemd("2026.9.6");
        let before = machine.define(UNIT, &stock_unit().replace("node/bin/node ", &format!("{managed} ")));
        machine.node(managed, "24.17.0");
        machine.node("node/bin/node", system);
        machine.finds("service/node", &["warning: the service's Node belongs to mise"]);
        machine.run(REPAIR).exits(0);
        assert_eq!(machine.read(UNIT), if moves { before.replace(managed, "bin/node") } else { before }, "{system}");
    }
}

#[test]
fn an_old_node_and_bun_are_judged_by_the_release() {
    for (release, program, version, expected) in [
        (
            "2026.9.6",
            "node",
            "22.20.0",
            &["error: the service runs on Node 22.20.0, and OpenClaw 2026.9.6 needs >=24.16.0"][..],
        ),
        ("2026.6.35", "node", "22.20.0", &[]),
        ("2026.6.35", "bun", "1.4.2", &["warning: the service runs on a Bun"]),
        ("2026.9.6", "bun", "1.3.0", &["warning: the service runs on a Bun"]),
        ("2026.9.6", "bun", "1.4.2", &[]),
    ] {
        let machine = Machine::systemd(release);
        machine.define(UNIT, &stock_unit().replace("node/bin/node ", &format!("opt/{program} ")));
        machine.node(&format!("opt/{program}"), version);
        machine.finds("service/node", expected);
    }
}

#[test]
fn a_hand_written_system_unit_belongs_to_the_home_that_it_names() {
    let machine = Machine::systemd("2026.2.12");
    let unit = "[Unit]\nAfter=network-online.target\nWants=network-online.target\n[Service]\nUser=nobody\nProtectSystem=strict\n\
                Environment=HOME=/home/alex PATH=/home/alex/bin:/usr/bin:/bin\nExecStart=/home/alex/bin/openclaw gateway run\n\
                Restart=on-failure\nRestartSec=10\n";
    machine.define("system/openclaw.service", unit);
    machine.finds("service/supervisor", &[]);
    machine.finds("service/runtime", &["error: openclaw.service is installed but not running"]);
    machine.node("node/bin/node", "20.1.0");
    machine.finds("service/node", &["error: the first Node on the service's PATH is 20.1.0"]);

    machine.define("system/openclaw.service", &unit.replace("HOME=/home/alex", "HOME=/home/alex/other"));
    machine.finds("service", &[]);
    assert_eq!(
        machine.diagnose_with("service", "--deep"),
        ["info: openclaw.service runs another gateway on this machine"]
    );
}

#[test]
fn a_command_behind_a_shell_or_a_script_is_left_alone() {
    for command in [
        "/bin/sh -lc 'exec openclaw gateway --port 1'",
        "/home/alex/start.sh",
        "/usr/bin/docker run openclaw gateway --port 1",
    ] {
        let unit: Vec<_> = stock_unit()
            .lines()
            .map(|line| if line.starts_with("ExecStart") { format!("ExecStart={command}") } else { line.to_owned() })
            .collect();
        with_unit(&unit.join("\n")).0.finds("service/supervisor", &[]);
    }
}

#[test]
fn the_unit_of_another_state_folder_is_never_touched() {
    let (machine, before) = with_unit(&customised());
    machine.write(
        "trial/openclaw.json",
        format!("{{ gateway: {{ mode: 'local', port: {} }} }}", super::mock::free_port()),
    );
    let run = |args| Ran::from(machine.command(args).env("OPENCLAW_STATE_DIR", machine.path("trial")));
    run("--repair --force --only service,gateway").exits(0);
    run("gateway install --force").exits(2).says("already runs the gateway of another state folder");
    assert_eq!((machine.read(UNIT), machine.calls()), (before, vec![]));
}

#[test]
fn without_a_supervisor_the_checks_are_skipped_quietly() {
    let machine = Machine::bare("2026.6.35");
    machine.define(UNIT, &customised());
    let ran = machine.run("--json --only service");
    assert_eq!((&ran.json()["checksRun"], ran.findings("service")), (&json!(0), vec![]));
}
