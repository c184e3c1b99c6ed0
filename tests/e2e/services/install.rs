//! `gateway install`, and services that should not be there.

use serde_json::json;

use super::machine::{Machine, UNIT, stock, stock_unit};
use super::mock::TOKEN;

pub const OLD: &str = ".config/systemd/user/clawdbot-gateway.service";
pub const OLD_UNIT: &str = "[Service]\nExecStart=/home/alex/node/bin/node /home/alex/lib/node_modules/clawdbot/dist/entry.js gateway --port 18789\n\
                        Environment=CLAWDBOT_STATE_DIR=/home/alex/.clawdbot MY_SETTING=7\nEnvironmentFile=-%h/my.env\n";

#[test]
fn install_writes_the_unit_starts_it_and_can_be_undone() {
    let machine = Machine::systemd("2026.9.6");
    let (_gateway, before) = (machine.gateway(), machine.tree());
    machine.run("gateway install --dry-run").exits(0).says("+KillMode=mixed");
    assert_eq!(machine.tree(), before);

    assert_eq!(machine.run("gateway install --json").exits(0).json()["ok"], true);
    assert_eq!(machine.calls(), ["daemon-reload", "enable openclaw-gateway.service", "start openclaw-gateway.service"]);
    assert!(!machine.read(UNIT).contains(TOKEN));
    machine.finds("service", &[]);
    machine.run("gateway install").exits(0).says("installed already");
    machine.run("gateway install --force").exits(0).says("already");

    machine.run("undo").exits(0);
    assert_eq!(machine.calls(), ["disable openclaw-gateway.service", "stop openclaw-gateway.service", "daemon-reload"]);
    assert!(!machine.path(".config").exists());
}

#[test]
fn our_unit_has_the_policy_of_the_real_releases() {
    let policy = |unit: &str| {
        let is_policy =
            |line: &&str| !["Description", "ExecStart", "Environment"].iter().any(|key| line.starts_with(key));
        unit.lines().filter(is_policy).map(str::to_owned).collect::<Vec<_>>()
    };
    for release in super::machine::RELEASES {
        let machine = Machine::systemd(release);
        let _gateway = machine.gateway();
        machine.run("gateway install").exits(0);
        assert_eq!(policy(&machine.read(UNIT)), policy(&stock(release, "openclaw-gateway.service")), "{release}");
    }
}

#[test]
fn only_force_replaces_a_unit() {
    let machine = Machine::systemd("2026.6.35");
    let (_gateway, before) =
        (machine.gateway(), machine.define(UNIT, &stock_unit().replace("Restart=", "Nice=5\nRestart=")));
    machine.run("gateway install").exits(0);
    assert_eq!(machine.read(UNIT), before);
    machine.run("gateway install --force").exits(0).says("-Nice=5");
    machine.run("undo").exits(0);
    assert_eq!(machine.read(UNIT), before);
}

#[test]
fn install_says_what_is_missing() {
    Machine::bare("2026.9.6").run("gateway install").exits(2).says("no service manager");
    let machine = Machine::systemd("2026.9.6");
    machine.configure(json!({ "gateway": { "bind": 7 } }));
    machine.run("gateway install").exits(0).says("The gateway was not started");
    assert!(machine.calls().iter().all(|call| !call.contains("start")));
    machine.node("node/bin/node", "22.0.0");
    machine.run("gateway install --force").exits(2).says("no Node on PATH");
}

#[test]
fn a_profile_gets_a_service_of_its_own_which_is_not_extra() {
    let machine = Machine::systemd("2026.6.35");
    machine.define(UNIT, &stock_unit());
    machine.write(".openclaw-work/openclaw.json", format!("{{ gateway: {{ port: {} }} }}", super::mock::free_port()));
    machine.run("gateway install --profile work").exits(0);
    assert!(
        machine
            .read(".config/systemd/user/openclaw-gateway-work.service")
            .contains("Environment=OPENCLAW_PROFILE=work\n")
    );
    for flags in ["--deep", "--deep --profile work"] {
        assert_eq!(machine.diagnose_with("service/extra", flags), [""; 0]);
    }
}

#[test]
fn a_legacy_service_is_replaced_on_the_current_port_with_its_own_variables() {
    let machine = Machine::systemd("2026.6.35");
    let (_gateway, before) = (machine.gateway(), machine.define(OLD, &OLD_UNIT.replace("18789", "1234")));
    machine.write("sim/clawdbot-gateway.service.on", "");
    machine.run("--repair --only service,gateway").exits(0).says("is healthy");
    let unit = machine.read(UNIT);
    for line in [&format!("--port {}\n", machine.port), "Environment=MY_SETTING=7\n", "EnvironmentFile=-%h/my.env\n"] {
        assert!(unit.contains(line), "{line} in {unit}");
    }
    assert!(!machine.path(OLD).exists() && !unit.contains("CLAWDBOT"));
    let calls: Vec<_> = machine.calls().into_iter().filter(|call| call != "daemon-reload").collect();
    let expected = ["stop clawdbot", "enable openclaw", "start openclaw", "disable clawdbot"];
    assert_eq!(calls, expected.map(|call| format!("{call}-gateway.service")));

    machine.run("undo").exits(0);
    assert_eq!((machine.read(OLD), machine.path(UNIT).exists()), (before, false));
    assert_eq!(machine.calls().last().unwrap(), "start clawdbot-gateway.service");
}

#[test]
fn a_legacy_service_stays_if_its_successor_cannot_run() {
    let machine = Machine::systemd("2026.6.35");
    let before = machine.define(OLD, OLD_UNIT);
    machine.write("sim/broken", "ActiveState=failed\n");
    machine.run("--repair --only service").exits(1);
    assert_eq!((machine.read(OLD), machine.path(UNIT).exists()), (before.clone(), false));

    std::fs::remove_file(machine.path("bin/openclaw")).unwrap();
    machine.run("--repair --only service").exits(0).says("it stays until it can be replaced");
    assert_eq!(machine.read(OLD), before);
}

#[test]
fn with_old_and_new_both_enabled_it_is_the_old_one_that_goes() {
    let machine = Machine::systemd("2026.6.35");
    let current = machine.define(UNIT, &stock_unit());
    machine.define(".config/systemd/user/moltbot-gateway.service", OLD_UNIT);
    machine.start();
    machine.finds("service", &["warning: the service moltbot-gateway.service is from before"]);
    machine.run("--repair --only service").exits(0);
    assert_eq!(
        (machine.read(UNIT), machine.calls()),
        (current, vec!["disable moltbot-gateway.service".into(), "daemon-reload".into()])
    );
}

#[test]
fn a_second_gateway_is_extra_and_other_services_of_the_product_are_not() {
    let machine = Machine::systemd("2026.6.35");
    machine.define(UNIT, &stock_unit());
    for (name, command) in
        [("openclaw-node", "node run"), ("openclaw-watchdog", "gateway restart"), ("assistant", "gateway")]
    {
        machine.define(
            &format!(".config/systemd/user/{name}.service"),
            &format!("[Service]\nExecStart=/home/alex/bin/openclaw {command}\n"),
        );
    }
    machine.finds("service/extra", &[]);
    machine.define("system/openclaw-gateway.service", &stock_unit());
    let expected = [
        "warning: the system service openclaw-gateway.service runs the same gateway as openclaw-gateway.service",
        "warning: assistant.service runs the same gateway as openclaw-gateway.service",
    ];
    assert_eq!(machine.diagnose_with("service/extra", "--deep"), expected);
    machine.run("--deep --only service/extra").says("systemctl --user disable assistant.service");
}

#[test]
fn a_legacy_unit_that_is_a_link_comes_back_on_undo() {
    let machine = Machine::systemd("2026.6.35");
    machine.define(UNIT, &stock_unit());
    let text = machine.define("dotfiles/clawdbot-gateway.service", OLD_UNIT);
    machine.link(OLD, machine.path("dotfiles/clawdbot-gateway.service"));
    machine.run("--repair --only service/legacy").exits(0);
    assert!(!machine.path(OLD).is_symlink());
    machine.run("undo").exits(0);
    assert_eq!(machine.read(OLD), text);
}
