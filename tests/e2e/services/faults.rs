//! Service repairs under kills and disk errors. The stand-ins' state in `sim/` is part of the tree that must come back.

use std::cell::RefCell;

use super::install::{OLD, OLD_UNIT};
use super::machine::{LOGINCTL, Machine, PACKAGE, UNIT, stock, stock_bytes, stock_unit};
use crate::state::faults;

const REPAIR: &str = "--repair --only service";
const RELEASE: &str = "2026.6.35";

fn survives(command: &str, prepare: impl Fn() -> Machine) {
    let gateway = RefCell::new(None);
    faults::survives(command, || {
        let machine = prepare();
        gateway.replace(Some(machine.gateway()));
        machine.into_home()
    });
}

fn systemd() -> Machine {
    let machine = Machine::systemd(RELEASE);
    machine.write("sim/openclaw-gateway.service.disabled", "");
    machine
}

#[test]
fn editing_and_enabling_a_unit_and_lingering() {
    survives(REPAIR, || {
        let machine = systemd();
        machine.define(UNIT, &stock_unit().replace(PACKAGE, "old"));
        machine.stand_in("loginctl", LOGINCTL);
        machine.start();
        machine
    });
}

#[test]
fn installing_a_unit() {
    survives("gateway install", systemd);
}

#[test]
fn installing_a_launch_agent() {
    survives("gateway install", || Machine::launchd(RELEASE));
}

#[test]
fn replacing_a_legacy_unit() {
    survives(REPAIR, || {
        let machine = systemd();
        machine.define(OLD, OLD_UNIT);
        machine.write("sim/clawdbot-gateway.service.on", "");
        machine
    });
}

#[test]
fn replacing_a_legacy_task() {
    survives("gateway install", || {
        let machine = Machine::windows(RELEASE);
        machine.define(".clawdbot/gateway.cmd", &stock("2026.2.12", "gateway.cmd").replace("openclaw", "clawdbot"));
        machine.write("sim/Clawdbot Gateway.xml", stock_bytes(RELEASE, "task.xml"));
        machine.write("sim/Clawdbot Gateway.on", "");
        machine
    });
}

#[test]
fn adding_the_guard() {
    survives("gateway guard", || {
        let machine = systemd();
        machine.define(UNIT, &stock_unit());
        machine
    });
}
