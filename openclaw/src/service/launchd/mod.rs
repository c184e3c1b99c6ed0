//! launchd: a user's agents and the system's daemons.

mod property_list;

use std::path::{Path, PathBuf};

use super::supervisor::{PATIENCE, field};
use super::{Exit, Handle, Kind, Scope, Service, State, Status, Supervisor, Unreachable, Verb, find};
use crate::access::Owner;
use crate::files;
use crate::paths::{Paths, Profile};
use crate::process::Command;

#[derive(Debug)]
pub struct Launchd;

/// How `launchctl print` exits when its domain has no such service.
const NO_SUCH_SERVICE: i32 = 113;

fn domain(handle: &Handle) -> String {
    if handle.file.starts_with("/Library/LaunchDaemons") {
        "system".to_owned()
    } else {
        format!("gui/{}", Owner::current().uid)
    }
}

fn target(handle: &Handle) -> String {
    format!("{}/{}", domain(handle), handle.name)
}

impl Supervisor for Launchd {
    fn kind(&self) -> Kind {
        Kind::Launchd
    }

    fn program(&self) -> &'static str {
        "launchctl"
    }

    fn standard(&self, paths: &Paths) -> Handle {
        let name = format!("ai.openclaw.{}", paths.profile.as_ref().map_or("gateway", Profile::as_str));
        let file = paths.user_home.join(format!("Library/LaunchAgents/{name}.plist"));
        Handle { supervisor: &Self, scope: Scope::User, name, file }
    }

    fn profile<'a>(&self, name: &'a str) -> Option<&'a str> {
        let last = ["ai.openclaw.", "com.clawdbot.", "bot.molt."].iter().find_map(|start| name.strip_prefix(start));
        last.filter(|last| *last != "gateway")
    }

    fn find(&self, paths: &Paths, deep: bool) -> Vec<Service> {
        let folders = [
            (Scope::User, paths.user_home.join("Library/LaunchAgents")),
            (Scope::System, PathBuf::from("/Library/LaunchAgents")),
            (Scope::System, PathBuf::from("/Library/LaunchDaemons")),
        ];
        let read = |scope, (name, file): (String, _)| {
            let name = name.trim_end_matches(".plist").to_owned();
            Service::read(Handle { supervisor: &Self, scope, name, file }, property_list::read)
        };
        let found = |(scope, folder): (_, PathBuf)| {
            find::candidates(&folder, "plist", deep).into_iter().map(move |candidate| read(scope, candidate))
        };
        folders.into_iter().flat_map(found).collect()
    }

    fn status(&self, handle: &Handle) -> Result<Status, Unreachable> {
        let printed = Command::new("launchctl", ["print", &target(handle)]).within(PATIENCE).output()?;
        if printed.status.code() == Some(NO_SUCH_SERVICE) {
            return Ok(Status::NOT_LOADED);
        }
        if !printed.status.success() {
            return Err(Unreachable(format!("`launchctl print` failed: {}", printed.stderr.trim())));
        }
        let loaded_from = field(&printed.stdout, "path").map(Path::new).filter(|path| path.is_file());
        if let Some(other) = loaded_from.filter(|path| files::resolve(path) != files::resolve(&handle.file)) {
            return Err(Unreachable(format!("launchd has this label from {}", other.display())));
        }
        let arguments = loaded_arguments(&printed.stdout).zip(property_list::arguments(&handle.file));
        let is_stale = arguments.is_some_and(|(loaded, written)| loaded != written);
        Ok(Status { is_stale, ..parse_status(&printed.stdout) })
    }

    fn commands(&self, verb: Verb, handle: &Handle) -> Vec<Command> {
        let bootout = || Command::new("launchctl", ["bootout", &target(handle)]);
        let bootstrap = || Command::new("launchctl", ["bootstrap", &domain(handle), &handle.file.to_string_lossy()]);
        match verb {
            // launchd reads a definition only as it loads it, which is why a restart loads it again.
            Verb::Reload | Verb::Forgive => Vec::new(),
            Verb::Enable => vec![Command::new("launchctl", ["enable", &target(handle)])],
            Verb::Disable => vec![Command::new("launchctl", ["disable", &target(handle)])],
            Verb::Load => vec![bootstrap(), Command::new("launchctl", ["kickstart", &target(handle)])],
            Verb::Restart => [vec![bootout()], self.commands(Verb::Load, handle)].concat(),
            Verb::Stop => vec![bootout()],
        }
    }

    fn output(&self, service: &Service) -> Option<String> {
        let tail = |key| crate::gateway::log::tail(Path::new(&service.setting(key)?.value));
        ["StandardErrorPath", "StandardOutPath"].into_iter().find_map(tail)
    }
}

fn loaded_arguments(printed: &str) -> Option<Vec<&str>> {
    let mut lines = printed.lines().map(str::trim);
    lines.find(|line| *line == "arguments = {")?;
    Some(lines.take_while(|line| *line != "}").collect())
}

/// Reads what `launchctl print` says of a loaded job.
pub fn parse_status(printed: &str) -> Status {
    // As in `last exit code = 78: EX_CONFIG` and `last terminating signal = Killed: 9`.
    let number = |key| field(printed, key)?.split(':').find_map(|part| part.trim().parse::<i64>().ok());
    let last_exit = number("last terminating signal").map(Exit::Signal).or(number("last exit code").map(Exit::Code));
    let state = match (field(printed, "state"), last_exit) {
        (Some("running"), _) => State::Running,
        (Some("xpcproxy" | "spawning" | "SIGTERMed"), _) | (Some("spawn scheduled"), None) => State::Changing,
        (Some("spawn scheduled"), _) => State::Retrying,
        (_, None | Some(Exit::Code(0))) => State::Stopped,
        _ => State::Failed,
    };
    let count = |key| number(key).and_then(|number| u32::try_from(number).ok());
    Status { pid: count("pid"), restarts: count("runs").unwrap_or(0).saturating_sub(1), last_exit, ..Status::of(state) }
}
