//! Models, each with its provider spelled out. Left to guess, Hermes may pick an aggregator.

use openclaw::logins::Credential;
use serde_json::{Map, Value, json};

use super::bedrock;
use super::keys::Lifter;
use super::profile::Profile;
use crate::export::ledger::{Kind, Status};
use crate::export::source::models::{BEDROCK, MANTLE, Model, PROVIDERS};
use crate::export::source::{Source, keys};

/// OpenClaw's name for a protocol, then Hermes's.
const PROTOCOLS: [(&str, &str); 5] = [
    ("openai-completions", "chat_completions"),
    ("ollama", "chat_completions"),
    ("google-generative-ai", "chat_completions"),
    ("openai-responses", "codex_responses"),
    ("anthropic-messages", "anthropic_messages"),
];

/// A model as Hermes names it.
pub struct Choice {
    pub provider: String,
    pub model: String,
    remark: Option<String>,
}

pub fn carry(source: &Source, profile: &mut Profile) {
    let names = source.model_names();
    let used: Vec<String> = names.iter().filter_map(|name| source.model(name)).map(|model| model.provider).collect();
    let mut providers: Vec<&str> =
        source.configured_providers().map(|(id, _)| id).chain(used.iter().map(String::as_str)).collect();
    providers.sort_unstable();
    providers.dedup();
    for id in providers {
        if let Some(entry) = custom_endpoint(source, id) {
            let entry = with_headers(source, profile, id, entry);
            let status = profile.set_entry("providers", id, entry);
            profile.ledger.add(Kind::Model, format!("provider {id}"), status).to("providers");
        }
    }
    if used.iter().any(|provider| provider == BEDROCK) {
        let region = bedrock_region(source, profile.config());
        let status = profile.set("bedrock.region", region.as_str());
        profile.ledger.add(Kind::Model, format!("Bedrock region {region}"), status).to("bedrock.region");
    }
    if names.is_empty() {
        profile
            .ledger
            .add(Kind::Model, "model", Status::Manual)
            .because("the config names none; choose one with: hermes model");
    }
    for (position, name) in names.into_iter().enumerate() {
        let Some(Choice { provider, model, remark }) = choose(source, profile.config(), name) else {
            profile
                .ledger
                .add(Kind::Model, name, Status::Manual)
                .because("Hermes cannot reach its provider; choose a model with: hermes model");
            continue;
        };
        let (status, target) = if position == 0 {
            let is_another_provider = profile.config()["model"]["provider"] != *provider;
            let status = profile.set_together([("model.default", model.into()), ("model.provider", provider.into())]);
            // An address left over from another provider would get this one's requests and key.
            if status == Status::Carried && is_another_provider {
                profile.clear("model.base_url");
                profile.clear("model.api_mode");
            }
            (status, "model")
        } else {
            (
                profile.append("fallback_providers", json!({ "provider": provider, "model": model })),
                "fallback_providers",
            )
        };
        profile.ledger.add(Kind::Model, name, status).to(target).because_of(remark);
    }
}

/// `None` if Hermes has no way to the provider.
pub fn choose(source: &Source, config: &Value, name: &str) -> Option<Choice> {
    let Model { provider, id } = source.model(name)?;
    if provider == BEDROCK {
        let region = bedrock_region(source, config);
        let model = bedrock::profile_id(&id, &region);
        let remark = (model != id).then(|| format!("as the inference profile {model}, which serves {region}"));
        return Some(Choice { provider: "bedrock".into(), model, remark });
    }
    // Mantle serves Claude under another address and protocol than its other models.
    if provider == MANTLE && id.contains("claude") && source.provider_settings(MANTLE)["api"] != "anthropic-messages" {
        return None;
    }
    let has_login =
        |provider| source.credentials(provider).iter().any(|credential| matches!(credential, Credential::OAuth { .. }));
    let has_key = source.provider_key(&provider).is_some_and(|(_, key)| key.is_some());
    let provider = match source.built_in_provider(&provider).and_then(|known| known.in_hermes) {
        Some("openai-api") if !has_key && (has_login("openai") || has_login("openai-codex")) => "openai-codex".into(),
        Some(known) => known.into(),
        None => custom_endpoint(source, &provider).map(|_| format!("custom:{}", provider.to_lowercase()))?,
    };
    Some(Choice { provider, model: id, remark: None })
}

/// The region that Hermes is set to, else the one that OpenClaw calls, else one that serves the model.
fn bedrock_region(source: &Source, config: &Value) -> String {
    let settings = source.provider_settings(BEDROCK);
    let named = [
        config["bedrock"]["region"].as_str(),
        settings["baseUrl"].as_str().and_then(bedrock::region_of_endpoint),
        settings["region"].as_str(),
    ];
    let serving_the_model = || {
        let mut models = source.model_names().into_iter().filter_map(|name| source.model(name));
        let id = models.find(|model| model.provider == BEDROCK).map(|model| model.id).unwrap_or_default();
        bedrock::region_for(&id).to_owned()
    };
    let named = named.into_iter().flatten().find(|region| !region.is_empty());
    named.map(str::to_owned).or_else(|| region_in_environment(source)).unwrap_or_else(serving_the_model)
}

fn region_in_environment(source: &Source) -> Option<String> {
    ["AWS_REGION", "AWS_DEFAULT_REGION"].iter().find_map(|name| keys::variable(source.install, name))
}

fn usual_address(source: &Source, id: &str) -> Option<String> {
    if id == MANTLE {
        let region = region_in_environment(source).unwrap_or_else(|| bedrock::USUAL_REGION.into());
        return Some(format!("https://bedrock-mantle.{region}.api.aws/v1"));
    }
    PROVIDERS.iter().find(|known| known.id == id).map(|known| known.base_url.to_owned())
}

/// The entry under `providers`, for one that Hermes does not know by itself.
fn custom_endpoint(source: &Source, id: &str) -> Option<Map<String, Value>> {
    if source.built_in_provider(id).is_some_and(|known| known.in_hermes.is_some()) {
        return None;
    }
    let settings = source.provider_settings(id);
    let written = source.written()["models"]["providers"][id]["baseUrl"].as_str();
    let address =
        written.map(|address| address.trim_end_matches('/').to_owned()).or_else(|| usual_address(source, id))?;
    let api = settings["api"].as_str().unwrap_or("openai-completions");
    let (_, api_mode) = PROTOCOLS.iter().find(|(ours, _)| *ours == api)?;
    let path = match api {
        "ollama" if !address.ends_with("/v1") => "/v1",
        "google-generative-ai" if !address.ends_with("/openai") => "/openai",
        _ => "",
    };
    let mut entry = Map::from_iter([
        ("base_url".to_owned(), format!("{address}{path}").into()),
        ("api_mode".to_owned(), (*api_mode).into()),
    ]);
    entry.extend(source.provider_key(id).map(|(name, _)| ("key_env".to_owned(), name.into())));
    let describe = |model: &Value| {
        let limits = model.get("contextWindow").map_or(json!({}), |tokens| json!({ "context_length": tokens }));
        Some((model["id"].as_str()?.to_owned(), limits))
    };
    let models: Map<_, _> = settings["models"].as_array().into_iter().flatten().filter_map(describe).collect();
    if !models.is_empty() {
        entry.insert("models".to_owned(), models.into());
    }
    Some(entry)
}

fn with_headers(source: &Source, profile: &mut Profile, id: &str, mut entry: Map<String, Value>) -> Value {
    let mut lifter = Lifter { source, profile, owner: id.to_owned() };
    entry.entry("base_url").and_modify(|address| *address = lifter.lift("url", address));
    let headers = source.written()["models"]["providers"][id].get("headers");
    entry.extend(headers.map(|headers| ("extra_headers".to_owned(), lifter.lift("headers", headers))));
    entry.into()
}
