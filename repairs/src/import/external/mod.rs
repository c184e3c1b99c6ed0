//! Providers that plugins declare in `contracts.migrationProviders`.

mod contract;
mod hand_off;
mod stdio;

pub use hand_off::openclaw_migrate;
use openclaw::config::KeyPath;
use openclaw::release::Pack;
use openclaw::{Install, plugins};

use super::fields::{self, Fields};
use super::{About, Provider};

/// Beside a plugin's manifest, this says how to start its providers without OpenClaw.
const COMMANDS_FILE: &str = "clawdoctor.provider.json";

/// Only manifests are read.
pub fn declared(install: &Install) -> Vec<Box<dyn Provider>> {
    let mut providers: Vec<Box<dyn Provider>> = Vec::new();
    for plugin in plugins::installed(install, Pack::nearest(install.release())) {
        if plugin.migration_providers().is_empty() || is_switched_off(install, &plugin.id) {
            continue;
        }
        let file = plugin.folder.join(COMMANDS_FILE);
        let commands = fields::read_json(&file);
        for id in plugin.migration_providers() {
            let entry = commands.as_ref().ok().and_then(|commands| commands["providers"].get(id));
            let text = |key| entry.and_then(|entry| entry.text(&[key]));
            let usual = format!("From the plugin {}", plugin.id);
            let about = About::new(id, text("label").unwrap_or(id), text("description").unwrap_or(&usual));
            providers.push(match &commands {
                Ok(_) if entry.is_none() => Box::new(hand_off::InOpenClaw(about)),
                commands => Box::new(stdio::Program::new(about, &file, commands)),
            });
        }
    }
    providers
}

fn is_switched_off(install: &Install, plugin: &str) -> bool {
    let listed = |key: &str| install.setting(KeyPath::from("plugins").key(key)).map(Fields::texts).unwrap_or_default();
    let is_in = |list: &[String]| list.iter().any(|id| id == plugin);
    let switches = ["plugins.enabled".into(), KeyPath::from("plugins.entries").key(plugin).key("enabled")];
    switches.iter().any(|switch| install.setting(switch).is_some_and(|on| *on == false))
        || is_in(&listed("deny"))
        || !(listed("allow").is_empty() || is_in(&listed("allow")))
}
