//! The configured agents and where each keeps its files.

use std::path::PathBuf;

use serde_json::Value;

use crate::Install;
use crate::config::KeyPath;
use crate::release::Version;

/// The agent of a config that names none.
pub const MAIN: &str = "main";

/// From this release on, further agents work in a subfolder of `agents.defaults.workspace`.
const SHARED_WORKSPACE_ROOT: Version = Version::new(2026, 4, 5);

#[derive(Debug, Clone)]
pub struct Agent {
    pub id: String,
    pub is_default: bool,
    /// Its entry in `agents.list` or `agents.entries`. The implicit main agent has none.
    pub entry: Option<KeyPath>,
    pub workspace: PathBuf,
    /// Holds its logins and models.
    pub agent_dir: PathBuf,
    /// Holds its transcripts.
    pub sessions_dir: PathBuf,
}

/// An id as OpenClaw spells it in folder names and session keys.
pub fn normalize_id(id: &str) -> String {
    let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    let id = id.trim().to_lowercase();
    if id.len() <= 64 && id.starts_with(|c: char| c.is_ascii_alphanumeric()) && id.chars().all(allowed) {
        return id;
    }
    let joined = id.split(|c| !allowed(c)).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-");
    match joined.trim_matches('-') {
        "" => MAIN.to_owned(),
        id => id.chars().take(64).collect(),
    }
}

/// Every agent in the config's order. There is always at least one.
pub(crate) fn of(install: &Install) -> Vec<Agent> {
    let config = install.settings();
    let mut entries = entries(config);
    if entries.is_empty() {
        entries.push((normalize_id(config["routing"]["defaultAgentId"].as_str().unwrap_or(MAIN)), None, &Value::Null));
    }
    let default = entries.iter().position(|(_, _, entry)| entry["default"] == true).unwrap_or(0);
    let paths = &install.paths;
    let folder = |value: &Value| value.as_str().filter(|path| !path.trim().is_empty()).map(|path| paths.expand(path));
    let shared = folder(&config["agents"]["defaults"]["workspace"]).or_else(|| folder(&config["agent"]["workspace"]));
    let nests = install.target().version >= SHARED_WORKSPACE_ROOT;

    let agent = |(position, (id, entry, settings)): (usize, (String, _, &Value))| {
        let is_default = position == default;
        let workspace = folder(&settings["workspace"]).unwrap_or_else(|| match &shared {
            Some(shared) if is_default => shared.clone(),
            Some(shared) if nests => shared.join(&id),
            _ if is_default => default_workspace(install),
            _ => paths.state.join(format!("workspace-{id}")),
        });
        let agent_dir = folder(&settings["agentDir"]).unwrap_or_else(|| paths.agent(&id).join("agent"));
        Agent { sessions_dir: paths.agent(&id).join("sessions"), id, is_default, entry, workspace, agent_dir }
    };
    entries.into_iter().enumerate().map(agent).collect()
}

fn entries(config: &Value) -> Vec<(String, Option<KeyPath>, &Value)> {
    let entry = |id: &str, path, settings| (normalize_id(id), Some(path), settings);
    match (&config["agents"]["entries"], &config["agents"]["list"]) {
        (Value::Object(map), _) => {
            map.iter().map(|(id, settings)| entry(id, KeyPath::from("agents.entries").key(id), settings)).collect()
        }
        (_, Value::Array(list)) => (list.iter().enumerate())
            .filter_map(|(n, settings)| {
                Some(entry(settings["id"].as_str()?, KeyPath::from("agents.list").index(n), settings))
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// Releases differ on where a profile's workspace is, so one that exists decides.
fn default_workspace(install: &Install) -> PathBuf {
    let paths = &install.paths;
    if let Some(chosen) = install.env().get("OPENCLAW_WORKSPACE_DIR") {
        return paths.expand(chosen);
    }
    let in_state = paths.state.join("workspace");
    let in_home = paths.home.join(crate::paths::STATE_DIR).join(format!("workspace{}", paths.profile_suffix()));
    if !in_state.exists() && in_home.exists() { in_home } else { in_state }
}
