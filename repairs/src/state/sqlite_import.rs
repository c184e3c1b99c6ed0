//! Having OpenClaw import the JSON stores that its gateway will not import by itself.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use openclaw::access::{self, Owner};
use openclaw::env::Origin;
use openclaw::package::Package;
use openclaw::paths::{CONFIG_NAMES, Paths};
use openclaw::process::Command;
use openclaw::service::{self, Runtime};
use openclaw::{Install, files, sessions};

use crate::{Action, Content, HandOff, Replaces};

/// Gigabytes of history take a long time, and a kill half-way only wastes it.
const DEADLINE: Duration = Duration::from_secs(60 * 60);

/// Folders of the state that can be huge, and that no import changes.
const BULK: [&str; 10] =
    ["backups", "browser", "cache", "extensions", "logs", "media", "npm", "sandboxes", "tmp", "tools"];

/// The endings of the copies that OpenClaw keeps of its config.
const BACKUPS: [&str; 6] = ["bak", "bak.1", "bak.2", "bak.3", "bak.4", "last-good"];

/// The narrowest of OpenClaw's commands that does the job.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Sessions,
    /// Only its whole doctor imports logins. That also folds TOOLS.md into AGENTS.md, and refreshes logins that are due.
    Everything,
}

pub fn actions(install: &Install, package: &Package, scope: Scope) -> Vec<Action> {
    let hand_off = hand_off(install, package, scope);
    match scope {
        Scope::Sessions => vec![Action::HandOff(hand_off)],
        Scope::Everything => on_a_copy_of_the_config(install, hand_off),
    }
}

/// For a command that rewrites the config along the way.
///
/// Putting the config back would not do: OpenClaw remembers the larger one that it wrote, takes ours for
/// damaged at its next start, and replaces it with the `.bak`.
pub fn on_a_copy_of_the_config(install: &Install, mut hand_off: HandOff) -> Vec<Action> {
    let config = &install.paths.config;
    let can_be_rewritten = config.is_file() && config.parent().is_some_and(|folder| access::writable(folder).is_ok());
    if !can_be_rewritten {
        return vec![Action::HandOff(hand_off)];
    }
    let copy = copy_of_config(&install.paths);
    hand_off.command = hand_off.command.env("OPENCLAW_CONFIG_PATH", &copy);
    hand_off.kept.extend(with_backups(&copy));
    vec![
        Action::write(&copy, Content::CopyOf(config.clone()), Replaces::Anything),
        Action::HandOff(hand_off),
        Action::Remove { path: copy, was: Replaces::Anything },
    ]
}

/// Beside the config, where its includes and plugins are found, and not named like one of its backups.
fn copy_of_config(paths: &Paths) -> PathBuf {
    paths.config.with_file_name(".clawdoctor-import.json")
}

fn with_backups(config: &Path) -> impl Iterator<Item = PathBuf> {
    [config.to_owned()].into_iter().chain(BACKUPS.map(|ending| config.with_added_extension(ending)))
}

/// The copy of the config that a killed import has left, and the actions that remove it.
pub fn leftovers(paths: &Paths) -> Option<(PathBuf, Vec<Action>)> {
    let copy = Some(copy_of_config(paths)).filter(|copy| copy.is_file())?;
    let mut left: Vec<_> = with_backups(&copy).filter(|path| path.is_file()).collect();
    left.reverse();
    Some((copy, left.into_iter().map(|path| Action::Remove { path, was: Replaces::Anything }).collect()))
}

/// OpenClaw's command for `scope`, with all that it may change.
pub fn hand_off(install: &Install, package: &Package, scope: Scope) -> HandOff {
    let paths = &install.paths;
    let arguments: &[&str] = match scope {
        Scope::Sessions => &["doctor", "--session-sqlite", "import", "--session-sqlite-all-agents"],
        Scope::Everything => &["doctor", "--fix", "--non-interactive"],
    };
    // It is to leave the service alone, and to download no plugin or helper along the way.
    let limits =
        [("OPENCLAW_SERVICE_REPAIR_POLICY", "external"), ("OPENCLAW_OFFLINE", "1"), ("npm_config_offline", "true")];
    let command = command(install, package, arguments).within(DEADLINE);
    let command = limits.into_iter().fold(command, |command, (name, value)| command.env(name, value));

    let mut watched = vec![paths.state.clone()];
    let mut ignored: Vec<_> = BULK.iter().map(|name| paths.state.join(name)).filter(|folder| folder.exists()).collect();
    for agent in install.agents() {
        let store = sessions::Store::of(install, agent);
        watched.extend([agent.agent_dir.clone(), agent.workspace.clone()]);
        watched.extend(store.folders().into_iter().map(Path::to_owned));
        ignored.extend(project_folders(&agent.workspace, paths));
    }
    watched
        .retain(|folder| *folder == paths.state || !files::resolve(folder).starts_with(files::resolve(&paths.state)));
    watched.sort();
    watched.dedup_by(|inner, outer| inner.starts_with(outer));

    let includes = install.config().into_iter().flat_map(|config| config.sources()).map(|source| source.path.clone());
    let mut kept: Vec<_> = includes.chain([paths.state.join(CONFIG_NAMES[0])]).collect();
    // Its rewritten config must not push the user's own backups out, nor come back as one.
    kept.extend(with_backups(&paths.config));
    kept.sort();
    kept.dedup();
    HandOff { command, watched, ignored, kept }
}

/// The release's own command line, aimed at this install and run as its owner.
/// It starts the package directly, since the `openclaw` on PATH may be another release, or a link to us.
pub fn command(install: &Install, package: &Package, arguments: &[&str]) -> Command {
    let paths = &install.paths;
    let of_service = service::of(install).and_then(|service| match service.runtime()? {
        (Runtime::Node, program) => service.path_of(program).filter(|node| node.is_file()),
        _ => None,
    });
    let script = package.root.join("openclaw.mjs");
    let profile = paths.profile_arguments();
    let words = [script.as_os_str()].into_iter().chain(profile.chain(arguments.iter().copied()).map(OsStr::new));
    // Root's own home is of no use to the user whose install this is.
    let is_theirs = Owner::current().is_root() && Owner::nearest(&paths.state) != Owner::nearest(&paths.user_home);
    let home = paths.state.parent().filter(|_| is_theirs).unwrap_or(&paths.user_home);
    let command = Command::new(of_service.unwrap_or_else(|| "node".into()), words).as_owner_of(&paths.state);

    // It starts in another folder, where a relative path would lead astray.
    let places =
        [("OPENCLAW_HOME", &paths.home), ("OPENCLAW_STATE_DIR", &paths.state), ("OPENCLAW_CONFIG_PATH", &paths.config)];
    let chosen = places
        .into_iter()
        .filter(|(name, _)| install.env().variable(name).is_some_and(|set| set.origin == Origin::Process));
    chosen.fold(command.env("HOME", home).in_folder(home), |command, (name, path)| command.env(name, path))
}

/// What the user keeps in a workspace, beside the files that OpenClaw looks after.
fn project_folders(workspace: &Path, paths: &Paths) -> impl Iterator<Item = PathBuf> {
    let is_looked_after = |entry: &PathBuf| [".openclaw", "memory", "skills"].iter().any(|name| entry.ends_with(name));
    let is_project =
        move |entry: &PathBuf| entry.is_dir() && !is_looked_after(entry) && !paths.state.starts_with(entry);
    files::list(workspace).unwrap_or_default().into_iter().filter(is_project)
}
