//! Hermes. The source is its root folder or one profile.

mod credentials;
mod endpoint;
mod models;
mod providers;
mod servers;
mod workspace;

use std::path::{Path, PathBuf};

use openclaw::files::{self, Optional};
use openclaw::hermes::{EnvFile, Home};
use openclaw::{Install, process};
use serde_json::Value;

use super::change::Change;
use super::fields::Fields;
use super::item::{Item, Kind};
use super::{About, Error, Provider, Survey, notes};

const IMPORTED: &[&str] = &[
    "config.yaml",
    ".env",
    "auth.json",
    "auth.lock",
    "active_profile",
    "profiles",
    "SOUL.md",
    "AGENTS.md",
    "memories",
    "skills",
];
#[rustfmt::skip]
const ARCHIVED: &[&str] = &[
    "plugins", "sessions", "logs", "cron", "mcp-tokens", "plans", "workspace", "skins", "kanban", "pairing",
    "platforms", "hooks", "scripts", "state.db", "hermes_state.db", "projects.db", "response_store.db",
    "memory_store.db", "verification_evidence.db", "kanban.db", "retaindb_queue.db", "gateway_state.json",
    "channel_directory.json", "channel_aliases.json", "processes.json", "feishu_comment_pairing.json",
];
#[rustfmt::skip]
const TRANSLATED_SETTINGS: &[&str] = &[
    "_config_version", "model", "provider", "default_model", "model_name", "fallback_providers", "fallback_model",
    "providers", "custom_providers", "mcp_servers", "timezone",
];
const PARTLY_TRANSLATED: &[(&str, &[&str])] =
    &[("mcp", &["servers"]), ("memory", &["provider"]), ("skills", &["config", "disabled", "external_dirs"])];

pub struct Hermes;

impl Provider for Hermes {
    fn about(&self) -> About {
        About::new("hermes", "Hermes", "Models, MCP servers, persona, memories, skills and credentials of Hermes")
    }

    fn detect(&self, install: &Install, from: Option<&Path>) -> Result<PathBuf, Error> {
        let home = from.map_or_else(|| Home::default_root(install).active(), Home::at);
        if home.has_state() { Ok(home.dir) } else { Err(Error::NotFound("Hermes".into(), home.dir)) }
    }

    fn plan(&self, survey: &mut Survey) -> Result<(), Error> {
        let home = Home::at(&survey.source);
        let (config, file) = (read_settings(survey, &home), home.config_file());
        let claimed = models::add(survey, &config, &file);
        if survey.has_seen_enough() {
            return Ok(());
        }
        servers::add(survey, &config, &file);
        if let Some(zone) = config.text(&["timezone"]) {
            survey.add(
                Item::new("config:timezone", Kind::Config, &file)
                    .change(Change::unless_set("agents.defaults.userTimezone", zone)),
            );
        }
        workspace::persona(survey, &home, &config);
        workspace::memories(survey, &home, &config["memory"]);
        workspace::skills(survey, &home, &config["skills"]);
        credentials::add(survey, &home, &config, &claimed);

        survey.archive_all("", &home.dir, ARCHIVED);
        survey.list_rest(&home.dir, &[IMPORTED, ARCHIVED]);
        list_other_settings(survey, &config, &file);
        list_other_profiles(survey, &home);
        if home.gateway_runs() {
            let warning = "Hermes's gateway is running. Stop it with `hermes gateway stop` before OpenClaw takes over \
                           its bots and logins; what it learns until then needs another import.";
            survey.warnings.push(warning.to_owned());
        }
        Ok(())
    }
}

fn list_other_settings(survey: &mut Survey, config: &Value, file: &Path) {
    let mut others = Vec::new();
    for (key, value) in config.entries().filter(|(key, _)| !TRANSLATED_SETTINGS.contains(key)) {
        match PARTLY_TRANSLATED.iter().find(|(section, _)| *section == key) {
            Some((_, translated)) => {
                let left = value.entries().filter(|(inner, _)| !translated.contains(inner));
                others.extend(left.map(|(inner, _)| format!("{key}.{inner}")));
            }
            None => others.push(key.to_owned()),
        }
    }
    if !others.is_empty() {
        survey.add(Item::manual(
            "other-settings",
            file,
            format!("these settings are not translated: {}", others.join(", ")),
        ));
    }
}

fn list_other_profiles(survey: &mut Survey, home: &Home) {
    let root = Some(home.root()).filter(Home::has_state);
    for other in root.into_iter().chain(home.profiles()).filter(|other| other != home) {
        let name = other.profile_name().unwrap_or("default");
        let reason = format!("another profile; import it with --from {}", process::quote(&other.dir));
        survey.add(Item::manual(format_args!("profile:{name}"), &other.dir, reason));
    }
}

/// Reads `.env` into the vault, and gives `config.yaml`. Either may fail without taking the rest along.
fn read_settings(survey: &mut Survey, home: &Home) -> Value {
    match files::read(&home.env_file(), notes::TEXT_LIMIT).optional().map(Option::unwrap_or_default) {
        Ok(bytes) => {
            // A comment in another encoding does not stop Hermes either.
            let file =
                EnvFile::new(files::decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes).into_owned()));
            let set = file.variables().into_iter().filter(|(_, value)| !value.trim().is_empty());
            survey.vault.source.extend(set.map(|(name, value)| (name.to_owned(), value.to_owned())));
        }
        Err(error) => survey.add(Item::new("secret:.env", Kind::Secret, &home.env_file()).failed(error)),
    }
    let file = home.config_file();
    match home.config() {
        Ok(config) => {
            survey
                .warnings
                .extend(config.duplicates.iter().map(|key| format!("{}: {key}, here as in Hermes.", file.display())));
            config.value
        }
        Err(error) => {
            survey.add(Item::new("config:config.yaml", Kind::Config, &file).failed(error));
            Value::Null
        }
    }
}
