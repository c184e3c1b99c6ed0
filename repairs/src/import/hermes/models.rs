//! The default model, its fallbacks, and the endpoints that OpenClaw does not know by itself.

use std::collections::BTreeSet;
use std::path::Path;

use openclaw::config::KeyPath;
use serde_json::{Map, Value, json};

use super::providers::{self, KNOWN};
use crate::import::change::{self, Change, Claim};
use crate::import::fields::Fields;
use crate::import::item::{Item, Kind};
use crate::import::{Survey, logins, names};

const ADDRESS: &[&str] = &["base_url", "baseUrl", "url", "api"];
const MODEL: &[&str] = &["default", "model", "default_model", "defaultModel", "model_name"];

/// What OpenClaw's own importer assumes for a model that states no limits.
const USUAL_CONTEXT: u64 = 128_000;
const USUAL_OUTPUT: u64 = 8_192;

struct Endpoint {
    id: String,
    fields: Value,
    /// The models that the config selects from it.
    used: Vec<String>,
}

/// Adds the items, and gives the `.env` variables that belong to a custom endpoint rather than to their namesake.
pub fn add(survey: &mut Survey, config: &Value, file: &Path) -> BTreeSet<String> {
    let listed = config["custom_providers"]
        .elements()
        .iter()
        .map(|fields| (fields.text(&["name", "id"]).unwrap_or("custom"), fields));
    let mut endpoints = Vec::new();
    for (name, fields) in config["providers"].entries().chain(listed) {
        let id = providers::normalized(name);
        if fields.text(ADDRESS).is_some() {
            register(&mut endpoints, &id, fields);
        } else {
            survey.add(Item::manual(
                format_args!("model-provider:{id}"),
                file,
                "it names no endpoint; OpenClaw's own settings for it apply",
            ));
        }
    }
    let main = if config["model"].is_object() { &config["model"] } else { config };
    let primary = route(survey, &mut endpoints, main);
    let chain = ["fallback_providers", "fallback_model"].into_iter().flat_map(|key| config[key].elements());
    let mut seen = BTreeSet::new();
    let fallbacks = chain
        .filter_map(|fields| route(survey, &mut endpoints, fields))
        .filter(|model| seen.insert(model.clone()))
        .collect();

    let mut claimed = BTreeSet::new();
    for endpoint in &endpoints {
        let item = endpoint.item(survey, file, &mut claimed);
        survey.add(item);
    }
    select(survey, file, primary, fallbacks);
    claimed
}

/// The first definition of an endpoint wins; later ones fill in what it leaves out.
fn register(endpoints: &mut Vec<Endpoint>, id: &str, fields: &Value) {
    match endpoints.iter_mut().find(|endpoint| endpoint.id == id) {
        Some(Endpoint { fields: Value::Object(earlier), .. }) => {
            fields.entries().for_each(|(key, value)| _ = earlier.entry(key).or_insert(value.clone()))
        }
        _ => endpoints.push(Endpoint { id: id.to_owned(), fields: fields.clone(), used: Vec::new() }),
    }
}

/// OpenClaw's `provider/model` for a choice of model, which may bring an endpoint of its own.
fn route(survey: &Survey, endpoints: &mut Vec<Endpoint>, fields: &Value) -> Option<String> {
    let (model, variables) = (fields.text(MODEL)?, &survey.vault.source);
    let address = fields.text(ADDRESS);
    let name = match (fields.text(&["provider"]).filter(|name| *name != "auto"), address) {
        (Some(name), _) => providers::normalized(name),
        (None, Some(address)) => {
            KNOWN.iter().find(|known| known.serves(address)).map_or("custom", |known| known.id).to_owned()
        }
        (None, None) => {
            let Some((vendor, _)) = model.split_once('/') else { return Some(model.to_owned()) };
            let has_own_key =
                providers::known(vendor, variables).is_some_and(|known| known.key_in(variables).is_some());
            if !has_own_key && variables.contains_key("OPENROUTER_API_KEY") {
                "openrouter".to_owned()
            } else {
                providers::normalized(vendor)
            }
        }
    };
    let model = model.strip_prefix(&format!("{name}/")).unwrap_or(model);
    if name == "openai-codex" {
        return Some(format!("{}/{model}", logins::chatgpt_provider(survey.release)));
    }

    let is_defined = |name: &str| endpoints.iter().any(|endpoint| endpoint.id == name);
    let known = providers::known(&name, variables).filter(|_| !is_defined(&name));
    let moved = match known {
        Some(known) => variables.get(known.address_variable),
        None => ["CUSTOM_BASE_URL", "OPENAI_BASE_URL"]
            .iter()
            .filter(|_| name == "custom")
            .find_map(|name| variables.get(*name)),
    };
    let address = address.or(moved.map(String::as_str)).or(providers::implied_address(&name));
    let mut id = known.map_or(name, |known| known.id.to_owned());
    if let Some(address) = address.filter(|address| !known.is_some_and(|known| known.serves(address))) {
        let is_here = |endpoint: &&Endpoint| {
            endpoint.fields.text(ADDRESS).is_some_and(|own| own.trim_end_matches('/') == address.trim_end_matches('/'))
        };
        match endpoints.iter().filter(is_here).find(|endpoint| id == "custom" || endpoint.id == id) {
            Some(same) => id = same.id.clone(),
            None if is_defined(&id) => id = format!("{id}-{}", endpoints.len() + 1),
            None => {}
        }
        let mut fields = fields.clone();
        fields["base_url"] = address.into();
        register(endpoints, &id, &fields);
    }
    let model = model.strip_prefix(&format!("{id}/")).unwrap_or(model);
    endpoints.iter_mut().filter(|endpoint| endpoint.id == id).for_each(|endpoint| endpoint.used.push(model.to_owned()));
    Some(format!("{id}/{model}"))
}

fn select(survey: &mut Survey, file: &Path, primary: Option<String>, fallbacks: Vec<String>) {
    let Some(primary) = primary else {
        if !fallbacks.is_empty() {
            survey.add(Item::manual(
                "fallback-models",
                file,
                format!("there is no default model for these to follow: {}", fallbacks.join(", ")),
            ));
        }
        return;
    };
    let path = survey.agent_settings("model");
    let provider = primary.split('/').next().unwrap_or_default();
    let item = Item::new("config:default-model", Kind::Config, file).detail("model", primary.as_str());
    let mut item = item.needs(format!("config:model-provider:{}", names::slug(provider)));
    let mut wanted = json!({ "primary": primary });
    if !fallbacks.is_empty() {
        wanted["fallbacks"] = fallbacks.into();
    }
    match change::written(survey.install, &path) {
        Some(Value::String(now)) if *now == primary && wanted.get("fallbacks").is_none() => {
            item = item.change(Change::setting(path, now.as_str()))
        }
        Some(Value::String(now)) => {
            let claim = if *now == primary { Claim::Extends } else { Claim::Conflicts };
            item = item.change(Change::Setting { path, value: wanted, claim });
        }
        _ => item.changes.extend(wanted.entries().map(|(key, value)| Change::setting(path.key(key), value.clone()))),
    }
    survey.add(item);
}

impl Endpoint {
    fn item(&self, survey: &mut Survey, file: &Path, claimed: &mut BTreeSet<String>) -> Item {
        let Self { id, fields, .. } = self;
        let item = Item::new(format!("config:model-provider:{}", names::slug(id)), Kind::Config, file);
        let has_shared_key = survey.vault.source.contains_key("OPENAI_API_KEY");
        let mut scope = survey.vault.scope(id);
        let Some(address) = fields.text(ADDRESS).and_then(|address| scope.address(address)) else {
            return item.skipped("its endpoint is not a complete http(s) address");
        };
        let api = match self.api(&address) {
            Ok(api) => api,
            Err(mode) => return item.skipped(format!("OpenClaw has no counterpart of the transport {mode}")),
        };
        // Anthropic's client adds `/v1` itself.
        let address = address.trim_end_matches('/');
        let address = address.strip_suffix("/v1").filter(|_| api == "anthropic-messages").unwrap_or(address);
        let mut settings = json!({ "baseUrl": address, "api": api });

        let inline = fields.text(&["api_key", "apiKey"]);
        let referred = inline
            .and_then(|key| key.strip_prefix("${")?.strip_suffix('}'))
            .map(|name| name.trim_start_matches("env:"));
        let implied = (id == "custom" && has_shared_key && inline.is_none()).then_some("OPENAI_API_KEY");
        if let Some(name) = referred.or(fields.text(&["key_env", "api_key_env", "keyEnv", "apiKeyEnv"])).or(implied) {
            // Under a known provider's variable, this endpoint's key would be sent to that provider too.
            let is_borrowed =
                KNOWN.iter().any(|known| known.keys.contains(&name) && known.id != id && !known.serves(address));
            let renamed = names::variable(&if is_borrowed { format!("{id} ENDPOINT KEY") } else { name.to_owned() });
            claimed.extend(is_borrowed.then(|| name.to_owned()));
            settings["apiKey"] = scope.reference(name, &renamed).into();
        } else if let Some(key) = inline {
            settings["apiKey"] = scope.secret("ENDPOINT_KEY", key).into();
        }
        let headers = fields["extra_headers"]
            .entries()
            .filter_map(|(name, value)| Some((name.to_owned(), scope.header(name, &value.scalar()?).into())));
        let headers: Map<_, _> = headers.collect();
        if !headers.is_empty() {
            settings["headers"] = headers.into();
        }
        settings["models"] = self.models().into();
        let item = scope.attach(item).change(Change::setting(KeyPath::from("models.providers").key(id), settings));
        if fields["extra_body"].is_object() { item.note("OpenClaw has no counterpart of: extra_body.") } else { item }
    }

    fn api(&self, address: &str) -> Result<&'static str, String> {
        let mode =
            self.fields.text(&["api_mode", "apiMode", "transport"]).map(|mode| mode.to_lowercase().replace('-', "_"));
        let path = address.trim_end_matches('/').trim_end_matches("/v1");
        let is_at = |hosts: &[&str]| hosts.iter().any(|host| address.contains(&format!("://{host}")));
        Ok(match mode.as_deref() {
            Some("chat_completions" | "chatcompletions" | "openai" | "openai_chat") => "openai-completions",
            Some("codex_responses" | "responses" | "openai_responses") => "openai-responses",
            Some("anthropic_messages" | "anthropic" | "messages") => "anthropic-messages",
            Some(other) => return Err(other.to_owned()),
            None if matches!(&*self.id, "anthropic" | "minimax") || path.ends_with("/anthropic") => {
                "anthropic-messages"
            }
            None if is_at(&["api.anthropic.com", "api.kimi.com/coding"]) => "anthropic-messages",
            None if is_at(&["api.openai.com", "api.x.ai"]) => "openai-responses",
            None => "openai-completions",
        })
    }

    /// Hermes takes a mapping, a list of names or a list of mappings.
    fn models(&self) -> Vec<Value> {
        let listed = &self.fields["models"];
        let in_list = listed
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|model| Some((model.as_str().or(model.text(&["id", "name"]))?, model)));
        let in_mapping = listed.entries().filter(|(id, _)| !id.starts_with("__"));
        let chosen = self.used.iter().map(String::as_str).chain(self.fields.text(MODEL));
        let mut seen = BTreeSet::new();
        let all =
            in_list.chain(in_mapping).chain(chosen.map(|id| (id, &Value::Null))).filter(|(id, _)| seen.insert(*id));
        let describe = |(id, own): (&str, &Value)| {
            let number = |keys: &[&str]| {
                own.first(keys).as_u64().or(self.fields.first(keys).as_u64()).filter(|number| *number > 0)
            };
            let sees = [own, &self.fields]
                .iter()
                .find_map(|fields| fields.first(&["supports_vision", "supportsVision"]).as_bool());
            json!({
                "id": id,
                "name": id,
                "input": if sees == Some(true) { json!(["text", "image"]) } else { json!(["text"]) },
                "contextWindow": number(&["context_length", "contextLength", "contextWindow"]).unwrap_or(USUAL_CONTEXT),
                "maxTokens": number(&["max_tokens", "max_output_tokens", "maxTokens"]).unwrap_or(USUAL_OUTPUT),
            })
        };
        all.map(describe).collect()
    }
}
