//! What an agent, or the defaults of all agents, can be given.

use serde_json::json;

use super::models::{selected_models, use_runtime};
use crate::migrations::rule::{ALWAYS, Migration, since};
use crate::migrations::scope::{Scope, agents, keys};
use crate::migrations::site::Site;

const DEFAULTS: Scope = keys!("agents.defaults");
const LISTED: Scope = keys!("agents.list.*", "agents.entries.*");
pub const BUILT_IN: &str = "a built-in value applies";

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    ALWAYS.runs(&["heartbeat"], "`agents.defaults.heartbeat` and the channels' default heartbeat", heartbeat),
    since(2026, 4, 5).within(agents!("sandbox")).converts("perSession", "scope", |on| Some(json!(if on.as_bool()? { "session" } else { "shared" }))),
    since(2026, 4, 25).within(agents!()).moves("embeddedHarness.runtime", "agentRuntime.id"),
    since(2026, 4, 25).within(agents!()).moves("embeddedHarness.fallback", "agentRuntime.fallback"),
    since(2026, 4, 26).within(DEFAULTS).retires(&["llm"], "a slow provider gets `timeoutSeconds` under `models.providers`"),
    since(2026, 5, 3).within(agents!()).retires(&["agentRuntime.fallback"], "a runtime no longer falls back to another"),
    since(2026, 5, 12).within(agents!()).runs(&["agentRuntime", "embeddedHarness"], "`agentRuntime` on each of the agent's `models`", runtime_per_model),
    since(2026, 5, 18).within(agents!()).retires(&["model.timeoutMs", "subagents.model.timeoutMs"], "it was never read"),
    since(2026, 5, 18).within(keys!("agents.defaults", "agents.list.*", "agents.entries.*", "surfaces.*")).retires(&["silentReplyRewrite", "silentReply.direct"], "direct chats always get a reply"),
    since(2026, 5, 28).within(agents!()).retires(&["systemPromptOverride"], "OpenClaw writes the system prompt; instructions go into the workspace's AGENTS.md"),
    since(2026, 5, 28).within(agents!()).merges("embeddedPi", "embeddedAgent"),
    since(2026, 6, 9).within(LISTED).runs(&["workspace"], "left out when it is `null`", null_workspace),
    since(2026, 8, 1).moves("session.typingMode", "agents.defaults.typingMode"),
    since(2026, 8, 1).within(DEFAULTS).moves("pdfMaxBytesMb", "pdfMaxMb"),
    since(2026, 8, 1).within(DEFAULTS).moves("imageGenerationModel", "mediaModels.image"),
    since(2026, 8, 1).within(DEFAULTS).moves("videoGenerationModel", "mediaModels.video"),
    since(2026, 8, 1).within(DEFAULTS).moves("musicGenerationModel", "mediaModels.music"),
    since(2026, 8, 1).moves("agents.defaults.promptOverlays.gpt5.personality", "plugins.entries.openai.config.personality"),
    since(2026, 8, 1).within(agents!("sandbox.browser")).moves("enableNoVnc", "noVncEnabled"),
    since(2026, 8, 1).within(agents!("sandbox.browser")).runs(&["network"], "a browser that is switched off, when it is `none`", unreachable_browser),
    since(2026, 8, 1).within(agents!("compaction")).runs(&["truncateAfterCompaction"], "`maxActiveTranscriptBytes` alone", truncation),
    since(2026, 8, 1).within(agents!("compaction")).renames("identifierPolicy", &[("custom", "strict")]),
    since(2026, 8, 1).within(agents!("compaction")).retires(&["customInstructions", "identifierInstructions", "memoryFlush.prompt", "memoryFlush.systemPrompt"], "only a compaction plugin can change these prompts"),
    since(2026, 8, 1).within(DEFAULTS).retires(&["cliBackends"], "plugins register command-line backends"),
    since(2026, 8, 1).within(agents!()).retires(&["contextTokens"], "each model under `models.providers` has its own `contextTokens`"),
    since(2026, 8, 1).within(LISTED).retires(&["typingIntervalSeconds"], "the value in `agents.defaults` applies to every agent"),
    since(2026, 8, 1).within(DEFAULTS).retires(&[
        "promptOverlays", "envelopeTimestamp", "envelopeElapsed", "envelopeTimezone", "timeFormat",
        "bootstrapPromptTruncationWarning", "mediaGenerationAutoProviderFallback",
    ], BUILT_IN),
    since(2026, 8, 1).within(agents!()).retires(&[
        "compaction.reserveTokens", "compaction.reserveTokensFloor", "compaction.maxHistoryShare",
        "contextPruning.keepLastAssistants", "contextPruning.softTrimRatio", "contextPruning.hardClearRatio",
        "contextPruning.minPrunableToolChars", "contextPruning.softTrim", "contextLimits.memoryGetDefaultLines",
        "contextLimits.toolResultMaxChars", "runRetries", "groupChat.visibleReplies",
    ], BUILT_IN),
    since(2026, 8, 1).within(agents!("heartbeat")).retires(&[
        "ackMaxChars", "includeReasoning", "includeSystemPromptSection", "skipWhenBusy", "suppressToolErrorWarnings",
    ], BUILT_IN),
    since(2026, 9, 3).runs(&["wizard.localModelLeanAutoModel"], "gone, with the `localModelLean` switch that it set", lean_models),
];

fn heartbeat(site: &mut Site) {
    for shown in ["showOk", "showAlerts", "useIndicator"] {
        site.shift(&site.path("heartbeat").key(shown), &site.path("channels.defaults.heartbeat").key(shown));
    }
    site.drop_if_empty("heartbeat");
    site.merge("heartbeat", "agents.defaults.heartbeat");
}

fn runtime_per_model(agent: &mut Site) {
    let runtime = agent.text("agentRuntime.id").unwrap_or_default();
    let provider = match runtime.as_str() {
        "claude-cli" => Some("anthropic/"),
        "google-gemini-cli" => Some("google/"),
        _ => None,
    };
    for model in selected_models(agent) {
        if provider.is_some_and(|provider| model.starts_with(provider)) {
            use_runtime(agent, &model, &runtime);
        }
    }
    for old in ["agentRuntime", "embeddedHarness"] {
        agent.retire(old, "the runtime is chosen for each provider or model");
    }
}

fn null_workspace(agent: &mut Site) {
    if agent.get("workspace").is_some_and(|workspace| workspace.is_null()) {
        agent.retire("workspace", "the default workspace applies");
    }
}

/// The new network is not offline, so the browser stays off until someone asks for it.
fn unreachable_browser(browser: &mut Site) {
    if !browser.text("network").is_some_and(|network| network.eq_ignore_ascii_case("none")) {
        return;
    }
    browser.rewrite("network", "openclaw-sandbox-browser");
    browser.rewrite("enabled", false);
    if browser.path("").starts_with(&"agents.defaults".into()) {
        for heir in browser.find("agents.*.*.sandbox.browser") {
            if !browser.has(&heir.key("network")) && browser.has(&heir.key("enabled")) {
                browser.rewrite(&heir.key("enabled"), false);
            }
        }
    }
}

fn truncation(compaction: &mut Site) {
    if compaction.flag("truncateAfterCompaction") == Some(false) {
        compaction.retire("maxActiveTranscriptBytes", "truncation was off, and this limit would now switch it on");
    }
    compaction.retire("truncateAfterCompaction", "`maxActiveTranscriptBytes` alone switches truncation on");
}

fn lean_models(site: &mut Site) {
    const MARK: &str = "wizard.localModelLeanAutoModel";
    const WHY: &str = "local models no longer need a reduced tool set";
    let primary = site.text("agents.defaults.model").or_else(|| site.text("agents.defaults.model.primary"));
    if primary.is_some() && primary == site.text(MARK) {
        site.retire("agents.defaults.experimental.localModelLean", WHY);
    }
    site.retire(MARK, WHY);
}
