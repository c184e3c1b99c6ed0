//! `gateway guard`.

use super::machine::{Machine, PLIST, SCRIPT, UNIT, stock_unit};
use super::{launchd, schtasks};
use crate::support::{BINARY, Ran};

const DROP_IN: &str = ".config/systemd/user/openclaw-gateway.service.d/clawdoctor-guard.conf";

/// Adds the guard twice and takes it away again; `look` sees it in place.
fn with_guard(machine: &Machine, file: &str, look: impl FnOnce()) {
    let before = machine.read(file);
    machine.run("gateway guard").exits(0);
    machine.run("gateway guard").exits(0).says("already");
    machine.finds("service/supervisor", &[]);
    look();
    machine.run("gateway guard --remove").exits(0);
    machine.run("gateway guard --remove").exits(0).says("no guard");
    assert_eq!(machine.read(file), before);
}

#[test]
fn under_systemd_it_is_a_drop_in_that_cannot_fail_and_never_asks_the_supervisor() {
    let machine = Machine::systemd("2026.6.35");
    machine.run("gateway guard").exits(2).says("gateway install");
    machine.define(UNIT, &stock_unit());
    with_guard(&machine, UNIT, || {
        let drop_in = machine.read(DROP_IN);
        let command = drop_in.lines().find_map(|line| line.strip_prefix("ExecStartPre=-")).unwrap();
        let systemctl = machine.read("bin/systemctl");
        machine.stand_in("systemctl", r#"touch "$HOME/asked""#);
        Ran::from(machine.program("/bin/sh").args(["-c", command])).exits(0);
        assert!(command.contains("--non-interactive") && !machine.path("asked").exists());
        std::fs::write(machine.path("bin/systemctl"), systemctl).unwrap();
    });
    assert!(!machine.path(DROP_IN).exists());
}

#[test]
fn under_launchd_the_gateway_starts_even_if_the_guard_is_gone() {
    for release in ["2026.2.12", "2026.9.6"] {
        let (machine, _) = launchd::with_agent(release, |text| text);
        with_guard(&machine, PLIST, || {
            let job = launchd::job(&machine);
            let words: Vec<_> =
                job["ProgramArguments"].as_array().unwrap().iter().map(|word| word.as_string().unwrap()).collect();
            for program in [BINARY, "/no/such/clawdoctor"] {
                let mut start = machine.program(words[0]);
                start.env("PATH", "/usr/bin:/bin").args(words[1..].iter().map(|word| word.replace(BINARY, program)));
                let said = Ran::from(&mut start).exits(0).stdout;
                assert!(said.ends_with("v24.16.0\n") && (said.lines().count() > 1) == (program == BINARY), "{said}");
            }
        });
    }
}

#[test]
fn under_schtasks_it_is_a_line_that_openclaw_reads_past() {
    let (machine, before) = schtasks::with_task("2026.6.35", |text| text);
    with_guard(&machine, SCRIPT, || {
        let script = machine.read(SCRIPT);
        let lines: Vec<_> = script.split_terminator("\r\n").collect();
        let [.., guard, command] = lines[..] else { panic!() };
        assert!(
            guard.starts_with("@echo off & ") && guard.contains("--non-interactive") && before.contains(command),
            "{script}"
        );
    });
}
