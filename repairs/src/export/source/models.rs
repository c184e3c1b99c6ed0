//! The models that an agent uses, and the providers that serve them.

use openclaw::logins::Credential;
use serde_json::Value;

use super::Source;

pub const BEDROCK: &str = "amazon-bedrock";
/// Bedrock's endpoint with OpenAI's protocols. Its address depends on the region.
pub const MANTLE: &str = "amazon-bedrock-mantle";

/// A provider that OpenClaw knows without a `models.providers` entry.
#[derive(Debug)]
pub struct Provider {
    pub id: &'static str,
    /// The variables that its key may be in. The first is the one that Hermes reads.
    pub variables: &'static [&'static str],
    /// Its id in Hermes, if Hermes knows it too.
    pub in_hermes: Option<&'static str>,
    pub base_url: &'static str,
}

const fn shared(
    id: &'static str,
    in_hermes: &'static str,
    variables: &'static [&'static str],
    base_url: &'static str,
) -> Provider {
    Provider { id, variables, in_hermes: Some(in_hermes), base_url }
}

/// One that Hermes reaches as a custom endpoint with OpenAI's protocol.
const fn compatible(id: &'static str, variables: &'static [&'static str], base_url: &'static str) -> Provider {
    Provider { id, variables, in_hermes: None, base_url }
}

pub static PROVIDERS: [Provider; 25] = [
    shared("anthropic", "anthropic", &["ANTHROPIC_API_KEY"], "https://api.anthropic.com"),
    shared("openai", "openai-api", &["OPENAI_API_KEY"], "https://api.openai.com"),
    shared("openai-codex", "openai-codex", &[], "https://chatgpt.com"),
    shared("openrouter", "openrouter", &["OPENROUTER_API_KEY"], "https://openrouter.ai"),
    shared("google", "gemini", &["GEMINI_API_KEY", "GOOGLE_API_KEY"], "https://generativelanguage.googleapis.com"),
    shared(BEDROCK, "bedrock", &["AWS_BEARER_TOKEN_BEDROCK"], "https://bedrock-runtime"),
    shared("github-copilot", "copilot", &["COPILOT_GITHUB_TOKEN"], "https://api.githubcopilot.com"),
    shared("deepseek", "deepseek", &["DEEPSEEK_API_KEY"], "https://api.deepseek.com"),
    shared("xai", "xai", &["XAI_API_KEY"], "https://api.x.ai"),
    shared("zai", "zai", &["ZAI_API_KEY", "Z_AI_API_KEY"], "https://api.z.ai/api/paas"),
    shared("minimax", "minimax", &["MINIMAX_API_KEY"], "https://api.minimax.io"),
    shared("kimi-coding", "kimi-coding", &["KIMI_API_KEY", "KIMICODE_API_KEY"], "https://api.kimi.com"),
    shared("huggingface", "huggingface", &["HF_TOKEN", "HUGGINGFACE_HUB_TOKEN"], "https://router.huggingface.co"),
    shared("nvidia", "nvidia", &["NVIDIA_API_KEY"], "https://integrate.api.nvidia.com"),
    shared("opencode", "opencode-zen", &["OPENCODE_ZEN_API_KEY", "OPENCODE_API_KEY"], "https://opencode.ai/zen"),
    shared("opencode-go", "opencode-go", &["OPENCODE_GO_API_KEY", "OPENCODE_API_KEY"], "https://opencode.ai/zen/go"),
    shared("kilocode", "kilocode", &["KILOCODE_API_KEY"], "https://api.kilo.ai"),
    shared("xiaomi", "xiaomi", &["XIAOMI_API_KEY"], "https://api.xiaomimimo.com"),
    compatible(MANTLE, &["AWS_BEARER_TOKEN_BEDROCK"], "https://bedrock-mantle."),
    compatible("groq", &["GROQ_API_KEY"], "https://api.groq.com/openai/v1"),
    compatible("mistral", &["MISTRAL_API_KEY"], "https://api.mistral.ai/v1"),
    compatible("cerebras", &["CEREBRAS_API_KEY"], "https://api.cerebras.ai/v1"),
    compatible("together", &["TOGETHER_API_KEY"], "https://api.together.xyz/v1"),
    compatible("moonshot", &["MOONSHOT_API_KEY"], "https://api.moonshot.ai/v1"),
    compatible("ollama", &[], "http://127.0.0.1:11434/v1"),
];

/// The provider of a model that is named without one, by the start of its name.
const MAKERS: [(&str, &str); 3] = [("claude-", "anthropic"), ("gpt-", "openai"), ("gemini-", "google")];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Model {
    pub provider: String,
    pub id: String,
}

impl<'a> Source<'a> {
    /// The primary model as the config names it, then its fallbacks.
    pub fn model_names(&self) -> Vec<&'a str> {
        let primary = self.text("model").or_else(|| self.text("model.primary"));
        let own = self.setting("model").unwrap_or(&Value::Null);
        let shared = &self.install.settings()["agents"]["defaults"]["model"];
        let fallbacks = own["fallbacks"].as_array().or(shared["fallbacks"].as_array());
        primary
            .into_iter()
            .chain(fallbacks.into_iter().flatten().filter_map(Value::as_str).filter(|_| primary.is_some()))
            .collect()
    }

    /// What `provider/model`, an alias or a bare model name stands for.
    pub fn model(&self, name: &str) -> Option<Model> {
        let mut catalogue = self.install.settings()["agents"]["defaults"]["models"].as_object().into_iter().flatten();
        let has_alias = |entry: &Value| entry["alias"].as_str().is_some_and(|alias| alias.eq_ignore_ascii_case(name));
        let name = catalogue.find(|(_, entry)| has_alias(entry)).map_or(name, |(full, _)| full);
        let lists_it = |provider: &Value| {
            provider["models"].as_array().is_some_and(|models| models.iter().any(|model| model["id"] == name))
        };
        let (provider, id) = name
            .split_once('/')
            .or_else(|| self.configured_providers().find(|(_, provider)| lists_it(provider)).map(|(id, _)| (id, name)))
            .or_else(|| MAKERS.iter().find(|(start, _)| name.starts_with(start)).map(|(_, maker)| (*maker, name)))?;
        let provider = match provider.to_lowercase().as_str() {
            "bedrock" | "aws-bedrock" => BEDROCK.to_owned(),
            "z.ai" | "z-ai" => "zai".to_owned(),
            _ if self.configured_providers().any(|(id, _)| id == provider) => provider.to_owned(),
            lowercase => lowercase.to_owned(),
        };
        Some(Model { provider, id: id.to_owned() })
    }

    pub fn configured_providers(&self) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
        self.install.settings()["models"]["providers"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(id, entry)| (id.as_str(), entry))
    }

    pub fn provider_settings(&self, id: &str) -> &'a Value {
        &self.install.settings()["models"]["providers"][id]
    }

    /// What OpenClaw knows about a provider, unless the config sends it to another address, such as a proxy.
    pub fn built_in_provider(&self, id: &str) -> Option<&'static Provider> {
        let address = self.provider_settings(id)["baseUrl"].as_str();
        let is_usual =
            |known: &&Provider| id == BEDROCK || address.is_none_or(|address| address.starts_with(known.base_url));
        PROVIDERS.iter().find(|known| known.id == id).filter(is_usual)
    }

    /// The credentials that the agent has for a provider, in the order that OpenClaw tries them.
    pub fn credentials(&self, provider: &str) -> Vec<&Credential> {
        let order = self.install.settings()["auth"]["order"][provider].as_array();
        let mut logins: Vec<_> = self.logins.iter().filter(|login| login.provider == provider).collect();
        logins.sort_by_key(|login| {
            order.and_then(|ids| ids.iter().position(|id| *id == *login.id)).unwrap_or(usize::MAX)
        });
        logins.into_iter().map(|login| &login.credential).collect()
    }
}
