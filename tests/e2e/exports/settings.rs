//! The smaller things that `hermes claw migrate` carries too, and configs of other eras.

use serde_json::json;

use super::fleet::*;
use crate::support::Home;

#[test]
fn settings_arrive_under_the_names_that_hermes_reads() {
    let home = fleet();
    home.write(".openclaw/exec-approvals.json", r#"{ "agents": { "main": { "allowlist": [{ "pattern": "/usr/bin/git" }] }, "ops": { "allowlist": [{ "pattern": "/bin/rm" }] } } }"#);
    home.write(format!("{WORKSPACE}/tts/voice.txt"), "sample");
    home.write(".openclaw/extensions/hello/index.js", "plugin");
    configure(
        &home,
        json!({
            "agents": { "defaults": {
                "humanDelay": { "mode": "custom", "minMs": 100 },
                "compaction": { "model": "anthropic/claude-haiku-4-5" },
                "sandbox": { "mode": "all", "docker": { "image": "box:1" } },
            } },
            "session": { "reset": { "mode": "idle", "idleMinutes": 90 } },
            "messages": { "tts": { "provider": "elevenlabs", "providers": { "elevenlabs": { "voiceId": "v1", "apiKey": "made-up-secret-voice" } } } },
            "tools": { "exec": { "timeoutSec": 30, "ask": "always" }, "deny": ["browser"], "web": { "search": { "apiKey": "made-up-secret-brave" } } },
            "browser": { "cdpUrl": "http://localhost:9222", "headless": false },
            "skills": { "entries": { "weather": { "enabled": false } } },
        }),
    );
    let ran = home.run(&format!("{EXPORT} --agent main --json")).exits(0);
    assert_eq!(status(&ran, "main", "tool policy"), "manual");
    let config = yaml(&home, ".hermes/config.yaml");
    for (path, expected) in [
        ("/agent/reasoning_effort", json!("high")),
        ("/auxiliary/compression", json!({ "model": "claude-haiku-4-5", "provider": "anthropic" })),
        ("/terminal/timeout", json!(30)),
        ("/terminal/backend", json!("docker")),
        ("/terminal/docker_image", json!("box:1")),
        ("/session_reset", json!({ "mode": "idle", "idle_minutes": 90 })),
        ("/tts", json!({ "provider": "elevenlabs", "elevenlabs": { "voice_id": "v1" } })),
        ("/browser", json!({ "cdp_url": "http://localhost:9222", "headed": true })),
        ("/approvals/mode", json!("manual")),
        ("/command_allowlist", json!(["/usr/bin/git"])),
        ("/skills/disabled", json!(["weather"])),
        ("/mcp_servers/events", json!({ "url": "https://events.invalid/sse", "transport": "sse" })),
    ] {
        assert_eq!(config.pointer(path), Some(&expected), "{path}");
    }
    let env = home.read(".hermes/.env");
    for line in [
        "ELEVENLABS_API_KEY=made-up-secret-voice",
        "BRAVE_SEARCH_API_KEY=made-up-secret-brave",
        "HERMES_HUMAN_DELAY_MIN_MS=100",
    ] {
        assert!(env.contains(line), "{line}");
    }
    assert_eq!(holding(&home, ".hermes", "sample"), ["tts/voice.txt", "workspace/tts/voice.txt"]);
    assert!(home.path(".hermes/migration/openclaw-archive/extensions/hello/index.js").exists());
    assert_eq!(
        home.read_json(".hermes/migration/openclaw-archive/openclaw.json")["gateway"]["auth"]["token"],
        "********"
    );
}

#[test]
fn a_config_with_the_first_releases_keys_is_understood() {
    let home = Home::with_config(
        "{ gateway: {}, agent: { model: 'anthropic/claude-opus-4-5' }, identity: { name: 'Pinch' }, telegram: { botToken: '1:made-up-secret', allowFrom: [1001] } }",
    );
    home.run(EXPORT).exits(0);
    assert_eq!(
        yaml(&home, ".hermes/config.yaml")["model"],
        json!({ "default": "claude-opus-4-5", "provider": "anthropic" })
    );
    assert!(home.read(".hermes/.env").contains("TELEGRAM_ALLOWED_USERS=1001\nTELEGRAM_BOT_TOKEN=1:made-up-secret\n"));
    assert!(home.read(".hermes/SOUL.md").contains("Pinch"));
}
