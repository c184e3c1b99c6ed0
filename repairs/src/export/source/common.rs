//! What the agents of an install have in common. It is read once, however many of them are exported.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use openclaw::agents::Agent;
use openclaw::cron::{self, Job};
use openclaw::secrets::Secrets;
use openclaw::skills::Catalog;
use openclaw::sqlite::StoreError;
use openclaw::{Install, files, logins};

use super::channels::Channels;

pub struct Common<'a> {
    pub install: &'a Install,
    pub secrets: &'a Secrets,
    pub skills: Catalog<'a>,
    pub channels: Channels<'a>,
    /// By the id of the agent that runs them.
    jobs: Result<HashMap<&'a str, Vec<Job>>, StoreError>,
    /// Every workspace and OpenClaw's own folders, with links resolved.
    folders: HashSet<PathBuf>,
}

impl<'a> Common<'a> {
    pub fn read(install: &'a Install, secrets: &'a Secrets) -> Self {
        // These are read on several threads, which must not be the ones that wait for them.
        logins::stores(install);
        let workspaces = install.agents().iter().map(|agent| agent.workspace.clone());
        Self {
            install,
            secrets,
            skills: Catalog::read(install),
            channels: Channels::read(install),
            jobs: cron::jobs(install).map(|jobs| by_agent(install, jobs)),
            folders: workspaces.chain(own_folders(install)).map(|folder| files::resolve(&folder)).collect(),
        }
    }

    pub fn jobs_of(&self, agent: &Agent) -> Result<Vec<Job>, &StoreError> {
        self.jobs.as_ref().map(|jobs| jobs.get(agent.id.as_str()).cloned().unwrap_or_default())
    }

    /// Whether a resolved path is some agent's workspace, or a folder of OpenClaw itself.
    pub fn is_claimed(&self, folder: &Path) -> bool {
        self.folders.contains(folder)
    }
}

/// The state folder, and those inside it that hold logins and history: some people make it their workspace.
fn own_folders(install: &Install) -> impl Iterator<Item = PathBuf> {
    let paths = &install.paths;
    let inside = ["agents", "devices", "identity", "sessions", "state"].map(|name| paths.state.join(name));
    [paths.state.clone(), paths.credentials.clone(), paths.clawdoctor()].into_iter().chain(inside)
}

/// The jobs of an agent that no longer exists go with the default agent.
fn by_agent(install: &Install, jobs: Vec<Job>) -> HashMap<&str, Vec<Job>> {
    let ids: HashSet<&str> = install.agents().iter().map(|agent| agent.id.as_str()).collect();
    let default = install.default_agent().id.as_str();
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for job in jobs {
        let runner = job.agent.as_deref().and_then(|id| ids.get(id).copied()).unwrap_or(default);
        groups.entry(runner).or_default().push(job);
    }
    groups
}
