//! Models that left OpenClaw's catalogue. Their successors answer and bill differently, so a person has to agree.

use openclaw::config::KeyPath;
use serde_json::Value;

use super::models::{model_name, named_model, rename_model};
use crate::migrations::rule::{Migration, since};
use crate::migrations::scope::{anywhere, keys};
use crate::migrations::site::Site;

const OPENAI: &[&str] = &["openai", "openai-codex", "github-copilot"];
/// Providers, a successor, and the models that it replaces.
#[rustfmt::skip]
const SUCCESSORS: &[(&[&str], &str, &[&str])] = &[
    (&["openai-codex"], "gpt-5.5", &["gpt-5.2-codex", "gpt-5.1-codex", "gpt-5-codex"]),
    (&["openai-codex", "github-copilot", "copilot-proxy"], "gpt-5.4-mini", &["grok-code-fast-1"]),
    (OPENAI, "gpt-5.3-codex", &["gpt-5.2-codex", "gpt-5.1-codex", "gpt-5-codex"]),
    (OPENAI, "gpt-5.5-pro", &["gpt-5-pro", "gpt-5.2-pro"]),
    (OPENAI, "gpt-5.4-nano", &["gpt-4.1-nano", "gpt-5-nano"]),
    (OPENAI, "gpt-5.4-mini", &["gpt-4.1-mini", "gpt-4o-mini", "gpt-5.1-codex-mini", "gpt-5-mini"]),
    (OPENAI, "gpt-5.5", &[
        "gpt-4", "gpt-4-turbo", "gpt-4.1", "gpt-4o", "gpt-4o-2024-05-13", "gpt-4o-2024-08-06", "gpt-4o-2024-11-20", "gpt-5",
        "gpt-5-chat-latest", "gpt-5.1", "gpt-5.1-chat-latest", "gpt-5.1-codex-max", "gpt-5.2", "gpt-5.2-chat-latest",
    ]),
    (&["groq"], "llama-3.3-70b-versatile", &["deepseek-r1-distill-llama-70b", "llama3-70b-8192"]),
    (&["groq"], "llama-3.1-8b-instant", &["gemma2-9b-it", "llama3-8b-8192"]),
    (&["groq"], "openai/gpt-oss-120b", &["meta-llama/llama-4-maverick-17b-128e-instruct", "moonshotai/kimi-k2-instruct", "moonshotai/kimi-k2-instruct-0905"]),
    (&["groq"], "qwen/qwen3-32b", &["mistral-saba-24b", "qwen-qwq-32b"]),
    (&["xai"], "grok-build-0.1", GROK_CODE),
    (&["xai"], "grok-4.3", &["grok-4-fast-reasoning", "grok-4-1-fast-reasoning", "grok-4-0709"]),
    (&["xai"], "grok-imagine-image-quality", &["grok-imagine-image-pro"]),
];
const GROK_CODE: &[&str] = &["grok-code-fast", "grok-code-fast-1", "grok-code-fast-1-0825"];

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    since(2026, 5, 26).within(anywhere("<model>", |keys, value| model_name(keys, value).and_then(successor).is_some()))
        .of_models().runs(&[""], "its successor, when the model has left OpenClaw's catalogue", upgrade),
    since(2026, 6, 1).within(anywhere("<model>", |keys, value| model_name(keys, value).is_some_and(|name| name.starts_with("openai-codex/"))))
        .of_values().runs(&[""], "an `openai/` model, when its provider is `openai-codex`", codex_route),
    since(2026, 8, 1).within(keys!("tools.web.x_search", "plugins.entries.xai.config.*")).of_models().runs(&["model"], "its successor, when xAI has retired it", grok_tool),
    since(2026, 5, 26).within(keys!("models.providers.deepseek.models.*", "models.providers.xai.models.*"))
        .of_models().runs(&["contextWindow"], "1,000,000 for DeepSeek V4 Flash and Grok 4.20, whose catalogue entries were wrong", context_window),
];

fn successor(name: &str) -> Option<String> {
    let (provider, model) = name.split_once('/')?;
    let (model, login) = model.split_at(model.find('@').unwrap_or(model.len()));
    let listed =
        SUCCESSORS.iter().find(|(providers, _, retired)| providers.contains(&provider) && retired.contains(&model));
    let next = listed.map(|(_, next, _)| *next).or_else(|| claude_successor(provider, model))?;
    Some(format!("{provider}/{next}{login}"))
}

fn claude_successor(provider: &str, model: &str) -> Option<&'static str> {
    let (opus, sonnet) = match provider {
        "anthropic" => ("claude-opus-4-7", "claude-sonnet-4-6"),
        "github-copilot" | "copilot-proxy" => ("claude-opus-4.7", "claude-sonnet-4.6"),
        "venice" => ("claude-opus-4-6", "claude-sonnet-4-6"),
        _ => return None,
    };
    let parts: Vec<&str> = model.split(['-', '.']).collect();
    let retired = match parts.as_slice() {
        ["claude", "3", ..]
        | ["claude", "opus" | "sonnet", "4"]
        | ["claude", "opus" | "sonnet", "4", "0" | "1" | "5", ..] => true,
        ["claude", "opus" | "sonnet", "4", date] => date.len() == 8,
        _ => false,
    };
    retired.then_some(if parts.contains(&"opus") { opus } else { sonnet })
}

/// A provider that the config defines has the models that it says it has.
fn is_own_provider(site: &Site, name: &str) -> bool {
    let provider = name.split('/').next().unwrap_or_default();
    site.is_filled(&KeyPath::from("models.providers").key(provider).key("models"))
}

fn upgrade(model: &mut Site) {
    if let Some(name) = named_model(model).filter(|name| !is_own_provider(model, name))
        && let Some(next) = successor(&name)
    {
        model.describe(format!("`{name}` has left OpenClaw's catalogue; its successor is `{next}`"));
        rename_model(model, &next);
    }
}

/// The same model on the same subscription, so nobody has to agree. But that login is filed under the provider's name,
/// in a store that only OpenClaw writes.
fn codex_route(model: &mut Site) {
    // A retired model has another successor under the new name, so it is replaced first.
    let Some(name) = named_model(model).filter(|name| successor(name).is_none()) else { return };
    let next = name.replacen("openai-codex/", "openai/", 1);
    model.describe(format!("`{name}` is now `{next}`"));
    match *model.survey(openai_payer) {
        Payer::Subscription if !name.ends_with("/*") && !is_own_provider(model, &name) => rename_model(model, &next),
        Payer::Key => model.hold("The new name would be billed to your API key. Put the subscription first in `auth.order.openai`."),
        _ => model.hold("The new name would have no subscription login. Sign in first: `openclaw models auth login --provider openai`."),
    }
}

#[derive(Clone, Copy)]
enum Payer {
    NoSubscription,
    Subscription,
    /// There is a subscription, but `auth.order` prefers another login.
    Key,
}

fn openai_payer(config: &Value) -> Payer {
    let is_subscription = |login: &Value| login["provider"] == "openai" && login["mode"] == "oauth";
    let logins = &config["auth"]["profiles"];
    match config["auth"]["order"]["openai"][0].as_str() {
        _ if !logins.as_object().is_some_and(|logins| logins.values().any(is_subscription)) => Payer::NoSubscription,
        Some(first) if !is_subscription(&logins[first]) => Payer::Key,
        _ => Payer::Subscription,
    }
}

fn grok_tool(tool: &mut Site) {
    let model = tool.text("model").unwrap_or_default();
    if GROK_CODE.contains(&model.as_str()) {
        tool.rewrite("model", "grok-build-0.1");
    } else if ["grok-4-fast", "grok-4-1-fast", "grok-4-0709"].iter().any(|family| model.starts_with(family))
        || model == "grok-3"
    {
        tool.rewrite("model", "grok-4.3");
    }
}

fn context_window(model: &mut Site) {
    let id = model.text("id").unwrap_or_default();
    let wrong = match model.number("contextWindow") {
        Some(200_000) => id == "deepseek-v4-flash",
        Some(2_000_000) => id.starts_with("grok-4.20-") && id.ends_with("reasoning"),
        _ => false,
    };
    if wrong {
        model.rewrite("contextWindow", 1_000_000);
    }
}
