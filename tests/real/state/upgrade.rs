use serde_json::json;

use super::{clawdoctor, stay_offline, with_gateway};
use crate::peer::Peer;
use crate::support::{CONFIG, Home};

#[test]
#[ignore = "needs the real programs"]
fn the_old_home_starts_on_the_newest_release_with_its_sessions() {
    let (peer, home) = (Peer::openclaw("2026.9.6"), Home::from_fixture("old-home"));
    peer.install_in(&home);
    let before = home.users_tree();
    let comments: Vec<_> =
        home.read(CONFIG).lines().filter_map(|line| Some(line.split_once("// ")?.1.to_owned())).collect();

    clawdoctor(&peer, &home, "--repair --non-interactive").says("Have OpenClaw import").never_says("failed");
    assert!(comments.iter().all(|comment| home.read(CONFIG).contains(comment)));
    let repaired = home.tree();
    clawdoctor(&peer, &home, "--repair --non-interactive").never_says("state/legacy-layout");
    assert!(home.tree() == repaired, "the second run wrote something");
    let kept = Home::new();
    assert!(kept.program("/bin/cp").arg("-a").arg(home.path(".openclaw")).arg(kept.root()).status().unwrap().success());

    clawdoctor(&peer, &home, "undo").exits(0);
    let is_cache = |path: &std::path::Path| path.starts_with(".cache") || path.starts_with(".npm");
    assert!(
        home.users_tree().into_iter().filter(|(path, _)| !is_cache(path)).eq(before),
        "undo did not give the tree back"
    );

    std::fs::remove_dir_all(home.path(".openclaw")).unwrap();
    std::fs::rename(kept.path(".openclaw"), home.path(".openclaw")).unwrap();
    with_gateway(&peer, &home, r#""$oc" gateway call sessions.list --json"#)
        .says("11111111-1111-4111-8111-111111111111")
        .says("22222222-2222-4222-8222-222222222222");
    assert!(comments.iter().all(|comment| home.read(CONFIG).contains(comment)), "the gateway replaced our config");
}

#[test]
#[ignore = "needs the real programs"]
fn after_the_import_a_codex_login_is_used_and_a_stale_backup_is_not() {
    let (peer, home) = (Peer::openclaw("2026.9.6"), Home::new());
    peer.install_in(&home);
    let named = |provider, mode| json!({ "provider": provider, "mode": mode });
    let mut config = json!({
        "gateway": { "mode": "local", "port": 24811, "auth": { "token": "made-up-token-0123456789abcdef" } },
        "agents": { "defaults": { "model": { "primary": "openai-codex/gpt-5.5" } } },
        "auth": {
            "profiles": { "openai-codex:default": named("openai-codex", "oauth"), "openai:default": named("openai", "api_key") },
            "order": { "openai-codex": ["openai-codex:default"], "openai": ["openai:default"] },
        },
    });
    stay_offline(&mut config);
    home.write(CONFIG, format!("// mine\n{config}"));
    home.write(format!("{CONFIG}.bak"), format!("// stale\n{}", json!({ "gateway": config["gateway"] })));
    let logins = json!({
        "openai-codex:default": { "type": "oauth", "provider": "openai-codex", "access": "a", "refresh": "r", "expires": 4e12 },
        "openai:default": { "type": "api_key", "provider": "openai", "key": "sk-made-up" },
    });
    home.write(
        ".openclaw/agents/main/agent/auth-profiles.json",
        json!({ "version": 1, "profiles": logins }).to_string(),
    );

    clawdoctor(&peer, &home, "--repair --non-interactive").exits(0).never_says("warning");
    let status = peer.run(&home, "models status --json").exits(0).never_says("anomaly").json();
    assert_eq!(status["defaultModel"], "openai/gpt-5.5");
    assert_eq!(status["auth"]["oauth"]["providers"][0]["effectiveProfiles"][0]["profileId"], "openai:chatgpt-default");
    with_gateway(&peer, &home, "");
    assert_eq!(home.read_json(CONFIG)["agents"]["defaults"]["model"]["primary"], "openai/gpt-5.5");
}
