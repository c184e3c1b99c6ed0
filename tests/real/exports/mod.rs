//! The real Hermes loads what we export, also from homes that the real OpenClaw releases wrote.

#[path = "../../e2e/exports/fleet.rs"]
mod fleet;

use std::collections::BTreeSet;
use std::path::Path;

use fleet::*;
use serde_json::{Value, json};

use crate::peer::{Peer, RELEASES};
use crate::support::{CONFIG, Home, Ran};

fn python(hermes: &Peer, home: &Home, profile: &str, script: &str, args: &[&str]) -> Ran {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/real/exports").join(script);
    let mut command = hermes.jail(home, hermes.folder().join("bin/python"));
    Ran::from(command.env("HERMES_HOME", home.path(profile)).arg(script).args(args)).exits(0)
}

fn judge(hermes: &Peer, home: &Home, profile: &str, words: &[&str]) -> Value {
    let verdict = python(hermes, home, profile, "judge.py", words).json();
    for word in words {
        assert_eq!(verdict["found"][word].as_array().unwrap().len(), 1, "{word}: {verdict:#}");
    }
    assert_eq!(verdict["drift"], json!([null, null]));
    verdict
}

#[test]
#[ignore = "needs the real programs"]
fn hermes_loads_every_profile_and_finds_old_chats_and_notes() {
    let (hermes, home) = (Peer::named("hermes"), fleet());
    let odd = r#"it's "${HOME}" \n # 值"#;
    append(&home, ".openclaw/.env", &format!("ODD_VALUE=`{odd}`\n"));
    append(&home, &format!("{WORKSPACE}/memory/2026-02-01.md"), "- 供应商合同已经签署。\n");
    home.run(EXPORT).exits(0);
    hermes
        .run(&home, "profile list")
        .exits(0)
        .says("eu.anthropic.claude-sonnet")
        .says("ops")
        .says("research")
        .says("box-7b");
    for (profile, skill, job) in
        [("default", "invoices", "digest"), ("ops", "deploys", "uptime"), ("research", "papers", "reading")]
    {
        hermes.run(&home, &format!("-p {profile} skills list")).exits(0).says(skill).says("weather");
        hermes.run(&home, &format!("-p {profile} cron list --all")).exits(0).says(job);
    }
    hermes.run(&home, "sessions list").exits(0).says("agent:main:main");
    hermes.run(&home, "mcp list").exits(0).says("files").says("events");

    let main = judge(&hermes, &home, ".hermes", &["note1st", "note60th", "lighthouse", "供应商合同"]);
    assert_eq!(main["cwd"], home.path(".hermes/workspace").to_str().unwrap());
    assert_eq!(main["versions"][0], main["versions"][1]);
    assert_eq!(main["runtime"]["base_url"], "https://bedrock-runtime.eu-west-1.amazonaws.com");
    assert_eq!(
        main["chats"],
        json!({ "telegram": [["user", "Tell me about the lighthouse.\n\nAre you there?"], ["assistant", "Yes."]] })
    );
    assert!(main["memory"].as_array().unwrap().contains(&json!("Likes short answers.")));
    assert_eq!(main["odd"], odd);
    for job in [&main["jobs"]["digest"], &main["jobs"]["renewal"]] {
        assert_eq!((&job["ours"], &job["to"][0]["chat_id"]), (&job["theirs"], &json!("1001")));
    }
    let ops = judge(&hermes, &home, ".hermes/profiles/ops", &["firewall"]);
    assert_eq!(
        (&ops["runtime"]["provider"], &ops["runtime"]["api_key"]),
        (&json!("anthropic"), &json!("made-up-secret-anthropic"))
    );
    let research = judge(&hermes, &home, ".hermes/profiles/research", &["glaciers"]);
    assert_eq!(
        (&research["runtime"]["base_url"], &research["runtime"]["api_key"]),
        (&json!("http://box.invalid/v1"), &json!("made-up-secret-box"))
    );
    assert_eq!(research["chats"]["whatsapp"].as_array().unwrap().len(), 2);

    // Hermes has now made the database its own, with its search index and its routing table.
    home.run("export hermes --verify").exits(0);
    home.run(EXPORT).exits(0).says("Up to date");
    append(&home, MAIN_TRANSCRIPT, &(message("user", "And the harbour?") + &message("assistant", "Closed.")));
    home.run(EXPORT).exits(0).never_says("conflict");
    let main = judge(&hermes, &home, ".hermes", &["harbour", "lighthouse", "note1st"]);
    assert_eq!(main["chats"]["telegram"].as_array().unwrap().len(), 4);
}

#[test]
#[ignore = "needs the real programs"]
fn a_job_from_another_zone_keeps_its_clock_all_year() {
    let (hermes, home) = (Peer::named("hermes"), fleet());
    home.run(EXPORT).exits(0);
    let job = &home.read_json(".hermes/cron/jobs.json")["jobs"][1];
    let gate = home.path(".hermes/scripts").join(job["script"].as_str().unwrap());
    let args = [job["schedule"]["expr"].as_str().unwrap(), "Asia/Shanghai", gate.to_str().unwrap()];
    assert_eq!(python(&hermes, &home, ".hermes", "firings.py", &args).stdout, "Mon 09:30\n".repeat(52));
    let by_hermes = format!("from cron.scheduler import _run_job_script as run; print(run({}))", job["script"]);
    Ran::from(hermes.jail(&home, hermes.folder().join("bin/python")).args(["-c", &by_hermes]))
        .exits(0)
        .says("(True, '{\"wakeAgent\": ");
}

#[test]
#[ignore = "needs the real programs"]
fn a_profile_that_hermes_made_takes_the_export_without_a_conflict() {
    let (hermes, home) = (Peer::named("hermes"), fleet());
    hermes.run(&home, "profile create ops --no-alias --no-skills").exits(0);
    hermes.run(&home, "-p ops config set terminal.timeout 45").exits(0);
    hermes.run(&home, "-p ops sessions list").exits(0);
    home.run(&format!("{EXPORT} --agent ops")).exits(0).never_says("conflict");
    assert_eq!(
        judge(&hermes, &home, ".hermes/profiles/ops", &["firewall"])["chats"]["telegram"].as_array().unwrap().len(),
        2
    );
    assert_eq!(yaml(&home, ".hermes/profiles/ops/config.yaml")["terminal"]["timeout"], 45);
}

#[test]
#[ignore = "needs the real programs"]
fn we_carry_all_that_hermes_own_command_does_and_find_its_traps() {
    let (hermes, home) = (Peer::named("hermes"), fleet());
    hermes.run(&home, "claw migrate --preset full --migrate-secrets --overwrite --yes").exits(0);
    home.run(&format!("{EXPORT} --to ours")).exits(0);
    let live =
        |folder: &str, text: &str| holding(&home, folder, text).iter().any(|file| !file.starts_with("migration/"));
    // Each row of the comparison in the manual: what stands for it, and whether Hermes's command puts it to use.
    for (text, is_theirs_too) in [
        ("You are the main agent", true),
        ("files its invoices", true),
        ("Likes short answers", true),
        ("Handle the invoices", true),
        ("Look up the forecast", true),
        ("events.invalid", true),
        ("box.invalid", true),
        ("made-up-secret-telegram-main", true),
        ("made-up-secret-anthropic", true),
        ("made-up-secret-openrouter", true),
        ("+15555550100", true),
        ("note1st", true),
        ("note60th", false),
        ("You are the ops agent", false),
        ("You are the research agent", false),
        ("Pinch", false),
        ("Check the ledger", false),
        ("Do the digest task", false),
        ("lighthouse", false),
        ("made-up-secret-whatsapp", false),
        ("made-up-secret-bedrock", false),
        ("deepseek/deepseek-chat", false),
        ("TELEGRAM_HOME_CHANNEL", false),
    ] {
        assert_eq!((live("ours", text), live(".hermes", text)), (true, is_theirs_too), "{text}");
    }
    let verdict = home.run("export hermes --verify").exits(1);
    ["hermes/model", "hermes/home-channel", "hermes/daily-notes", "hermes/working-folder"]
        .into_iter()
        .fold(verdict, Ran::says);
}

#[test]
#[ignore = "needs the real programs"]
fn a_home_that_openclaw_moved_into_sqlite_exports_the_same() {
    let (openclaw, home) = (Peer::openclaw("2026.9.6"), fleet());
    // These would make its doctor fetch plugins.
    let mut config = home.config();
    config["channels"].as_object_mut().unwrap().shift_remove("whatsapp");
    config["bindings"].as_array_mut().unwrap().pop();
    config["models"]["providers"].as_object_mut().unwrap().shift_remove("amazon-bedrock");
    config["agents"]["defaults"]["model"] = "anthropic/claude-sonnet-4-6".into();
    home.write(CONFIG, config.to_string());
    home.write(format!("{WORKSPACE}/HEARTBEAT.md"), "- Look at the inbox.\n");
    home.run(&format!("{EXPORT} --to before")).exits(0);
    let mut doctor = openclaw.jail(&home, openclaw.launcher());
    doctor.args(["doctor", "--fix", "--non-interactive"]).env("npm_config_offline", "true").output().unwrap();
    // It keeps the imported transcripts until a plugin is installed. Without them, only SQLite can answer.
    std::fs::remove_dir_all(home.path(".openclaw/agents/main/sessions")).unwrap();
    for gone in ["cron/jobs.json", "agents/main/agent/auth-profiles.json", "workspace/HEARTBEAT.md"] {
        assert!(!home.path(".openclaw").join(gone).exists(), "{gone}");
    }
    home.run(&format!("{EXPORT} --to after")).exits(0);
    let essence = |root: &str| {
        let jobs = home.read_json(format!("{root}/cron/jobs.json"))["jobs"].as_array().unwrap().clone();
        let schedules: BTreeSet<_> = jobs.iter().map(|job| job["schedule"].to_string()).collect();
        let chats = query(&home, &format!("{root}/state.db"), "SELECT content FROM messages ORDER BY content");
        let files =
            ["sessions/sessions.json", "workspace/HEARTBEAT.md"].map(|file| home.read(format!("{root}/{file}")));
        (schedules, chats, files)
    };
    assert_eq!(essence("after"), essence("before"));
    assert!(home.read("before/.env").lines().all(|line| home.read("after/.env").contains(line)));
}

#[test]
#[ignore = "needs the real programs"]
fn no_template_text_of_any_release_becomes_a_memory() {
    for release in RELEASES {
        let home = Peer::openclaw(release).onboarded();
        let report =
            home.run("export starchild --json").exits(0).never_says("sk-ant-made-up").says("ANTHROPIC_API_KEY").json();
        let targets = report["items"].as_array().unwrap().iter().filter_map(|item| item["target"].as_str());
        let mut targets: Vec<_> = targets.collect();
        targets.dedup();
        assert_eq!(targets, ["identity/soul.md", "env/keys.json", "user/settings.json"], "{release}");
        home.run(EXPORT).exits(0).never_says("HEARTBEAT");
        assert!(
            !home.path(".hermes/memories/USER.md").exists() && !home.path(".hermes/state.db").exists(),
            "{release}"
        );
        assert!(home.read(".hermes/.env").contains("ANTHROPIC_API_KEY=sk-ant-made-up"), "{release}");
    }
}
