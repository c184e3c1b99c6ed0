use rexpect::session::spawn_command;
use serde_json::json;

use super::{FOR_OLD, old_home};
use crate::support::{CONFIG, Home, Ran, is_root};

const READ_ONLY: [&str; 8] = [
    "",
    "doctor",
    "--lint",
    "--json",
    "--lint --json --all",
    "--dry-run",
    "--dry-run --repair --force --json",
    "history",
];

#[test]
fn read_only_modes_write_nothing() {
    let home = old_home();
    let before = home.tree();
    for (args, code) in READ_ONLY.into_iter().zip([1, 1, 1, 0, 1, 1, 1, 0]) {
        home.run(&format!("{args} {FOR_OLD}")).exits(code);
        assert_eq!(home.tree(), before, "{args}");
    }
}

/// Runs the binary after `mount`, in a mount namespace of its own.
fn mounted(home: &Home, mount: &str, args: &str) -> Ran {
    let script = format!("PATH=/usr/bin:/bin; {mount} || exit 99; PATH= exec \"$0\" {args} {FOR_OLD}");
    Ran::from(home.program("/usr/bin/unshare").args(["-m", "/bin/sh", "-c", &script, crate::support::BINARY]))
}

#[test]
fn a_read_only_mount_is_checked_and_a_repair_there_shows_its_diff() {
    if !is_root() {
        return;
    }
    let (home, read_only) = (old_home(), "mount --bind -o ro \"$HOME\" \"$HOME\"");
    let before = home.tree();
    mounted(&home, read_only, "--lint").exits(1).says("routing.allowFrom");
    mounted(&home, read_only, "--dry-run").exits(1).says("+      allowFrom");
    mounted(&home, read_only, "--repair").exits(1).says("read-only mount").says("+      allowFrom");
    assert_eq!(home.tree(), before);
}

#[test]
fn a_config_mounted_as_a_single_file_is_explained_and_blocks_nothing_else() {
    if !is_root() {
        return;
    }
    let home = Home::from_fixture("old-home");
    let config = home.read(CONFIG);
    mounted(&home, &format!("mount --bind {CONFIG} {CONFIG}"), "--non-interactive")
        .exits(1)
        .says("mounted as a single file");
    assert_eq!(home.read(CONFIG), config);
    assert!(home.path(".openclaw/credentials/whatsapp/default/creds.json").exists());
    assert!(home.tree().keys().all(|path| path.extension().is_none_or(|extension| extension != "tmp")));
}

#[test]
fn a_healthy_install_gets_no_write_under_any_policy() {
    let home = Home::from_fixture("healthy");
    let before = home.tree();
    for args in ["--non-interactive", "--yes", "--fix", "--repair --force --non-interactive"] {
        home.run(args).exits(0).says("No problems found");
    }
    assert_eq!(home.tree(), before);
}

#[test]
fn non_interactive_migrates_but_leaves_recommended_repairs() {
    let home = Home::from_fixture("old-home");
    home.chmod(CONFIG, 0o644);
    let statuses = |ran: &Ran, id| ran.findings(id).iter().map(|finding| finding["repair"].clone()).collect::<Vec<_>>();
    let first = home.run(&format!("--non-interactive --json {FOR_OLD}")).exits(0);
    assert!(statuses(&first, "config/legacy-keys").contains(&json!({ "class": "safe", "status": "applied" })));
    assert_eq!(statuses(&first, "state/permissions"), [json!({ "class": "recommended", "status": "available" })]);
    assert_eq!((first.json()["ok"].clone(), home.mode(CONFIG)), (json!(true), 0o644));

    home.run(&format!("--non-interactive --repair {FOR_OLD}")).exits(0);
    assert_eq!(home.mode(CONFIG), 0o600);
}

#[test]
fn only_skip_and_severity_choose_what_is_reported_and_repaired() {
    let home = Home::from_fixture("old-home");
    let config = home.read(CONFIG);
    assert!(home.run("--json --skip config").findings("config/").is_empty());
    assert!(home.run("--lint --json --severity-min error").exits(1).findings("state/legacy-layout").is_empty());
    home.run("--lint --only state --severity-min error").exits(0);
    home.run("--repair --only state/legacy-layout").exits(0);
    assert_eq!(home.read(CONFIG), config);
    assert!(!home.path(".openclaw/sessions").exists());
}

#[test]
fn a_flag_before_another_command_is_refused_rather_than_ignored() {
    Home::new().run("--dry-run undo").exits(2).says("after the command");
}

#[test]
fn a_terminal_shows_the_diff_and_then_asks() {
    let home = Home::from_fixture("old-home");
    let mut command = home.command(&format!("--only config/legacy-keys,state/legacy-layout {FOR_OLD}"));
    command.stdin(std::process::Stdio::inherit()).env("NO_COLOR", "1");
    let mut terminal = spawn_command(command, Some(20_000)).unwrap();
    assert!(terminal.exp_string("[Y/n]").unwrap().contains("+      allowFrom"));
    terminal.send_line("").unwrap();
    for (question, answer) in [("Move the sessions", "n"), ("Move the agent files", "y"), ("Move the WhatsApp", "n")] {
        terminal.exp_string(question).unwrap();
        terminal.exp_string("[Y/n]").unwrap();
        terminal.send_line(answer).unwrap();
    }
    assert!(terminal.exp_eof().unwrap().contains("clawdoctor undo"));
    assert_eq!(home.config()["channels"]["whatsapp"]["allowFrom"], json!(["+15555550100"]));
    assert!(home.path(".openclaw/sessions").exists() && !home.path(".openclaw/agent").exists());
}

#[test]
fn the_install_and_its_release_are_found_as_openclaw_finds_them() {
    let home = Home::new();
    let stamped = |version| format!("{{ meta: {{ lastTouchedVersion: '{version}' }} }}");
    let release = |variable: (&str, &str), args| {
        Ran::from(home.command(args).env(variable.0, variable.1)).json()["release"].clone()
    };
    home.write(".clawdbot/clawdbot.json", stamped("2026.2.1"));
    home.write(".openclaw-work/openclaw.json", stamped("2026.2.2"));
    home.write("other/.openclaw/openclaw.json", stamped("2026.2.3"));
    home.write("one.json5", stamped("2026.2.9"));
    for (variable, args, version) in [
        (("UNRELATED", ""), "--json", "2026.2.1"),
        (("OPENCLAW_PROFILE", "work"), "--json", "2026.2.2"),
        (("OPENCLAW_PROFILE", "default"), "--json --profile work", "2026.2.2"),
        (("OPENCLAW_HOME", "~/other"), "--json", "2026.2.3"),
        (("OPENCLAW_STATE_DIR", "~/other/.openclaw"), "--json", "2026.2.3"),
        (("OPENCLAW_CONFIG_PATH", "one.json5"), "--json", "2026.2.9"),
    ] {
        assert_eq!(release(variable, args), json!({ "version": version, "source": "config" }), "{variable:?}");
    }

    home.write("lib/node_modules/openclaw/package.json", r#"{ "name": "openclaw", "version": "2026.6.35" }"#);
    home.chmod(home.write("lib/node_modules/openclaw/openclaw.mjs", ""), 0o755);
    home.link("bin/openclaw", "../lib/node_modules/openclaw/openclaw.mjs");
    assert_eq!(release(("UNRELATED", ""), "--json"), json!({ "version": "2026.6.35", "source": "installed" }));
    assert_eq!(
        release(("UNRELATED", ""), "--json --release 2026.3.2"),
        json!({ "version": "2026.3.2", "source": "flag" })
    );
}
