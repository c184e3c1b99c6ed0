//! The skills that enabled plugins bring along. Only manifests are read.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::strings;
use crate::sqlite::json;
use crate::{Install, files, paths};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PluginManifest {
    id: String,
    #[serde(default)]
    skills: Vec<String>,
    #[serde(default)]
    enabled_by_default: bool,
}

pub(super) fn skill_folders(install: &Install) -> Vec<PathBuf> {
    if install.settings()["plugins"]["enabled"] == false {
        return Vec::new();
    }
    let inside = |folder: PathBuf| files::list(&folder).unwrap_or_default();
    let shipped = install
        .package()
        .into_iter()
        .flat_map(|package| ["extensions", "dist/extensions"].map(|dir| package.root.join(dir)));
    // Few of the many bundled plugins have skills, and those keep them in this one place.
    let bundled = shipped.flat_map(inside).filter(|plugin| plugin.join("skills").is_dir());
    let added = crate::plugins::places(install).into_iter();
    let plugins = bundled.map(|root| (root, false)).chain(added.map(|root| (root, true)));
    plugins.filter_map(|(root, added)| folders_of(install, &root, added)).flatten().collect()
}

fn folders_of(install: &Install, root: &Path, added_by_user: bool) -> Option<Vec<PathBuf>> {
    let manifest: PluginManifest = json::read(&root.join("openclaw.plugin.json")).ok()??;
    let (config, id) = (install.settings(), manifest.id.as_str());
    let listed = |list: &str| strings(&config["plugins"][list]).any(|listed| listed == id);
    let allowed = !listed("deny") && (listed("allow") || strings(&config["plugins"]["allow"]).next().is_none());
    let channel = config["channels"].get(id).map(|channel| channel["enabled"] != false);
    let switched = config["plugins"]["entries"][id]["enabled"].as_bool().or(channel);
    let enabled = allowed && switched.unwrap_or(added_by_user || manifest.enabled_by_default);
    let folders = manifest.skills.iter().map(|folder| paths::absolute(&root.join(folder)));
    enabled.then(|| folders.filter(|folder| folder.starts_with(root)).collect())
}
