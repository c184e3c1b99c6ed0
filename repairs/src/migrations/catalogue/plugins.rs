//! Settings that moved into a plugin, and the bundled plugins' own.

use openclaw::config::KeyPath;
use openclaw::release::Version;
use serde_json::json;

use crate::migrations::rule::{Migration, since};
use crate::migrations::scope::keys;
use crate::migrations::site::Site;

/// A search provider, and the plugin that holds its settings.
const SEARCH_PLUGINS: &[(&str, &str)] = &[
    ("brave", "brave"),
    ("duckduckgo", "duckduckgo"),
    ("exa", "exa"),
    ("firecrawl", "firecrawl"),
    ("gemini", "google"),
    ("grok", "xai"),
    ("kimi", "moonshot"),
    ("minimax", "minimax"),
    ("ollama", "ollama"),
    ("perplexity", "perplexity"),
    ("searxng", "searxng"),
];

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    since(2026, 3, 22).within(keys!("tools.web.search")).runs(&[
        "apiKey", "brave", "duckduckgo", "exa", "firecrawl", "gemini", "grok", "kimi", "minimax", "ollama", "perplexity", "searxng",
    ], "part of `config.webSearch` in that provider's plugin", web_search),
    since(2026, 4, 2).within(keys!("tools.web")).runs(&["fetch.firecrawl"], "`plugins.entries.firecrawl.config.webFetch`", web_fetch),
    since(2026, 4, 2).within(keys!("tools.web")).runs(&["x_search.apiKey"], "`plugins.entries.xai.config.webSearch.apiKey`", x_search),
    since(2026, 3, 22).runs(&["skills.entries.nano-banana-pro"], "Google's image model, with its key under `models.providers.google`", image_skill),
    since(2026, 4, 5).merges("models.bedrockDiscovery", "plugins.entries.amazon-bedrock.config.discovery"),
    since(2026, 4, 7).within(keys!("plugins.entries.memory-wiki.config.bridge")).moves("readMemoryCore", "readMemoryArtifacts"),
    since(2026, 5, 12).merges("canvasHost", "plugins.entries.canvas.config.host"),
    since(2026, 8, 1).within(keys!("plugins.entries.canvas")).retires(&["config.host.root", "config.host.port", "config.host.liveReload"], "the gateway serves Canvas from its own storage"),
    since(2026, 5, 12).within(keys!("plugins.entries.codex")).retires(&["config.codexDynamicToolsProfile"], "Codex always keeps its own workspace tools"),
    since(2026, 6, 1).within(keys!("plugins.entries")).moves("openai-codex", "openai"),
    since(2026, 6, 1).within(keys!("plugins.allow.*", "plugins.deny.*", "plugins.slots.*")).renames("", &[("openai-codex", "openai")]),
    since(2026, 8, 1).within(keys!("plugins")).runs(&["entries.codex-supervisor"], "`plugins.entries.codex.config.supervision`", codex_supervisor),
    since(2026, 8, 1).within(keys!("plugins.allow.*")).renames("", &[("codex-supervisor", "codex")]),
    since(2026, 8, 1).within(keys!("plugins.entries.llm-task")).runs(&["config.allowedModels"], "`llm.allowedCompletionModels`", task_models),
    since(2026, 9, 5).within(keys!("plugins.entries.github-copilot")).retires(&["config.discovery.enabled"], "Copilot is used once it has a login"),
];

fn plugin(id: &str) -> KeyPath {
    KeyPath::from("plugins.entries").key(id)
}

/// The feature was built in and so always loaded. As a plugin it has to be switched on.
fn hand_to_plugin(site: &mut Site, old: &str, id: &str, feature: &str) {
    if site.is_object(old) {
        site.fill(&plugin(id).key("enabled"), true);
        site.merge(old, &plugin(id).key("config").key(feature));
    }
}

fn web_search(search: &mut Site) {
    if search.has("apiKey") {
        search.retire("brave.apiKey", "`tools.web.search.apiKey` took precedence");
        search.shift("apiKey", "brave.apiKey");
    }
    for (provider, id) in SEARCH_PLUGINS {
        search.drop_if_empty(*provider);
        hand_to_plugin(search, provider, id, "webSearch");
    }
}

fn web_fetch(web: &mut Site) {
    if web.flag("fetch.firecrawl.enabled") == Some(false) {
        return web.retire("fetch.firecrawl", "it was switched off, and its plugin has no such switch");
    }
    web.retire("fetch.firecrawl.enabled", "the Firecrawl plugin is used when it has a key");
    web.drop_if_empty("fetch.firecrawl");
    hand_to_plugin(web, "fetch.firecrawl", "firecrawl", "webFetch");
}

fn x_search(web: &mut Site) {
    web.fill(&plugin("xai").key("enabled"), true);
    web.shift("x_search.apiKey", &KeyPath::from("plugins.entries.xai.config.webSearch.apiKey"));
}

fn image_skill(site: &mut Site) {
    const SKILL: &str = "skills.entries.nano-banana-pro";
    if site.flag(&site.path(SKILL).key("enabled")) != Some(false) {
        let slot = if site.target() < Version::new(2026, 8, 1) { "imageGenerationModel" } else { "mediaModels.image" };
        site.enter(KeyPath::from("agents.defaults"))
            .fill(slot, json!({ "primary": "google/gemini-3-pro-image-preview" }));
        let google = KeyPath::from("models.providers.google");
        for key in ["env.GEMINI_API_KEY", "apiKey"] {
            if site.enter(KeyPath::from(SKILL)).shift(key, &google.key("apiKey")) {
                site.fill(&google.key("baseUrl"), "https://generativelanguage.googleapis.com/v1beta");
                site.fill(&google.key("models"), json!([]));
            }
        }
    }
    site.drop_if_empty(SKILL);
    site.retire(SKILL, "image generation is built in");
}

fn codex_supervisor(plugins: &mut Site) {
    const OLD: &str = "entries.codex-supervisor";
    let denied = plugins.texts("deny").iter().any(|id| id == "codex-supervisor");
    let enabled = plugins.flag("entries.codex-supervisor.enabled") == Some(true) && !denied;
    if enabled {
        plugins.fill("entries.codex.enabled", true);
    }
    let supervision = plugins.path("entries.codex.config.supervision");
    plugins.fill(&supervision.key("enabled"), enabled);
    for key in ["endpoints", "allowRawTranscripts", "allowWriteControls"] {
        plugins.shift(&plugins.path(OLD).key("config").key(key), &supervision.key(key));
    }
    plugins.retire(OLD, "supervision is part of the Codex plugin");
}

/// The plugin could always choose among these models. The host now has to permit that.
fn task_models(task: &mut Site) {
    task.drop_if_empty("config.allowedModels");
    task.shift("config.allowedModels", "llm.allowedCompletionModels");
    task.fill("llm.allowModelOverride", true);
    task.fill("llm.allowAuthProfileOverride", true);
}
