//! Tool policies and the settings of single tools.

use openclaw::config::KeyPath;
use serde_json::{Value, json};

use super::agents::BUILT_IN;
use crate::migrations::rule::{ALWAYS, Migration, since};
use crate::migrations::scope::{Scope, anywhere, keys};
use crate::migrations::site::Site;

const TOOLS: Scope = keys!("agents.list.*.tools", "agents.entries.*.tools", "tools").named("<tools>");
const MEDIA_KINDS: &[&str] = &["image", "audio", "video"];
const MEDIA_MODELS: Scope = keys!("tools.media.*", "tools.media.models.*", "tools.media.*.models.*");
const SERVERS: Scope = keys!("mcp.servers.*", "nodeHost.mcp.servers.*");
const RENAMED_TOOLS: &[(&str, &str)] = &[("image", "view_image"), ("spawn_task", "suggest_task")];

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    since(2026, 2, 22).within(anywhere("<channel>.toolsBySender.*", is_untyped_sender)).runs(&[""], "a key that starts with `id:`", typed_sender),
    since(2026, 3, 22).within(TOOLS).runs(&["message.allowCrossContextSend"], "`message.crossContext`", cross_context),
    since(2026, 3, 22).within(MEDIA_MODELS).moves("deepgram.detectLanguage", "providerOptions.deepgram.detect_language"),
    since(2026, 3, 22).within(MEDIA_MODELS).moves("deepgram.punctuate", "providerOptions.deepgram.punctuate"),
    since(2026, 3, 22).within(MEDIA_MODELS).moves("deepgram.smartFormat", "providerOptions.deepgram.smart_format"),
    since(2026, 8, 1).within(keys!("tools.media")).runs(&["image.models", "audio.models", "video.models"], "entries of `tools.media.models` with `capabilities`", media_models),
    since(2026, 8, 1).within(TOOLS).moves("exec.timeoutSec", "exec.timeoutSeconds"),
    since(2026, 8, 1).within(TOOLS).runs(&["exec.security", "exec.ask"], "`exec.mode`, where one says the same", exec_mode),
    since(2026, 8, 1).within(keys!("tools")).moves("experimental.planTool", "updatePlan"),
    since(2026, 8, 1).within(keys!("tools")).retires(&["experimental", "media.asyncCompletion"], BUILT_IN),
    since(2026, 8, 1).within(TOOLS).retires(&[
        "loopDetection.genericRepeat", "loopDetection.knownPollNoProgress", "loopDetection.pingPong", "loopDetection.windowSize",
        "loopDetection.historySize", "loopDetection.warningThreshold", "loopDetection.unknownToolThreshold",
        "loopDetection.criticalThreshold", "loopDetection.globalCircuitBreakerThreshold", "loopDetection.detectors",
        "loopDetection.postCompactionGuard",
    ], BUILT_IN),
    since(2026, 8, 1).within(anywhere("<tool policy>.*", is_policy_entry)).renames("", RENAMED_TOOLS),
    since(2026, 8, 1).within(anywhere("<tool policy>", has_wildcard)).of_values().runs(&[""], "a list that also names the renamed tools which its wildcards covered", cover_renamed_tools),
    since(2026, 9, 6).within(TOOLS).converts("codeMode.runtime", "codeMode.executor", |runtime| (runtime == "quickjs-wasi").then(|| json!("quickjs"))),
    since(2026, 9, 6).within(TOOLS).retires(&["codeMode.languages"], "Code Mode runs JavaScript only"),
    ALWAYS.within(TOOLS).runs(&["alsoAllow"], "part of `allow`, when both are set and no profile is", one_allowlist),

    since(2026, 4, 26).within(SERVERS).runs(&["type"], "`transport`", transport),
    since(2026, 8, 1).within(SERVERS).converts("disabled", "enabled", |off| Some(json!(!off.as_bool()?))),
    since(2026, 8, 1).within(SERVERS).converts("connectTimeout", "connectionTimeoutMs", milliseconds),
    since(2026, 8, 1).within(SERVERS).converts("connect_timeout", "connectionTimeoutMs", milliseconds),
    since(2026, 8, 1).within(SERVERS).converts("timeout", "requestTimeoutMs", milliseconds),
    since(2026, 8, 1).within(SERVERS).moves("workingDirectory", "cwd"),
    since(2026, 8, 1).within(SERVERS).moves("supports_parallel_tool_calls", "supportsParallelToolCalls"),
    since(2026, 8, 1).within(SERVERS).moves("ssl_verify", "sslVerify"),
    since(2026, 8, 1).within(SERVERS).moves("client_cert", "clientCert"),
    since(2026, 8, 1).within(SERVERS).moves("client_key", "clientKey"),
    since(2026, 8, 1).within(SERVERS).moves("codex.default_tools_approval_mode", "codex.defaultToolsApprovalMode"),
];

fn is_untyped_sender(keys: &[&str], _: &Value) -> bool {
    let [.., "toolsBySender", sender] = keys else { return false };
    let typed = sender.trim().split_once(':').is_some_and(|(kind, _)| {
        ["id", "e164", "username", "name", "channel"].iter().any(|known| kind.eq_ignore_ascii_case(known))
    });
    !typed && !matches!(sender.trim(), "" | "*")
}

fn typed_sender(sender: &mut Site) {
    if let (Some(senders), Some(id)) = (sender.path("").parent(), sender.owner_key()) {
        sender.shift("", &senders.key(&format!("id:{}", id.trim())));
    }
}

/// An agent that switched the global bypass off keeps what the global `crossContext` allowed before.
fn cross_context(tools: &mut Site) {
    let bypass = tools.flag("message.allowCrossContextSend");
    let mut global = tools.root();
    let opted_out = bypass == Some(false) && global.flag("tools.message.allowCrossContextSend") == Some(true);
    let limits = [("allowWithinProvider", true), ("allowAcrossProviders", false)].map(|(key, usual)| {
        (key, global.enter(KeyPath::from("tools.message.crossContext")).flag(key).unwrap_or(usual))
    });
    for (key, inherited) in limits {
        let limit = tools.path("message.crossContext").key(key);
        if bypass == Some(true) {
            tools.rewrite(&limit, true);
        } else if opted_out {
            tools.fill(&limit, inherited);
        }
    }
    tools.retire("message.allowCrossContextSend", "`message.crossContext` says where a message may go");
}

/// Models are tried in order, and those of one kind came before the shared ones.
fn media_models(media: &mut Site) {
    const SHARED: &str = "sharedModels";
    media.shift("models", SHARED);
    for kind in MEDIA_KINDS {
        let old = media.path(*kind).key("models");
        let other_kind = |model: &Value| {
            model.get("capabilities").and_then(Value::as_array).is_some_and(|all| !all.contains(&json!(kind)))
        };
        media.retire_items(&old, other_kind, "its `capabilities` kept it from being used here");
        for model in media.pour(&old, "models") {
            media.rewrite(&model.key("capabilities"), json!([kind]));
        }
    }
    if !media.has("models") {
        media.shift(SHARED, "models");
    }
    media.pour(SHARED, "models");
}

/// An agent inherits the half that it leaves out, so only a pair is turned into a mode.
fn exec_mode(tools: &mut Site) {
    const CONFLICT: &str = "`exec.mode` allows more than `exec.security` and `exec.ask` do; keep either it or them.";
    let (security, ask, set) = (tools.text("exec.security"), tools.text("exec.ask"), tools.text("exec.mode"));
    let is_open = set.as_deref() == Some("full");
    let mode = match (security.as_deref(), ask.as_deref()) {
        (Some("deny" | "allowlist"), _) | (_, Some("always")) if is_open => return tools.hold(CONFLICT),
        (Some("deny"), _) if set.as_deref().is_some_and(|mode| mode != "deny") => return tools.hold(CONFLICT),
        _ if tools.has("exec.mode") => None,
        (Some("deny"), Some("off" | "on-miss")) => Some("deny"),
        (Some("allowlist"), Some("off")) => Some("allowlist"),
        (Some("allowlist"), Some("on-miss")) => Some("ask"),
        (Some("full"), Some("off")) => Some("full"),
        _ => return,
    };
    if let Some(mode) = mode {
        tools.rewrite("exec.security", mode);
    }
    tools.shift("exec.security", "exec.mode");
    tools.retire("exec.ask", "`exec.mode` says when to ask");
}

fn is_policy_list(keys: &[&str]) -> bool {
    let ["tools" | "agents" | "channels" | "gateway", ..] = keys else { return false };
    matches!(
        keys,
        [.., "toolsAllow"]
            | [.., "tools", "allow" | "alsoAllow" | "deny"]
            | [.., "toolsBySender" | "byProvider", _, "allow" | "alsoAllow" | "deny"]
    )
}

fn is_policy_entry(keys: &[&str], value: &Value) -> bool {
    value.is_string() && keys.split_last().is_some_and(|(_, list)| is_policy_list(list))
}

fn has_wildcard(keys: &[&str], list: &Value) -> bool {
    list.as_array().is_some_and(|all| all.iter().filter_map(Value::as_str).any(|tool| tool.contains('*')))
        && is_policy_list(keys)
}

fn cover_renamed_tools(list: &mut Site) {
    let patterns = list.texts("");
    let covers = |tool: &str| {
        patterns.iter().any(|pattern| {
            glob::Pattern::new(&pattern.trim().to_lowercase()).is_ok_and(|pattern| pattern.matches(tool))
        })
    };
    for (old, new) in RENAMED_TOOLS {
        if covers(old) && !covers(new) {
            list.include("", *new);
        }
    }
}

/// With a profile, `alsoAllow` extends that profile for every agent, and merging could grant or take away tools.
fn one_allowlist(tools: &mut Site) {
    let has_profile = |config: &Value| {
        ["tools.profile", "agents.*.*.tools.profile"].iter().any(|pattern| !KeyPath::find(config, pattern).is_empty())
    };
    if tools.is_filled("allow") && tools.is_filled("alsoAllow") && !*tools.survey(has_profile) {
        tools.pour("alsoAllow", "allow");
        tools.fill("alsoAllow", json!([]));
    }
}

fn transport(server: &mut Site) {
    server.convert("type", "transport", |kind| match kind.as_str()? {
        "http" => Some(json!("streamable-http")),
        "streamable-http" | "sse" => Some(kind.clone()),
        _ => None,
    });
    if server.text("type").as_deref() == Some("stdio") {
        server.retire("type", "a server with a `command` uses standard input and output");
    }
}

fn milliseconds(seconds: &Value) -> Option<Value> {
    let whole = seconds.as_u64().and_then(|seconds| seconds.checked_mul(1000)).map(Value::from);
    whole.or_else(|| Some(json!(seconds.as_f64()? * 1000.0)))
}
