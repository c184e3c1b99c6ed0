//! The bundle, as the system's `tar` unpacks it.

use serde_json::{Value, json};

use super::fleet::*;
use crate::support::{Home, Ran};

pub const BUNDLE: &str = "migration-bundle.tar.gz";

pub fn tar(home: &Home, args: &str) -> String {
    Ran::from(
        home.program("/bin/sh")
            .env("PATH", "/usr/bin:/bin")
            .env("LANG", "C.UTF-8")
            .args(["-c", &format!("tar {args}")]),
    )
    .exits(0)
    .stdout
}

/// Exports, unpacks into `out/`, and has the guard agree.
fn unpacked(home: &Home, flags: &str) -> Ran {
    let ran = home.run(&format!("export starchild {flags}")).exits(0).never_says(SECRET);
    home.mkdir("out");
    tar(home, &format!("xzf {BUNDLE} -C out"));
    home.run("export starchild --check-relay").exits(0).says("May be uploaded");
    ran
}

fn entries(home: &Home, file: &str) -> Value {
    home.read_json(format!("out/memory/{file}.json"))["entries"].clone()
}

#[test]
fn every_member_has_the_fields_that_starchild_reads() {
    let home = fleet();
    unpacked(&home, "").says("daylight saving");
    assert!(tar(&home, &format!("tzf {BUNDLE}")).lines().all(|name| name.starts_with("./")));
    let manifest = home.read_json("out/manifest.json");
    assert_eq!((&manifest["version"], &manifest["source"]), (&json!("1.0"), &json!("openclaw")));
    assert!(
        manifest["created_at"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok()
            && manifest["description"].is_string()
    );
    assert_eq!(entries(&home, "agent"), json!(["The main agent files its invoices on the 5th."]));
    assert_eq!(entries(&home, "user"), json!(["Language: Chinese", "Likes short answers."]));
    assert_eq!(
        home.read_json("out/identity/profile.json"),
        json!({ "name": "Pinch", "vibe": "dry, exact", "emoji": "🦀", "creature": "crab" })
    );
    assert_eq!(home.read("out/identity/soul.md"), "# Soul\n\nYou are the main agent. Be direct.\n");
    assert_eq!(
        home.read_json("out/user/settings.json"),
        json!({ "name": "Alice", "what_to_call": "Boss", "timezone": "Asia/Shanghai", "language": "zh-CN" })
    );
    let tasks = home.read_json("out/tasks/tasks.json")["tasks"].clone();
    assert_eq!(
        tasks[0],
        json!({ "title": "digest", "schedule": "0 23 * * 0-4", "description": "Do the digest task.", "channels": ["tg"] })
    );
    assert!(["30 13 * * 1", "30 14 * * 1"].contains(&tasks[1]["schedule"].as_str().unwrap()));
    assert!(tasks[2]["schedule"].as_str().unwrap().starts_with("in "));
    let keys = home.read_json("out/env/keys.json")["keys"].as_array().unwrap().clone();
    assert!(keys.contains(
        &json!({ "key": "AWS_BEARER_TOKEN_BEDROCK", "label": "API key for amazon-bedrock", "required": true })
    ));
    assert!(keys.contains(
        &json!({ "key": "TELEGRAM_BOT_TOKEN", "label": "Login of the telegram channel", "required": false })
    ));
    assert_eq!(home.path("out/files/memory").read_dir().unwrap().count(), 60);
    assert!(home.path("out/files/skills/invoices/SKILL.md").exists() && !home.path("out/files/scripts").exists());
}

#[test]
fn intervals_are_kept_and_paused_jobs_are_not_switched_on() {
    let home = fleet();
    unpacked(&home, "--agent ops");
    assert_eq!(home.read_json("out/tasks/tasks.json")["tasks"][0]["schedule"], "every 30 minutes");
    let home = fleet();
    unpacked(&home, "--agent research");
    assert_eq!(holding(&home, "out", "reading task"), ["files/openclaw/paused-tasks.json"]);
}

#[test]
fn memory_is_short_entries_without_repeats_however_it_was_saved() {
    let memory = "# MEMORY.md\n\n## Shop\n\n- Opens at nine. Closes at five. Is shut on Sunday. Has two tills.\n- Use pnpm.\n- use pnpm\n\n```sh\nmake deploy\n```\n";
    for saved in [memory.to_owned(), format!("\u{feff}{}", memory.replace('\n', "\r\n"))] {
        let home = fleet();
        home.write(format!("{WORKSPACE}/MEMORY.md"), saved);
        unpacked(&home, "");
        assert_eq!(
            entries(&home, "agent"),
            json!([
                "Shop: Opens at nine. Closes at five.",
                "Shop: Is shut on Sunday. Has two tills.",
                "Shop: Use pnpm."
            ])
        );
        assert_eq!(holding(&home, "out", "make deploy"), ["files/openclaw/memory-snippets.md"]);
    }
}

#[test]
fn a_long_soul_is_cut_at_fifty_lines_and_loses_none() {
    let home = fleet();
    home.write(format!("{WORKSPACE}/SOUL.md"), (1..=120).map(|n| format!("- Rule {n}.\n")).collect::<String>());
    unpacked(&home, "");
    let soul = home.read("out/identity/soul.md");
    assert_eq!(soul.lines().count(), 50);
    assert_eq!((soul + &home.read("out/files/openclaw/soul-continued.md")).matches("- Rule").count(), 120);
}

#[test]
fn secrets_stay_out_of_every_member() {
    let home = fleet();
    let pasted = "made-up-secret-anthropic and ghp_0123456789abcdefghijABCDEFGHIJ012345";
    for file in
        ["MEMORY.md", "USER.md", "SOUL.md", "memory/2026-01-01.md", "scripts/report.py", "skills/invoices/SKILL.md"]
    {
        append(
            &home,
            &format!("{WORKSPACE}/{file}"),
            &format!("\n- I use {pasted} here.\n- Wifi password: made-up-secret9\n"),
        );
    }
    home.write(".openclaw/cron/jobs.json", home.read(".openclaw/cron/jobs.json").replace("digest task", pasted));
    home.write(format!("{WORKSPACE}/scripts/.env"), "X=made-up-secret-unknown\n");
    home.write(format!("{WORKSPACE}/scripts/cache.bin"), format!("\0\0{pasted}"));
    home.write(format!("{WORKSPACE}/.git/HEAD"), SECRET);
    tar(&home, &format!("czf {WORKSPACE}/scripts/old.tgz .openclaw/.env"));
    let ran = unpacked(&home, &format!("--json --file {WORKSPACE}"));
    assert_eq!((holding(&home, "out", SECRET), holding(&home, "out", "ghp_")), (vec![], vec![]));
    assert_eq!(["scripts/.env", "cache.bin", "old.tgz"].map(|name| status(&ran, "main", name)), ["withheld"; 3]);
    assert!(home.read("out/files/scripts/report.py").starts_with("print(\"report\")\n\n- I use ****"));
}

#[test]
fn named_files_keep_their_folders_modes_and_names() {
    let home = fleet();
    let long = format!("scripts/{}/报告.txt", "folder".repeat(30));
    home.write(format!("{WORKSPACE}/{long}"), "long");
    home.write(format!("{WORKSPACE}/scripts/a..b"), "");
    home.chmod(format!("{WORKSPACE}/scripts/report.py"), 0o700);
    home.write("dashboard.html", "<p>");
    unpacked(&home, "--file scripts --file dashboard.html").says("`..` in a name");
    assert_eq!(
        (home.read(format!("out/files/{long}")), home.read("out/files/dashboard.html")),
        ("long".into(), "<p>".into())
    );
    assert_ne!(home.mode("out/files/scripts/report.py") & 0o100, 0);
    home.run("export starchild --file missing").exits(2).says("neither in this folder nor in the agent's workspace");
}

#[test]
fn it_previews_repeats_and_undoes_like_any_repair() {
    let home = fleet();
    let before = home.users_tree();
    home.run("export starchild --dry-run --agent ops").exits(0).says("Nothing was written");
    assert_eq!(home.users_tree(), before);
    home.run("export starchild --agent ops").exits(0);
    assert_eq!(home.mode(BUNDLE), 0o600);
    home.run("export starchild --agent ops").exits(0).says("Up to date");
    home.run("undo").exits(0);
    home.run("export starchild --output research/SOUL.md").exits(2).says("is not a bundle");
    assert_eq!(home.users_tree(), before);
}

#[test]
fn an_archive_that_is_no_bundle_is_not_replaced() {
    let home = fleet();
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    archive.append_path_with_name(home.write("letter.txt", "Dear all"), "letter.txt").unwrap();
    home.write("backup.tar.gz", archive.into_inner().unwrap().finish().unwrap());
    let before = home.tree();
    home.run("export starchild --output backup.tar.gz").exits(2).says("is not a bundle");
    assert_eq!(home.tree(), before);
}

#[test]
fn a_channels_keys_stay_even_when_their_folder_is_named() {
    let ran = fleet().run("export starchild --json --file .openclaw/credentials/whatsapp").exits(0);
    assert_eq!(status(&ran, "main", "pre-key-1.json"), "withheld");
}

#[test]
fn only_the_users_own_name_becomes_a_setting() {
    let home = fleet();
    home.write(format!("{WORKSPACE}/USER.md"), "Name: Alice\nTimezone: UTC\n\n## Dog\n\n- Name: Rex\n");
    let ran = home.run("export starchild --json").exits(0);
    assert_eq!([status(&ran, "main", "name Alice"), status(&ran, "main", "USER.md, 1 entry")], ["carried"; 2]);
}
