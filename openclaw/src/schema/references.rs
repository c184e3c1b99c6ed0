//! Names in a config for things that are not there. Whether that makes it invalid depends on the release.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::{Fault, Problem, Schema, in_agents};
use crate::agents::{self, MAIN};
use crate::config::KeyPath;
use crate::release::history::KEYS;
use crate::release::{Official, Rule};
use crate::{Install, plugins};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dangling {
    pub path: KeyPath,
    pub referent: Referent,
    pub name: String,
    /// The release rejects the config for it.
    pub is_fatal: bool,
}

impl Dangling {
    pub(super) fn into_problem(self) -> Option<Problem> {
        self.is_fatal.then_some(Problem { path: self.path, fault: Fault::Dangling })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Referent {
    Agent,
    Plugin,
    PluginPath,
    Channel,
    HeartbeatTarget,
    SearchProvider,
    Model,
}

/// Other names that a heartbeat's target may use for a channel.
const CHANNEL_ALIASES: [&str; 8] =
    ["imsg", "gchat", "google-chat", "internet-relay-chat", "teams", "lark", "bb", "nc-talk"];

/// Where a model is named, below `agents.defaults` or an agent.
const MODEL_KEYS: [&str; 6] =
    ["model", "imageModel", "pdfModel", "heartbeat.model", "subagents.model", "compaction.model"];

impl Schema {
    pub fn dangling(&self, config: &Value) -> Vec<Dangling> {
        let mut search = Search { schema: self, config, found: Vec::new() };
        search.agents();
        search.plugins();
        search.channels();
        search.heartbeat_targets();
        search.search_provider();
        search.models();
        search.found
    }

    pub fn missing_plugin_paths(&self, install: &Install) -> Vec<Dangling> {
        let missing =
            plugins::load_paths(install).filter(|(_, folder)| folder.try_exists().is_ok_and(|exists| !exists));
        let dangling = missing.map(|(path, folder)| Dangling {
            path,
            referent: Referent::PluginPath,
            name: folder.display().to_string(),
            is_fatal: self.pack.enforces(Rule::PluginPathsExist),
        });
        dangling.collect()
    }

    /// The package that would bring the plugin, channel or search provider of this name.
    pub fn official(&self, referent: Referent, name: &str) -> Option<Official> {
        self.pack.official_plugins().find(|plugin| match referent {
            Referent::Plugin => plugin.id == name,
            Referent::Channel | Referent::HeartbeatTarget => plugin.channels.iter().any(|id| id == name),
            Referent::SearchProvider => plugin.search.iter().any(|id| id == name),
            Referent::Agent | Referent::PluginPath | Referent::Model => false,
        })
    }

    pub fn search_providers(&self) -> Vec<String> {
        self.pack
            .bundled_plugins()
            .chain(self.plugins.iter().cloned())
            .flat_map(|plugin| plugin.search_providers())
            .collect()
    }

    pub fn channels(&self) -> Vec<String> {
        let mut channels = BTreeSet::from_iter(self.keys_at(&"channels".into()));
        channels.retain(|key| !matches!(key.as_str(), "defaults" | "modelByChannel"));
        channels.extend(self.plugins.iter().flat_map(|plugin| plugin.channels.clone()));
        channels.into_iter().collect()
    }

    pub fn has_plugin(&self, id: &str) -> bool {
        self.pack.bundles(id) || self.plugins.iter().any(|plugin| plugin.id == id)
    }
}

struct Search<'a> {
    schema: &'a Schema,
    config: &'a Value,
    found: Vec<Dangling>,
}

impl<'a> Search<'a> {
    fn texts(&self, pattern: &str) -> Vec<(KeyPath, &'a str)> {
        KeyPath::find_texts(self.config, pattern)
    }

    /// The texts at `key` in the agents' defaults and in each agent.
    fn agent_texts(&self, key: &str) -> Vec<(KeyPath, &'a str)> {
        in_agents(self.config, key).into_iter().filter_map(|(path, value)| Some((path, value.as_str()?))).collect()
    }

    fn enforces(&self, rule: Rule) -> bool {
        self.schema.pack.enforces(rule)
    }

    fn note(&mut self, path: KeyPath, referent: Referent, name: &str, is_fatal: bool) {
        self.found.push(Dangling { path, referent, name: name.to_owned(), is_fatal });
    }

    /// Whether the config asks for this plugin. A release then expects it to be installed later.
    fn asks_for(&self, id: &str) -> bool {
        let plugins = &self.config["plugins"];
        plugins["entries"].get(id).or(plugins["installs"].get(id)).is_some()
            || plugins["allow"].as_array().into_iter().flatten().any(|allowed| allowed == id)
    }

    fn agents(&mut self) {
        let keyed = self.config["agents"]["entries"].as_object().into_iter().flat_map(|entries| entries.keys());
        let ids = self.texts("agents.list.*.id").into_iter().map(|(_, id)| id).chain(keyed.map(String::as_str));
        let listed: HashSet<_> = ids.map(agents::normalize_id).collect();
        // A release with keyed agents reads "none" as "main"; an earlier one as "any".
        let is_closed = !listed.is_empty() || self.schema.accepts("agents.entries");
        let exists = |name: &str| {
            if listed.is_empty() {
                agents::normalize_id(name) == MAIN
            } else {
                listed.contains(&agents::normalize_id(name))
            }
        };
        let places = [
            ("bindings.*.agentId", Some(Rule::BoundAgentsExist)),
            ("broadcast.*.*", Some(Rule::BroadcastAgentsExist)),
            ("broadcast.*.agents.*", Some(Rule::BroadcastAgentsExist)),
            ("agents.defaults.heartbeat.agentId", None),
            ("agents.defaults.systemAgent.agentId", None),
            ("talk.agentId", None),
        ];
        for (pattern, rule) in places {
            for (path, name) in self.texts(pattern).into_iter().filter(|(_, name)| is_closed && !exists(name)) {
                let is_fatal = match rule {
                    Some(Rule::BoundAgentsExist) if name == MAIN => self.enforces(Rule::BoundMainExists),
                    Some(rule) => self.enforces(rule),
                    None => self.schema.accepts(&path),
                };
                self.note(path, Referent::Agent, name, is_fatal);
            }
        }
    }

    fn plugins(&mut self) {
        let entries = KeyPath::from("plugins.entries");
        let ids = self.config["plugins"]["entries"].as_object().into_iter().flat_map(|entries| entries.keys());
        let places = [
            (ids.map(|id| (entries.key(id), id.as_str())).collect(), Rule::PluginEntriesExist),
            (self.texts("plugins.allow.*"), Rule::AllowedPluginsExist),
            (self.texts("plugins.deny.*"), Rule::DeniedPluginsExist),
            (self.texts("plugins.slots.memory"), Rule::MemoryPluginExists),
        ];
        for (names, rule) in places {
            for (path, id) in names {
                let is_nothing =
                    id.trim().is_empty() || (rule == Rule::MemoryPluginExists && id.eq_ignore_ascii_case("none"));
                if !is_nothing && !self.schema.has_plugin(id) {
                    let rule = if (rule, id) == (Rule::MemoryPluginExists, "memory-lancedb") {
                        Rule::LancedbPluginExists
                    } else {
                        rule
                    };
                    let is_fatal = self.enforces(rule) && !self.schema.pack.has_retired_plugin(id);
                    self.note(path, Referent::Plugin, id, is_fatal);
                }
            }
        }
    }

    /// A section that is no channel in any release or catalog is left to be an unknown key.
    fn channels(&mut self) {
        for (id, section) in self.config["channels"].as_object().into_iter().flatten() {
            let path = KeyPath::from("channels").key(id);
            if !self.schema.accepts(&path) {
                let is_asked_for = self.asks_for(id) && !self.schema.has_plugin(id);
                if is_asked_for
                    || self.schema.official(Referent::Channel, id).is_some()
                    || (section.is_object() && KEYS.rows("channels", id).next().is_some())
                {
                    self.note(path, Referent::Channel, id, !is_asked_for || self.enforces(Rule::StaleChannelsExist));
                }
            } else if section["enabled"] != false
                && !self.schema.has_plugin(id)
                && self.schema.installed_channel(id).is_none()
                && self.schema.official(Referent::Channel, id).is_some()
            {
                self.note(path, Referent::Channel, id, false);
            }
        }
    }

    fn heartbeat_targets(&mut self) {
        for (path, name) in self.agent_texts("heartbeat.target") {
            let exists = match name.trim().to_lowercase().as_str() {
                "last" | "none" => true,
                "owner" => !self.enforces(Rule::HeartbeatOwnerIsUnknown),
                "defaults" => false,
                id => CHANNEL_ALIASES.contains(&id) || self.schema.accepts(KeyPath::from("channels").key(id)),
            };
            if !exists {
                self.note(path, Referent::HeartbeatTarget, name, self.enforces(Rule::HeartbeatTargetExists));
            }
        }
    }

    fn search_provider(&mut self) {
        for (path, name) in self.texts("tools.web.search.provider") {
            let id = name.trim();
            if self.enforces(Rule::SearchProviderExists)
                && !self.schema.search_providers().iter().any(|provider| provider == id)
            {
                let is_expected = match self.schema.official(Referent::SearchProvider, id) {
                    Some(plugin) => self.asks_for(id) || self.asks_for(&plugin.id),
                    None => self.asks_for(id) && !self.schema.has_plugin(id),
                };
                self.note(path, Referent::SearchProvider, id, !is_expected);
            }
        }
    }

    fn models(&mut self) {
        let chosen = MODEL_KEYS
            .iter()
            .flat_map(|key| ["", ".primary", ".fallbacks.*"].map(|form| self.agent_texts(&format!("{key}{form}"))));
        let elsewhere = ["hooks.gmail.model", "hooks.mappings.*.model", "channels.modelByChannel.*.*"]
            .map(|pattern| self.texts(pattern));
        let mut named: Vec<_> = chosen.chain(elsewhere).flatten().collect();
        let catalog = KeyPath::from("agents.defaults.models");
        let listed = catalog.get(self.config).and_then(Value::as_object).into_iter().flat_map(|models| models.keys());
        named.extend(listed.map(|model| (catalog.key(model), model.as_str())));
        for (path, model) in named {
            if self.schema.pack.has_withdrawn_model(&model.trim().to_lowercase()) {
                self.note(path, Referent::Model, model, true);
            }
        }
    }
}
