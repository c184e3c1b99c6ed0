//! The skills that an agent sees, and whether each can be used here.

mod discovery;
mod manifest;
mod plugins;
mod status;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use manifest::{Manifest, Metadata, Requires, split_front_matter};
use serde_json::Value;
pub use status::{Requirement, Status};

use crate::Install;
use crate::agents::Agent;
use crate::release::Version;

const AGENTS_FOLDERS_SINCE: Version = Version::new(2026, 2, 12);

#[derive(Debug, Clone)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// The folder of its SKILL.md.
    pub dir: PathBuf,
    pub source: Source,
    pub metadata: Metadata,
}

/// Where a skill comes from. Of two with one name, the later source wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// `skills.load.extraDirs`
    Extra,
    Plugin,
    Bundled,
    /// Written by the agent itself.
    Workshop,
    /// `skills` in the state folder.
    Managed,
    /// `~/.agents/skills`
    Personal,
    /// `.agents/skills` in the workspace.
    Project,
    Workspace,
}

/// The skills that every agent sees, read once for many agents.
#[derive(Debug)]
pub struct Catalog<'a> {
    install: &'a Install,
    common: Vec<Skill>,
}

/// An agent's skills, sorted by name.
pub fn of_agent(install: &Install, agent: &Agent) -> Vec<Skill> {
    Catalog::read(install).of_agent(agent)
}

impl<'a> Catalog<'a> {
    pub fn read(install: &'a Install) -> Self {
        let paths = &install.paths;
        let mut roots: Vec<_> =
            listed_paths(install, "skills.load.extraDirs").map(|dir| (Source::Extra, dir)).collect();
        roots.extend(plugins::skill_folders(install).into_iter().map(|dir| (Source::Plugin, dir)));
        roots.extend(bundled_folder(install).map(|dir| (Source::Bundled, dir)));
        roots.push((Source::Managed, paths.state.join("skills")));
        let own_state = paths.state != paths.home.join(crate::paths::STATE_DIR)
            && install.release() >= crate::sqlite::SESSIONS_SINCE;
        if install.release() >= AGENTS_FOLDERS_SINCE && !own_state {
            roots.push((Source::Personal, paths.user_home.join(".agents/skills")));
        }
        Self { install, common: discover(install, roots) }
    }

    /// The winners among the common skills and the agent's own, sorted by name.
    pub fn of_agent(&self, agent: &Agent) -> Vec<Skill> {
        let mut all: Vec<_> = self.common.iter().cloned().chain(self.own(agent)).collect();
        all.sort_by_key(|skill| skill.source);
        all.into_iter().map(|skill| (skill.name.clone(), skill)).collect::<BTreeMap<_, _>>().into_values().collect()
    }

    /// The skills that only this agent sees.
    pub fn own(&self, agent: &Agent) -> Vec<Skill> {
        let install = self.install;
        let custodian = bundled_folder(install).filter(|_| is_custodian(install, agent));
        let mut roots: Vec<_> =
            custodian.map(|dir| (Source::Bundled, dir.with_file_name("custodian-skills"))).into_iter().collect();
        roots.push((Source::Workshop, agent.agent_dir.join("workshop-skills")));
        if install.release() >= AGENTS_FOLDERS_SINCE {
            roots.push((Source::Project, agent.workspace.join(".agents/skills")));
        }
        roots.push((Source::Workspace, agent.workspace.join("skills")));
        discover(install, roots)
    }
}

fn discover(install: &Install, roots: Vec<(Source, PathBuf)>) -> Vec<Skill> {
    roots.into_iter().flat_map(|(source, root)| discovery::skills_in(install, source, &root)).collect()
}

fn bundled_folder(install: &Install) -> Option<PathBuf> {
    let chosen = install.env().get("OPENCLAW_BUNDLED_SKILLS_DIR").map(|folder| install.paths.expand(folder));
    chosen.or_else(|| Some(install.package()?.root.join("skills")))
}

/// One agent looks after the install, and gets the skills for that.
fn is_custodian(install: &Install, agent: &Agent) -> bool {
    let named = install.setting("agents.defaults.systemAgent.agentId").and_then(Value::as_str);
    named.map_or(agent.is_default, |id| crate::agents::normalize_id(id) == agent.id)
}

/// The strings of a list in the config.
fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::trim).filter(|text| !text.is_empty())
}

fn listed_paths(install: &Install, setting: &'static str) -> impl Iterator<Item = PathBuf> {
    install.setting(setting).into_iter().flat_map(strings).map(|path| install.paths.expand(path))
}
