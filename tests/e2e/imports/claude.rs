use serde_json::json;

use super::{archived, item, moving_in, workspace};
use crate::support::{CONFIG, Ran};

#[test]
fn imports_a_home() {
    let home = moving_in();
    home.chmod(".claude/skills/pdf-tools/scripts/split.sh", 0o755);
    home.write("dotfiles/linked/SKILL.md", "---\ndescription: Linked\n---\n");
    home.link(".claude/skills/linked", "../../dotfiles/linked");
    let ran = home.run("migrate apply claude --yes --json").exits(0);

    let user = home.read(workspace("USER.md"));
    assert!(user.contains("Answer briefly.") && user.contains("British English"), "{user}");
    assert_eq!(
        home.config()["mcp"]["servers"],
        json!({
            "notes": {
                "command": "true",
                "args": ["--token", "${MCP_NOTES_TOKEN}"],
                "env": { "NOTES_KEY": "${MCP_NOTES_NOTES_KEY}", "NOTES_DIR": "/srv/notes" },
            },
            "tracker": {
                "url": "http://127.0.0.1:9/mcp?key=${MCP_TRACKER_URL}",
                "transport": "streamable-http",
                "headers": { "X-Team": "${MCP_TRACKER_X_TEAM}" },
            },
            "clock": { "command": "true" },
        })
    );
    assert_eq!(home.mode(workspace("skills/pdf-tools/scripts/split.sh")), 0o700);
    assert!(
        !home.path(workspace("skills/linked")).is_symlink() && home.path(workspace("skills/linked/SKILL.md")).exists()
    );
    assert!(home.read(workspace("skills/bare/SKILL.md")).starts_with("---\ndescription: \"Tidy a table.\"\n---\n"));
    assert_eq!(home.read(workspace("memory/imports/claude-code/code-shop/MEMORY.md")), "The shop opens at nine.\n");

    assert!(archived(&ran, "home:agents").join("tester.md").exists());
    assert!(home.read(archived(&ran, "settings.json")).contains("say done"));
    assert_eq!(item(&ran, "manual:other-files")["details"]["names"], json!(["statsig"]));
    for listed in ["hooks:settings.json", "permissions:settings.json", "settings.json", "credentials", "other-files"] {
        assert_eq!(item(&ran, &format!("manual:{listed}"))["status"], "skipped");
    }
    assert!(!home.read(CONFIG).contains("say done") && !home.read(CONFIG).contains("Bash"));
}

#[test]
fn commands_become_skills_that_only_a_person_starts() {
    let home = moving_in();
    home.run("migrate apply claude --yes").exits(0);
    for (name, description) in
        [("review", "Review a pull request"), ("git-tag", "Tag release $1."), ("日报", "写今天的日报。")]
    {
        let skill = home.read(workspace(&format!("skills/claude-command-{name}/SKILL.md")));
        let front = format!(
            "---\nname: \"claude-command-{name}\"\ndescription: \"{description}\"\ndisable-model-invocation: true\n---\n"
        );
        assert!(skill.starts_with(&front) && !skill.contains("allowed-tools"), "{skill}");
    }
}

#[test]
fn imports_one_project_and_nothing_of_the_home() {
    let home = moving_in();
    let shop = home.path("shop").display().to_string();
    let entry = json!({ "mcpServers": { "db": { "command": "./db" } }, "disabledMcpjsonServers": ["events"] });
    home.write(".claude.json", json!({ "projects": { &shop: entry } }).to_string());
    home.run("migrate plan claude").says("Not selected").says("a project is imported on its own");

    let ran = home.run("migrate apply claude --yes --json --from shop").exits(0);
    let agents = home.read(workspace("AGENTS.md"));
    assert!(agents.contains("Prices are in cents.") && agents.contains("Never deploy") && !agents.contains("sandbox"));
    assert!(archived(&ran, "CLAUDE.local.md").is_file() && !home.path(workspace("USER.md")).exists());
    assert_eq!(
        home.config()["mcp"]["servers"],
        json!({
            "db": { "command": "./db", "cwd": shop },
            "browser": { "command": "true", "env": { "LEVEL": "info" }, "cwd": shop },
            "events": { "url": "http://127.0.0.1:9/events", "transport": "sse", "enabled": false },
        })
    );
}

#[test]
fn servers_of_one_name_are_merged_if_equal_and_else_both_kept() {
    let home = moving_in();
    for (folder, command) in [("Library/Application Support", "true"), ("AppData/Roaming", "other")] {
        let config = json!({ "mcpServers": { "clock": { "command": command } } });
        home.write(
            format!("{folder}/Claude/claude_desktop_config.json"),
            format!("\u{feff}{config:#}").replace('\n', "\r\n"),
        );
    }
    home.run("migrate apply claude --yes").exits(0).says("it is the same server as");
    let servers = &home.config()["mcp"]["servers"];
    assert_eq!((&servers["clock"]["command"], &servers["clock-2"]["command"]), (&json!("true"), &json!("other")));
}

#[test]
fn changed_instructions_replace_their_earlier_copy_only_when_asked() {
    let home = moving_in();
    home.run("migrate apply claude --yes").exits(0);
    home.write(".claude/style.md", "Write in Scots.\n@CLAUDE.md\n");
    home.run("migrate apply claude --yes").exits(1).says("In conflict");
    home.run("migrate apply claude --yes --overwrite").exits(0).says("+Write in Scots.");
    let user = home.read(workspace("USER.md"));
    assert!(user.matches("Answer briefly.").count() == 1 && !user.contains("British"), "{user}");
}

#[test]
fn follows_claude_config_dir() {
    let home = moving_in();
    home.write("second/CLAUDE.md", "Second account.");
    Ran::from(home.command("migrate apply claude --yes").env("CLAUDE_CONFIG_DIR", "~/second")).exits(0);
    assert!(home.read(workspace("USER.md")).contains("Second account."));
}

#[test]
fn a_variable_that_the_server_itself_expands_is_left_to_it() {
    let home = moving_in();
    let args = ["mcp-remote", "--header", "Authorization:${AUTH_HEADER}"];
    let server = json!({ "command": "npx", "args": args, "env": { "AUTH_HEADER": "Bearer abc" } });
    home.write(".claude.json", json!({ "mcpServers": { "far": server } }).to_string());
    let ran = home.run("migrate apply claude --yes --json").exits(0);
    assert_eq!(home.config()["mcp"]["servers"]["far"]["args"][2], "Authorization:$${AUTH_HEADER}");
    assert_eq!(ran.json()["metadata"]["variablesToSet"], json!(["MCP_FAR_AUTH_HEADER"]));
}

#[test]
fn instructions_longer_than_openclaw_loads_arrive_whole_with_a_warning() {
    let home = moving_in();
    home.run("migrate plan claude").never_says("characters");
    home.write(".claude/CLAUDE.md", "Be brief.\n".repeat(500));
    home.run("migrate plan claude --release 2026.6.35").never_says("characters");
    home.run("migrate apply claude --yes").exits(0).says("of which OpenClaw loads 4000");
    assert_eq!(home.read(workspace("USER.md")).matches("Be brief.").count(), 500);
}

#[test]
fn a_project_that_is_the_workspace_does_not_import_its_own_agents_file() {
    let home = moving_in();
    home.write(workspace("CLAUDE.md"), "@AGENTS.md\nUse tabs.\n");
    home.write(workspace("AGENTS.md"), "Mine.\n");
    for _ in 0..2 {
        home.run("migrate apply claude --yes --from .openclaw/workspace").exits(0);
    }
    assert_eq!(home.read(workspace("AGENTS.md")).matches("Mine.").count(), 1);
}

#[test]
fn a_skill_with_a_database_is_imported_once() {
    let home = moving_in();
    let database = rusqlite::Connection::open(home.path(".claude/skills/bare/index.db")).unwrap();
    database.execute_batch("CREATE TABLE t (x); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2);").unwrap();
    home.run("migrate apply claude --yes").exits(0);
    home.run("migrate apply claude --yes").exits(0).says("There is nothing to import");
}
