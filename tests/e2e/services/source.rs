//! An OpenClaw that is run from its source.

use std::time::{Duration, SystemTime};

use super::machine::{Machine, PACKAGE};
use crate::support::Ran;

fn checkout(files: &[&str]) -> Machine {
    let machine = Machine::bare("2026.6.35");
    for file in ["pnpm-workspace.yaml", "src/entry.ts", "ui/package.json"].iter().chain(files) {
        machine.write(format!("{PACKAGE}/{file}"), "");
    }
    machine.stand_in(
        "pnpm",
        r#"echo "$@" >>"$HOME/sim/calls"; mkdir -p dist/control-ui; touch dist/control-ui/index.html"#,
    );
    machine
}

#[test]
fn a_checkout_installed_by_npm_is_reported_and_a_published_package_is_not() {
    let expected = [
        "warning: the checkout's node_modules was not installed by pnpm",
        "warning: the checkout has a package-lock",
        "warning: tsx",
    ];
    checkout(&["node_modules/ws/index.js", "package-lock.json"]).finds("install/source", &expected);
    checkout(&["node_modules/.pnpm/lock.yaml", "node_modules/.bin/tsx"]).finds("install/source", &[]);
    let published = Machine::bare("2026.6.35");
    published.write(format!("{PACKAGE}/pnpm-workspace.yaml"), "");
    published.finds("install", &[]);
}

#[test]
fn a_missing_or_stale_ui_is_built() {
    let machine = checkout(&["src/gateway/protocol/schema.ts"]);
    machine.finds("install/ui", &["warning: the Control UI is not built"]);
    machine.run("--repair --only install/ui").exits(0);
    let page = std::fs::File::open(machine.path(PACKAGE).join("dist/control-ui/index.html")).unwrap();
    page.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    machine.finds("install/ui", &["warning: the Control UI was built before"]);
    machine.run("--repair --only install/ui").exits(0);
    assert_eq!(machine.calls(), ["ui:build", "ui:build"]);
}

#[test]
fn the_package_is_found_behind_a_launcher_script() {
    let machine = Machine::bare("2026.2.12");
    std::fs::remove_file(machine.path("bin/openclaw")).unwrap();
    machine.stand_in("openclaw", &format!("exec node \"$basedir/../{PACKAGE}/openclaw.mjs\" \"$@\""));
    assert_eq!(machine.run("--json --only install").json()["release"]["source"], "installed");
}

#[test]
fn a_checkout_is_updated_only_at_a_prompt_and_undo_goes_back() {
    let machine = checkout(&[]);
    machine.link("bin/git", which::which("git").unwrap());
    let shell = |script: &str| {
        let script = format!(
            "git() {{ command git -c user.name=a -c user.email=a@example.com \"$@\"; }}; cd {PACKAGE} && {script}"
        );
        Ran::from(machine.program("/bin/sh").args(["-c", &script])).exits(0).stdout
    };
    shell(
        "git init -qb main && git add . && git commit -qm old && git clone -q . ~/upstream && git remote add origin ~/upstream \
         && git fetch -q --no-write-fetch-head && git branch -qu origin/main && cd ~/upstream && git commit -qm new --allow-empty",
    );
    machine.run("--repair --force --only install/update").exits(0);
    assert_eq!(shell("git log -1 --format=%s origin/main"), "old\n");

    let mut command = machine.command("--only install/update");
    command.stdin(std::process::Stdio::inherit());
    let mut terminal = rexpect::session::spawn_command(command, Some(20_000)).unwrap();
    terminal.exp_string("Update OpenClaw from origin/main").unwrap();
    terminal.send_line("y").unwrap();
    let report = terminal.exp_eof().unwrap();
    assert!(!report.contains("remains"), "{report}");
    assert_eq!(
        (shell("git log -1 --format=%s"), machine.calls()),
        ("new\n".into(), ["install", "build", "ui:build"].map(String::from).into())
    );
    machine.run("undo").exits(0);
    assert_eq!(shell("git log -1 --format=%s"), "old\n");
}
