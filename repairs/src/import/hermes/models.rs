//! The default model and its fallbacks, and which provider or endpoint serves each.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::endpoint::{ADDRESS, Endpoint, INLINE_KEY, MODEL};
use super::providers::{self, KNOWN};
use crate::import::change::{self, Change, Claim};
use crate::import::fields::Fields;
use crate::import::item::{Item, Kind};
use crate::import::{Survey, logins, names};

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
    let mut choose = |fields: &Value| {
        let model = route(survey, &mut endpoints, fields)?;
        let provider = model.split('/').next().unwrap_or_default();
        if fields.text(INLINE_KEY).is_some() && !endpoints.iter().any(|endpoint| endpoint.id == provider) {
            let reason = format!("the key beside {model} is not copied; add it with `openclaw models auth login`");
            survey.add(Item::manual(format_args!("model-key:{}", names::slug(provider)), file, reason));
        }
        Some(model)
    };
    let primary = choose(main);
    let chain = ["fallback_providers", "fallback_model"].into_iter().flat_map(|key| config[key].elements());
    let mut seen = BTreeSet::new();
    let fallbacks = chain.filter_map(choose).filter(|model| seen.insert(model.clone())).collect();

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
    let path = survey.agent_setting("model");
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
