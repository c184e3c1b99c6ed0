//! The variables that an agent needs, gathered from every place where OpenClaw keeps a key.

use std::collections::BTreeMap;

use openclaw::config::KeyPath;
use openclaw::env::{self, Env};
use openclaw::logins::{self, Credential};
use openclaw::secrets::{self, Known};
use openclaw::{Install, dotenv, service};
use serde_json::Value;

use super::Source;
use super::channels::Channels;
use super::models::PROVIDERS;

/// Keys that the config holds for a tool, with the variable that other programs read them from.
const TOOL_KEYS: [(&str, &str, &[&str]); 5] = [
    (
        "ELEVENLABS_API_KEY",
        "ElevenLabs speech",
        &[
            "tts.providers.elevenlabs.apiKey",
            "messages.tts.providers.elevenlabs.apiKey",
            "messages.tts.elevenlabs.apiKey",
            "talk.providers.elevenlabs.apiKey",
            "talk.apiKey",
        ],
    ),
    (
        "VOICE_TOOLS_OPENAI_KEY",
        "OpenAI speech",
        &["tts.providers.openai.apiKey", "messages.tts.providers.openai.apiKey", "messages.tts.openai.apiKey"],
    ),
    (
        "BRAVE_API_KEY",
        "Brave search",
        &["plugins.entries.brave.config.webSearch.apiKey", "tools.web.search.brave.apiKey", "tools.web.search.apiKey"],
    ),
    ("TAVILY_API_KEY", "Tavily search", &["plugins.entries.tavily.config.webSearch.apiKey"]),
    (
        "FIRECRAWL_API_KEY",
        "Firecrawl",
        &["plugins.entries.firecrawl.config.webSearch.apiKey", "tools.web.fetch.firecrawl.apiKey"],
    ),
];

#[derive(Debug)]
pub struct Key {
    /// What it is for.
    pub label: String,
    /// `None` if it is unset, or only a secret store has it.
    pub value: Option<String>,
    /// The primary model or an enabled skill does not work without it.
    pub required: bool,
}

impl Key {
    pub fn is_secret(&self, name: &str) -> bool {
        self.value.as_ref().is_none_or(|value| secrets::is_secret_variable(name, value))
    }
}

/// The value of a variable in the gateway's environment.
pub fn variable(install: &Install, name: &str) -> Option<String> {
    let of_service = || Some(service::of(install)?.variable(name)?.value.clone());
    install.env().get(name).map(str::to_owned).or_else(of_service)
}

/// The text of a setting that may be a reference to a variable. `None` if only OpenClaw can get at it.
pub fn resolve(install: &Install, setting: &Value) -> Option<String> {
    match setting.as_str().map(str::trim) {
        None => variable(install, setting["id"].as_str().filter(|_| setting["source"] == "env")?),
        Some("" | "__OPENCLAW_REDACTED__") => None,
        Some(text) if secrets::is_reference(text) && text.starts_with('$') => {
            variable(install, env::references(text).next()?)
        }
        Some(text) if env::references(text).next().is_some() => None,
        Some(text) if text.strip_prefix("env:").is_some_and(env::is_name) => {
            variable(install, text.strip_prefix("env:")?)
        }
        Some(name) if env::is_name(name) && name.ends_with("_KEY") => variable(install, name),
        Some(text) => Some(text.to_owned()),
    }
}

/// `box-7` as `BOX_7`.
pub fn variable_name(words: &str) -> String {
    let name: String =
        words.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' }).collect();
    if env::is_name(&name) { name } else { format!("_{name}") }
}

/// Every secret value of the install that an export may come across.
pub fn known_secrets(install: &Install) -> Known {
    let mut known = install.known_secrets();
    logins::stores(install).secrets().for_each(|secret| known.add(secret.expose()));
    let logins = Channels::read(install).portable.into_iter().flat_map(|channel| channel.login());
    logins.filter(|(name, _)| secrets::is_secret_name(name)).for_each(|(_, value)| known.add(&value));
    let files =
        Env::files(&install.paths).into_iter().chain(install.agents().iter().map(|agent| agent.workspace.join(".env")));
    files
        .flat_map(|file| dotenv::read(&file).unwrap_or_default())
        .for_each(|found| known.add_variable(&found.name, &found.value));
    known
}

impl Source<'_> {
    /// By variable name. Those of the channels are among them only where the user set them as variables.
    pub fn keys(&self) -> BTreeMap<String, Key> {
        let mut keys = BTreeMap::new();
        let mut add = |name: &str, label: String, value: Option<String>, required| {
            let value = value.or_else(|| variable(self.install, name));
            keys.entry(name.to_owned()).or_insert(Key { label, value, required });
        };
        let settings = self.install.settings();
        let used: Vec<_> =
            self.model_names().into_iter().filter_map(|name| self.model(name)).map(|model| model.provider).collect();
        let others = self
            .configured_providers()
            .map(|(id, _)| id)
            .chain(self.logins.iter().map(|login| login.provider.as_str()));
        for provider in used.iter().map(String::as_str).chain(others) {
            if let Some((name, value)) = self.provider_key(provider) {
                add(
                    &name,
                    format!("API key for {provider}"),
                    value,
                    used.first().is_some_and(|primary| primary == provider),
                );
            }
        }
        for skill in &self.skills {
            let (entry, label) =
                (&settings["skills"]["entries"][skill.key()], || format!("For the skill {}", skill.name));
            let given = entry["env"]
                .as_object()
                .into_iter()
                .flatten()
                .chain(skill.metadata.primary_env.iter().zip(entry.get("apiKey")));
            let needs = |name: &String| self.is_enabled(skill) && skill.metadata.requires.env.contains(name);
            given.for_each(|(name, value)| add(name, label(), resolve(self.install, value), needs(name)));
            skill.metadata.requires.env.iter().for_each(|name| add(name, label(), None, needs(name)));
        }
        for (name, label, places) in TOOL_KEYS {
            if let Some(setting) = places.iter().find_map(|place| KeyPath::from(*place).get(settings)) {
                add(name, label.into(), resolve(self.install, setting), false);
            }
        }
        let in_files =
            Env::files(&self.install.paths).into_iter().flat_map(|file| dotenv::read(&file).unwrap_or_default());
        let in_config = [&settings["env"], &settings["env"]["vars"]].into_iter().filter_map(Value::as_object).flatten();
        let in_config = in_config.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned())));
        // The last assignment of a file counts, and a file wins over the config.
        for (name, value) in in_config.chain(in_files.map(|found| (found.name, found.value))).rev() {
            if !value.is_empty() && !["OPENCLAW_", "CLAWDBOT_"].iter().any(|own| name.starts_with(own)) {
                add(&name, format!("{name} from OpenClaw's environment"), Some(value), false);
            }
        }
        keys
    }

    /// The variable for a provider's key, and the key. `None` for a provider that the agent uses without one.
    pub fn provider_key(&self, provider: &str) -> Option<(String, Option<String>)> {
        let (settings, credentials) = (self.provider_settings(provider), self.credentials(provider));
        let built_in = self.built_in_provider(provider);
        let usual = PROVIDERS.iter().find(|known| known.id == provider).map(|known| known.variables);
        let name = match (built_in.and_then(|known| known.variables.first()), usual) {
            (Some(name), _) => (*name).to_owned(),
            // Under the usual name, a proxy's key would be sent to the provider itself.
            (None, Some([_, ..])) => variable_name(&format!("{provider} proxy api key")),
            (None, _) => variable_name(&format!("{provider} api key")),
        };
        let stored = credentials.iter().find_map(|credential| match credential {
            Credential::Token { token: Some(token), .. } if name == "ANTHROPIC_API_KEY" => {
                Some(("ANTHROPIC_TOKEN", token))
            }
            Credential::ApiKey { key: Some(key) } | Credential::Token { token: Some(key), .. } => {
                Some((name.as_str(), key))
            }
            _ => None,
        });
        if let Some((name, key)) = stored {
            return Some((name.to_owned(), Some(key.expose().to_owned())));
        }
        let from_env = || usual.into_iter().flatten().find_map(|name| variable(self.install, name));
        let value = resolve(self.install, &settings["apiKey"]).or_else(from_env);
        let signs_in = provider == super::models::BEDROCK
            || credentials.iter().any(|credential| matches!(credential, Credential::OAuth { .. }));
        let is_needed = settings.get("apiKey").is_some()
            || (built_in.is_some_and(|known| !known.variables.is_empty()) && !signs_in);
        (value.is_some() || is_needed).then_some((name, value))
    }
}
