//! The facts about one release, as `tools/release-pack` took them from its npm package.

use std::sync::LazyLock;

use serde::Deserialize;

use super::Version;
use super::history::FACTS;
use crate::plugins::Plugin;

static PACKS: LazyLock<Vec<Pack>> =
    LazyLock::new(|| include_str!("../../releases/releases.tsv").lines().filter_map(Pack::parse).collect());

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pack {
    pub version: Version,
    /// The Node versions that it runs on, as npm writes a range.
    pub node: &'static str,
    /// The `user_version` of its state database, if it has one.
    pub state_schema: Option<u32>,
    /// The `user_version` of its agent databases, if it has them.
    pub agent_schema: Option<u32>,
}

/// A demand on the config as a whole that only some releases make. Breaking it makes the config invalid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Rule {
    VariablesAreSet,
    PluginEntriesExist,
    AllowedPluginsExist,
    DeniedPluginsExist,
    MemoryPluginExists,
    /// Later releases excuse this one memory plugin, which moved into a package of its own.
    LancedbPluginExists,
    PluginPathsExist,
    /// A channel must exist even if the config also names a plugin for it.
    StaleChannelsExist,
    BoundAgentsExist,
    /// Not even `main` may be bound unless it is listed.
    BoundMainExists,
    BroadcastAgentsExist,
    HeartbeatTargetExists,
    HeartbeatOwnerIsUnknown,
    SearchProviderExists,
    ModelPolicyIsExact,
    AvatarInWorkspace,
    AgentDirsDiffer,
    TailscaleBindsLoopback,
    TailscaleNeedsAuth,
}

/// A plugin that OpenClaw's catalog offers as a package of its own.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Official {
    pub id: String,
    pub package: String,
    pub channels: Vec<String>,
    /// The web search providers that it brings.
    pub search: Vec<String>,
}

impl Pack {
    fn parse(line: &'static str) -> Option<Self> {
        let mut columns = line.split('\t');
        Some(Self {
            version: columns.next()?.parse().ok()?,
            node: columns.next()?,
            state_schema: columns.next()?.parse().ok(),
            agent_schema: columns.next()?.parse().ok(),
        })
    }

    /// Oldest first.
    pub fn all() -> &'static [Self] {
        &PACKS
    }

    /// The pack of `version`, else of the release before it, else the first.
    pub fn nearest(version: Version) -> Self {
        PACKS[PACKS.partition_point(|pack| pack.version <= version).saturating_sub(1)]
    }

    pub fn exact(version: Version) -> Option<Self> {
        Some(Self::nearest(version)).filter(|pack| pack.version == version)
    }

    pub fn enforces(self, rule: Rule) -> bool {
        self.lists("rule", rule.into())
    }

    /// Whether a provider may be configured without `baseUrl` and `models`.
    pub fn has_built_in_provider(self, id: &str) -> bool {
        self.lists("built-in-provider", id)
    }

    /// Whether the release removed this plugin, and overlooks a config that still names it.
    pub fn has_retired_plugin(self, id: &str) -> bool {
        self.lists("retired-plugin", id)
    }

    /// Whether naming `provider/model` makes a config invalid.
    pub fn has_withdrawn_model(self, model: &str) -> bool {
        self.lists("withdrawn-model", model)
    }

    pub fn bundles(self, plugin: &str) -> bool {
        self.lists("bundled-plugin", plugin)
    }

    fn lists(self, table: &str, key: &str) -> bool {
        FACTS.row(table, key, self.version).is_some()
    }

    pub fn bundled_plugin(self, id: &str) -> Option<Plugin> {
        Some(Plugin { id: id.to_owned(), ..FACTS.row("bundled-plugin", id, self.version)?.value()? })
    }

    pub fn bundled_plugins(self) -> impl Iterator<Item = Plugin> {
        FACTS
            .table("bundled-plugin", self.version)
            .filter_map(|row| Some(Plugin { id: row.key.to_owned(), ..row.value()? }))
    }

    pub fn official_plugins(self) -> impl Iterator<Item = Official> {
        FACTS
            .table("official-plugin", self.version)
            .filter_map(|row| Some(Official { id: row.key.to_owned(), ..row.value()? }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pack(version: &str) -> Pack {
        Pack::nearest(version.parse().unwrap())
    }

    #[test]
    fn packs_are_all_read_and_in_order() {
        assert_eq!(Pack::all().len(), include_str!("../../releases/releases.tsv").lines().count());
        assert!(Pack::all().is_sorted_by(|a, b| a.version < b.version));
    }

    #[test]
    fn a_release_without_a_pack_takes_the_one_before() {
        assert_eq!(pack("2026.2.15"), pack("2026.2.12"));
        assert_eq!(pack("2025.12.1"), Pack::all()[0]);
        assert_eq!(Pack::exact("2026.2.15".parse().unwrap()), None);
    }

    #[test]
    fn every_node_range_can_be_read() {
        assert!(Pack::all().iter().all(|pack| node_semver::Range::parse(pack.node).is_ok()));
    }

    #[test]
    fn every_fact_has_a_meaning() {
        for (table, row) in FACTS.tables() {
            match table {
                "rule" => assert!(row.key.parse::<Rule>().is_ok(), "{row:?}"),
                "bundled-plugin" => assert!(row.value::<Plugin>().is_some(), "{row:?}"),
                "official-plugin" => assert!(row.value::<Official>().is_some(), "{row:?}"),
                _ => {}
            }
        }
    }
}
