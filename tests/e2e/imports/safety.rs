//! What holds for every provider.

use std::path::Path;

use serde_json::json;

use super::{ENV, SECRET, item, moving_in, workspace};
use crate::support::{CONFIG, Home, Tree};

const PROVIDERS: [&str; 3] = ["claude", "codex", "hermes"];

fn sources(home: &Home) -> Tree {
    home.tree().into_iter().filter(|(path, _)| !path.starts_with(".openclaw")).collect()
}

#[test]
fn an_import_leaves_its_source_alone_adds_nothing_twice_and_can_be_undone() {
    for provider in PROVIDERS {
        let home = moving_in();
        home.write(workspace("USER.md"), "Mine.\r\n");
        let (before, source) = (home.users_tree(), sources(&home));
        let import = format!("migrate apply {provider} --yes --include-secrets --json");

        let report = home.run(&import).exits(0).never_says(SECRET).json();
        assert_eq!(sources(&home), source, "{provider}");
        assert!(home.read(CONFIG).contains("// mine") && home.read(workspace("USER.md")).starts_with("Mine.\r\n"));
        for item in report["items"].as_array().unwrap() {
            assert!(
                item["status"] == "migrated" || item["status"] == "skipped" && item["reason"].is_string(),
                "{item}"
            );
        }
        for name in ["report.json", "summary.md"] {
            let file = Path::new(report["reportDir"].as_str().unwrap()).join(name);
            assert!(home.read(&file).contains("skill:") && !home.read(&file).contains(SECRET));
            assert_eq!((home.mode(&file), home.mode(file.parent().unwrap())), (0o600, 0o700));
        }

        let imported = home.tree();
        assert_eq!(home.run(&import).exits(0).json()["summary"]["migrated"], 0);
        assert_eq!(home.tree(), imported, "{provider}");
        home.run("undo").exits(0);
        assert_eq!(home.users_tree(), before, "{provider}");
    }
}

#[test]
fn nothing_is_written_or_shown_of_secrets_without_a_yes() {
    let home = moving_in();
    let before = home.tree();
    for provider in PROVIDERS {
        for form in ["plan X --yes", "X", "X --dry-run --yes --include-secrets", "X --json", "apply X --json"] {
            home.run(&format!("migrate {}", form.replace('X', provider))).exits(0).says("skill:").never_says(SECRET);
        }
    }
    home.run("migrate apply claude").exits(2).says("needs --yes");
    home.run("migrate --dry-run apply claude --yes").exits(2).says("migrate plan");
    home.run("migrate apply claude --yes --no-backup").exits(2).says("--force");
    home.run("migrate claude --yes --skill nope").exits(2).says("skill:pdf-tools");
    home.run("migrate claude --yes --agent nobody").exits(2).says("main");
    home.run("migrate hermes --yes --from nowhere").exits(2).says("found nothing of Hermes");
    home.run("migrate hermes --yes --verify-plugin-apps").exits(2);
    home.run("migrate cursor").exits(2).says("claude, codex, hermes");
    assert_eq!(home.tree(), before);
}

#[test]
fn without_consent_no_secret_reaches_the_install() {
    let home = moving_in();
    home.write(".claude/skills/pdf-tools/.env", format!("PDF_KEY={SECRET}\n"));
    home.write(".claude/skills/pdf-tools/.env.local", format!("PDF_KEY={SECRET}\n"));
    home.run("migrate apply claude --yes").exits(0).never_says(SECRET).says("MCP_NOTES_NOTES_KEY");
    home.run("migrate apply hermes --yes").exits(0).never_says(SECRET).says("WIKI_TOKEN");
    home.run("migrate apply codex --yes --item config:mcp-server:docs").exits(0).never_says(SECRET);
    let is_live = |path: &Path| path.starts_with(".openclaw") && !path.iter().any(|part| part == "archive");
    for (path, content) in home.tree().iter().filter(|(path, _)| is_live(path)) {
        assert!(!content.contains(SECRET), "{}", path.display());
    }

    // Consent given later fills in the variables, and meets no conflict.
    let config = home.read(CONFIG);
    home.run("migrate apply claude --yes --include-secrets").exits(0).never_says(SECRET);
    assert!(home.read(ENV).contains("MCP_NOTES_NOTES_KEY=made-up-secret-notes\n"));
    assert!(home.path(workspace("skills/pdf-tools/.env")).exists());
    assert_eq!((home.read(CONFIG), home.mode(ENV)), (config, 0o600));
}

#[test]
fn a_conflict_stops_everything_until_it_is_overwritten_or_left_out() {
    let home = moving_in();
    home.write(workspace("skills/pdf-tools/SKILL.md"), "Mine.");
    home.write(workspace("skills/pdf-tools/old.txt"), "Mine too.");
    let before = home.users_tree();
    let stopped = home.run("migrate apply claude --yes --json").exits(1);
    assert_eq!(item(&stopped, "skill:pdf-tools")["status"], "conflict");
    assert_eq!(home.users_tree(), before);

    home.run("migrate apply claude --yes --overwrite").exits(0);
    assert!(home.read(workspace("skills/pdf-tools/SKILL.md")).contains("Split and merge"));
    assert!(!home.path(workspace("skills/pdf-tools/old.txt")).exists());
    home.run("undo").exits(0);
    assert_eq!(home.users_tree(), before);

    home.run("migrate --no-backup apply claude --yes --force --skill bare").exits(0);
    assert_eq!(home.read(workspace("skills/pdf-tools/SKILL.md")), "Mine.");
    assert!(home.path(workspace("skills/bare/SKILL.md")).exists());
}

#[test]
fn a_file_that_cannot_be_read_fails_its_item_only() {
    let home = moving_in();
    home.write(".claude/commands/review.md", b"caf\xe9");
    home.write(".claude.json", "{ \"mcpServers\": ");
    nix::unistd::mkfifo(&home.mkdir(".claude/skills/stuck").join("SKILL.md"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    let ran =
        home.run("migrate apply claude --yes --json").exits(1).says("not UTF-8").says("not valid JSON").says("pipe");
    assert_eq!(ran.json()["summary"]["errors"], 3);
    for id in ["skill:pdf-tools", "memory:user-CLAUDE.md", "config:mcp-server:desktop:clock"] {
        assert_eq!(item(&ran, id)["status"], "migrated");
    }
}

#[test]
fn a_write_that_fails_is_rolled_back_and_the_rest_arrives() {
    let home = moving_in();
    home.write(".hermes/state.db", [b"SQLite format 3\0".as_slice(), &[7; 4096]].concat());
    let ran = home.run("migrate apply hermes --yes --json").exits(1);
    assert_eq!(item(&ran, "archive:state.db")["status"], "error");
    assert_eq!(ran.json()["summary"]["errors"], 1);
    assert!(!super::archived(&ran, "state.db").exists() && home.path(workspace("SOUL.md")).exists());
}

#[test]
fn names_and_links_reach_nothing_outside_the_workspace() {
    let home = moving_in();
    let key = home.write(".ssh/id_test", SECRET);
    home.write(".claude/skills/odd \x1b[2J name/SKILL.md", "---\nname: ../../escape\ndescription: Odd\n---\n");
    home.link(".claude/skills/bare/key", &key);
    home.link(".claude/skills/bare/loop", ".");
    home.link(".claude/skills/thief/SKILL.md", &key);
    home.link(".claude/commands/key.md", &key);
    home.write(".claude/style.md", "@~/.ssh/id_test\n");
    home.link(workspace("skills/pdf-tools"), home.mkdir("elsewhere"));
    home.link(workspace("skills/claude-command-review/SKILL.md"), home.path("elsewhere/dangling"));
    let outside = sources(&home);

    let ran = home.run("migrate apply claude --yes --overwrite").exits(1).never_says("\x1b");
    ran.says("leads out of the workspace").says("Not copied").says("only prose is copied");
    assert_eq!(sources(&home), outside);
    assert!(home.path(workspace("skills/odd-2j-name/SKILL.md")).exists());
    assert!(home.tree().iter().all(|(path, content)| !path.starts_with(".openclaw") || !content.contains(SECRET)));
}

#[test]
fn what_the_release_has_no_place_for_is_skipped_with_that_reason() {
    let home = moving_in();
    let ran = home.run("migrate apply hermes --yes --json --release 2026.2.12").exits(0);
    assert_eq!(
        item(&ran, "config:mcp-server:files")["reason"],
        "OpenClaw 2026.2.12 has no place for mcp.servers.files"
    );
    assert!(item(&ran, "config:model-provider:lab")["reason"].as_str().unwrap().contains("LAB_API_KEY is unset"));
    assert!(home.config()["mcp"].is_null() && !home.read(CONFIG).contains("${"));
}

#[test]
fn another_agent_gets_its_own_model_and_workspace() {
    let home = moving_in();
    home.write(
        CONFIG,
        "{ agents: { defaults: { model: 'a/b' }, entries: { main: {}, ops: { workspace: '~/ops' } } } }",
    );
    home.run("migrate apply hermes --yes --agent ops").exits(0);
    let agents = &home.config()["agents"];
    assert_eq!(agents["defaults"]["model"], "a/b");
    assert_eq!(agents["entries"]["ops"]["model"]["primary"], "openrouter/anthropic/claude-sonnet-4.6");
    assert_eq!(home.read("ops/SOUL.md"), "Be direct.\n");
}

#[test]
fn the_backup_holds_the_install_as_it_was_and_outlives_an_undo() {
    let home = moving_in();
    let config = home.read(CONFIG);
    let report = home.run("migrate apply claude --yes --json --backup-output backups/").exits(0).json();
    home.run("undo").exits(0);
    let backup = report["backupPath"].as_str().unwrap();
    let unpacked = home.mkdir("unpacked");
    tar::Archive::new(flate2::read::GzDecoder::new(std::fs::File::open(backup).unwrap())).unpack(&unpacked).unwrap();
    assert_eq!(home.read(unpacked.join(home.path(CONFIG).canonicalize().unwrap().strip_prefix("/").unwrap())), config);
    assert_eq!(home.mode(backup), 0o600);
}

#[test]
fn onboarding_starts_an_install_from_nothing() {
    for command in ["onboard --import-from hermes --import-source ~/.hermes", "setup --wizard --import-from hermes"] {
        let home = Home::from_fixture("moving-in");
        home.run("onboard --flow import --yes").exits(2).says("choose one with --import-from");
        home.run(command).exits(0).says("Add --yes");
        assert!(!home.path(".openclaw").exists());
        home.run(&format!("{command} --yes --import-secrets")).exits(0);
        assert_eq!(home.config()["gateway"], json!({ "mode": "local" }));
        assert!(home.read(ENV).contains("OPENROUTER_API_KEY="));
    }
}

#[test]
fn a_target_that_links_to_its_source_is_not_written_through() {
    let home = moving_in();
    home.link(workspace("USER.md"), home.path(".claude/CLAUDE.md"));
    let source = sources(&home);
    home.run("migrate apply claude --yes --overwrite").exits(0);
    assert_eq!(sources(&home), source);
}
