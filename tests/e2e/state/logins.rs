use serde_json::{Value, json};

use super::homes::*;
use crate::support::Home;

const EXPIRY: &str = "auth/oauth-expiry";

/// The same shared and per-agent logins, as each release stores them.
fn in_every_layout(shared: Value, own: Value) -> [Home; 3] {
    let homes = [JSON_ERA, "2026.6.35", SQLITE_ERA].map(|release| home(release, two_agents()));
    homes[0].write(MAIN_LOGINS, format!("\u{feff}{}\r\n", store(shared.clone())));
    homes[0].write(".openclaw/agents/work/agent/auth-profiles.json", store(own.clone()));
    homes[1].agent_database("agents/main/agent", shared.clone());
    homes[2].state_database(shared);
    homes[1..].iter().for_each(|home| drop(home.agent_database("agents/work/agent", own.clone())));
    homes
}

#[test]
fn expiry_is_judged_alike_in_every_layout() {
    let shared = json!({
        "anthropic:key": { "type": "api_key", "provider": "anthropic", "key": "made-up" },
        "anthropic:setup": { "type": "token", "provider": "anthropic", "token": "made-up", "expires": in_hours(3) },
        "anthropic:lasting": { "type": "token", "provider": "anthropic", "token": "made-up" },
        "chutes:good": oauth("chutes", "refresh-1", in_hours(100)),
        "chutes:soon": oauth("chutes", "refresh-2", in_hours(5)),
    });
    let own = json!({ "qwen:stale": oauth("qwen", "refresh-3", in_hours(-72)), "qwen:dead": oauth("qwen", "", in_hours(-2)) });
    for home in in_every_layout(shared, own) {
        home.finds(
            EXPIRY,
            &[
                &["warning", "anthropic:setup expires in 3 hours and cannot be refreshed", "claude setup-token"],
                &["info", "chutes:soon expires in 5 hours", "the gateway refreshes it"],
                &["warning", "qwen:stale of agent work expired 3 days ago"],
                &[
                    "warning",
                    "qwen:dead of agent work expired 2 hours ago and cannot be refreshed",
                    "login --provider qwen",
                ],
            ],
        );
    }
}

#[test]
fn one_refresh_token_in_two_stores_is_flagged_and_never_offered_for_refresh() {
    let login = json!({ "anthropic:me": oauth("anthropic", "refresh-shared", in_hours(-2)) });
    for home in in_every_layout(login.clone(), login) {
        let findings = home.run("--json --only auth").never_says("refresh-shared").findings(EXPIRY);
        assert!(findings.iter().all(|finding| finding.get("repair").is_none()));
        assert_found(
            &lines(&findings[2..]),
            &[&["warning", "one refresh token is in the shared login", "of agent work"]],
        );
    }
}

#[test]
fn an_expired_favourite_is_named_with_the_fresh_login_and_the_agent() {
    for (order, verdict) in [
        (json!(["anthropic:old", "anthropic:new"]), "it is preferred to anthropic:new, which is fresh"),
        (json!(["anthropic:old"]), "anthropic:new is fresh, but the order for anthropic leaves it out"),
    ] {
        let home = home(JSON_ERA, json!({ "auth": { "order": { "anthropic": order } } }));
        let (old, new) =
            (oauth("anthropic", "refresh-1", in_hours(-50)), oauth("anthropic", "refresh-2", in_hours(50)));
        home.write(MAIN_LOGINS, store(json!({ "anthropic:old": old, "anthropic:new": new })));
        home.finds(EXPIRY, &[&["warning", "anthropic:old of agent main expired", verdict]]);
    }
}

#[test]
fn a_failed_refresh_is_a_dead_login() {
    let home = home(SQLITE_ERA, json!({}));
    home.state_database(json!({
        "openai:dead": oauth("openai", "openclaw-oauth-refresh-fence:v1:a:failed:refresh:b", 1),
        "chutes:busy": oauth("chutes", "openclaw-oauth-refresh-fence:v1:a:refresh:b", 1),
    }));
    home.finds(EXPIRY, &[&["warning", "openai:dead", "its last refresh failed"]]);
}

#[test]
fn cooldowns_and_billing_are_told_apart_and_end_on_time() {
    let key = json!({ "type": "api_key", "provider": "openai", "key": "made-up" });
    let usage = json!({ "usageStats": {
        "openai:broke": { "disabledUntil": in_hours(5), "disabledReason": "billing", "cooldownUntil": in_hours(1) },
        "openai:busy": { "cooldownUntil": in_hours(1) },
        "openai:rested": { "cooldownUntil": in_hours(-1) },
    }});
    let home = home("2026.5.28", json!({}));
    home.write(MAIN_LOGINS, store(json!({ "openai:broke": key, "openai:busy": key, "openai:rested": key })));
    home.write(".openclaw/agents/main/agent/auth-state.json", usage.to_string());
    home.finds(
        "auth/cooldowns",
        &[
            &["openai:broke", "disabled for another 5 hours (billing)", "top up"],
            &["openai:busy", "cooling down for another 6"],
        ],
    );
}

#[test]
fn slips_in_an_edited_store_are_not_passed_over() {
    let home = home(JSON_ERA, json!({}));
    let quoted = json!({ "type": "token", "token": "made-up", "expires": in_hours(-3).to_string() });
    home.write(MAIN_LOGINS, store(json!({ "a:typo": { "type": "apikey", "key": "made-up" }, "b:quoted": quoted })));
    home.finds(EXPIRY, &[&["warning", "a:typo", "is ignored"], &["warning", "b:quoted", "expired 3 hours ago"]]);
}

#[test]
fn a_broken_store_is_an_error_that_quotes_nothing() {
    for text in [r#"{"profiles": {"a": {"key": "made-up-secret" "#, r#"{"profiles": "made-up-secret"}"#] {
        let home = home(JSON_ERA, json!({}));
        home.write(MAIN_LOGINS, text);
        home.run("--only auth").exits(1).says("auth-profiles.json").never_says("made-up-secret");
    }
}
