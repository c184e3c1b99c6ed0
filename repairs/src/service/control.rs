//! Starting the gateway, unless we know that it would not come up.

use std::path::PathBuf;
use std::time::Duration;

use openclaw::config::KeyPath;
use openclaw::gateway::Probe;
use openclaw::release::Rule;
use openclaw::schema::{Fault, Problem, Schema};
use openclaw::service::{self, Handle, Service, State, Status, Unreachable, Verb, systemd};
use openclaw::{Install, env, gateway};

use super::{reversibly, run};
use crate::{Action, Class, Repair};

/// A current release on a small machine can take minutes to start.
const START_PATIENCE: Duration = Duration::from_secs(180);

/// How long a silent gateway gets to show that it was only busy.
const LAST_CHANCE: Duration = Duration::from_secs(20);

/// Why the gateway is not started or restarted.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("no service runs this gateway, so stop and start it yourself")]
    NoService,
    #[error("its supervisor cannot be asked: {0}")]
    Unreachable(Unreachable),
    #[error("it is not started while its config is invalid, so repair that first")]
    InvalidConfig,
    #[error("it is not started until gateway.mode is \"local\" in the config")]
    NotLocal,
    #[error("it cannot start while {} is missing", .0.display())]
    Missing(PathBuf),
    #[error("it cannot start while another process holds port {0}")]
    PortTaken(u16),
    #[error("only root can restart it: {0}")]
    NeedsRoot(String),
}

/// Starts the service anew, then waits until the gateway is healthy.
pub fn restart(install: &Install) -> Result<Repair, Obstacle> {
    let (service, status) = service::of(install).zip(service::status(install)).ok_or(Obstacle::NoService)?;
    let status = status.map_err(Obstacle::Unreachable)?;
    fit_to_start(install, Some(&service))?;
    if let Some(missing) = missing_file(&service) {
        return Err(Obstacle::Missing(missing));
    }
    port_is_free(install, &status)?;
    let verbs = start_verbs(&service.handle, &status);
    if !service.handle.is_ours_to_change() {
        return Err(Obstacle::NeedsRoot(service.handle.advice(&verbs)));
    }
    let start = verbs.iter().flat_map(|verb| run(&service.handle, *verb));
    let is_silent = matches!(*gateway::probe(install), Probe::Silent);
    let actions = [recheck(install)]
        .into_iter()
        .chain(is_silent.then(|| last_chance(install)))
        .chain(start)
        .chain([await_healthy(install)]);
    let summary = if status.is_up() { "Restart the gateway" } else { "Start the gateway" };
    Ok(Repair::new(Class::Service, summary, actions).irreversible())
}

pub(super) fn port_is_free(install: &Install, status: &Status) -> Result<(), Obstacle> {
    let is_stranger =
        |listener: &gateway::Listener| listener.is_in_the_way() && !listener.may_belong_to(status, install);
    if gateway::listeners(install).iter().any(is_stranger) {
        Err(Obstacle::PortTaken(gateway::port(install)))
    } else {
        Ok(())
    }
}

fn missing_file(service: &Service) -> Option<PathBuf> {
    let of_command =
        service.command.first().into_iter().chain(service.entry()).filter_map(|word| service.path_of(word));
    let mut needed = of_command.chain(service.needs.iter().map(|(path, _)| path.clone()));
    needed.find(|path| path.try_exists().is_ok_and(|exists| !exists))
}

/// Whether the gateway would accept its config.
pub(super) fn fit_to_start(install: &Install, service: Option<&Service>) -> Result<(), Obstacle> {
    let schema = Schema::of_install(install);
    // A neighbouring release's schema cannot say that a key is unknown to this one.
    let is_certain = |problem: &Problem| schema.is_exact || problem.fault != Fault::UnknownKey;
    let config = install.config().map_err(|_| Obstacle::InvalidConfig)?;
    let mut references = KeyPath::strings(config.value()).into_iter().flat_map(|(_, text)| env::references(text));
    let lacks_variable =
        schema.pack.enforces(Rule::VariablesAreSet) && references.any(|name| install.env().get(name).is_none());
    if lacks_variable || schema.problems(install).iter().any(is_certain) {
        return Err(Obstacle::InvalidConfig);
    }
    let excused =
        service.is_some_and(|service| service.command.iter().any(|word| word.value == "--allow-unconfigured"));
    let is_local = install.setting("gateway.mode").is_some_and(|mode| mode == "local");
    if is_local || excused { Ok(()) } else { Err(Obstacle::NotLocal) }
}

pub(super) fn start_verbs(handle: &Handle, status: &Status) -> Vec<Verb> {
    // Only systemd starts a service that is disabled.
    let must_enable = !status.is_enabled && handle.supervisor.kind() != service::Kind::Systemd;
    let is_idle = status.state == State::NotLoaded
        || handle.supervisor.kind() == service::Kind::Schtasks && status.state != State::Running;
    let verbs = [
        status.is_stale.then_some(Verb::Reload),
        must_enable.then_some(Verb::Enable),
        matches!(status.state, State::Failed | State::Retrying).then_some(Verb::Forgive),
        Some(if is_idle { Verb::Load } else { Verb::Restart }),
    ];
    verbs.into_iter().flatten().collect()
}

/// A start is planned on the config as other repairs will leave it, and one of those may fail.
pub(super) fn recheck(install: &Install) -> Action {
    let install = install.reopen();
    Action::task("see that the config on disk is valid", move || {
        let now = install.reopen();
        fit_to_start(&now, service::of(&now).as_deref())?;
        Ok(Vec::new())
    })
}

/// A restart ends the work under way, and a check's few seconds cannot tell hung from busy.
fn last_chance(install: &Install) -> Action {
    let install = install.reopen();
    Action::task(format!("give the gateway {} s more to answer", LAST_CHANCE.as_secs()), move || {
        match gateway::ask(&install.reopen(), LAST_CHANCE) {
            Probe::Healthy(_) => Err("the gateway was only busy, so it was left running".into()),
            _ => Ok(Vec::new()),
        }
    })
}

pub(super) fn await_healthy(install: &Install) -> Action {
    let install = install.reopen();
    Action::task("wait until the gateway is healthy", move || {
        gateway::await_healthy(&install, START_PATIENCE)?;
        Ok(Vec::new())
    })
}

pub fn enable(handle: &Handle) -> Option<Repair> {
    let actions = reversibly(handle, Verb::Enable, handle.commands(Verb::Disable));
    handle.is_ours_to_change().then(|| Repair::new(Class::Service, format!("Enable {}", handle.name), actions))
}

/// Has the supervisor forget a service whose definition is gone. There is nothing to load again on undo.
pub fn unload(handle: &Handle) -> Repair {
    Repair::new(Class::Service, format!("Unload {}", handle.name), run(handle, Verb::Stop)).irreversible()
}

pub fn linger() -> Repair {
    let switch = |verb| systemd::loginctl(verb).within(Duration::from_secs(30));
    let enable = Action::run(switch("enable-linger"), Some(switch("disable-linger")));
    Repair::new(Class::Service, "Keep your services running after logout", [enable])
}
