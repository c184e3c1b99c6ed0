//! Model providers, and the way a model is named.

use openclaw::config::KeyPath;
use serde_json::{Value, json};

use crate::migrations::rule::{ALWAYS, Migration, since};
use crate::migrations::scope::{Scope, agents, anywhere, keys};
use crate::migrations::site::Site;

const PROVIDERS: Scope = keys!("models.providers.*");
const APIS: Scope = keys!("models.providers.*", "models.providers.*.models.*");
const THINKING_KEYS: &[&str] = &["params.qwenThinkingFormat", "params.qwen_thinking_format"];
/// A provider name that stood for a runtime, the provider that it ran, and the runtime's id.
const RUNTIME_PROVIDERS: &[(&str, &str, &str)] = &[
    ("claude-cli", "anthropic", "claude-cli"),
    ("google-gemini-cli", "google", "google-gemini-cli"),
    ("codex-cli", "openai", "codex"),
];

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    ALWAYS.within(APIS).renames("api", &[("openai", "openai-completions")]),
    since(2026, 6, 1).within(APIS).renames("api", &[("openai-codex-responses", "openai-chatgpt-responses")]),
    since(2026, 5, 12).within(anywhere("<model>", |keys, value| keys.first() == Some(&"agents") && model_name(keys, value).and_then(runtime_provider).is_some()))
        .of_values().runs(&[""], "the real provider's model with an `agentRuntime`, when its provider is `claude-cli`, `google-gemini-cli` or `codex-cli`", name_runtime),
    since(2026, 5, 12).within(anywhere("<model>", |keys, value| model_name(keys, value).and_then(current_gemini).is_some()))
        .of_values().runs(&[""], "`gemini-3.1-pro-preview`, when it is Google's `gemini-3-pro-preview`", name_gemini),
    since(2026, 5, 18).within(anywhere("<model or provider>.agentRuntime", |keys, _| matches!(keys, ["agents" | "models", .., "agentRuntime"])))
        .renames("id", &[("codex-cli", "codex")]),
    since(2026, 5, 27).within(keys!("models.providers.vllm.models.*")).runs(THINKING_KEYS, "`compat.thinkingFormat`", |model| thinking_format(model, &[model.path("")])),
    since(2026, 5, 27).within(keys!("agents.defaults.models.*")).runs(THINKING_KEYS, "`compat.thinkingFormat` of that vLLM model", listed_thinking_format),
    since(2026, 5, 27).within(keys!("models.providers.vllm")).runs(THINKING_KEYS, "`compat.thinkingFormat` of its models", |vllm| thinking_format(vllm, &vllm.children("models"))),
    since(2026, 5, 27).within(agents!()).runs(THINKING_KEYS, "`compat.thinkingFormat` of the agent's vLLM models", agent_thinking_format),
    since(2026, 6, 9).within(keys!("models.providers.ollama-cloud")).renames("baseUrl", &[("https://ai.ollama.com", "https://ollama.com"), ("https://ai.ollama.com/", "https://ollama.com")]),
    since(2026, 8, 1).runs(&["models.providers.ollama.apiKey"], "`ollama-local`, when it is the mark that onboarding left for a local server", local_ollama),
    since(2026, 8, 1).within(PROVIDERS).runs(&["contextTokens", "contextWindow"], "a setting of each of the provider's models", context_per_model),
    since(2026, 8, 1).within(keys!("models.providers.*.models.*")).retires(&["compat.nativeWebSearchTool", "compat.requiresMistralToolIds"], "it was never read"),
    since(2026, 8, 1).retires(&["models.pricing"], "prices come with the model catalogue"),
];

/// The `provider/model` at this place, if a model is named here: by a value, or by its key in an agent's `models`.
pub fn model_name<'a>(keys: &[&'a str], value: &'a Value) -> Option<&'a str> {
    let name = match keys {
        ["plugins" | "models" | "skills" | "mcp" | "env", ..] => None,
        ["agents", .., "models", name] if value.is_object() => Some(*name),
        [.., "fallbacks", _]
        | [.., "modelPolicy", "allow", _]
        | [.., "modelByChannel", _, _]
        | [.., "mediaModels", _] => value.as_str(),
        [.., key] if matches!(*key, "model" | "primary") || key.ends_with("Model") => value.as_str(),
        _ => None,
    };
    name.filter(|name| name.contains('/'))
}

/// The name at a place that `model_name` found, unless a `provider` beside it makes it a bare model id.
pub fn named_model(model: &Site) -> Option<String> {
    if model.is_object("") {
        return model.owner_key().map(str::to_owned);
    }
    let paired = model.owner_key() == Some("model") && model.has(&model.path("").parent()?.key("provider"));
    model.text("").filter(|_| !paired)
}

pub fn rename_model(model: &mut Site, name: &str) {
    match model.path("").parent() {
        Some(models) if model.is_object("") => model.merge("", &models.key(name)),
        _ => model.rewrite("", name),
    }
}

pub fn selected_models(agent: &Site) -> Vec<String> {
    let primary = agent.text("model").or_else(|| agent.text("model.primary"));
    primary.into_iter().chain(agent.texts("model.fallbacks")).collect()
}

pub fn use_runtime(agent: &mut Site, model: &str, runtime: &str) {
    let id = agent.path("models").key(model).key("agentRuntime").key("id");
    if agent.text(&id).is_none_or(|id| id == "auto") {
        agent.rewrite(&id, runtime);
    }
}

/// OpenClaw reads the old name as the new one in some places, and refuses to start on it in the others.
fn current_gemini(name: &str) -> Option<String> {
    let provider = name.strip_suffix("/gemini-3-pro-preview")?;
    matches!(provider, "google" | "google-vertex").then(|| format!("{provider}/gemini-3.1-pro-preview"))
}

fn name_gemini(model: &mut Site) {
    if let Some(name) = named_model(model).as_deref().and_then(current_gemini) {
        rename_model(model, &name);
    }
}

fn runtime_provider(name: &str) -> Option<(String, &'static str)> {
    let (old, model) = name.split_once('/')?;
    let (_, provider, runtime) = RUNTIME_PROVIDERS.iter().find(|(known, ..)| *known == old)?;
    (model != "*").then(|| (format!("{provider}/{model}"), *runtime))
}

fn name_runtime(model: &mut Site) {
    let Some((name, runtime)) = named_model(model).as_deref().and_then(runtime_provider) else { return };
    let depth = if model.owner_keys().get(1).is_some_and(|key| key == "defaults") { 2 } else { 3 };
    let agent = model.path("").ancestors().find(|path| path.segments().len() == depth);
    model.describe(format!("`{}` is now `{name}`, run by `{runtime}`", model.path("")));
    rename_model(model, &name);
    if let Some(agent) = agent {
        use_runtime(&mut model.enter(agent), &name, runtime);
    }
}

fn thinking_format(owner: &mut Site, models: &[KeyPath]) {
    for key in THINKING_KEYS {
        let format = match owner.text(*key).unwrap_or_default().to_lowercase().replace(['_', ' '], "-").as_str() {
            "enable-thinking" | "qwen" | "request-body" | "top-level" => Some("qwen"),
            written if written.contains("chat-template") => Some("qwen-chat-template"),
            _ => None,
        };
        for (model, format) in models.iter().filter_map(|model| Some((model, format?))) {
            owner.fill(&model.key("reasoning"), true);
            owner.fill(&model.key("compat").key("thinkingFormat"), format);
        }
        owner.retire(*key, "a vLLM model's `compat.thinkingFormat` says how it is asked to think");
    }
}

/// The provider's entry for a `vllm/` model, added if it has none.
fn vllm_model(site: &mut Site, name: &str) -> Option<KeyPath> {
    let id = name.strip_prefix("vllm/").filter(|id| *id != "*")?;
    let models = KeyPath::from("models.providers.vllm.models");
    let known = site
        .children(&models)
        .into_iter()
        .find(|model| site.text(&model.key("id")).is_some_and(|known| known == id || known == name));
    Some(known.unwrap_or_else(|| site.push(&models, json!({ "id": id, "name": id }))))
}

fn listed_thinking_format(entry: &mut Site) {
    let name = entry.owner_key().unwrap_or_default().to_owned();
    if let Some(model) = vllm_model(entry, &name) {
        thinking_format(entry, &[model]);
    }
}

fn agent_thinking_format(agent: &mut Site) {
    let mut models: Vec<KeyPath> = selected_models(agent).iter().filter_map(|name| vllm_model(agent, name)).collect();
    if models.is_empty() {
        models = agent.find("models.providers.vllm.models.*");
    }
    thinking_format(agent, &models);
}

fn local_ollama(site: &mut Site) {
    const KEY: &str = "models.providers.ollama.apiKey";
    const PROFILE: &str = "auth.profiles.ollama:default";
    if site.text(KEY).as_deref() == Some("OLLAMA_API_KEY")
        && site.text("models.providers.ollama.api").as_deref() == Some("ollama")
        && site.get(PROFILE) == Some(&json!({ "provider": "ollama", "mode": "api_key" }))
    {
        site.rewrite(KEY, "ollama-local");
        site.retire(PROFILE, "a local Ollama needs no login");
    }
}

fn context_per_model(provider: &mut Site) {
    for key in ["contextTokens", "contextWindow"] {
        let sizes = provider.children("models").into_iter().map(|model| model.key(key));
        provider.spread(key, &sizes.filter(|size| provider.is_free(size)).collect::<Vec<_>>());
    }
}
