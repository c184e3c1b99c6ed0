use serde_json::json;

use super::FOR_OLD;
use crate::support::{CONFIG, Home, Ran};

#[test]
fn a_finding_has_its_place_in_text_and_in_json() {
    let home = Home::with_config(
        "\u{feff}{\r\n  // 日本語\r\n  routing: { allowFrom: ['+1'] },\r\n  channels: { whatsapp: {} },\r\n}\r\n",
    );
    let excerpt = "--> ~/.openclaw/openclaw.json:3:14\n     3 |   routing: { allowFrom: ['+1'] },\n       |              ^^^^^^^^^\n";
    home.run(FOR_OLD).exits(1).says(excerpt).never_says("\x1b");
    let finding = &home.run(&format!("--json {FOR_OLD}")).exits(0).findings("config/legacy-keys")[0];
    let place = ["path", "file", "line", "column"].map(|field| finding[field].clone());
    assert_eq!(place, [json!("routing.allowFrom"), json!(home.path(CONFIG)), json!(3), json!(14)]);
}

#[test]
fn colour_can_be_forced_and_refused() {
    let home = Home::from_fixture("old-home");
    Ran::from(home.command("--dry-run").env("CLICOLOR_FORCE", "1")).says("\x1b[32m+");
    Ran::from(home.command("--dry-run").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")).never_says("\x1b");
}

#[test]
fn a_narrow_terminal_gets_wrapped_lines() {
    let home = Home::from_fixture("old-home");
    let mut command = home.program("/bin/sh");
    command.args(["-c", "/bin/stty cols 48 rows 24; NO_COLOR=1 \"$0\" --lint --only config", crate::support::BINARY]);
    command.stdin(std::process::Stdio::inherit());
    let screen = rexpect::session::spawn_command(command, Some(20_000)).unwrap().exp_eof().unwrap();
    // The terminal library hands over one character for each byte.
    let screen = String::from_utf8(screen.chars().map(|c| c as u8).collect()).unwrap();
    assert!(screen.contains("routing.allowFrom"));
    assert_eq!(screen.lines().find(|line| line.chars().count() > 48 && line.trim().contains(' ')), None);
}

#[test]
fn no_mode_shows_a_secret_or_lets_an_escape_through() {
    let config = r#"{ routing: { queue: { token: "s3cr3t-1" }, allowFrom: ["\u001b[2J"] }, messages: { queue: {} }, // apiKey: "s3cr3t-2"
        "\u001b]0;x\u0007\u009b": 1, env: { ODD: "s3cr3t-3-Zq81LmWx" }, agent: { workspace: "https://u:s3cr3t-4@h/" },
        channels: { whatsapp: {}, telegram: { botToken: "1:x", botToken: "s3cr3t-5" } } }"#;
    for text in [config.to_owned(), config.replace("] },", "] }"), config.replace("\\u001b", "\x1b")] {
        for args in ["", "--json", "--dry-run", "--dry-run --json", "--repair", "--repair --json"] {
            let home = Home::with_config(&text);
            for ran in [home.run(&format!("{args} {FOR_OLD}")), home.run("history"), home.run("undo --dry-run")] {
                ran.never_says("s3cr3t").never_says("1:x").never_says("\x1b").never_says("\u{9b}");
            }
        }
    }
}

#[test]
fn the_run_is_stamped_only_in_a_config_that_is_written_anyway() {
    let home = Home::from_fixture("old-home");
    home.run(&format!("--repair --only state {FOR_OLD}"));
    assert_eq!(home.read_json(CONFIG).get("wizard"), None);
    home.run(&format!("--repair {FOR_OLD}")).exits(0);
    let wizard = &home.read_json(CONFIG)["wizard"];
    assert_eq!((&wizard["lastRunCommand"], &wizard["lastRunVersion"]), (&json!("doctor"), &json!("2026.2.12")));
}

#[test]
fn the_public_report_holds_nothing_of_the_users() {
    let config = "{ routing: { queue: {} }, alice: 1, gateway: { mode: 'local', bind: 'alice-box', auth: { token: 'alice' } },
        agents: { list: [{ id: 'alice', workspace: '/home/alice' }] }, bindings: [{ agentId: 'bob', match: { channel: 'telegram' } }],
        channels: { telegram: { accounts: { alice: { dmPolicy: 'open', allowFrom: ['+15555550100'], groups: { '-100777': { alice: 1 } } } } } } }";
    let home = Home::with_config(config);
    let ran = home
        .run(&format!("report {FOR_OLD}"))
        .exits(0)
        .says("`routing.queue`")
        .says("`channels.telegram.accounts.*.groups.*.*`");
    ran.never_says("alice")
        .never_says("bob")
        .never_says("5555")
        .never_says("100777")
        .never_says(home.root().to_str().unwrap());
}

#[test]
fn metrics_count_findings_by_check() {
    let home = Home::with_config("{ logging: {}, logging: {} }");
    let ran = home.run("--format prometheus --only config/duplicate-keys").exits(0);
    ran.says("clawdoctor_findings{profile=\"default\",check=\"config/duplicate-keys\",severity=\"warning\"} 1\n")
        .says("clawdoctor_ok{profile=\"default\"} 1\n");
}

#[test]
fn completions_and_the_manual_page_know_every_command() {
    let home = Home::new();
    let script = home.write("completions", home.run("completions bash").exits(0).says("--severity-min").stdout);
    Ran::from(home.program("/bin/bash").arg("-n").arg(script)).exits(0);
    home.run("man").exits(0).says(".TH clawdoctor 1").says("CLAWDOCTOR GATEWAY GUARD");
}
