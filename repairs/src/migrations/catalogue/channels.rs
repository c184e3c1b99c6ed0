//! The chat channels, apart from streaming and the two that have files of their own.

use std::collections::HashSet;

use openclaw::config::KeyPath;
use serde_json::{Value, json};
use url::Url;

use super::agents::BUILT_IN;
use super::early::mention_rule;
use crate::migrations::rule::{ALWAYS, Migration, since};
use crate::migrations::scope::{Scope, channels, keys};
use crate::migrations::site::Site;

const DISCORD: Scope = channels!(["discord"]);
const SLACK: Scope = channels!(["slack"]);
const TELEGRAM: Scope = channels!(["telegram"]);
const WHATSAPP: Scope = channels!(["whatsapp"]);
const THREADS: Scope =
    keys!("session.threadBindings", "channels.*.threadBindings", "channels.*.accounts.*.threadBindings");
const SPAWNS: &[&str] = &["spawnSubagentSessions", "spawnAcpSessions"];
const CREDENTIALS: &[&str] = &["botToken", "token", "tokenFile", "appToken"];
const UNREAD: &str = "it was never read";

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    ALWAYS.until(2026, 8, 1).of_values().runs(&["messages.ackReaction"], "also `channels.whatsapp.ackReaction`", copy_reaction_to_whatsapp),
    since(2026, 2, 17).within(channels!(["discord", "slack"])).moves("dm.policy", "dmPolicy"),
    since(2026, 2, 17).within(channels!(["discord", "slack"])).moves("dm.allowFrom", "allowFrom"),
    since(2026, 2, 26).within(keys!("channels.telegram", "channels.discord", "channels.slack", "channels.mattermost", "channels.zalo"))
        .runs(CREDENTIALS, "the `default` account, once there are named accounts", default_account),
    since(2026, 3, 1).within(THREADS).moves("ttlHours", "idleHours"),
    since(2026, 3, 31).within(TELEGRAM).runs(&["groupMentionsOnly"], "`groups.\"*\".requireMention`", |site| mention_rule(site, "groupMentionsOnly")),
    since(2026, 4, 5).within(channels!(["discord"], "guilds.*.channels.*")).runs(&["allow"], "`enabled`", allow_switch),
    since(2026, 4, 5).within(channels!(["slack"], "channels.*")).runs(&["allow"], "`enabled`", allow_switch),
    since(2026, 4, 5).within(channels!(["googlechat", "matrix", "zalouser"], "groups.*")).runs(&["allow"], "`enabled`", allow_switch),
    since(2026, 4, 5).within(channels!(["matrix"], "rooms.*")).runs(&["allow"], "`enabled`", allow_switch),
    since(2026, 4, 5).within(channels!(["bluebubbles", "matrix", "mattermost", "nextcloud-talk", "tlon"])).moves("allowPrivateNetwork", "network.dangerouslyAllowPrivateNetwork"),
    since(2026, 4, 9).within(channels!(["matrix"], "dm")).of_values().runs(&["policy"], "`allowlist` or `pairing`, when it is `trusted`", trusted_senders),
    since(2026, 5, 2).within(THREADS).runs(SPAWNS, "`spawnSessions`", spawn_sessions),
    ALWAYS.within(channels!(["discord"], "guilds.*.channels.*")).runs(&["agentId"], "an entry of `bindings`", discord_binding),
    since(2026, 4, 8).within(keys!("channels.feishu.accounts.*")).moves("botName", "name"),
    since(2026, 5, 26).within(channels!(["discord"], "voice.realtime")).of_values().runs(&["wakeNames"], "names of one or two words", wake_names),
    since(2026, 5, 26).within(TELEGRAM).retires(&["dm.threadReplies"], "the bot's topic setting in Telegram decides"),
    since(2026, 5, 26).within(channels!(["telegram"], "direct.*")).retires(&["threadReplies"], "the bot's topic setting in Telegram decides"),
    since(2026, 6, 1).retires(&["channels.webchat", "gateway.webchat"], "WebChat has no settings"),
    since(2026, 6, 6).within(channels!(["imessage"])).runs(&["catchup"], "left out unless it is enabled", unused_catchup),
    since(2026, 6, 8).within(TELEGRAM).retires(&["streaming.preview.nativeToolProgress", "streaming.preview.nativeToolProgressAllowFrom"], "previews are edited messages"),
    since(2026, 7, 1).within(TELEGRAM).runs(&["includeGroupHistoryContext"], "`historyLimit`", group_history),

    since(2026, 8, 1).within(channels!(["*"])).runs(&["heartbeat"], "`heartbeatVisibility`", heartbeat_visibility),
    since(2026, 8, 1).within(keys!("plugins.entries.feishu", "plugins.entries.reef")).runs(&["config"], "part of the channel's own section", stray_plugin_config),
    since(2026, 8, 1).within(channels!(["googlechat"])).moves("dm.policy", "dmPolicy"),
    since(2026, 8, 1).within(channels!(["googlechat"])).moves("dm.allowFrom", "allowFrom"),
    since(2026, 8, 1).within(channels!(["googlechat"])).runs(&["serviceAccountRef"], "`serviceAccount`", service_account),
    since(2026, 8, 1).within(channels!(["googlechat"])).retires(&["actions.reactions"], "Google Chat has no reactions"),
    since(2026, 8, 1).within(SLACK).moves("identity", "postAs"),
    since(2026, 8, 1).within(SLACK).moves("dm.replyToMode", "replyToModeByChatType.direct"),
    since(2026, 8, 1).within(SLACK).converts("thread.requireExplicitMention", "implicitMentions.threadParticipation", |on| Some(json!(!on.as_bool()?))),
    since(2026, 8, 1).within(SLACK).runs(&["capabilities"], "a list without `interactiveReplies`", interactive_replies),
    since(2026, 8, 1).within(SLACK).retires(&["enterpriseOrgInstall"], "such an install is detected"),
    since(2026, 8, 1).within(SLACK).retires(&["socketMode.clientPingTimeout", "socketMode.serverPingTimeout", "socketMode.pingPongLoggingEnabled"], BUILT_IN),
    since(2026, 8, 1).within(channels!(["feishu"])).moves("tools.base", "tools.bitable"),
    since(2026, 8, 1).within(channels!(["feishu"])).retires(&["heartbeat.visibility", "heartbeat.intervalMs"], UNREAD),
    since(2026, 8, 1).within(channels!(["irc"])).retires(&["mentionPatterns"], UNREAD),
    since(2026, 8, 1).within(channels!(["imessage"])).retires(&["coalesceSameSenderDms"], BUILT_IN),
    since(2026, 8, 1).within(channels!(["clickclack"])).retires(&["timeoutSeconds"], BUILT_IN),
    since(2026, 8, 1).within(keys!("channels.reef")).retires(&["dmPolicy", "allowFrom"], "only paired peers are admitted"),
    since(2026, 8, 1).within(DISCORD).retires(&[
        "gatewayInfoTimeoutMs", "gatewayReadyTimeoutMs", "gatewayRuntimeReadyTimeoutMs", "eventQueue", "retry",
        "autoPresence.healthyText", "autoPresence.degradedText", "autoPresence.exhaustedText", "ui.components.accentColor",
    ], BUILT_IN),
    since(2026, 8, 1).within(TELEGRAM).retires(&["timeoutSeconds", "mediaGroupFlushMs", "pollingStallThresholdMs", "retry", "errorCooldownMs"], BUILT_IN),
    since(2026, 8, 1).within(channels!(["telegram"], "*.*")).retires(&["errorCooldownMs"], BUILT_IN),
    since(2026, 8, 1).within(channels!(["telegram"], "*.*.topics.*")).retires(&["errorCooldownMs"], BUILT_IN),
    since(2026, 8, 1).within(WHATSAPP).moves("messagePrefix", "responsePrefix"),
    since(2026, 8, 1).runs(&["messages.messagePrefix"], "`channels.whatsapp.responsePrefix`", |site| site.move_to_whatsapp("messages.messagePrefix", "responsePrefix")),
    since(2026, 8, 1).within(WHATSAPP).runs(&["debounceMs"], "`messages.inbound.byChannel.whatsapp`", whatsapp_debounce),
    since(2026, 8, 1).within(WHATSAPP).runs(&["ackReaction"], "`messages.ackReaction` and `messages.ackReactionScope`", shared_reaction),
    since(2026, 8, 1).within(WHATSAPP).retires(&["exposeErrorText"], UNREAD),
    since(2026, 8, 1).runs(&["web.enabled"], "`channels.whatsapp.enabled`", web_switch),
    since(2026, 8, 1).retires(&["web"], BUILT_IN),
    since(2026, 9, 6).within(channels!(["feishu"])).of_values().runs(&["webhookPath"], "the path as a request spells it, with its leading slash", request_path),
];

/// A scope of `messages.ackReactionScope`, and the same as WhatsApp's `direct` and `group`.
const REACTION_SCOPES: &[(&str, bool, &str)] = &[
    ("all", true, "always"),
    ("direct", true, "never"),
    ("group-all", false, "always"),
    ("group-mentions", false, "mentions"),
    ("off", false, "never"),
];

fn copy_reaction_to_whatsapp(site: &mut Site) {
    let emoji = site.text("messages.ackReaction").filter(|emoji| !emoji.trim().is_empty());
    let scope = site.text("messages.ackReactionScope").unwrap_or_else(|| "group-mentions".to_owned());
    if let Some(emoji) = emoji
        && let Some((_, direct, group)) = REACTION_SCOPES.iter().find(|(name, ..)| *name == scope)
        && site.is_object("channels.whatsapp")
    {
        site.fill("channels.whatsapp.ackReaction", json!({ "emoji": emoji.trim(), "direct": direct, "group": group }));
    }
}

fn shared_reaction(whatsapp: &mut Site) {
    let direct = whatsapp.flag("ackReaction.direct").unwrap_or(true);
    let group = whatsapp.text("ackReaction.group").unwrap_or_else(|| "mentions".to_owned());
    if whatsapp.shift("ackReaction.emoji", &KeyPath::from("messages.ackReaction"))
        && let Some((scope, ..)) = REACTION_SCOPES.iter().find(|(_, d, g)| (*d, *g) == (direct, group.as_str()))
    {
        whatsapp.root().fill("messages.ackReactionScope", *scope);
    }
    whatsapp.retire("ackReaction", "`messages.ackReactionScope` says where to react, for all channels");
}

fn whatsapp_debounce(whatsapp: &mut Site) {
    whatsapp.shift("debounceMs", &KeyPath::from("messages.inbound.byChannel.whatsapp"));
}

fn web_switch(site: &mut Site) {
    if site.has_whatsapp() {
        site.shift_switch("web.enabled", "channels.whatsapp.enabled");
    }
}

fn allow_switch(room: &mut Site) {
    room.shift_switch("allow", "enabled");
}

/// A credential that a named account inherits has to stay where it is.
fn default_account(channel: &mut Site) {
    let accounts = channel.children("accounts");
    let inherited = |key: &&str| channel.has(*key) && accounts.iter().any(|account| !channel.has(&account.key(key)));
    let has_default = channel.keys("accounts").iter().any(|id| id.eq_ignore_ascii_case("default"));
    if !accounts.is_empty() && !has_default && !CREDENTIALS.iter().any(inherited) {
        for key in CREDENTIALS {
            channel.shift(*key, &channel.path("accounts.default").key(key));
        }
    }
}

fn trusted_senders(dm: &mut Site) {
    if dm.text("policy").as_deref() == Some("trusted") {
        dm.rewrite("policy", if dm.texts("allowFrom").is_empty() { "pairing" } else { "allowlist" });
    }
}

fn spawn_sessions(threads: &mut Site) {
    let settled = threads.has("spawnSessions");
    for old in SPAWNS {
        if settled {
            threads.shift(*old, "spawnSessions");
        } else {
            threads.shift_switch(old, "spawnSessions");
        }
    }
}

fn discord_binding(room: &mut Site) {
    let keys = room.owner_keys();
    let (account, guild, id) = match keys.as_slice() {
        [_, _, _, account, _, guild, _, id] => (Some(account), guild, id),
        [.., guild, _, id] => (None, guild, id),
        _ => return,
    };
    let mut route = json!({ "channel": "discord", "guildId": guild, "peer": { "kind": "channel", "id": id } });
    if let Some(account) = account {
        route["accountId"] = json!(account);
    }
    let routes = |config: &Value| -> HashSet<Value> {
        KeyPath::find_values(config, "bindings.*.match").into_iter().map(|(_, route)| route.clone()).collect()
    };
    if !room.survey(routes).contains(&route) {
        let binding = room.push(&KeyPath::from("bindings"), json!({ "match": route }));
        room.shift("agentId", &binding.key("agentId"));
    }
    room.retire("agentId", "`bindings` already routes this channel");
}

fn wake_names(realtime: &mut Site) {
    for name in realtime.children("wakeNames") {
        let text = realtime.text(&name).unwrap_or_default();
        if let [first, second, _, ..] = text.split_whitespace().collect::<Vec<_>>().as_slice() {
            realtime.rewrite(&name, format!("{first} {second}"));
        }
    }
    realtime.drop_if_empty("wakeNames");
}

fn unused_catchup(imessage: &mut Site) {
    if imessage.flag("catchup.enabled") != Some(true) {
        imessage.retire("catchup", "missed messages are always recovered");
    }
}

fn group_history(telegram: &mut Site) {
    if telegram.text("includeGroupHistoryContext").as_deref() == Some("none") {
        telegram.rewrite("historyLimit", 0);
    }
    telegram.retire("includeGroupHistoryContext", "`historyLimit` alone bounds group history");
}

/// A plugin may have a `heartbeat` of its own, with other keys.
fn heartbeat_visibility(entry: &mut Site) {
    let keys = entry.keys("heartbeat");
    if !keys.is_empty() && keys.iter().all(|key| matches!(key.as_str(), "showOk" | "showAlerts" | "useIndicator")) {
        entry.shift("heartbeat", "heartbeatVisibility");
    }
}

fn stray_plugin_config(plugin: &mut Site) {
    let channel = KeyPath::from("channels").key(plugin.owner_key().unwrap_or_default());
    if plugin.is_object(&channel) && plugin.is_filled("config") {
        plugin.merge("config", &channel);
    }
}

/// The reference has always won over the plain value.
fn service_account(chat: &mut Site) {
    chat.retire("serviceAccount", "`serviceAccountRef` took precedence");
    chat.shift("serviceAccountRef", "serviceAccount");
}

/// Text that is no HTTP address stays: only its author knows where Feishu sends its events.
fn request_path(feishu: &mut Site) {
    let Some(written) = feishu.text("webhookPath").filter(|path| !path.contains("${")) else { return };
    let address = Url::parse("http://localhost").and_then(|base| base.join(written.trim()));
    if written.trim().is_empty() {
        feishu.rewrite("webhookPath", "/feishu/events");
    } else if let Some(url) = address.ok().filter(|url| matches!(url.scheme(), "http" | "https")) {
        feishu.rewrite("webhookPath", &url[url::Position::BeforePath..url::Position::AfterQuery]);
    }
}

fn interactive_replies(slack: &mut Site) {
    const WHY: &str = "replies carry their own actions";
    slack.retire("capabilities.interactiveReplies", WHY);
    let retired = |name: &Value| name.as_str().is_some_and(|name| name.eq_ignore_ascii_case("interactiveReplies"));
    slack.retire_items("capabilities", retired, WHY);
    if slack.is_object("capabilities") {
        slack.drop_if_empty("capabilities");
    }
}
