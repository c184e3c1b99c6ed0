//! The app-server writes databases, skills and locks into whatever home it is given, so it is given a private copy.

use std::path::Path;

use serde_json::Value;
use toml_edit::DocumentMut;

use super::app_server::{AppServer, Error};
use super::{AUTH, CONFIG};
use crate::import::scratch::Scratch;
use crate::import::{fields, notes};

/// Codex's checkout of the curated marketplace, and the commit that it is at.
pub const CATALOGUE: &[&str] = &[".tmp/plugins", ".tmp/plugins.sha"];
pub const CACHE: &str = "plugins/cache";

/// An app-server and its home. The server ends first, then the home is removed.
pub struct OnCopy {
    pub server: AppServer,
    pub home: Scratch,
}

impl OnCopy {
    /// Starts on a home with the plugin settings of `config`, and `source`'s login and `parts`.
    pub fn start(source: &Path, parts: &[&str], config: &Path) -> Result<Self, Error> {
        let program = which::which("codex").map_err(|_| Error::NotInstalled)?;
        let home = Scratch::new()?;
        home.copy(source, parts)?;
        for (name, text) in [(CONFIG, plugin_settings(config)), (AUTH, login(&source.join(AUTH)))] {
            text.map_or(Ok(()), |text| home.write(name, text))?;
        }
        Ok(Self { server: AppServer::start(&program, home.path())?, home })
    }
}

/// Only what decides about plugins: no server is started, no hook is run, and no path leads back to the real home.
fn plugin_settings(config: &Path) -> Option<String> {
    let mut settings: DocumentMut = notes::read(config).ok()?.parse().ok()?;
    settings.retain(|key, _| matches!(key, "plugins" | "marketplaces" | "apps" | "features" | "chatgpt_base_url"));
    Some(settings.to_string())
}

/// The login without its refresh token. That works once, and a copy that spent it would sign the user out of Codex.
fn login(file: &Path) -> Option<String> {
    let mut auth = fields::read_json(file).ok().filter(Value::is_object)?;
    auth.pointer_mut("/tokens/refresh_token").into_iter().for_each(|token| *token = "".into());
    Some(auth.to_string())
}
