//! The service that a fresh install gets, and putting it in place.

use std::path::{Path, PathBuf};

use openclaw::files::{self, MIB, Optional};
use openclaw::release::Version;
use openclaw::service::node::Node;
use openclaw::service::schtasks::Task;
use openclaw::service::{self, Handle, Kind, Scope, Service, State, Status, Verb};
use openclaw::{Install, gateway};
use service_templates::{Gateway, Release, Unwritable, launchd, schtasks, systemd};

use super::environment::{environment, inheritance};
use super::{Obstacle, control, on_undo, reloading, reversibly, run, task};
use crate::{Action, Class, Content, Repair};

/// From this release on, a launch agent logs to `~/Library/Logs`.
const LIBRARY_LOGS: Version = Version::new(2026, 5, 18);

#[derive(Debug, thiserror::Error)]
pub enum Uninstallable {
    #[error(
        "there is no service manager here (systemctl, launchctl or schtasks); in a container, run `openclaw gateway` as its command"
    )]
    NoSupervisor,
    #[error("gateway.mode is \"remote\": install the service on the machine that runs the gateway")]
    Remote,
    #[error("OpenClaw was not found on PATH; install it first, with `npm install -g openclaw`")]
    NoPackage,
    #[error("no Node on PATH is one that this OpenClaw runs on ({0})")]
    NoNode(String),
    #[error("{} already runs the gateway of another state folder; give this one a name with --profile", .0.display())]
    NameTaken(PathBuf),
    #[error("{} is a system service, which is yours to keep up; `clawdoctor --repair` corrects its lines", .0.display())]
    SystemService(PathBuf),
    #[error(transparent)]
    Unwritable(#[from] Unwritable),
    #[error(transparent)]
    Unreadable(#[from] files::Error),
}

/// A definition that is ready to be written.
#[derive(Debug)]
pub struct Fresh {
    pub handle: Handle,
    text: String,
    before: Option<Vec<u8>>,
    /// A folder that must exist before it starts.
    log_folder: Option<PathBuf>,
    /// `None` if the supervisor cannot be asked.
    status: Option<Status>,
}

pub fn release(install: &Install) -> Release {
    let Version { year, month, patch, .. } = install.release();
    (year, month, patch)
}

impl Fresh {
    /// The definition for this install. It takes over every variable that its user gave a `legacy`
    /// service, and of a definition that it replaces, those that the gateway cannot do without.
    pub fn plan(install: &Install, legacy: Option<&Service>) -> Result<Self, Uninstallable> {
        let (paths, current) = (&install.paths, service::of(install));
        let handle = place_for(install, current.as_deref())?;
        let package = install.package().ok_or(Uninstallable::NoPackage)?;
        let in_use = || current.as_ref().and_then(|service| Node::at(&service.path_of(service.runtime()?.1)?));
        let node =
            Node::best(&package.node_range).or_else(|| in_use().filter(|node| node.satisfies(&package.node_range)));
        let node = node.ok_or_else(|| Uninstallable::NoNode(package.node_range.clone()))?;

        let earlier = legacy.or(current.as_deref());
        let has_own_port = install.setting("gateway.port").is_some();
        let port = earlier
            .and_then(Service::port)
            .filter(|_| !has_own_port)
            .unwrap_or_else(|| gateway::configured_port(install));
        let (inherited, environment_files) = earlier.map(|earlier| inheritance(install, earlier)).unwrap_or_default();
        let gateway = Gateway {
            release: release(install),
            description: match &paths.profile {
                Some(profile) => format!("OpenClaw Gateway (profile: {})", profile.as_str()),
                None => "OpenClaw Gateway".to_owned(),
            },
            command: [text(&node.path), text(&package.entry()), "gateway".into(), "--port".into(), port.to_string()]
                .into(),
            environment: [environment(install, &handle, &node.path, port), inherited].concat(),
        };
        let log = log_file(install);
        let (text, log_folder) = match handle.supervisor.kind() {
            Kind::Systemd => (systemd::unit(&gateway, &environment_files)?, None),
            Kind::Launchd => (launchd::plist(&gateway, &handle.name, &text(&log))?, log.parent().map(Path::to_owned)),
            Kind::Schtasks => (schtasks::script(&gateway)?, None),
        };
        let before = files::read(&handle.file, MIB).optional()?;
        Ok(Self { status: handle.status().ok(), handle, text, before, log_folder })
    }

    /// Whether the supervisor has this very definition already.
    pub fn is_in_place(&self) -> bool {
        self.before.as_deref() == Some(self.text.as_bytes())
    }

    /// Whether the supervisor runs it and would after a reboot, or cannot be asked.
    pub fn is_running(&self) -> bool {
        self.status.as_ref().is_none_or(|status| status.is_enabled && status.is_up())
    }

    /// Writes the definition and has it start with the machine.
    pub fn write(&self, install: &Install) -> Repair {
        let is_replacement = self.before.is_some() && !self.is_in_place();
        let (class, verb) = if is_replacement { (Class::Aggressive, "Replace") } else { (Class::Service, "Install") };
        Repair::new(class, format!("{verb} {}", self.handle.name), self.actions(install))
    }

    /// Starts the gateway from the new definition, and waits until it is healthy.
    pub fn start(&self, install: &Install) -> Result<Repair, Obstacle> {
        control::fit_to_start(install, None)?;
        let status = self.handle.status().map_err(Obstacle::Unreachable)?;
        control::port_is_free(install, &status)?;
        Ok(Repair::new(Class::Service, "Start the gateway", self.starting(install)))
    }

    pub(super) fn starting(&self, install: &Install) -> Vec<Action> {
        let Some(status) = &self.status else { return Vec::new() };
        let verbs = control::start_verbs(&self.handle, &Status { is_enabled: true, is_stale: false, ..status.clone() });
        let must_stop_on_undo = match self.handle.supervisor.kind() {
            // The undo of the unit itself stops it.
            Kind::Systemd => false,
            Kind::Launchd => status.state == State::NotLoaded,
            Kind::Schtasks => !status.is_up(),
        };
        let mut actions = Vec::new();
        for verb in verbs {
            let inverse = if must_stop_on_undo { self.handle.commands(Verb::Stop) } else { Vec::new() };
            actions.extend(reversibly(&self.handle, verb, inverse));
        }
        actions.push(control::await_healthy(install));
        actions
    }

    pub(super) fn actions(&self, install: &Install) -> Vec<Action> {
        let handle = &self.handle;
        let mut changes = Vec::new();
        changes
            .extend(self.log_folder.clone().filter(|folder| !folder.is_dir()).map(|path| Action::CreateDir { path }));
        if !self.is_in_place() {
            changes.push(Action::write(&handle.file, Content::text(&self.text), self.before.clone()));
        }
        // Whoever starts it later, it must not outlive its file.
        if handle.supervisor.kind() == Kind::Systemd && self.before.is_none() && self.status.is_some() {
            changes.extend(on_undo(handle.commands(Verb::Stop)));
        }
        let mut actions = reloading(handle, self.status.is_some(), changes);
        match (handle.supervisor.kind(), &self.status) {
            (Kind::Schtasks, Some(status)) => {
                let before = (status.state != State::NotLoaded).then(|| Task::export(&handle.name)).flatten();
                let xml = schtasks::task("OpenClaw Gateway", &task_user(), &text(&handle.file));
                actions.extend(task::register(install, &handle.name, &xml, before.as_ref()));
            }
            (Kind::Systemd, Some(status)) if !status.is_enabled => {
                actions.extend(reversibly(handle, Verb::Enable, handle.commands(Verb::Disable)))
            }
            // launchd remembers a disabled label for ever, so undo must not leave one behind.
            (Kind::Launchd, Some(_)) => actions.extend(run(handle, Verb::Enable)),
            _ => {}
        }
        actions
    }
}

fn place_for(install: &Install, current: Option<&Service>) -> Result<Handle, Uninstallable> {
    let supervisor = service::supervisor();
    let standard = supervisor.standard(&install.paths);
    let is_taken = |other: &Service| other.file() == standard.file && !other.is_legacy();
    match current {
        _ if !supervisor.is_present() => Err(Uninstallable::NoSupervisor),
        _ if gateway::is_remote(install) => Err(Uninstallable::Remote),
        Some(service) if service.handle.scope == Scope::System => {
            Err(Uninstallable::SystemService(service.file().to_owned()))
        }
        Some(service) => Ok(service.handle.clone()),
        None if service::all(install).iter().any(|other| is_taken(other)) => {
            Err(Uninstallable::NameTaken(standard.file))
        }
        None => Ok(standard),
    }
}

pub(super) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn log_file(install: &Install) -> PathBuf {
    let paths = &install.paths;
    if install.release() < LIBRARY_LOGS {
        return paths.state.join("logs/gateway.log");
    }
    paths.user_home.join(format!("Library/Logs/openclaw/gateway{}.log", paths.profile_suffix()))
}

fn task_user() -> String {
    let name = std::env::var("USERNAME").unwrap_or_else(|_| openclaw::access::Owner::current().name());
    let domain = std::env::var("USERDOMAIN").ok().filter(|domain| !domain.eq_ignore_ascii_case("workgroup"));
    domain.map_or_else(|| name.clone(), |domain| format!("{domain}\\{name}"))
}
