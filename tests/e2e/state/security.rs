use serde_json::{Value, json};

use super::homes::*;

#[track_caller]
fn policy(mut sections: Value, expected: &[&[&str]]) {
    sections["session"] = json!({ "dmScope": "per-channel-peer" });
    home(SQLITE_ERA, sections).finds("security/dm-policy", expected);
}

#[track_caller]
fn exposure(gateway: Value, expected: &[&[&str]]) {
    home(SQLITE_ERA, json!({ "gateway": gateway })).finds("security/exposure", expected);
}

#[test]
fn closed_and_disabled_channels_are_no_finding() {
    let channels = json!({
        "defaults": { "groupPolicy": "allowlist" },
        "telegram": { "dmPolicy": "pairing" },
        "whatsapp": { "allowFrom": ["+15555550100"], "groups": { "*": { "requireMention": true } } },
        "signal": { "enabled": false, "dmPolicy": "open", "allowFrom": ["*"] },
        "discord": { "dm": { "enabled": false, "policy": "open" } },
        "slack": { "dmPolicy": "open", "accounts": { "only": { "dmPolicy": "allowlist" } } },
    });
    policy(json!({ "channels": channels }), &[]);
}

#[test]
fn each_open_account_is_named_with_the_setting_that_closes_it() {
    let channels = json!({
        "discord": { "dm": { "policy": "open", "allowFrom": ["*"] } },
        "telegram": { "accounts": { "home": {}, "shop": { "dmPolicy": "open" } } },
        "whatsapp": { "allowFrom": ["*"] },
    });
    policy(
        json!({ "channels": channels }),
        &[
            &[
                "warning: on discord, anyone",
                "run commands",
                "set channels.discord.dm.policy to",
                "channels.discord.dm.allowFrom",
            ],
            &["on telegram (account shop), anyone", "set channels.telegram.accounts.shop.dmPolicy to"],
            &["on whatsapp, anyone", "out of channels.whatsapp.allowFrom"],
        ],
    );
}

#[test]
fn open_groups_matter_less_when_they_are_listed() {
    let channels =
        json!({ "defaults": { "groupPolicy": "open" }, "signal": {}, "telegram": { "groups": { "-100": {} } } });
    policy(
        json!({ "channels": channels }),
        &[
            &["warning: on signal", "any group", "channels.defaults.groupPolicy"],
            &["info: on telegram", "the listed groups"],
        ],
    );
}

#[test]
fn commands_are_not_claimed_where_a_sandbox_or_policy_withholds_them() {
    for (name, section) in [
        ("agents", json!({ "defaults": { "sandbox": { "mode": "all" } } })),
        ("tools", json!({ "profile": "messaging" })),
    ] {
        policy(
            json!({ "channels": { "telegram": { "dmPolicy": "open" } }, name: section }),
            &[&["can write to the agent |"]],
        );
    }
}

#[test]
fn elevated_commands_for_strangers_are_named() {
    let tools = json!({ "elevated": { "allowFrom": { "telegram": ["*"], "signal": ["*"], "slack": ["U1"] } } });
    policy(
        json!({ "channels": { "telegram": { "dmPolicy": "open" } }, "tools": tools }),
        &[
            &["anyone"],
            &["warning: any stranger on telegram", "tools.elevated.allowFrom.telegram"],
            &["warning: everyone who may write on signal"],
        ],
    );
}

#[test]
fn several_senders_in_one_conversation_are_pointed_out() {
    let open = home(JSON_ERA, json!({ "channels": { "telegram": { "dmPolicy": "open" } } }));
    open.finds("security/dm-policy", &[&["anyone"], &["warning: strangers on telegram", "session.dmScope"]]);

    let paired = home(JSON_ERA, json!({ "channels": { "telegram": { "allowFrom": [1001] } } }));
    paired.write(".openclaw/credentials/telegram-allowFrom.json", r#"{"allowFrom": ["1001"]}"#);
    paired.finds("security/dm-policy", &[]);
    paired.write(".openclaw/credentials/telegram-allowFrom.json", r#"{"allowFrom": ["1002"]}"#);
    paired.finds("security/dm-policy", &[&["info: several senders on telegram"]]);
}

#[test]
fn a_bind_beyond_loopback_needs_sound_auth() {
    exposure(json!({ "bind": "custom", "customBindHost": "127.0.0.2" }), &[]);
    exposure(json!({ "bind": "lan" }), &[&["info: anyone on the network"]]);
    exposure(
        json!({ "bind": "lan", "auth": {} }),
        &[&["warning", "no token or password", "set gateway.bind to \"loopback\""]],
    );
    exposure(json!({ "bind": "lan", "auth": { "password": "admin123" } }), &[&["warning", "its password is shorter"]]);
    exposure(json!({ "auth": { "mode": "none" } }), &[&["warning", "on this machine", "gateway.auth.mode"]]);
    exposure(json!({ "tailscale": { "mode": "funnel" } }), &[&["warning: anyone on the internet"]]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_services_own_bind_counts() {
    let home = home(SQLITE_ERA, json!({ "gateway": { "bind": "loopback", "auth": { "token": "short" } } }));
    home.write(
        ".config/systemd/user/openclaw-gateway.service",
        "[Service]\nExecStart=/bin/openclaw gateway --bind lan\n",
    );
    home.finds("security/exposure", &[&["warning", "anyone on the network", "take --bind out"]]);
}

#[test]
fn trusting_every_proxy_is_reported() {
    exposure(json!({ "trustedProxies": ["10.0.0.0/8", "fc00::/7", "127.0.0.1"] }), &[]);
    exposure(json!({ "trustedProxies": ["0.0.0.0/0"] }), &[&["warning", "X-Forwarded-For", "gateway.trustedProxies"]]);
    let by_proxy = json!({ "mode": "trusted-proxy", "trustedProxy": { "userHeader": "x-user" } });
    exposure(
        json!({ "trustedProxies": ["::/0"], "auth": by_proxy }),
        &[&["warning", "log in as any user"], &["allowUsers"]],
    );
}

#[test]
fn switched_off_safeguards_and_cleartext_are_reported() {
    let control = json!({ "dangerouslyDisableDeviceAuth": true, "allowInsecureAuth": false, "allowedOrigins": ["*"] });
    exposure(json!({ "controlUi": control }), &[&["dangerouslyDisableDeviceAuth to false"], &["allowedOrigins"]]);
    exposure(json!({ "mode": "remote", "remote": { "url": "ws://127.0.0.1:1" } }), &[]);
    exposure(json!({ "mode": "remote", "remote": { "url": "ws://gateway.invalid" } }), &[&["warning", "wss://"]]);
}
