//! The one interface behind which systemd, launchd and the Task Scheduler differ.

use std::fmt;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use super::Service;
use super::launchd::Launchd;
use super::schtasks::Schtasks;
use super::systemd::Systemd;
use crate::access::Owner;
use crate::paths::Paths;
use crate::process::{self, Command};

pub trait Supervisor: fmt::Debug + Sync {
    fn kind(&self) -> Kind;

    /// The program that controls it.
    fn program(&self) -> &'static str;

    /// The name and file that OpenClaw gives this install's service.
    fn standard(&self, paths: &Paths) -> Handle;

    /// The profile that a service's name stands for, if it is named as OpenClaw names them.
    fn profile<'a>(&self, name: &'a str) -> Option<&'a str>;

    /// The services named after the product; with `deep`, all that mention it.
    fn find(&self, paths: &Paths, deep: bool) -> Vec<Service>;

    fn status(&self, handle: &Handle) -> Result<Status, Unreachable>;

    /// What to run, in order.
    fn commands(&self, verb: Verb, handle: &Handle) -> Vec<Command>;

    /// The end of what the service has printed.
    fn output(&self, service: &Service) -> Option<String>;

    fn is_present(&self) -> bool {
        which::which(self.program()).is_ok()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Systemd,
    Launchd,
    Schtasks,
}

/// The supervisor whose program is on PATH, else the one that this system would have.
pub fn supervisor() -> &'static dyn Supervisor {
    static FOUND: LazyLock<&'static dyn Supervisor> = LazyLock::new(|| {
        let likeliest_first: [&'static dyn Supervisor; 3] = match std::env::consts::OS {
            "macos" => [&Launchd, &Systemd, &Schtasks],
            "windows" => [&Schtasks, &Systemd, &Launchd],
            _ => [&Systemd, &Launchd, &Schtasks],
        };
        likeliest_first.into_iter().find(|supervisor| supervisor.is_present()).unwrap_or(likeliest_first[0])
    });
    *FOUND
}

/// A service as its supervisor names it. It need not exist.
#[derive(Debug, Clone)]
pub struct Handle {
    pub supervisor: &'static dyn Supervisor,
    pub scope: Scope,
    pub name: String,
    pub file: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    User,
    System,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    /// Take notice of a changed definition, without disturbing what runs.
    Reload,
    Enable,
    Disable,
    /// Forget earlier failures, after which a supervisor may refuse to try again.
    Forgive,
    /// Start a service that the supervisor has not loaded.
    Load,
    /// Start it, after stopping it if it runs.
    Restart,
    Stop,
}

impl Handle {
    pub fn status(&self) -> Result<Status, Unreachable> {
        self.supervisor.status(self)
    }

    pub fn commands(&self, verb: Verb) -> Vec<Command> {
        // Current releases take up to five and a half minutes to finish their work and stop.
        let seconds = if matches!(verb, Verb::Restart | Verb::Stop) { 360 } else { 60 };
        let commands = self.supervisor.commands(verb, self).into_iter();
        commands.map(|command| command.within(Duration::from_secs(seconds))).collect()
    }

    /// Whether we have the right to change it.
    pub fn is_ours_to_change(&self) -> bool {
        self.scope == Scope::User || Owner::current().is_root()
    }

    /// The commands as a line to paste into a shell.
    pub fn advice(&self, verbs: &[Verb]) -> String {
        let sudo = if self.is_ours_to_change() { "" } else { "sudo " };
        let commands = verbs.iter().flat_map(|verb| self.commands(*verb));
        commands.map(|command| format!("{sudo}{command}")).collect::<Vec<_>>().join(" && ")
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Status {
    pub state: State,
    pub pid: Option<u32>,
    /// Whether it starts at boot or login.
    pub is_enabled: bool,
    /// How often the supervisor has had to start it again.
    pub restarts: u32,
    pub last_exit: Option<Exit>,
    /// The supervisor still goes by an earlier version of the definition.
    pub is_stale: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    NotLoaded,
    Stopped,
    Failed,
    /// It has ended, and the supervisor is about to start it again.
    Retrying,
    /// The supervisor is in the middle of starting or stopping it.
    Changing,
    Running,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Code(i64),
    Signal(i64),
}

impl Status {
    pub(super) const NOT_LOADED: Self = Self { is_enabled: false, ..Self::of(State::NotLoaded) };

    pub(super) const fn of(state: State) -> Self {
        Self { state, pid: None, is_enabled: true, restarts: 0, last_exit: None, is_stale: false }
    }

    /// Whether it has a process, or is getting one.
    pub fn is_up(&self) -> bool {
        matches!(self.state, State::Running | State::Changing)
    }
}

/// The supervisor cannot be asked, or it is not the one that reads this home's definitions.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Unreachable(pub String);

impl From<process::Error> for Unreachable {
    fn from(error: process::Error) -> Self {
        Self(error.to_string())
    }
}

/// How long a supervisor may take to answer a question.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);

/// The value of the first `key = value` line with this key.
pub(super) fn field<'a>(output: &'a str, key: &str) -> Option<&'a str> {
    output.lines().find_map(|line| Some(line.trim_start().strip_prefix(key)?.trim_start().strip_prefix('=')?.trim()))
}
