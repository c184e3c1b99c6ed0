//! Running through a link named `openclaw`.

use super::machine::Machine;
use crate::support::{BINARY, Ran};

fn through_link(machine: &Machine, args: &[&str]) -> Ran {
    let path = std::env::join_paths(["first", "second", "bin"].map(|folder| machine.path(folder))).unwrap();
    Ran::from(machine.program(machine.path("first/openclaw")).env("PATH", path).args(args))
}

fn linked() -> Machine {
    let machine = Machine::bare("2026.6.35");
    machine.link("first/openclaw", BINARY);
    machine.link("second/openclaw", BINARY);
    let script = machine.write("lib/node_modules/openclaw/openclaw.mjs", "#!/bin/sh\nprintf '[%s]' \"$@\"; exit 7\n");
    machine.chmod(script, 0o755);
    machine
}

#[test]
fn doctor_and_migrate_are_ours_and_still_find_the_real_package() {
    let machine = linked();
    let report = through_link(&machine, &["--profile", "default", "doctor", "--json", "--only", "config"]).json();
    assert_eq!(report["release"]["version"], "2026.6.35");
    through_link(&machine, &["migrate", "--help"]).exits(0).says("Claude");
}

#[test]
fn everything_else_goes_on_with_its_arguments_and_exit_status() {
    let machine = linked();
    for (args, said) in [
        (&["gateway", "install", "a b"][..], "[gateway][install][a b]"),
        (&["--version"], "[--version]"),
        (&["agent", "doctor"], "[agent][doctor]"),
        (&[], "[]"),
    ] {
        assert_eq!(through_link(&machine, args).exits(7).stdout, said);
    }
    std::fs::remove_file(machine.path("bin/openclaw")).unwrap();
    through_link(&machine, &["status"]).exits(127).says("no other after it on PATH");
}
