//! What a release accepts in its config.

mod addresses;
mod describe;
mod eras;
mod global_rules;
mod local_rules;
mod placed_rules;
mod reading;
mod references;
mod shape;
mod text;
mod walk;

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

pub use eras::Elsewhen;
pub(crate) use eras::oldest_fitting;
pub(crate) use reading::one_or_many;
pub use references::{Dangling, Referent};
pub(crate) use shape::Shape;

use crate::Install;
use crate::config::{KeyPath, PathSet, Segment};
use crate::files::{self, MIB};
use crate::paths::Paths;
use crate::plugins::{self, Plugin};
use crate::release::history::{FACTS, KEYS};
use crate::release::{Pack, Version};

/// From this release on, a plugin's manifest also judges the section of its channel.
const MANIFESTS_JUDGE_CHANNELS: Version = Version::new(2026, 4, 8);

/// One reason for which a release rejects a config.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Problem {
    pub path: KeyPath,
    pub fault: Fault,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Fault {
    UnknownKey,
    /// The key of a map's entry, such as an agent's id.
    BadName {
        expected: String,
    },
    Missing {
        expected: String,
    },
    /// A value of the wrong type, out of bounds, or none of the choices.
    Wrong {
        expected: String,
        choices: Vec<Value>,
    },
    /// Settings that do not go together. The text completes a sentence that starts with the path.
    Breach(&'static str),
    /// See [`Schema::dangling`].
    Dangling,
}

/// The keys and values of one release, and of the plugins installed beside it.
#[derive(Debug, Clone)]
pub struct Schema {
    pub pack: Pack,
    /// It is the release's own. If not, it is a neighbour's, and a key that it lacks may be fine.
    pub is_exact: bool,
    root: Shape,
    plugins: Vec<Plugin>,
}

impl Schema {
    /// A release as it is published. This reads no file and takes microseconds.
    pub fn of(release: Version) -> Self {
        let pack = Pack::nearest(release);
        let root = FACTS.row("schema", ".", pack.version).and_then(|row| row.value()).unwrap_or_default();
        Self { pack, is_exact: pack.version == release, root, plugins: Vec::new() }
    }

    /// The install's target, with its plugins. A release without a pack is judged by its own schema, once that is kept.
    pub fn of_install(install: &Install) -> Arc<Self> {
        install.memo(|| Self::read(install))
    }

    fn read(install: &Install) -> Self {
        let mut schema = Self::of(install.release());
        schema.plugins = plugins::installed(install, schema.pack);
        let own = || Self::parse(&files::read(&Self::kept_at(&install.paths, install.release()), 64 * MIB).ok()?);
        if let Some(root) = (!schema.is_exact).then(own).flatten() {
            (schema.root, schema.is_exact) = (root, true);
        }
        schema
    }

    /// Where the output of a release's `config schema` is kept.
    pub fn kept_at(paths: &Paths, release: Version) -> PathBuf {
        paths.clawdoctor().join("schemas").join(format!("{release}.json"))
    }

    /// The output of `config schema` at a quarter of its size; `None` if it is not a schema of the config.
    pub fn without_prose(json: &str) -> Option<String> {
        fn strip(value: &mut Value) {
            if let Some(map) = value.as_object_mut() {
                // A setting that is called `title` has an object here.
                map.retain(|key, value| !(matches!(key.as_str(), "title" | "description") && value.is_string()));
                map.values_mut().for_each(strip);
            }
            value.as_array_mut().into_iter().flatten().for_each(strip);
        }
        let mut schema = serde_json::from_str(json).ok()?;
        strip(&mut schema);
        Some(schema.to_string()).filter(|json| Self::parse(json.as_bytes()).is_some())
    }

    fn parse(json: &[u8]) -> Option<Shape> {
        let mut root: Shape = serde_json::from_slice(json).ok()?;
        root.resolve_references();
        root.properties.contains_key("gateway").then_some(root)
    }

    /// Whether the release has a place for this key. One that it merely converts as it reads has none.
    pub fn accepts(&self, path: impl Into<KeyPath>) -> bool {
        !self.shapes_at(&path.into()).is_empty()
    }

    pub fn requires(&self, path: &KeyPath) -> bool {
        let (Some(parent), Some(key)) = (path.parent(), path.name()) else { return false };
        self.shapes_at(&parent)
            .iter()
            .flat_map(parts)
            .any(|parent| parent.required.iter().any(|required| required == key))
    }

    /// Whether the release takes `value` at `path`, whatever else the config holds.
    pub fn fits(&self, path: impl Into<KeyPath>, value: &Value) -> bool {
        let path = path.into();
        self.shapes_at(&path).iter().any(|shape| self.check(shape, value, &path).is_empty())
    }

    /// Whether `value` is the right sort of thing for `path`, though it may hold mistakes.
    pub fn is_right_sort(&self, path: &KeyPath, value: &Value) -> bool {
        self.shapes_at(path).iter().any(|shape| shape.is_sort_of(value))
    }

    /// The fixed values among the things that `path` may be.
    pub fn choices_at(&self, path: &KeyPath) -> Vec<Value> {
        self.shapes_at(path).iter().flat_map(Shape::all_choices).collect()
    }

    /// The keys that the object at `path` has by name.
    pub fn keys_at(&self, path: &KeyPath) -> Vec<String> {
        let shapes = self.shapes_at(path);
        let mut keys: Vec<_> = shapes.iter().flat_map(parts).flat_map(|shape| shape.names(self.pack.version)).collect();
        keys.sort();
        keys.dedup();
        keys
    }

    /// Why the release rejects `config`, whose `${NAME}` references are filled in.
    pub fn validate(&self, config: &Value) -> Vec<Problem> {
        let dangling = self.dangling(config);
        let mut problems = self.check(&self.root, config, &KeyPath::root());
        let named: PathSet = dangling.iter().map(|name| name.path.clone()).collect();
        problems.retain(|problem| problem.fault != Fault::UnknownKey || !named.contains(&problem.path));
        problems.extend(placed_rules::check(config, self.pack, &problems));
        problems.extend(self.unconfigured_plugins(config));
        problems.extend(global_rules::tailscale(config, self.pack));
        problems.extend(global_rules::model_policies(config, self.pack));
        problems.extend(dangling.into_iter().filter_map(Dangling::into_problem));
        problems.dedup();
        problems
    }

    /// [`Schema::validate`] for an install's config, with the demands that depend on where its files are.
    pub fn problems(&self, install: &Install) -> Vec<Problem> {
        let mut problems = self.validate(install.settings());
        problems.extend(global_rules::agent_files(install, self.pack));
        problems.extend(self.missing_plugin_paths(install).into_iter().filter_map(Dangling::into_problem));
        problems
    }

    /// A plugin that is switched on must have the settings that it requires.
    fn unconfigured_plugins(&self, config: &Value) -> Vec<Problem> {
        let (plugins, entries) = (&config["plugins"], &config["plugins"]["entries"]);
        let [allowed, denied]: [HashSet<_>; 2] = ["allow", "deny"]
            .map(|list| plugins[list].as_array().into_iter().flatten().filter_map(Value::as_str).collect());
        let may_load = |id: &&str| {
            plugins["enabled"] != false
                && entries[id]["enabled"] != false
                && (allowed.is_empty() || allowed.contains(id))
                && !denied.contains(id)
        };
        let memory = plugins["slots"]["memory"].as_str();
        let switched_on = entries.as_object().into_iter().flatten().filter(|(_, entry)| entry["enabled"] == true);
        let loaded = switched_on.map(|(id, _)| id.as_str()).chain(memory).filter(may_load);

        let mut problems = Vec::new();
        for id in loaded.filter(|id| entries[id].get("config").is_none()) {
            if let Some(plugin) = self.plugin(id).filter(|plugin| !plugin.is_memory() || memory == Some(id)) {
                let path = KeyPath::from("plugins.entries").key(id).key("config");
                problems.extend(self.check(&plugin.config_schema, &json!({}), &path));
            }
        }
        problems
    }

    fn plugin(&self, id: &str) -> Option<Cow<'_, Plugin>> {
        let installed = self.plugins.iter().find(|plugin| plugin.id == id);
        installed.map(Cow::Borrowed).or_else(|| self.pack.bundled_plugin(id).map(Cow::Owned))
    }

    fn installed_channel(&self, id: &str) -> Option<&Plugin> {
        self.plugins.iter().find(|plugin| plugin.channels.iter().any(|channel| channel == id))
    }

    /// The shape that a plugin gives to its own settings, or to the section of its channel.
    fn plugin_shape(&self, path: &KeyPath) -> Option<Cow<'_, Shape>> {
        if let Some((id, [])) = eras::plugin_settings(path) {
            return Some(match self.plugin(id)? {
                Cow::Borrowed(plugin) => Cow::Borrowed(&plugin.config_schema),
                Cow::Owned(plugin) => Cow::Owned(plugin.config_schema),
            });
        }
        match path.segments() {
            [Segment::Key(channels), Segment::Key(id)] if channels == "channels" => {
                let own = self
                    .installed_channel(id)?
                    .channel_configs
                    .get(id)
                    .filter(|_| self.pack.version >= MANIFESTS_JUDGE_CHANNELS);
                let is_packed = || KEYS.row("channels", id, self.pack.version).is_some();
                own.map(|channel| Cow::Borrowed(&channel.schema)).or_else(|| (!is_packed()).then(Cow::default))
            }
            _ => None,
        }
    }

    /// Every shape that the value at `path` may have: there are several below a union.
    fn shapes_at(&self, path: &KeyPath) -> Vec<Shape> {
        let (mut shapes, mut here) = (vec![self.root.clone()], KeyPath::root());
        for segment in path.segments() {
            here = here.child(segment.clone());
            let container = if segment.as_key().is_some() { json!({}) } else { json!([]) };
            let below = |parent: &Shape| match segment {
                Segment::Key(_) => self.property(parent, &here).map(Cow::into_owned),
                Segment::Index(_) => Some(parent.items.as_deref().cloned().unwrap_or_default()),
            };
            let parents = shapes.iter().flat_map(parts).filter(|parent| parent.is_sort_of(&container));
            shapes = parents.filter_map(below).filter(|shape| !shape.tolerated).collect();
        }
        shapes
    }
}

/// What `pattern` finds below the agents' defaults and below each agent.
fn in_agents<'a>(config: &'a Value, pattern: &str) -> Vec<(KeyPath, &'a Value)> {
    let scopes = ["agents.defaults", "agents.list.*", "agents.entries.*"];
    scopes.iter().flat_map(|scope| KeyPath::find_values(config, &format!("{scope}.{pattern}"))).collect()
}

/// The plain shapes that a union or a reference stands for.
fn parts(shape: &Shape) -> Vec<&Shape> {
    let nested: Vec<_> = shape.variants().chain(&shape.all_of).flat_map(parts).collect();
    let has_keys = shape.table().is_some() || !shape.properties.is_empty();
    if nested.is_empty() || has_keys { vec![shape] } else { nested }
}
