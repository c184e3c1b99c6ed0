use serde_json::{Value, json};

use super::{ENV, SECRET, archived, item, moving_in, workspace};
use crate::support::{CONFIG, Home};

/// The install after importing a Hermes home that holds only this.
fn imported(config: &str, env: &str) -> Home {
    let home = Home::new();
    home.write(".hermes/config.yaml", config);
    home.write(".hermes/.env", env);
    home.run("migrate apply hermes --yes --include-secrets").exits(0);
    home
}

#[test]
fn imports_a_home() {
    let home = moving_in();
    home.write(workspace("MEMORY.md"), "Use pnpm.\n");
    let ran = home.run("migrate apply hermes --yes --include-secrets --json").exits(0);
    let config = home.config();
    let model = json!({ "primary": "openrouter/anthropic/claude-sonnet-4.6", "fallbacks": ["home-box/box-7b"] });
    assert_eq!(config["agents"]["defaults"], json!({ "model": model, "userTimezone": "Asia/Shanghai" }));
    let providers = config["models"]["providers"].as_object().unwrap();
    assert_eq!(Vec::from_iter(providers.keys()), ["lab", "home-box"]);
    assert_eq!(providers["lab"]["apiKey"], "${LAB_API_KEY}");
    assert_eq!(providers["lab"]["models"][0]["contextWindow"], 32000);
    assert_eq!(providers["home-box"]["models"][0]["id"], "box-7b");
    let servers = &config["mcp"]["servers"];
    assert_eq!(
        servers["files"],
        json!({ "command": "true", "env": { "FILES_ROOT": "/srv/files" }, "requestTimeoutMs": 90000 })
    );
    assert_eq!(servers["wiki"]["headers"]["Authorization"], "Bearer ${WIKI_TOKEN}");
    assert_eq!(servers["wiki"]["toolFilter"], json!({ "include": ["search", "resources_list", "resources_read"] }));
    assert_eq!(
        config["skills"]["entries"],
        json!({ "arxiv": { "config": { "topic": "robotics" } }, "old-habit": { "enabled": false } })
    );
    assert_eq!(config["plugins"], json!({ "slots": { "memory": "memory-core" } }));
    assert_eq!(
        home.read(ENV).replace("made-up-secret-", ""),
        "GLM_API_KEY=glm\nHOME_BOX_ENDPOINT_KEY=box\nLAB_API_KEY=lab\nOPENCODE_API_KEY=opencode\n\
         OPENROUTER_API_KEY=openrouter\nWIKI_TOKEN=wiki\nZAI_API_KEY=glm\n"
    );

    let memory = home.read(workspace("MEMORY.md"));
    assert!(memory.contains("Monday") && memory.matches("pnpm").count() == 1 && !memory.contains('§'), "{memory}");
    assert!(home.path(workspace("skills/arxiv/SKILL.md")).exists() && !home.path(workspace("skills/retired")).exists());
    assert_eq!(item(&ran, "manual:other-variables")["details"]["names"], json!(["TELEGRAM_BOT_TOKEN"]));
    for listed in ["memory-provider:honcho", "profile:work", "other-settings", "skills:.archive"] {
        assert_eq!(item(&ran, &format!("manual:{listed}"))["status"], "skipped");
    }
}

#[test]
fn every_supported_key_arrives() {
    let prefixes = "AI_GATEWAY ALIBABA ANTHROPIC ARCEEAI CEREBRAS CHUTES CLOUDFLARE_AI_GATEWAY DASHSCOPE DEEPINFRA DEEPSEEK \
        FIREWORKS GEMINI GLM GOOGLE GROQ KILOCODE KIMICODE KIMI MINIMAX MINIMAX_CODING MISTRAL MODELSTUDIO MOONSHOT NVIDIA \
        OPENAI OPENCODE OPENCODE_GO OPENCODE_ZEN OPENROUTER QIANFAN QWEN TOGETHER VENICE XAI XIAOMI ZAI Z_AI";
    let keys = prefixes.split(' ').map(|prefix| format!("{prefix}_API_KEY"));
    let tokens = ["COPILOT_GITHUB", "GH", "GITHUB", "HF", "HUGGINGFACE_HUB"].map(|prefix| format!("{prefix}_TOKEN"));
    let mut lines: Vec<_> =
        keys.chain(tokens).enumerate().map(|(number, name)| format!("{name}=value-{number}\n")).collect();
    let home = imported("", &lines.concat().replace('\n', "\r\n"));
    lines.sort_by_key(|line| line.split('=').next().unwrap().to_owned());
    assert_eq!(home.read(ENV), lines.concat());
}

#[test]
fn models_get_openclaws_names() {
    for (config, env, expected) in [
        ("model: {provider: gemini, default: gemini-3-pro}", "", "google/gemini-3-pro"),
        ("model: {provider: anthropic, default: anthropic/claude-opus-4-6}", "", "anthropic/claude-opus-4-6"),
        ("model: {provider: openai-codex, default: gpt-5.5}", "", "openai/gpt-5.5"),
        ("model: {provider: kimi-coding, default: k2}", "KIMI_API_KEY=sk-other", "moonshot/k2"),
        ("model: anthropic/claude-opus-4.6", "OPENROUTER_API_KEY=x", "openrouter/anthropic/claude-opus-4.6"),
        ("model: {default: llama, base_url: 'http://127.0.0.1:9/v1'}", "", "custom/llama"),
    ] {
        assert_eq!(imported(config, env).config()["agents"]["defaults"]["model"]["primary"], expected, "{config}");
    }
}

#[test]
fn a_custom_endpoints_key_does_not_become_openais() {
    let home = imported(
        "model: {provider: custom, default: llama, base_url: 'http://127.0.0.1:9/v1'}",
        "OPENAI_API_KEY=local-key",
    );
    assert_eq!(home.config()["models"]["providers"]["custom"]["apiKey"], "${CUSTOM_ENDPOINT_KEY}");
    assert_eq!(home.read(ENV), "CUSTOM_ENDPOINT_KEY=local-key\n");
}

#[test]
fn a_tool_policy_never_widens() {
    let config = "mcp:\n servers:\n  none: {command: x, tools: {include: [], resources: false, prompts: false}}\n  \
                  glob: {command: x, tools: {exclude: ['rm?']}}\n";
    let servers = &imported(config, "").config()["mcp"]["servers"];
    assert_eq!(
        (&servers["none"]["toolFilter"], &servers["glob"]["enabled"]),
        (&json!({ "exclude": ["*"] }), &json!(false))
    );
}

#[test]
fn a_different_key_is_a_conflict_and_only_its_line_is_replaced() {
    let home = moving_in();
    home.write(ENV, "# keys\r\nOPENROUTER_API_KEY=earlier\r\nMINE=1");
    let import = "migrate apply hermes --yes --include-secrets --item secret:openrouter";
    home.run(import).exits(1).never_says("earlier");
    home.run(&format!("{import} --overwrite")).exits(0);
    assert_eq!(home.read(ENV), "# keys\r\nOPENROUTER_API_KEY=made-up-secret-openrouter\r\nMINE=1");
}

#[test]
fn duplicate_keys_are_reported_and_broken_yaml_fails_alone() {
    let home = moving_in();
    home.write(".hermes/config.yaml", "model: a/first\ntimezone: UTC\nmodel: a/second\n");
    home.run("migrate plan hermes").exits(0).says("`model` is set on line 1 and again on line 3").says("a/second");
    home.write(".hermes/config.yaml", format!("api_key: {SECRET}: [\n"));
    home.run("migrate apply hermes --yes").exits(1).says("is not valid YAML").never_says(SECRET);
    assert_eq!(home.read(workspace("SOUL.md")), "Be direct.\n");
}

#[test]
fn the_active_profile_is_the_source_and_from_picks_another() {
    let home = moving_in();
    home.write(".hermes/active_profile", "work\r\n");
    let model = |args: &str| {
        item(&home.run(&format!("migrate plan hermes --json {args}")), "config:default-model")["details"]["model"]
            .clone()
    };
    assert_eq!(model(""), "amazon-bedrock/us.anthropic.claude-sonnet-4-6");
    assert_eq!(model("--from ~/.hermes"), "openrouter/anthropic/claude-sonnet-4.6");
}

#[test]
fn a_database_in_use_is_archived_with_its_latest_rows() {
    let home = moving_in();
    let live = rusqlite::Connection::open(home.path(".hermes/state.db")).unwrap();
    live.execute_batch(
        "PRAGMA journal_mode = WAL; CREATE TABLE t (x); INSERT INTO t VALUES (1); BEGIN; INSERT INTO t VALUES (2);",
    )
    .unwrap();
    let ran = home.run("migrate apply hermes --yes --json").exits(0).never_says("state.db-wal");
    let copy = rusqlite::Connection::open(archived(&ran, "state.db")).unwrap();
    assert_eq!(copy.query_one("SELECT sum(x) FROM t", [], |row| row.get(0)), Ok(1));
    assert_eq!(home.run("migrate apply hermes --yes --json").json()["summary"]["migrated"], 0);
}

#[test]
fn a_chatgpt_login_goes_where_the_release_reads_it() {
    let home = moving_in();
    let login =
        json!({ "type": "oauth", "access": format!("{SECRET}-a"), "refresh": format!("{SECRET}-r"), "accountId": "7" });
    home.write(".local/share/opencode/auth.json", json!({ "openai": login }).to_string());
    let import = "migrate apply hermes --yes --include-secrets --json";
    assert!(item(&home.run(import), "auth:openai")["reason"].as_str().unwrap().contains("it is not installed"));

    home.write(CONFIG, "{ meta: { lastTouchedVersion: '2026.2.12' } }");
    home.run(import).exits(0).never_says(SECRET).says("refresh token works in one place");
    let store = home.read_json(".openclaw/agents/main/agent/auth-profiles.json");
    assert_eq!(store["profiles"]["openai-codex:account-7"]["refresh"], Value::from(format!("{SECRET}-r")));
    assert_eq!(item(&home.run(import), "auth:openai")["reason"], "already imported");
}

#[test]
fn a_persona_saved_as_utf16_arrives_as_utf8_and_the_preview_shows_what_it_replaces() {
    let home = moving_in();
    home.write(".hermes/SOUL.md", Vec::from_iter("\u{feff}Sé directo.\n".encode_utf16().flat_map(u16::to_le_bytes)));
    home.write(workspace("SOUL.md"), "Mine.\n");
    home.run("migrate apply hermes --yes --overwrite").exits(0).says("SOUL.md (replaces what is there)").says("-Mine.");
    assert_eq!(home.read(workspace("SOUL.md")), "Sé directo.\n");
}

#[test]
fn a_gateway_that_still_runs_is_mentioned() {
    let home = moving_in();
    let lock = std::fs::File::open(home.write(".hermes/gateway.lock", "")).unwrap();
    home.run("migrate plan hermes").never_says("gateway is running");
    lock.lock().unwrap();
    home.run("migrate plan hermes").says("Hermes's gateway is running");
}

#[test]
fn what_stays_behind_of_a_translated_section_is_named() {
    let home = moving_in();
    let model = format!("model: {{provider: anthropic, default: opus, api_key: {SECRET}}}");
    home.write(".hermes/config.yaml", model + "\nmemory: {memory_enabled: false}\nskills: {disabled: []}\n");
    let ran = home.run("migrate plan hermes --json --include-secrets").never_says(SECRET);
    assert_eq!(
        item(&ran, "manual:other-settings")["reason"],
        "these settings are not translated: memory.memory_enabled"
    );
    assert_eq!(item(&ran, "manual:model-key:anthropic")["status"], "skipped");
}

#[test]
fn files_that_were_edited_by_hand_are_understood() {
    let home = moving_in();
    home.write(".hermes/memories/MEMORY.md", "One. \r\n§ \r\nTwo.\r\n§");
    home.write(".hermes/config.yaml", "mcp_servers: {far: {url: 'http://a.test', transport: SSE}}");
    let pool = json!({ "credential_pool": { "anthropic": [{ "auth_type": "api_key", "access_token": "pooled" }] } });
    home.write(".hermes/auth.json", pool.to_string());
    home.write(".hermes/.env", b"XAI_API_KEY=with#hash # Schl\xfcssel\n");
    home.run("migrate apply hermes --yes --include-secrets").exits(0);
    assert!(home.read(ENV).contains("XAI_API_KEY='with#hash'\n"));
    assert!(home.read(workspace("MEMORY.md")).ends_with("-->\n\nOne.\n\nTwo.\n"));
    assert_eq!(home.config()["mcp"]["servers"]["far"]["transport"], "sse");
    assert!(home.read(ENV).contains("ANTHROPIC_API_KEY=pooled\n"));

    home.write(".hermes/config.yaml", "mcp_servers: {");
    home.run("migrate plan hermes --item config:mcp-server:far").exits(2).says("config.yaml is not valid YAML");
}
