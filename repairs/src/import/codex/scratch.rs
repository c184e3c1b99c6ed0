//! The app-server writes databases, skills and locks into whatever home it is given, so it is given a private copy.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;
use tempfile::TempDir;
use toml_edit::DocumentMut;

use super::app_server::{AppServer, Error};
use super::{AUTH, CONFIG};
use crate::import::tree::Tree;
use crate::import::{fields, notes};

/// Codex's checkout of the curated marketplace, and the commit that it is at.
pub const CATALOGUE: &[&str] = &[".tmp/plugins", ".tmp/plugins.sha"];
pub const CACHE: &str = "plugins/cache";

/// An app-server and its home. The server ends first, then the home is removed.
pub struct Scratch {
    pub server: AppServer,
    pub home: TempDir,
}

impl Scratch {
    /// Starts on a home with the plugin settings of `config`, and `source`'s login and `parts`.
    pub fn start(source: &Path, parts: &[&str], config: &Path) -> Result<Self, Error> {
        let program = which::which("codex").map_err(|_| Error::NotInstalled)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(openclaw::access::PRIVATE_DIR));
        let home = builder.prefix("clawdoctor-codex-").tempdir()?;
        let trees = parts
            .iter()
            .filter(|part| source.join(part).exists())
            .map(|part| Tree::read(&source.join(part), &home.path().join(part), None));
        let files =
            trees.collect::<Result<Vec<_>, _>>().map_err(io::Error::other)?.into_iter().flat_map(|tree| tree.files);
        let texts = [(CONFIG, plugin_settings(config)), (AUTH, login(&source.join(AUTH)))];
        fill(home.path(), files.filter_map(|(to, body)| Some((body.origin()?.to_owned(), to))), texts)?;
        Ok(Self { server: AppServer::start(&program, home.path())?, home })
    }
}

#[expect(clippy::disallowed_methods, reason = "a private temporary folder, which is no part of the install")]
fn fill(
    home: &Path,
    copies: impl Iterator<Item = (PathBuf, PathBuf)>,
    texts: [(&str, Option<String>); 2],
) -> io::Result<()> {
    for (from, to) in copies {
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(from, to)?;
    }
    texts.into_iter().try_for_each(|(name, text)| text.map_or(Ok(()), |text| fs::write(home.join(name), text)))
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
