//! systemd, in the user's scope and the system's.

mod environment_file;
mod syntax;
mod unit;

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

pub use syntax::time_span;

use super::supervisor::{PATIENCE, field};
use super::{Exit, Handle, Kind, Scope, Service, State, Status, Supervisor, Unreachable, Verb, find};
use crate::access::Owner;
use crate::files;
use crate::paths::Paths;
use crate::process::Command;

#[derive(Debug)]
pub struct Systemd;

/// Where the units of a scope are, strongest first. Those that packages bring are many, and come last.
fn folders(paths: &Paths, scope: Scope) -> Vec<PathBuf> {
    let xdg = |name, default| {
        let chosen = env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        [chosen, Some(paths.user_home.join(default))].into_iter().flatten().map(|base| base.join("systemd/user"))
    };
    match (scope, env::var_os("SYSTEMD_UNIT_PATH")) {
        (Scope::User, _) => xdg("XDG_CONFIG_HOME", ".config").chain(xdg("XDG_DATA_HOME", ".local/share")).collect(),
        (Scope::System, Some(chosen)) => env::split_paths(&chosen).filter(|path| path.is_absolute()).collect(),
        (Scope::System, None) => ["/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib"]
            .map(|base| Path::new(base).join("systemd/system"))
            .into(),
    }
}

fn systemctl<'a>(scope: Scope, args: impl IntoIterator<Item = &'a str>) -> Command {
    let flag = if scope == Scope::User { "--user" } else { "--no-ask-password" };
    Command::new("systemctl", [flag].into_iter().chain(args)).within(PATIENCE)
}

impl Supervisor for Systemd {
    fn kind(&self) -> Kind {
        Kind::Systemd
    }

    fn program(&self) -> &'static str {
        "systemctl"
    }

    fn standard(&self, paths: &Paths) -> Handle {
        let name = format!("openclaw-gateway{}.service", paths.profile_suffix());
        let file = paths.user_home.join(".config/systemd/user").join(&name);
        Handle { supervisor: &Self, scope: Scope::User, name, file }
    }

    fn profile<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.split_once("-gateway-")?.1.strip_suffix(".service")
    }

    fn find(&self, paths: &Paths, deep: bool) -> Vec<Service> {
        let standard = self.standard(paths).name;
        let mut services = Vec::new();
        for scope in [Scope::User, Scope::System] {
            let folders = folders(paths, scope);
            let mut seen = HashSet::new();
            for folder in &folders {
                let units = if deep || scope == Scope::User || !folder.ends_with("lib/systemd/system") {
                    find::candidates(folder, "service", deep)
                } else {
                    Vec::from_iter(Some((standard.clone(), folder.join(&standard))).filter(|(_, file)| file.is_file()))
                };
                // A template runs only as an instance, and an alias is a second name for one unit.
                for (name, file) in units.into_iter().filter(|(name, _)| !name.ends_with("@.service")) {
                    if seen.insert(PathBuf::from(&name)) && seen.insert(files::resolve(&file)) {
                        let handle = Handle { supervisor: &Self, scope, name, file };
                        services.push(Service::read(handle, |service| unit::read(service, &folders, paths)));
                    }
                }
            }
        }
        services
    }

    fn status(&self, handle: &Handle) -> Result<Status, Unreachable> {
        const PROPERTIES: &str = "--property=LoadState,ActiveState,SubState,UnitFileState,FragmentPath,MainPID,\
                                  ExecMainCode,ExecMainStatus,NRestarts,NeedDaemonReload";
        let shown = systemctl(handle.scope, ["show", &handle.name, PROPERTIES]).run()?;
        if !answers_for(handle, &shown)? {
            return Err(Unreachable(format!("the systemd that answers does not read {}", handle.file.display())));
        }
        parse_status(&shown).ok_or_else(|| Unreachable("`systemctl show` named no state".to_owned()))
    }

    fn commands(&self, verb: Verb, handle: &Handle) -> Vec<Command> {
        let verb = match verb {
            Verb::Reload => return vec![systemctl(handle.scope, ["daemon-reload"])],
            Verb::Enable => "enable",
            Verb::Disable => "disable",
            Verb::Forgive => "reset-failed",
            Verb::Load => "start",
            Verb::Restart => "restart",
            Verb::Stop => "stop",
        };
        vec![systemctl(handle.scope, [verb, &handle.name])]
    }

    fn output(&self, service: &Service) -> Option<String> {
        let redirected = ["Service.StandardError", "Service.StandardOutput"].into_iter().find_map(|key| {
            let (_, path) = service.setting(key)?.value.split_once(':')?;
            crate::gateway::log::tail(Path::new(path))
        });
        let unit = if service.handle.scope == Scope::User { "--user-unit" } else { "--unit" };
        let args = [unit, service.name(), "--lines=300", "--output=cat", "--no-pager", "--quiet"];
        redirected.or_else(|| Command::new("journalctl", args).within(PATIENCE).run().ok())
    }
}

/// Whether the systemd that has `shown` a unit is the one that reads the handle's file, and not that of another home.
fn answers_for(handle: &Handle, shown: &str) -> Result<bool, Unreachable> {
    let file = files::resolve(&handle.file);
    if let Some(loaded) = field(shown, "FragmentPath").filter(|path| !path.is_empty()) {
        return Ok(loaded == "/dev/null" || files::resolve(Path::new(loaded)) == file);
    }
    if handle.scope == Scope::System {
        return Ok(true);
    }
    let environment = systemctl(handle.scope, ["show-environment"]).run()?;
    // A home that needs quoting is shown as `$'...'`, and cannot be compared.
    let home = field(&environment, "HOME").filter(|home| home.starts_with('/')).map(Path::new);
    Ok(home.is_none_or(|home| file.starts_with(files::resolve(home)) || handle.file.starts_with(home)))
}

/// Reads what `systemctl show` prints.
pub fn parse_status(shown: &str) -> Option<Status> {
    let number = |key| field(shown, key).and_then(|value| value.parse::<u32>().ok()).unwrap_or(0);
    let state = match (field(shown, "ActiveState")?, field(shown, "SubState").unwrap_or_default()) {
        (_, sub) if sub.starts_with("auto-restart") => State::Retrying,
        ("active" | "reloading", _) => State::Running,
        ("activating" | "deactivating", _) => State::Changing,
        ("failed", _) => State::Failed,
        _ if field(shown, "LoadState") == Some("not-found") => State::NotLoaded,
        _ => State::Stopped,
    };
    // The code is that of waitid(2): 2 and 3 say that a signal ended the process.
    let last_exit = match (number("ExecMainCode"), number("ExecMainStatus")) {
        (0, 0) => None,
        (2 | 3, signal) => Some(Exit::Signal(signal.into())),
        (_, code) => Some(Exit::Code(code.into())),
    };
    Some(Status {
        state,
        pid: Some(number("MainPID")).filter(|pid| *pid != 0),
        is_enabled: field(shown, "UnitFileState") != Some("disabled") && state != State::NotLoaded,
        restarts: number("NRestarts"),
        last_exit,
        is_stale: field(shown, "NeedDaemonReload") == Some("yes"),
    })
}

/// `loginctl VERB` for the user that we run as.
pub fn loginctl(verb: &str) -> Command {
    Command::new("loginctl", [verb, &Owner::current().name()])
}

/// Whether this user's services outlive a logout; `None` where there is no login manager to ask.
pub fn lingers() -> Option<bool> {
    let mut ask = loginctl("show-user").within(PATIENCE);
    ask.args.push("--property=Linger".to_owned());
    let answer = ask.output().ok()?;
    let stated = field(&answer.stdout, "Linger").map(|value| value == "yes");
    stated.or_else(|| answer.stderr.contains("not logged in or lingering").then_some(false))
}
