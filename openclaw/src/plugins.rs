//! The plugins installed beside OpenClaw, as their manifests describe them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::Install;
use crate::config::KeyPath;
use crate::files::{self, MIB};
use crate::release::Pack;
use crate::schema::{Shape, one_or_many};

const MANIFEST: &str = "openclaw.plugin.json";

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Plugin {
    pub id: String,
    /// Where its manifest is.
    #[serde(skip)]
    pub folder: PathBuf,
    pub channels: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub(crate) kind: Vec<String>,
    pub(crate) contracts: Contracts,
    pub(crate) config_schema: Shape,
    pub(crate) channel_configs: BTreeMap<String, ChannelConfig>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Contracts {
    web_search_providers: Vec<String>,
    migration_providers: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct ChannelConfig {
    pub schema: Shape,
}

impl Plugin {
    pub fn is_memory(&self) -> bool {
        self.kind.iter().any(|kind| kind == "memory")
    }

    pub fn search_providers(self) -> Vec<String> {
        self.contracts.web_search_providers
    }

    pub fn migration_providers(&self) -> &[String] {
        &self.contracts.migration_providers
    }

    fn from_manifest(folder: &Path) -> Option<Self> {
        let text = files::read_text(&folder.join(MANIFEST), 16 * MIB).ok()?;
        let mut plugin = serde_json::from_str(&text)
            .ok()
            .or_else(|| json5::from_str(&text).ok())
            .or_else(|| Self::named_after(folder))?;
        let channels = plugin.channel_configs.values_mut().map(|channel| &mut channel.schema);
        channels.chain([&mut plugin.config_schema]).for_each(Shape::resolve_references);
        Some(Self { folder: folder.to_owned(), ..plugin })
    }

    /// A plugin that is there, but says nothing that we can read. Its settings are not judged.
    fn named_after(path: &Path) -> Option<Self> {
        let id = path.file_stem()?.to_str()?.to_owned();
        Some(Self { channels: vec![id.clone()], id, ..Self::default() })
    }

    /// The plugins at a place that OpenClaw looks at: a plugin's folder, a package of several, or a bare script.
    fn at(place: &Path) -> Vec<Self> {
        if place.is_file() {
            let is_script = place
                .extension()
                .is_some_and(|ending| ["js", "ts", "mjs", "cjs", "mts", "cts"].iter().any(|script| ending == *script));
            let plugin = || place.parent().and_then(Self::from_manifest).or_else(|| Self::named_after(place));
            return is_script.then(plugin).flatten().into_iter().collect();
        }
        if let Some(plugin) = Self::from_manifest(place) {
            return vec![plugin];
        }
        if [".claude-plugin", ".codex-plugin", ".cursor-plugin"].iter().any(|bundle| place.join(bundle).is_dir()) {
            return Self::named_after(place).into_iter().collect();
        }
        entries(place).filter_map(|folder| Self::from_manifest(&folder)).collect()
    }
}

/// The entries of `plugins.load.paths`, and where each leads.
pub fn load_paths(install: &Install) -> impl Iterator<Item = (KeyPath, PathBuf)> {
    let listed = KeyPath::find_texts(install.settings(), "plugins.load.paths.*").into_iter();
    listed.filter(|(_, folder)| !folder.trim().is_empty()).map(|(path, folder)| (path, install.paths.expand(folder)))
}

/// Where the plugins are that the user has added, strongest first.
pub(crate) fn places(install: &Install) -> Vec<PathBuf> {
    let recorded = KeyPath::find_texts(install.settings(), "plugins.installs.*.installPath");
    let mut places: Vec<_> = load_paths(install).map(|(_, folder)| folder).collect();
    places.extend(recorded.iter().map(|(_, folder)| install.paths.expand(folder)));

    let workspaces = install.agents().iter().map(|agent| agent.workspace.join(".openclaw/extensions"));
    places.extend(workspaces.chain(installed_in(install, &["extensions", "git"])).flat_map(|folder| entries(&folder)));
    let projects = installed_in(install, &["npm/projects"]).into_iter().flat_map(|folder| entries(&folder));
    places.extend(projects.chain(installed_in(install, &["npm"])).flat_map(|project| dependencies(&project)));
    places
}

/// The plugins that `pack` does not already describe, strongest first.
pub fn installed(install: &Install, pack: Pack) -> Vec<Plugin> {
    // A source checkout or a container image may hold more plugins than the published package.
    let package = install.package().filter(|package| package.version == install.release());
    let is_extra =
        |folder: &PathBuf| folder.file_name().and_then(|name| name.to_str()).is_some_and(|name| !pack.bundles(name));
    let stock = package
        .into_iter()
        .flat_map(|package| ["dist/extensions", "extensions"].map(|folder| package.root.join(folder)));
    let extras =
        stock.flat_map(|folder| entries(&folder)).filter(is_extra).filter_map(|folder| Plugin::from_manifest(&folder));
    places(install).iter().flat_map(|place| Plugin::at(place)).chain(extras).collect()
}

/// Fails if a folder of installed plugins cannot be read, in which case an absent plugin may well be there.
pub fn are_readable(install: &Install) -> Result<(), files::Error> {
    installed_in(install, &["extensions", "git", "npm/projects"])
        .iter()
        .try_for_each(|folder| files::list(folder).map(drop))
}

/// Plugins are installed into the state folder or, by later releases, beside a config that is kept elsewhere.
fn installed_in(install: &Install, folders: &[&str]) -> Vec<PathBuf> {
    let state = install.paths.state.as_path();
    let roots = [state].into_iter().chain(install.paths.config.parent().filter(|beside| *beside != state));
    roots.flat_map(|root| folders.iter().map(|folder| root.join(folder))).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    files::list(folder).unwrap_or_default().into_iter()
}

/// The packages that an npm project asks for, without the hundreds that those bring along.
fn dependencies(project: &Path) -> Vec<PathBuf> {
    #[derive(Deserialize)]
    struct Project {
        dependencies: BTreeMap<String, String>,
    }
    let read = files::read(&project.join("package.json"), MIB)
        .ok()
        .and_then(|json| serde_json::from_slice::<Project>(&json).ok());
    read.into_iter()
        .flat_map(|read| read.dependencies.into_keys())
        .map(|name| project.join("node_modules").join(name))
        .collect()
}
