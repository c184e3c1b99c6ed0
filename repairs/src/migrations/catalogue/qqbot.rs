//! QQ Bot, whose bundled plugin gave way to Tencent's. What that one cannot express is closed, never opened.

use openclaw::config::KeyPath;
use serde_json::json;

use crate::migrations::rule::{Migration, since};
use crate::migrations::scope::{Scope, channels, keys};
use crate::migrations::site::Site;

const QQ: Scope = channels!(["qqbot"]);
const GROUPS: Scope = channels!(["qqbot"], "groups.*");
/// An `allowFrom` entry that matches nobody. An empty list would let everybody approve commands.
const NOBODY: &str = "openclaw:approval-disabled";

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    since(2026, 8, 1).within(keys!("channels.qqbot")).runs(&["accounts.default", "defaultAccount"], "the top of the channel", default_account),
    since(2026, 8, 1).within(QQ).runs(&["clientSecretFile"], "a file reference in `clientSecret`", secret_file),
    since(2026, 8, 1).within(QQ).runs(&["execApprovals", "allowFrom", "appId"], "an `allowFrom` of upper-case ids, which also names who approves commands", approvers),
    since(2026, 8, 1).within(QQ).converts("streaming.nativeTransport", "streaming.mode", stream_mode),
    since(2026, 8, 1).within(QQ).converts("streaming.c2cStreamApi", "streaming.mode", stream_mode),
    since(2026, 8, 1).within(GROUPS).runs(&["tools", "toolsBySender"], "`toolPolicy`", tool_policy),
    since(2026, 8, 1).within(GROUPS).runs(&["commandLevel"], "gone; unless it was `all`, groups are switched off", command_level),
];

fn stream_mode(on: &serde_json::Value) -> Option<serde_json::Value> {
    Some(json!(if on.as_bool()? { "partial" } else { "off" }))
}

fn default_account(qq: &mut Site) {
    if qq.text("defaultAccount").is_some_and(|id| !id.eq_ignore_ascii_case("default")) {
        return qq.hold("The first account is now the default: put that one first and remove `defaultAccount`.");
    }
    for key in qq.keys("accounts.default") {
        let top = qq.path("").key(&key);
        qq.retire(&top, "the default account sets its own");
        qq.shift(&qq.path("accounts.default").key(&key), &top);
    }
    qq.drop_if_empty("accounts.default");
    qq.retire("defaultAccount", "the top of the channel is the default account");
}

fn secret_file(qq: &mut Site) {
    let account = qq.owner_keys().get(3).map(|id| format!("-{}", id.to_lowercase())).unwrap_or_default();
    let name = format!("qqbot{account}-client-secret").replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    let provider = KeyPath::from("secrets.providers").key(&name);
    if qq.has("clientSecret") {
        qq.retire("clientSecretFile", "`clientSecret` is already set");
    } else if qq.fill(&provider, json!({ "source": "file", "mode": "singleValue" })) {
        qq.shift("clientSecretFile", &provider.key("path"));
        qq.fill("clientSecret", json!({ "source": "file", "provider": name, "id": "value" }));
    }
}

fn open_ids(qq: &Site, list: &KeyPath) -> Vec<String> {
    let written =
        qq.children(list).into_iter().filter_map(|id| qq.text(&id).or_else(|| Some(qq.number(&id)?.to_string())));
    written
        .map(|id| {
            let upper = id.trim().to_uppercase();
            if id == NOBODY || id.contains("${") {
                id
            } else {
                upper.strip_prefix("QQBOT:").unwrap_or(&upper).to_owned()
            }
        })
        .collect()
}

fn approvers(qq: &mut Site) {
    let senders = open_ids(qq, &qq.path("allowFrom"));
    let anyone = senders.iter().any(|id| id == "*");
    let open = anyone || senders.is_empty();
    let commanders = ["qqbot", "*"].map(|key| KeyPath::from("commands.allowFrom").key(key));
    let named = [qq.path("execApprovals.approvers")].into_iter().chain(commanders).find(|list| qq.is_array(list));
    let filtered =
        ["agentFilter", "sessionFilter", "target"].iter().any(|key| qq.has(&qq.path("execApprovals").key(key)));

    let mut allowed = named.map_or_else(|| senders.clone(), |list| open_ids(qq, &list));
    let allowlist = qq.text("dmPolicy").as_deref() == Some("allowlist");
    allowed.retain(|id| id != "*" && (anyone || open && !allowlist || senders.contains(id)));
    if allowed.is_empty() || filtered || qq.flag("execApprovals.enabled") == Some(false) {
        allowed = vec![NOBODY.to_owned()];
    }
    // Chat stays as open as it was, now that the list no longer says so.
    if open && !qq.has("dmPolicy") || anyone && allowlist {
        qq.rewrite("dmPolicy", "open");
    }
    qq.rewrite("allowFrom", allowed);
    qq.retire("execApprovals", "`allowFrom` names who approves commands");
}

fn tool_policy(group: &mut Site) {
    let (allow, mut deny) = (group.texts("tools.allow"), group.texts("tools.deny"));
    deny.sort();
    let unlimited = (allow.is_empty() || allow.iter().any(|tool| tool == "*")) && !group.has("toolsBySender");
    let policy = match deny.as_slice() {
        [] if unlimited => "full",
        denied if unlimited && denied == ["exec", "read", "write"] => "restricted",
        _ => "none",
    };
    if policy == "none" || group.text("toolPolicy").is_none_or(|set| set == "full") {
        group.rewrite("toolPolicy", policy);
    }
    for old in ["tools", "toolsBySender"] {
        group.retire(old, "`toolPolicy` has three levels: full, restricted and none");
    }
}

fn command_level(group: &mut Site) {
    if group.text("commandLevel").is_some_and(|level| level != "all")
        && let Some(account) = group.path("").parent().and_then(|groups| groups.parent())
    {
        group.rewrite(&account.key("groupPolicy"), "disabled");
    }
    group.retire("commandLevel", "commands cannot be limited for one group");
}
