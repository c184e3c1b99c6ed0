//! Moving to Hermes: each agent becomes one profile.

mod archive;
mod bedrock;
mod channels;
mod config_file;
mod conversation;
mod copy;
mod cron;
mod history;
mod keys;
mod mcp;
mod memory;
mod memory_provider;
mod patches;
mod profile;
mod providers;
mod receipt;
mod record;
mod routing;
mod session_map;
mod settings;
mod skills;
mod state_db;
mod turns;
mod verify;
mod workspace;
pub mod yaml_edit;

use std::path::{Path, PathBuf};

use openclaw::agents::Agent;
use openclaw::hermes::{self, EnvFile, Home};
use openclaw::secrets::{Known, Secrets, is_secret_name};
use openclaw::{Install, files, gateway, parallel};
pub use verify::{Finding, verify};

use self::profile::Profile;
use super::ledger::Ledger;
use super::source::{Common, Source};
use super::{Error, Export, Progress};
use crate::{Class, Repair};

/// Names that Hermes gives to no profile.
const RESERVED: [&str; 6] = ["default", "hermes", "root", "sudo", "test", "tmp"];

#[derive(Debug, Default)]
pub struct Request {
    /// All agents, if empty.
    pub agents: Vec<String>,
    pub to: Option<PathBuf>,
    pub include_secrets: bool,
    pub overwrite: bool,
}

/// The Hermes home that `to` names, or the usual one.
pub fn home(install: &Install, to: Option<&Path>) -> Home {
    to.map_or_else(|| Home::default_root(install), |to| Home::at(install.paths.expand_user(to)))
}

/// The secrets that a Hermes home already has, which a diff of its config would otherwise show.
pub fn known_secrets(home: &Home) -> Known {
    let mut known = Known::default();
    for home in [home.root()].into_iter().chain(home.profiles()) {
        known.add_from(&home.config().map(|config| config.value).unwrap_or_default());
        let secrets = EnvFile::of(&home);
        secrets.variables().iter().filter(|(name, _)| is_secret_name(name)).for_each(|(_, value)| known.add(value));
    }
    known
}

/// One repair for each agent whose profile is not up to date.
pub fn plan(install: &Install, request: &Request, secrets: &Secrets, progress: &Progress) -> Result<Export, Error> {
    let agents = super::choose_agents(install, &request.agents)?;
    let target = home(install, request.to.as_deref());
    if files::resolve(&target.dir).starts_with(files::resolve(&install.paths.state)) {
        return Err(Error::refused(target.dir, "is inside OpenClaw's state folder, which an export leaves as it is"));
    }
    let (common, patches) = (Common::read(install, secrets), patches::find(&target.root()));
    let cutover = record::Cutover { install, request, gateway_runs: gateway_runs(install) };
    let moves: Vec<_> = agents.iter().map(|agent| (*agent, profile_for(agent, &target, agents.len() == 1))).collect();
    let parts = parallel::map(&moves, |(agent, home)| {
        let mut ledger = Ledger::new(&agent.id);
        let source = Source::read(&common, agent, &mut ledger);
        let mut profile = Profile::open(home.clone(), request, cutover.gateway_runs, ledger, progress)?;
        carry(&source, &mut profile)?;
        record::write(&source, &mut profile, &patches, &cutover)?;
        conclude(&source, profile)
    });
    let homes: Vec<Home> = moves.iter().map(|(_, home)| home.clone()).collect();
    let mut export = Export { next_steps: cutover.steps(&homes), ..Export::default() };
    for part in parts {
        export.merge(part?);
    }
    Ok(export)
}

/// One agent's part of the export.
fn conclude(source: &Source, profile: Profile) -> Result<Export, Error> {
    let warnings =
        Vec::from_iter(memory_provider::warning(&profile.home, profile.config(), &profile.env, source.install));
    let summary = format!("Export agent {} to the Hermes profile {}", source.agent.id, profile.name());
    let bytes = profile.bytes;
    let (items, actions) = profile.finish()?;
    let repairs = Vec::from_iter((!actions.is_empty()).then(|| Repair::new(Class::Import, summary, actions)));
    Ok(Export { items, warnings, repairs, bytes, next_steps: Vec::new() })
}

fn carry(source: &Source, profile: &mut Profile) -> Result<(), Error> {
    let workspace = workspace::carry(source, profile)?;
    workspace::carry_soul(source, profile)?;
    skills::carry(source, profile)?;
    providers::carry(source, profile);
    keys::carry(source, profile);
    mcp::carry(source, profile);
    settings::carry(source, profile);
    let platforms = channels::carry(source, profile);
    cron::carry(source, profile, &workspace, &platforms)?;
    let overflow = memory::carry(source, profile)?;
    history::carry(source, profile, overflow);
    archive::carry(source, profile)
}

/// Whether OpenClaw is connected to its channels and runs its cron jobs at this moment.
fn gateway_runs(install: &Install) -> bool {
    gateway::is_running(install) || (gateway::is_remote(install) && gateway::probe(install).found_gateway())
}

/// The default agent is what a bare `hermes` talks to. A target that is itself a profile takes a lone agent.
fn profile_for(agent: &Agent, target: &Home, is_alone: bool) -> Home {
    let is_named = target.profile_name().is_some();
    if (is_named && is_alone) || (agent.is_default && !is_named) {
        target.clone()
    } else if agent.is_default {
        target.root()
    } else if RESERVED.contains(&agent.id.as_str()) || !hermes::is_profile_name(&agent.id) {
        target.profile(&format!("openclaw-{:.55}", agent.id))
    } else {
        target.profile(&agent.id)
    }
}

/// What `hermes -p` calls a profile.
fn name_of(home: &Home) -> &str {
    home.profile_name().unwrap_or("default")
}
