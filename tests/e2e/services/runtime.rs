//! A service that is not running: why, and bringing it back.

use serde_json::json;

use super::machine::{LOGINCTL, Machine, UNIT, stock_unit};
use super::mock::{Manner, Mock};

const SHOW: &str = "sim/openclaw-gateway.service.show";
const FAILED: &str = "ActiveState=failed\nSubState=failed\nExecMainCode=1\nExecMainStatus=78\n";

fn installed() -> Machine {
    let machine = Machine::systemd("2026.6.35");
    machine.define(UNIT, &stock_unit());
    machine
}

#[test]
fn a_restart_loop_is_reported_with_its_cause() {
    let machine = installed();
    machine
        .write(SHOW, "ActiveState=activating\nSubState=auto-restart\nNRestarts=41\nExecMainCode=1\nExecMainStatus=1\n");
    machine.write(
        "sim/journal",
        "Gateway start blocked: set gateway.mode=local\nMain process exited, code=exited, status=1/FAILURE\n",
    );
    machine.finds(
        "service/runtime",
        &[
            "error: openclaw-gateway.service is in a restart loop",
            "warning: the gateway's last error: Gateway start blocked",
        ],
    );
    machine
        .run("--only service/runtime")
        .exits(1)
        .says("status 1; restarts so far: 41")
        .says("set gateway.mode to \"local\"");
}

#[test]
fn without_a_journal_the_cause_comes_from_the_end_of_a_large_log() {
    let machine = installed();
    machine.write(SHOW, FAILED);
    let last =
        json!({ "0": format!("Error: ENOSPC writing {}", super::mock::TOKEN), "_meta": { "logLevelName": "ERROR" } });
    machine.write("gateway.log", format!("{}{last}\n", "Error: EACCES long ago\n".repeat(100_000)));
    machine.run("--only service/runtime").says("the disk is full").says("status 78").never_says(super::mock::TOKEN);
}

#[test]
fn a_failed_service_is_started_once_and_confirmed_healthy() {
    let machine = installed();
    let _gateway = machine.gateway();
    machine.write(SHOW, FAILED);
    machine.run("--repair --only service,gateway").exits(0).says("is healthy");
    assert_eq!(machine.calls(), ["reset-failed openclaw-gateway.service", "restart openclaw-gateway.service"]);
    machine.run("--repair --only service,gateway").exits(0);
    assert!(machine.calls().is_empty());
}

#[test]
fn a_start_that_fails_is_reported_as_failed_with_the_cause() {
    let machine = installed();
    machine.write("sim/broken", FAILED);
    machine.write("sim/journal", "Error: Cannot find module 'ws'\n");
    let ran = machine.run("--repair --json --only service/runtime").exits(1);
    let repair = &ran.findings("service")[0]["repair"];
    assert_eq!(repair["status"], "failed");
    assert!(repair["error"].as_str().unwrap().contains("Cannot find module 'ws'"), "{repair}");
    assert_eq!(machine.calls().len(), 1);
}

#[test]
fn it_never_starts_onto_an_invalid_config() {
    let machine = installed();
    for invalid in [json!({ "gateway": { "bind": 7 } }), json!({ "gateway": { "mode": null } })] {
        machine.configure(invalid);
        machine.run("--repair --force --only service,gateway").exits(1).says("it is not started");
    }
    machine.write(crate::support::CONFIG, "{ gateway: ");
    machine.run("--repair --force --only service,gateway").exits(1);
    assert!(machine.calls().is_empty());
}

#[test]
fn the_config_is_repaired_before_the_start() {
    let machine = installed();
    let _gateway = machine.gateway();
    machine.configure(json!({ "gateway": { "port": machine.port.to_string() } }));
    machine.run("--repair --only config,service,gateway").exits(0).says("is healthy");
    assert_eq!(machine.config()["gateway"]["port"], machine.port);
}

#[test]
fn it_does_not_start_against_a_stranger_on_the_port() {
    let machine = installed();
    let _stranger = Mock::that_is(Manner::Raw("HTTP/1.1 404 Not Found\r\n\r\n".into())).listen(machine.port);
    machine.run("--repair --only service,gateway").exits(1).says("another process holds port");
    assert!(machine.calls().is_empty());
}

#[test]
fn a_gateway_that_is_only_busy_is_not_restarted() {
    let machine = installed();
    let _gateway = Mock::that_is(Manner::Busy).listen(machine.port);
    machine.start();
    // A process that is older than its definition is not taken to be loading.
    machine.write(SHOW, "NeedDaemonReload=yes\n");
    machine.run("--repair --only gateway/health").says("only busy");
    assert!(machine.calls().is_empty());
}

#[test]
fn non_interactive_never_restarts_or_installs_anything() {
    let machine = installed();
    machine.define(UNIT, &stock_unit().replace("RestartSec=5\n", ""));
    machine.define(".config/systemd/user/clawdbot-gateway.service", &stock_unit());
    machine.configure(json!({ "agents": { "defaults": { "sandbox": { "mode": "all" } } } }));
    machine.stand_in("loginctl", r#"[ "$1" = show-user ] && echo Linger=no || echo "$@" >>"$HOME/sim/calls""#);
    machine
        .stand_in("docker", r#"[ "$1" = image ] || echo "$@" >>"$HOME/sim/calls"; echo "No such image" >&2; exit 1"#);
    let before = machine.tree();
    for flags in ["--non-interactive", "--repair --non-interactive", "--dry-run", "--lint"] {
        machine.run(&format!("{flags} --only service,gateway,sandbox,install")).exits(1);
        assert_eq!(machine.tree(), before, "{flags}");
    }
}

#[test]
fn a_disabled_service_is_enabled_and_lingering_turned_on_and_both_are_undone() {
    let machine = installed();
    machine.start();
    machine.write("sim/openclaw-gateway.service.disabled", "");
    machine.stand_in("loginctl", LOGINCTL);
    machine.finds(
        "service",
        &["warning: the gateway stops when you log out", "warning: openclaw-gateway.service is disabled"],
    );
    machine.run("--repair --only service").exits(0);
    machine.finds("service", &[]);
    machine.run("undo").exits(0);
    assert_eq!(machine.diagnose("service").len(), 2);
}

#[test]
fn a_supervisor_that_reads_another_home_gets_no_command() {
    let machine = installed();
    machine.write(SHOW, "FragmentPath=/home/other/.config/systemd/user/openclaw-gateway.service\n");
    machine.run("--repair --only service,gateway").exits(0);
    assert!(machine.calls().is_empty());
}

#[test]
fn programs_that_never_answer_are_waited_for_side_by_side() {
    let machine = installed();
    machine.configure(json!({ "agents": { "defaults": { "sandbox": { "mode": "all" } } } }));
    // Each goes on only once it has seen the other at work.
    let meet = |me: &str, other: &str| {
        format!(
            r#"cd "$HOME/sim"; touch {me}; until [ -e {other} ]; do sleep 0.02; done; touch {me}.met; exec sleep 60"#
        )
    };
    machine.stand_in("systemctl", &meet("systemctl", "docker"));
    machine.stand_in("docker", &meet("docker", "systemctl"));
    let _silent = Mock::that_is(Manner::Silent).listen(machine.port);
    machine.run("--only service,gateway,sandbox").exits(1).says("docker does not answer").says("is hung");
    assert!(machine.path("sim/systemctl.met").exists() && machine.path("sim/docker.met").exists());
}
