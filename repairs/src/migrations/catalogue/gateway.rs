//! The gateway and the sections around it: browser, logging, cron, hooks, secrets.

use openclaw::config::KeyPath;
use serde_json::{Value, json};

use super::agents::BUILT_IN;
use crate::migrations::rule::{ALWAYS, Migration, since};
use crate::migrations::scope::{Scope, anywhere, keys};
use crate::migrations::site::Site;

const GATEWAY: Scope = keys!("gateway");
const BROWSER: Scope = keys!("browser");
const PROFILES: Scope = keys!("browser.profiles.*");
const ENV_MARKERS: &[&str] = &["secretref-env:", "__env__:"];

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    ALWAYS.within(keys!("auth.profiles.anthropic:claude-cli")).until(2026, 3, 28).renames("mode", &[("token", "oauth")]),
    since(2026, 2, 23).within(keys!("browser.ssrfPolicy")).moves("allowPrivateNetwork", "dangerouslyAllowPrivateNetwork"),
    ALWAYS.within(GATEWAY).renames("bind", &[
        ("0.0.0.0", "lan"), ("::", "lan"), ("[::]", "lan"), ("*", "lan"),
        ("127.0.0.1", "loopback"), ("localhost", "loopback"), ("::1", "loopback"), ("[::1]", "loopback"),
    ]),
    since(2026, 3, 22).within(BROWSER).retires(&["relayBindHost"], "the extension relay listens on loopback only"),
    since(2026, 3, 22).until(2026, 7, 1).within(PROFILES).renames("driver", &[("extension", "existing-session")]),
    since(2026, 7, 1).within(PROFILES).runs(&["cdpUrl"], "left out for the `extension` driver", relay_address),
    since(2026, 4, 24).within(keys!("commands")).retires(&["modelsWrite"], "`/models add` is gone"),
    since(2026, 4, 24).within(anywhere("<secret>", is_env_marker)).of_values().runs(&[""], "a reference object, when it is `secretref-env:NAME` or `__env__:NAME`", env_reference),
    since(2026, 5, 18).until(2026, 8, 1).within(keys!("diagnostics")).converts("memoryPressureBundle", "memoryPressureSnapshot", |old| Some(json!(old.get("enabled").unwrap_or(old) != false))),

    since(2026, 8, 1).within(keys!("env.*")).runs(&[""], "an entry of `env.vars`", env_variable),
    since(2026, 8, 1).merges("media", "attachments"),
    since(2026, 8, 1).merges("audit", "logging.audit"),
    since(2026, 8, 1).within(keys!("cron")).merges("failureDestination", "failureAlert"),
    since(2026, 8, 1).within(keys!("gateway.nodes")).moves("skills.enabled", "allowSkills"),
    since(2026, 8, 1).within(keys!("gateway.nodes")).moves("allowCommands", "commands.allow"),
    since(2026, 8, 1).within(keys!("gateway.nodes")).moves("denyCommands", "commands.deny"),
    since(2026, 8, 1).within(keys!("browser.ssrfPolicy")).runs(&["hostnameAllowlist"], "part of `allowedHostnames`", allowed_hostnames),
    since(2026, 8, 1).within(keys!("gateway.tailscale")).runs(&["serviceName"], "gone, and Serve is switched off", tailscale_service),
    since(2026, 8, 1).within(keys!("discovery.wideArea")).runs(&["enabled"], "the presence of `domain`", wide_area),
    since(2026, 8, 1).within(keys!("hooks.internal")).runs(&["handlers"], "a hook folder with a HOOK.md", hook_handlers),
    since(2026, 8, 1).within(keys!("cron")).runs(&["store"], "the state database", cron_store),
    since(2026, 8, 1).within(keys!("diagnostics.otel")).of_values().runs(&["protocol"], "left out when it is `grpc`, and export is switched off", grpc_export),
    since(2026, 8, 1).within(keys!("diagnostics.otel")).of_values().runs(&["captureContent"], "one switch", capture_content),
    since(2026, 8, 1).within(GATEWAY).renames("reload.mode", &[("restart", "hybrid"), ("hot", "hybrid")]),
    since(2026, 8, 1).within(keys!("logging")).renames("consoleStyle", &[("compact", "pretty")]),
    since(2026, 8, 1).within(keys!("skills.workshop.autonomous")).converts("enabled", "mode", |on| Some(json!(if on.as_bool()? { "propose" } else { "off" }))),

    since(2026, 8, 1).retires(&["meta.lastTouchedAt", "hooks.internal.installs", "plugins.bundledDiscovery"], "OpenClaw no longer keeps its own records in the config"),
    since(2026, 8, 1).within(GATEWAY).retires(&["controlUi.allowInsecureAuth", "controlUi.dangerouslyDisableDeviceAuth"], "every browser pairs as a device"),
    since(2026, 8, 1).within(GATEWAY).retires(&["tailscale.resetOnExit"], "the route ends with the gateway"),
    since(2026, 8, 1).retires(&["cron.webhook"], "a job that relied on it needs a webhook `delivery` of its own"),
    since(2026, 8, 1).retires(&["ui.assistant"], "each agent has an `identity`"),
    since(2026, 8, 1).retires(&[
        "ui.prefs.chatMessageMaxWidth", "ui.prefs.textScale", "ui.prefs.sidebarLiveActivity", "ui.prefs.showAdvancedSettings",
        "gateway.controlUi.chatMessageMaxWidth",
    ], "each browser keeps its own"),
    since(2026, 8, 1).within(keys!("secrets.providers.*", "security.installPolicy.exec")).retires(&["allowInsecurePath", "allowSymlinkCommand"], "the path is always checked"),
    since(2026, 8, 1).within(keys!("cloudWorkers.profiles.*")).retires(&["lifetime"], BUILT_IN),
    since(2026, 8, 1).within(PROFILES).retires(&["color"], BUILT_IN),
    since(2026, 8, 1).within(BROWSER).retires(&[
        "color", "remoteCdpTimeoutMs", "remoteCdpHandshakeTimeoutMs", "localLaunchTimeoutMs", "localCdpReadyTimeoutMs",
        "actionTimeoutMs", "cdpPortRangeStart", "tabCleanup.idleMinutes", "tabCleanup.maxTabsPerSession", "tabCleanup.sweepMinutes",
    ], BUILT_IN),
    since(2026, 8, 1).within(GATEWAY).retires(&[
        "handshakeTimeoutMs", "channelHealthCheckMinutes", "channelStaleEventThresholdMinutes", "channelMaxRestartsPerHour",
        "reload.debounceMs", "reload.deferralTimeoutMs", "http.endpoints.chatCompletions.maxBodyBytes",
        "http.endpoints.chatCompletions.maxImageParts", "http.endpoints.chatCompletions.maxTotalImageBytes",
        "http.endpoints.responses.maxBodyBytes",
    ], BUILT_IN),
    since(2026, 8, 1).within(keys!("diagnostics")).retires(&[
        "stuckSessionWarnMs", "stuckSessionAbortMs", "memoryPressureSnapshot", "memoryPressureBundle", "cacheTrace.filePath",
        "cacheTrace.includeMessages", "cacheTrace.includePrompt", "cacheTrace.includeSystem",
    ], BUILT_IN),
    since(2026, 8, 1).within(keys!("acp")).retires(&[
        "stream.coalesceIdleMs", "stream.maxChunkChars", "stream.maxOutputChars", "stream.maxSessionUpdateChars",
        "stream.hiddenBoundarySeparator", "maxConcurrentSessions", "runtime.ttlMinutes",
    ], BUILT_IN),
    since(2026, 8, 1).retires(&[
        "attachments.preserveFilenames", "auth.cooldowns", "cli.banner.taglineMode", "commands.ownerDisplay",
        "commands.ownerDisplaySecret", "commands.useAccessGroups", "commitments", "crestodian", "cron.maxConcurrentRuns", "cron.retry",
        "cron.runLog", "cron.triggers.minIntervalMs", "hooks.maxBodyBytes", "logging.redactSensitive", "marketplaces",
        "secrets.resolution", "skills.load.watchDebounceMs", "systemAgent", "transcripts.maxUtterances", "tui",
        "update.auto.stableDelayHours", "update.auto.stableJitterHours", "update.auto.betaCheckIntervalHours", "worktrees",
    ], BUILT_IN),
    since(2026, 9, 2).within(GATEWAY).retires(&["controlUi.toolTitles"], "tool activity is always described"),
    since(2026, 9, 2).within(keys!("commands.ownerAllowFrom.*")).of_values().runs(&[""], "`channel:id`, when it is `channel:user:id`", owner_id),
    since(2026, 9, 3).retires(&["skills.workshop.allowSymlinkTargetWrites"], "the workshop writes only inside its own folder"),
];

fn relay_address(profile: &mut Site) {
    if profile.text("driver").as_deref() == Some("extension") {
        profile.retire("cdpUrl", "an extension profile has its own relay address");
    }
}

fn marked_variable(value: &Value) -> Option<&str> {
    let name = ENV_MARKERS.iter().find_map(|marker| value.as_str()?.trim().strip_prefix(marker))?;
    let valid = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    (name.starts_with(|c: char| c.is_ascii_uppercase()) && name.chars().all(valid)).then_some(name)
}

/// Only a credential takes a reference. In `env` sections and elsewhere the marker is plain text.
fn is_env_marker(keys: &[&str], value: &Value) -> bool {
    marked_variable(value).is_some()
        && !keys.contains(&"env")
        && keys.last().is_some_and(|key| {
            ["key", "token", "secret", "password"].iter().any(|end| key.to_lowercase().ends_with(end))
        })
}

fn env_reference(secret: &mut Site) {
    let Some(name) = secret.get("").and_then(marked_variable).map(str::to_owned) else { return };
    let provider = secret.root().text("secrets.defaults.env").unwrap_or_else(|| "default".to_owned());
    secret.rewrite("", json!({ "source": "env", "provider": provider, "id": name }));
}

fn env_variable(variable: &mut Site) {
    if let Some(name) = variable.owner_key().filter(|name| !matches!(*name, "vars" | "shellEnv"))
        && variable.text("").is_some()
    {
        variable.shift("", &KeyPath::from("env.vars").key(name));
    }
}

fn allowed_hostnames(policy: &mut Site) {
    if !policy.has("allowedHostnames") {
        policy.shift("hostnameAllowlist", "allowedHostnames");
    }
    policy.pour("hostnameAllowlist", "allowedHostnames");
}

/// Without its name the gateway would be served under the machine's, which other people may be allowed to reach.
fn tailscale_service(tailscale: &mut Site) {
    tailscale.retire("serviceName", "named Tailscale services are not supported");
    if tailscale.text("mode").as_deref() == Some("serve") {
        tailscale.rewrite("mode", "off");
    }
}

fn wide_area(discovery: &mut Site) {
    if discovery.flag("enabled") == Some(false) {
        discovery.retire("domain", "discovery was off, and a domain would now switch it on");
    }
    discovery.retire("enabled", "a `domain` switches discovery on");
}

/// With nothing named, `enabled` would load every hook that can be found.
fn hook_handlers(hooks: &mut Site) {
    if hooks.flag("enabled") == Some(true) && !hooks.is_filled("entries") && !hooks.is_filled("load.extraDirs") {
        hooks.retire("enabled", "it switched on only the handlers");
    }
    hooks.retire("handlers", "move each module into a hook folder with a HOOK.md");
}

/// OpenClaw imports the jobs of the usual file by itself, but finds another file only through this key.
fn cron_store(cron: &mut Site) {
    let usual = |store: String| store.replace('\\', "/").ends_with("/cron/jobs.json");
    if cron.text("store").is_none_or(usual) {
        cron.retire("store", "jobs live in the state database");
    } else {
        cron.hold("Move that file to `cron/jobs.json` in the state directory, from where OpenClaw imports it, and remove the key.");
    }
}

fn grpc_export(otel: &mut Site) {
    if otel.text("protocol").as_deref() == Some("grpc") {
        otel.retire("protocol", "only OTLP over HTTP is supported");
        if otel.flag("enabled") == Some(true) {
            otel.rewrite("enabled", false);
        }
    }
}

fn capture_content(otel: &mut Site) {
    if let Some(parts) = otel.get("captureContent").and_then(Value::as_object) {
        let on =
            parts.get("enabled").and_then(Value::as_bool).unwrap_or_else(|| parts.values().any(|part| part == true));
        otel.rewrite("captureContent", on);
    }
}

fn owner_id(owner: &mut Site) {
    let written = owner.text("").unwrap_or_default();
    if let [channel, "user", id] = written.trim().split(':').collect::<Vec<_>>().as_slice()
        && !id.is_empty()
        && !id.contains('*')
    {
        owner.rewrite("", format!("{channel}:{id}"));
    }
}
