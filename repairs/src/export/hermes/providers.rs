//! Models, each with its provider spelled out. Left to guess, Hermes may pick an aggregator.

use openclaw::logins::Credential;
use serde_json::{Map, Value, json};

use super::bedrock;
use super::keys::Lifter;
use super::profile::Profile;
use crate::export::ledger::{Kind, Status};
use crate::export::source::models::{BEDROCK, Model, PROVIDERS};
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
            // An address left over from another provider would get this one's requests and key.
            let stale = ["model.base_url", "model.api_mode"]
                .into_iter()
                .filter(|_| profile.config()["model"]["provider"] != *provider);
            let stale: Vec<_> = stale.collect();
            let status = profile.set_together([("model.default", model.into()), ("model.provider", provider.into())]);
            if status == Status::Carried {
                stale.into_iter().for_each(|path| profile.clear(path));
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
    let from_env = || ["AWS_REGION", "AWS_DEFAULT_REGION"].iter().find_map(|name| keys::variable(source.install, name));
    named.into_iter().flatten().find(|region| !region.is_empty()).map(str::to_owned).or_else(from_env).unwrap_or_else(
        || {
            let model = source
                .model_names()
                .into_iter()
                .filter_map(|name| source.model(name))
                .find(|model| model.provider == BEDROCK);
            bedrock::region_for(&model.map(|model| model.id).unwrap_or_default()).to_owned()
        },
    )
}

/// The entry under `providers`, for one that Hermes does not know by itself.
fn custom_endpoint(source: &Source, id: &str) -> Option<Map<String, Value>> {
    if source.built_in_provider(id).is_some_and(|known| known.in_hermes.is_some()) {
        return None;
    }
    let settings = source.provider_settings(id);
    let usual = || PROVIDERS.iter().find(|known| known.id == id).map(|known| known.base_url);
    let address = source.written()["models"]["providers"][id]["baseUrl"].as_str().or_else(usual)?.trim_end_matches('/');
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
    let limits =
        |model: &Value| model.get("contextWindow").map_or(json!({}), |tokens| json!({ "context_length": tokens }));
    let models = settings["models"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|model| Some((model["id"].as_str()?.to_owned(), limits(model))));
    entry.extend(
        Some(models.collect::<Map<_, _>>())
            .filter(|models| !models.is_empty())
            .map(|models| ("models".to_owned(), models.into())),
    );
    Some(entry)
}

fn with_headers(source: &Source, profile: &mut Profile, id: &str, mut entry: Map<String, Value>) -> Value {
    let mut lifter = Lifter { source, profile, owner: id.to_owned() };
    entry.entry("base_url").and_modify(|address| *address = lifter.lift("url", address));
    let headers = source.written()["models"]["providers"][id].get("headers");
    entry.extend(headers.map(|headers| ("extra_headers".to_owned(), lifter.lift("headers", headers))));
    entry.into()
}
