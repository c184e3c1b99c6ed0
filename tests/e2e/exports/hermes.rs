//! What arrives in a new Hermes home.

use serde_json::{Value, json};

use super::fleet::*;
use crate::support::Home;

#[test]
fn without_yes_it_only_previews() {
    let home = fleet();
    let before = home.tree();
    for args in ["export hermes", "export hermes --json", "export hermes --yes --dry-run --include-secrets"] {
        home.run(args).exits(0).says("provider: bedrock").never_says(SECRET);
    }
    assert_eq!(home.tree(), before);
}

#[test]
fn each_agent_becomes_a_profile_with_its_own_workspace() {
    let home = fleet();
    home.run(EXPORT).exits(0).never_says(SECRET);
    for (profile, agent, skill) in [
        (".hermes", "main", "invoices"),
        (".hermes/profiles/ops", "ops", "deploys"),
        (".hermes/profiles/research", "research", "papers"),
    ] {
        let config = yaml(&home, &format!("{profile}/config.yaml"));
        assert_eq!(config["terminal"]["cwd"], home.path(profile).join("workspace").to_str().unwrap());
        assert_eq!(config["timezone"], "Asia/Shanghai");
        assert!(home.read(format!("{profile}/SOUL.md")).contains(&format!("the {agent} agent")));
        assert!(home.read(format!("{profile}/workspace/MEMORY.md")).contains(skill));
        assert!(
            home.read(format!("{profile}/skills/openclaw-imports/{skill}/SKILL.md"))
                .contains("in ${HERMES_SKILL_DIR}.")
        );
        assert!(home.path(profile).join("skills/openclaw-imports/weather/SKILL.md").exists());
    }
    assert!(home.read(".hermes/SOUL.md").contains("- Name: Pinch"));
    assert_eq!(home.read(".hermes/workspace/scripts/report.py"), "print(\"report\")\n");
    home.run("export hermes --verify").exits(0).says("No traps found in 3 profiles");
}

#[test]
fn openclaw_stays_as_it_is_and_a_second_run_changes_nothing_and_undo_removes_all() {
    let home = fleet();
    let before = home.users_tree();
    home.run(EXPORT).exits(0);
    let exported = home.tree();
    assert!(home.users_tree().into_iter().filter(|(path, _)| !path.starts_with(".hermes")).eq(before.clone()));
    home.run(EXPORT).exits(0).says("Up to date");
    assert_eq!(home.tree(), exported);
    home.run("undo").exits(0);
    assert_eq!(home.users_tree(), before);
}

#[test]
fn models_name_their_provider_and_bedrock_agrees_with_its_region() {
    let home = fleet();
    home.run(EXPORT).exits(0);
    let main = yaml(&home, ".hermes/config.yaml");
    assert_eq!(main["model"], json!({ "default": "eu.anthropic.claude-sonnet-4-6", "provider": "bedrock" }));
    assert_eq!(main["bedrock"]["region"], "eu-west-1");
    assert_eq!(main["fallback_providers"], json!([{ "provider": "openrouter", "model": "deepseek/deepseek-chat" }]));
    let research = yaml(&home, ".hermes/profiles/research/config.yaml");
    assert_eq!(research["model"], json!({ "default": "box-7b", "provider": "custom:box" }));
    assert_eq!(research["providers"]["box"]["key_env"], "BOX_API_KEY");
}

#[test]
fn a_model_on_bedrock_mantle_gets_the_endpoint_of_its_region() {
    let home = fleet();
    let model = json!({ "primary": "amazon-bedrock-mantle/gpt-oss-120b", "fallbacks": ["amazon-bedrock-mantle/anthropic.claude-opus-5"] });
    configure(&home, json!({ "agents": { "defaults": { "model": model } } }));
    append(&home, ".openclaw/.env", "AWS_REGION=eu-north-1\n");
    let ran = home.run(&format!("{EXPORT} --agent main --json")).exits(0);
    assert_eq!(status(&ran, "main", "claude-opus-5"), "manual");
    let config = yaml(&home, ".hermes/config.yaml");
    assert_eq!(config["model"], json!({ "default": "gpt-oss-120b", "provider": "custom:amazon-bedrock-mantle" }));
    let endpoint = &config["providers"]["amazon-bedrock-mantle"];
    assert_eq!(endpoint["base_url"], "https://bedrock-mantle.eu-north-1.api.aws/v1");
    assert_eq!(endpoint["key_env"], "AWS_BEARER_TOKEN_BEDROCK");
}

#[test]
fn a_proxys_key_is_not_given_to_the_provider_itself() {
    let home = fleet();
    let proxy = json!({ "baseUrl": "https://proxy.invalid", "api": "anthropic-messages", "headers": { "X-Team-Key": "made-up-secret-header" }, "models": [] });
    configure(&home, json!({ "models": { "providers": { "anthropic": proxy } } }));
    home.run(&format!("{EXPORT} --agent ops")).exits(0);
    let config = yaml(&home, ".hermes/profiles/ops/config.yaml");
    assert_eq!(config["model"]["provider"], "custom:anthropic");
    assert_eq!(config["providers"]["anthropic"]["key_env"], "ANTHROPIC_PROXY_API_KEY");
    assert!(!home.read(".hermes/profiles/ops/.env").contains("ANTHROPIC_API_KEY"));
    assert_eq!(holding(&home, ".hermes", "made-up-secret-header"), ["profiles/ops/.env"]);
}

#[test]
fn secrets_move_only_when_asked_and_only_into_private_files() {
    let home = fleet();
    home.write(format!("{WORKSPACE}/scripts/.env"), "TOKEN=made-up-secret-script\n");
    home.run("export hermes --yes").exits(0).says("--include-secrets carries them");
    assert_eq!(holding(&home, ".hermes", SECRET), [""; 0]);
    assert!(home.read(".hermes/.env").contains("LOG_STYLE=short\n"));

    home.run(&format!("{EXPORT} --agent main")).exits(0);
    assert_eq!(holding(&home, ".hermes", SECRET), [".env", "workspace/scripts/.env"]);
    assert_eq!(holding(&home, ".hermes", "made-up-secret-gateway"), [""; 0]);
    assert_eq!(home.mode(".hermes/.env"), 0o600);
    assert_eq!(
        yaml(&home, ".hermes/config.yaml")["mcp_servers"]["files"]["env"]["FILES_TOKEN"],
        "${MCP_FILES_FILES_TOKEN_SECRET}"
    );
    assert!(home.read(".hermes/.env").contains("MCP_FILES_FILES_TOKEN_SECRET=made-up-secret-mcp\n"));
}

#[test]
fn notes_and_overflow_are_searchable_and_never_crowd_the_prompt() {
    let home = fleet();
    let facts = |file: &str, line: &str| {
        append(&home, file, &(1..=200).map(|n| format!("- {line} {n}, 备注。\n")).collect::<String>())
    };
    facts(&format!("{WORKSPACE}/MEMORY.md"), "Supplier");
    facts(&format!("{WORKSPACE}/USER.md"), "Preference");
    home.run(EXPORT).exits(0);
    let (memory, user) = (home.read(".hermes/memories/MEMORY.md"), home.read(".hermes/memories/USER.md"));
    assert!((2100..=2200).contains(&memory.chars().count()) && (1300..=1375).contains(&user.chars().count()));
    assert!(!memory.contains("Main event") && !user.contains("optional"));
    let stored = query(&home, ".hermes/state.db", "SELECT content FROM messages").concat();
    assert_eq!(stored.matches("Main event").count(), 60);
    for n in 1..=200 {
        assert_ne!(memory.contains(&format!("Supplier {n},")), stored.contains(&format!("Supplier {n},")));
        assert_ne!(user.contains(&format!("Preference {n},")), stored.contains(&format!("Preference {n},")));
    }
}

#[test]
fn chats_continue_under_the_keys_that_hermes_makes() {
    let home = fleet();
    let group = json!({ "sessionId": "group", "updatedAt": 1, "chatType": "group", "lastChannel": "telegram", "lastTo": "telegram:-1005:topic:7" });
    let mut index = home.read_json(".openclaw/agents/main/sessions/sessions.json");
    index["agent:main:telegram:group:-1005:topic:7"] = group;
    home.write(".openclaw/agents/main/sessions/sessions.json", index.to_string());
    home.write(
        ".openclaw/agents/main/sessions/group.jsonl",
        message("user", "Hello all") + &message("toolResult", "42"),
    );
    home.write(".openclaw/agents/main/sessions/unlisted.jsonl", message("user", "An older chat"));
    home.run(EXPORT).exits(0);

    let turns = |profile: &str, key: &str| {
        let map = home.read_json(format!("{profile}/sessions/sessions.json"));
        let sql = format!(
            "SELECT role || ': ' || content FROM messages WHERE session_id = '{}'",
            map[key]["session_id"].as_str().unwrap()
        );
        query(&home, &format!("{profile}/state.db"), &sql)
    };
    assert_eq!(
        turns(".hermes", "agent:main:telegram:dm:1001"),
        ["user: Tell me about the lighthouse.\n\nAre you there?", "assistant: Yes."]
    );
    assert_eq!(
        turns(".hermes", "agent:main:telegram:group:-1005:7"),
        ["user: Hello all", "assistant: [no reply was recorded]"]
    );
    assert_eq!(turns(".hermes/profiles/research", "agent:main:whatsapp:dm:15555550100").len(), 2);
    assert_eq!(yaml(&home, ".hermes/config.yaml")["group_sessions_per_user"], false);
    assert_eq!(holding(&home, ".hermes", "An older chat"), ["state.db"]);
}

#[test]
fn cron_jobs_keep_their_schedule_and_zone() {
    let home = fleet();
    home.run(EXPORT).exits(0);
    let jobs = home.read_json(".hermes/cron/jobs.json")["jobs"].clone();
    assert_eq!((&jobs[0]["schedule"]["expr"], &jobs[0]["deliver"]), (&json!("0 7 * * 1-5"), &json!("telegram:1001")));
    // 9:30 in New York is 21:30 or 22:30 in Shanghai, by the season.
    assert_eq!(jobs[1]["schedule"]["expr"], "30 21,22 * * *");
    let gate = home.read(format!(".hermes/scripts/{}", jobs[1]["script"].as_str().unwrap()));
    assert!(gate.contains("SCHEDULE = \"30 9 * * 1\"\nZONE = \"America/New_York\""));
    assert_eq!(
        (&jobs[2]["schedule"]["run_at"], &jobs[2]["repeat"]["times"]),
        (&json!("2099-01-01T08:00:00+08:00"), &json!(1))
    );
    assert_eq!(home.read_json(".hermes/profiles/ops/cron/jobs.json")["jobs"][0]["schedule"]["minutes"], 30);
    let paused = &home.read_json(".hermes/profiles/research/cron/jobs.json")["jobs"][0];
    assert_eq!((&paused["enabled"], &paused["deliver"]), (&json!(false), &json!("local")));
}

#[test]
fn links_modes_and_nested_workspaces_are_respected() {
    let home = fleet();
    configure(
        &home,
        json!({ "agents": { "list": [{ "id": "main" }, { "id": "test", "workspace": "~/.openclaw/workspace/inner" }] } }),
    );
    home.write(format!("{WORKSPACE}/inner/private.md"), "theirs");
    home.write(format!("{WORKSPACE}/node_modules/x/index.js"), "");
    home.chmod(format!("{WORKSPACE}/scripts/report.py"), 0o755);
    home.link(format!("{WORKSPACE}/scripts/rules"), home.path(WORKSPACE).join("AGENTS.md"));
    home.link(format!("{WORKSPACE}/papers"), "../../research");
    let ran = home.run(&format!("{EXPORT} --json")).exits(0);
    assert_eq!(status(&ran, "main", "node_modules"), "skipped");
    assert_eq!(holding(&home, ".hermes", "theirs"), ["profiles/openclaw-test/workspace/private.md"]);
    assert_eq!(home.mode(".hermes/workspace/scripts/report.py"), 0o755);
    assert_eq!(home.path(".hermes/workspace/scripts/rules").read_link().unwrap().to_str(), Some("../AGENTS.md"));
    assert_eq!(home.path(".hermes/workspace/papers").read_link().unwrap(), home.path("research"));
}

#[test]
fn a_store_that_cannot_be_read_fails_alone() {
    let home = fleet();
    home.write(".openclaw/cron/jobs.json", "{ \"jobs\": [");
    let ran = home.run(&format!("{EXPORT} --json")).exits(1);
    assert_eq!(status(&ran, "main", "cron jobs"), "failed");
    assert!(home.path(".hermes/state.db").exists());
}

#[test]
fn what_cannot_be_read_does_not_pass_for_absent() {
    for (path, name, expected) in [
        (WORKSPACE, "workspace", "failed"),
        (".openclaw/workspace/USER.md", "USER.md", "failed"),
        (".openclaw/skills/weather/SKILL.md", "weather", "skipped"),
    ] {
        let home = fleet();
        std::fs::rename(home.path(path), home.path("put aside")).unwrap();
        home.link(path, home.path("unmounted/disk"));
        for export in ["export hermes --json --agent main", "export starchild --json --dry-run"] {
            assert_eq!(status(&home.run(export), "main", name), expected, "{export}");
        }
    }
}

#[test]
fn what_cannot_be_exported_is_refused_with_its_cause() {
    let home = fleet();
    home.run("export hermes --yes --agent nobody").exits(2).says("the agents are main, ops, research");
    home.run("export hermes --yes --to .openclaw/hermes").exits(2).says("inside OpenClaw's state folder");
    Home::new().run("export hermes --yes").exits(2).says("there is no OpenClaw install");
    Home::with_config("{ a: ").run("export hermes --yes").exits(2).says("clawdoctor --repair");
    assert!(!home.path(".hermes").exists());
}

#[test]
fn the_record_is_three_files_and_remembers_patches_across_an_upgrade() {
    let home = fleet();
    let code = "elsewhere/hermes-agent/gateway/run.py";
    home.write(
        code,
        "x = 1\n# shop-patch:slow-start\n# https://example.org/issues/12\ny = 2  # shop-patch:no-banner\n",
    );
    home.run(&format!("{EXPORT} --agent main --to elsewhere")).exits(0);
    let record = |name| home.read(format!("elsewhere/migration/clawdoctor/{name}.md"));
    assert_eq!(home.path("elsewhere/migration/clawdoctor").read_dir().unwrap().count(), 3);
    assert!(record("decisions").contains("| notes | 60 notes | carried | state.db |"));
    assert!(record("runbook").contains("hermes -p default gateway start"));
    assert!(record("patches").contains("run.py:2 | https://example.org/issues/12 | in place |"));
    assert!(record("patches").contains("- [ ] `shop-patch:no-banner` in"));

    home.write(code, "x = 1\n");
    home.run("export hermes --verify --to elsewhere").exits(1).says("shop-patch:slow-start is no longer in");
    home.run(&format!("{EXPORT} --agent main --to elsewhere")).exits(0);
    assert!(record("patches").contains("issues/12 | gone from the code |"));
}

#[test]
fn a_workspace_that_is_the_state_folder_takes_no_logins_along() {
    let home = fleet();
    configure(&home, json!({ "agents": { "list": [{ "id": "main", "workspace": "~/.openclaw" }] } }));
    home.write(".openclaw/plan.md", "Our plan");
    home.run("export hermes --yes").exits(0);
    assert_eq!(holding(&home, ".hermes", "Our plan"), ["workspace/plan.md"]);
    assert_eq!(holding(&home, ".hermes", SECRET), [""; 0]);
}

#[test]
fn a_job_whose_day_never_comes_is_not_called_carried() {
    let home = fleet();
    let mut store = home.read_json(".openclaw/cron/jobs.json");
    store["jobs"][0]["schedule"]["expr"] = "0 0 30 2 *".into();
    home.write(".openclaw/cron/jobs.json", store.to_string());
    for export in ["export hermes --json", "export starchild --json --dry-run"] {
        assert_eq!(status(&home.run(export).exits(0), "main", "digest"), "skipped");
    }
}

#[test]
fn each_of_many_agents_gets_its_own_account_and_chats() {
    let (home, ids) = (fleet(), (0..20).map(|number| format!("a{number}")));
    let binding = |id| json!({ "agentId": id, "match": { "channel": "telegram", "accountId": id } });
    let account = |id: String| (id.clone(), json!({ "botToken": format!("1:{SECRET}-{id}") }));
    let config = json!({
        "agents": { "list": ids.clone().map(|id| json!({ "id": id })).collect::<Value>() },
        "bindings": ids.clone().map(binding).collect::<Value>(),
        "channels": { "telegram": { "accounts": ids.clone().map(account).collect::<Value>() } },
    });
    configure(&home, config);
    for id in ids.clone() {
        home.write(format!(".openclaw/agents/{id}/sessions/old.jsonl"), message("user", &format!("Hello {id}")));
    }
    home.run(EXPORT).exits(0);
    for id in ids.skip(1) {
        let profile = format!(".hermes/profiles/{id}");
        assert!(home.read(format!("{profile}/.env")).contains(&format!("TELEGRAM_BOT_TOKEN=1:{SECRET}-{id}\n")));
        assert_eq!(
            query(&home, &format!("{profile}/state.db"), "SELECT content FROM messages"),
            [format!("Hello {id}")]
        );
    }
}

#[test]
fn a_huge_note_travels_as_a_file() {
    let home = fleet();
    home.write(format!("{WORKSPACE}/memory/dump.md"), "x".repeat(9 << 20));
    assert_eq!(status(&home.run("export hermes --json --agent main").exits(0), "main", "dump.md"), "archived");
}
