//! The settings that decide who can reach the agent, and what it may do. No repair drops one, or guesses one open.

use openclaw::config::KeyPath;
use serde_json::Value;

use super::spelling::squeezed;

/// Parts of a key's name that mark a list of people or a rule about them, wherever it stands.
const ABOUT_PEOPLE: [&str; 14] = [
    "allowfrom",
    "allowlist",
    "whitelist",
    "blocklist",
    "blacklist",
    "denylist",
    "denyfrom",
    "dmpolicy",
    "grouppolicy",
    "alloweduser",
    "allowedsender",
    "allowednumber",
    "allowedchat",
    "authorized",
];

/// For each section, the starts of the names that guard it.
const GUARDS: [(&str, &[&str]); 7] = [
    (
        "channels",
        &[
            "allowed",
            "deny",
            "policy",
            "users",
            "roles",
            "groups",
            "guilds",
            "channels",
            "rooms",
            "requiremention",
            "enabled",
            "disabled",
            "webhooksecret",
            "signingsecret",
        ],
    ),
    ("gateway", &["auth", "token", "password", "bind", "trusted", "allowed", "deny", "tls", "roles"]),
    ("hooks", &["token", "allowed"]),
    ("commands", &["owner", "useaccessgroups"]),
    ("tools", &["allow", "deny", "profile", "security"]),
    ("agents", &["deny", "security"]),
    ("plugins", &["allow", "deny"]),
];

/// Whether taking `value` away from `path` could let more in than its author meant to.
pub fn restricts(path: &KeyPath, value: &Value) -> bool {
    // Without its section, a channel is off.
    let is_channel = matches!(names(path).as_slice(), [section, _] if section == "channels") && value.is_object();
    !is_channel && holds_restriction(path, value)
}

fn holds_restriction(path: &KeyPath, value: &Value) -> bool {
    (is_guard(path) && !opens(path, value) && !is_blank(value))
        || path.children(value).iter().any(|(path, child)| value.is_object() && holds_restriction(path, child))
}

fn is_guard(path: &KeyPath) -> bool {
    let names = names(path);
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let (Some(section), Some(name)) = (names.first(), names.last()) else { return false };
    let starts = GUARDS.iter().filter(|(guarded, _)| guarded == section).flat_map(|(_, starts)| *starts);
    let is_named = |start: &&str| {
        if matches!(*start, "allow" | "enabled" | "auth" | "token") { name == start } else { name.starts_with(start) }
    };
    match names[..] {
        // A switch deep inside a channel turns a feature off, not a way in.
        ["channels", .., list, parent, "enabled" | "disabled"] => {
            parent == "dm" || matches!(list, "accounts" | "groups" | "guilds" | "channels")
        }
        ["gateway", "auth", ..]
        | [.., "sandbox"]
        | [.., "sandbox", "mode"]
        | [.., "sandbox", "docker", "capdrop" | "readonlyroot" | "network" | "user"]
        | [.., "tools", "elevated"]
        | [.., "tools", "elevated", "enabled"]
        | [.., "tools", "exec", "mode" | "ask"]
        | [.., "workspaceonly"]
        | ["agents", .., "tools", "allow" | "profile"] => true,
        ["gateway", "remote", ..] | ["plugins", _, _, ..] => false,
        _ => ABOUT_PEOPLE.iter().any(|part| name.contains(part)) || starts.into_iter().any(is_named),
    }
}

/// Whether `value` is the setting at `path` that lets everybody in.
pub fn opens(path: &KeyPath, value: &Value) -> bool {
    let name = names(path).pop().unwrap_or_default();
    match value {
        Value::Array(items) => !name.starts_with("deny") && items.iter().any(|item| opens(path, item)),
        Value::Bool(false) => name == "requiremention",
        Value::Bool(true) => name.starts_with("dangerously") || name.starts_with("allowinsecure"),
        Value::String(text) => match (name.as_str(), text.as_str()) {
            (_, "*") => is_guard(path) && !name.starts_with("deny"),
            ("dmpolicy" | "grouppolicy" | "policy", "open") | ("bind", "lan" | "auto" | "tailnet") => true,
            ("mode", "none" | "funnel") => path.starts_with(&"gateway".into()),
            _ => false,
        },
        _ => false,
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_object().is_some_and(|map| map.is_empty())
}

fn names(path: &KeyPath) -> Vec<String> {
    path.segments().iter().filter_map(|segment| segment.as_key()).map(squeezed).collect()
}
