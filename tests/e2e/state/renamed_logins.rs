//! The config after OpenClaw's import has filed its logins under another provider.

use serde_json::{Value, json};

use super::hand_off::REPAIR;
use super::homes::*;
use crate::support::Home;

fn imported(auth: Value, stored: Value) -> Home {
    let model = json!({ "defaults": { "model": { "primary": "openai/gpt-5.5@openai-codex:work" } } });
    let home = home(SQLITE_ERA, json!({ "auth": auth, "agents": model }));
    drop(home.state_database(stored));
    home
}

fn subscription() -> Value {
    oauth("openai", "made-up", in_hours(900))
}

#[test]
fn profiles_order_and_pinned_models_follow_the_store() {
    let [old, new] = ["openai-codex", "openai"].map(|provider| json!({ "provider": provider, "mode": "oauth" }));
    let key = json!({ "provider": "openai", "mode": "api_key" });
    let auth = json!({
        "profiles": { "openai-codex:default": old, "openai-codex:work": old, "openai:default": key },
        "order": { "openai-codex": ["openai-codex:work", "openai-codex:default"], "openai": ["openai:default"] },
    });
    let stored = json!({
        "openai:default": { "type": "api_key", "key": "made-up" },
        "openai:chatgpt-default": subscription(),
        "openai:work": subscription(),
    });
    let home = imported(auth, stored);
    home.run(REPAIR).exits(0);
    let expected = json!({
        "profiles": { "openai:chatgpt-default": new, "openai:work": new, "openai:default": key },
        "order": { "openai": ["openai:work", "openai:chatgpt-default", "openai:default"] },
    });
    assert_eq!(home.config()["auth"], expected);
    assert_eq!(home.config()["agents"]["defaults"]["model"]["primary"], "openai/gpt-5.5@openai:work");
    home.finds("state/legacy-layout", &[]);
}

#[test]
fn a_login_that_kept_its_name_or_has_no_successor_is_left_alone() {
    for stored in [
        json!({ "openai-codex:work": subscription(), "openai:work": subscription() }),
        json!({ "openai:work": { "type": "api_key", "key": "made-up" } }),
    ] {
        imported(json!({ "order": { "openai-codex": ["openai-codex:work"] } }), stored)
            .finds("state/legacy-layout", &[]);
    }
}
