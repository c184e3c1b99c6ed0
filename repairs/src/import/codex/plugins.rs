//! Which of the source's plugins can move. Codex's own app-server is asked; its cache is the fallback.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use openclaw::config::KeyPath;
use openclaw::release::Version;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::app_server::Error;
use super::copy::{CACHE, CATALOGUE, OnCopy};
use super::gate::Gate;
use super::{AUTH, CONFIG};
use crate::import::change::{self, Change};
use crate::import::fields::{self, Fields};
use crate::import::item::{Item, Kind};
use crate::import::{Depth, Survey, names};

pub const CURATED: &str = "openai-curated";
/// Codex serves the one catalogue under a name for each way of signing in.
const CURATED_NAMES: [&str; 3] = [CURATED, "openai-curated-remote", "openai-api-curated"];
const SETTINGS: &str = "plugins.entries.codex.config.codexPlugins";
/// The first release that reads these settings. They belong to a plugin, so the release's own schema is silent.
const SINCE: Version = Version::new(2026, 5, 12);

/// A plugin in one of the app-server's lists.
pub struct Listed<'v> {
    marketplace: &'v Value,
    pub summary: &'v Value,
}

impl<'v> Listed<'v> {
    pub fn all(list: &'v Value) -> impl Iterator<Item = Self> {
        let plugins = |marketplace: &'v Value| {
            marketplace["plugins"].elements().iter().map(move |summary| Self { marketplace, summary })
        };
        list["marketplaces"].elements().iter().flat_map(plugins)
    }

    pub fn name(&self) -> String {
        let name = self.summary.text(&["name", "id"]).unwrap_or_default();
        names::slug(name.split('@').next().unwrap_or(name))
    }

    pub fn is_curated(&self) -> bool {
        CURATED_NAMES.iter().any(|name| self.marketplace["name"] == *name)
    }

    /// How `plugin/read` and `plugin/install` are told which plugin is meant.
    pub fn address(&self) -> Value {
        let remote_name = self.summary.first(&["remotePluginId", "name"]);
        match self.marketplace.text(&["path"]) {
            Some(path) => json!({ "marketplacePath": path, "pluginName": self.summary["name"] }),
            None => json!({ "remoteMarketplaceName": self.marketplace["name"], "pluginName": remote_name }),
        }
    }
}

pub fn add(survey: &mut Survey, config: &Value) {
    let home = survey.source.clone();
    let mut cached = cached_bundles(&home.join(CACHE));
    // Plugins installed on a ChatGPT account may have left no trace here yet.
    let may_have_any = !cached.is_empty() || config["plugins"].is_object() || home.join(AUTH).exists();
    if may_have_any && survey.request.depth == Depth::Full {
        match inventory(survey, &home, super::uses_keyring(config) && !home.join(AUTH).exists()) {
            Ok(items) => {
                cached.retain(|(name, _)| !items.iter().any(|item| item.name.as_ref() == Some(name)));
                survey.add_all(items);
            }
            Err(error) => survey
                .warnings
                .push(format!("Codex's plugins could not be listed, so only its cached bundles are shown: {error}.")),
        }
    }
    let reason = match survey.request.depth {
        Depth::Full => "a cached bundle, not known to be an installed curated plugin; review it before you install it",
        Depth::Files | Depth::Glance => "plugins are imported by `clawdoctor migrate codex`",
    };
    for (name, folder) in cached {
        survey.add(Item::new(format!("plugin:{name}"), Kind::Manual, &folder).named(name).skipped(reason));
    }
}

fn cached_bundles(cache: &Path) -> Vec<(String, PathBuf)> {
    let folders =
        WalkDir::new(cache).max_depth(3).sort_by_file_name().into_iter().flatten().map(walkdir::DirEntry::into_path);
    let bundle = |folder: PathBuf| {
        let manifest = Some(folder.join(".codex-plugin/plugin.json")).filter(|manifest| manifest.exists())?;
        let manifest = fields::read_json(&manifest).unwrap_or_default();
        Some((names::slug(manifest.text(&["name"]).unwrap_or(&names::file_name(&folder))), folder))
    };
    folders.filter_map(bundle).collect()
}

fn inventory(survey: &Survey, home: &Path, login_is_in_keyring: bool) -> Result<Vec<Item>, Error> {
    let mut codex = OnCopy::start(home, &[CATALOGUE, &[CACHE]].concat(), &home.join(CONFIG))?;
    let server = &mut codex.server;
    let list = match server.request("plugin/installed", json!({ "cwds": [] })) {
        Err(Error::UnknownMethod(_)) => server.request("plugin/list", json!({ "cwds": [] })),
        other => other,
    }?;
    let installed = Listed::all(&list).filter(|plugin| plugin.summary["installed"] == true);
    let installed: BTreeMap<_, _> = installed.map(|plugin| ((plugin.name(), !plugin.is_curated()), plugin)).collect();
    let mut gate = Gate::new(server, survey.request.verify_plugin_apps, login_is_in_keyring);
    let item = |plugin: &Listed| {
        let name = &plugin.name();
        let marketplace =
            if plugin.is_curated() { CURATED } else { plugin.marketplace.text(&["name"]).unwrap_or_default() };
        let item = |kind| {
            Item::new(format!("plugin:{name}"), kind, &Path::new(marketplace).join(name))
                .named(name)
                .detail("marketplaceName", marketplace)
        };
        if !plugin.is_curated() {
            return item(Kind::Manual)
                .skipped("only OpenAI's curated plugins are activated; review this one, then install it yourself");
        }
        match gate.admits(plugin) {
            Ok(()) => activation(survey, item(Kind::Plugin), name),
            Err((block, why)) => item(Kind::Manual).skipped(block.to_string()).note(why),
        }
    };
    Ok(installed.values().map(item).collect())
}

/// The plugin's entry comes first among its changes, and what switches the integration on follows.
fn activation(survey: &Survey, item: Item, name: &str) -> Item {
    let settings = KeyPath::from(SETTINGS);
    if survey.release < SINCE {
        return item.skipped(format!("OpenClaw {} has no place for {settings}", survey.release));
    }
    let entries = settings.key("plugins");
    let existing = change::written(survey.install, &entries)
        .and_then(|all| all.entries().find(|(_, entry)| entry["pluginName"] == name));
    let entry = json!({ "enabled": true, "marketplaceName": CURATED, "pluginName": name });
    let mut item = item.note("Codex's app-server installs it for this agent.");
    item.changes = vec![
        Change::setting(entries.key(existing.map_or(name, |(key, _)| key)), entry),
        Change::setting("plugins.entries.codex.enabled".into(), true),
        Change::setting(settings.key("enabled"), true),
        Change::unless_set(settings.key("allow_destructive_actions"), true),
    ];
    item
}
