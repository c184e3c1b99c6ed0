//! A model server that OpenClaw does not know by itself, as an entry of `models.providers`.

use std::collections::BTreeSet;
use std::path::Path;

use openclaw::config::KeyPath;
use serde_json::{Value, json};

use super::providers::KNOWN;
use crate::import::change::Change;
use crate::import::fields::Fields;
use crate::import::item::{Item, Kind};
use crate::import::{Survey, names};

pub const ADDRESS: &[&str] = &["base_url", "baseUrl", "url", "api"];
pub const INLINE_KEY: &[&str] = &["api_key", "apiKey"];
pub const MODEL: &[&str] = &["default", "model", "default_model", "defaultModel", "model_name"];

/// What OpenClaw's own importer assumes for a model that states no limits.
const USUAL_CONTEXT: u64 = 128_000;
const USUAL_OUTPUT: u64 = 8_192;

pub struct Endpoint {
    pub id: String,
    pub fields: Value,
    /// The models that the config selects from it.
    pub used: Vec<String>,
}

impl Endpoint {
    /// Adds to `claimed` the `.env` variable of a known provider that holds this endpoint's key.
    pub fn item(&self, survey: &mut Survey, file: &Path, claimed: &mut BTreeSet<String>) -> Item {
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

        let inline = fields.text(INLINE_KEY);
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
        let headers = scope.headers(&fields["extra_headers"]);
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
