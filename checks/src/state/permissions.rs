use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use openclaw::access::{self, Access, Owner};
use openclaw::env::Env;
use openclaw::paths::CONFIG_NAMES;
use openclaw::process::quote;
use openclaw::{Install, files, logins, sessions, sqlite};
use repairs::{Action, Class, Repair};

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "state/permissions",
    what: "The state folder, the config with its includes and backups, `.env`, credentials, logins and databases \
           belong to the gateway's user, and nobody else can read them.",
    why: "They hold tokens and chat history. And a file that `sudo` left to root stops the gateway from reading or saving it.",
    repair: "Takes away the rights of the group and of others, as `chmod 700` and `chmod 600` do. For a wrong owner it gives the `chown`.",
    run,
};

fn run(install: &Install) -> Outcome {
    let user = gateway_user(install);
    let private = private_paths(install);
    let mut findings: Vec<_> = private.iter().filter_map(|path| too_open(path, user)).collect();
    if !user.is_root() {
        findings.extend(private.iter().chain(&written_paths(install)).filter_map(|path| foreign(install, path, user)));
    }
    Ok(findings)
}

/// Whoever owns the state folder. If that is root, in the home of someone else, `sudo` has made it.
fn gateway_user(install: &Install) -> Owner {
    let mut owners = [&install.paths.state, &install.paths.home].into_iter().filter_map(|folder| Access::at(folder));
    owners.find(|access| !access.owner.is_root()).map_or_else(Owner::current, |access| access.owner)
}

/// Everything that holds a secret, each once.
pub(crate) fn private_paths(install: &Install) -> Vec<PathBuf> {
    let paths = &install.paths;
    let inside = |folder: &Path| files::list(folder).unwrap_or_default();
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let own_name = name(&paths.config);
    let is_backup = |path: &PathBuf| {
        let name = name(path);
        let suffix = CONFIG_NAMES.iter().chain([&own_name.as_str()]).find_map(|config| name.strip_prefix(config));
        suffix.is_some_and(|suffix| suffix.starts_with('.') && suffix != ".lock")
    };
    // WhatsApp's library writes thousands of keys with the default mode; the folder protects those.
    let is_credential = |path: &PathBuf| path.is_file() && !repairs::state::legacy_layout::is_whatsapp_key(path);

    let mut all = vec![paths.state.clone(), paths.config.clone()];
    all.extend(
        install.config().into_iter().flat_map(|config| config.sources().skip(1)).map(|source| source.path.clone()),
    );
    all.extend(paths.config.parent().map(inside).unwrap_or_default().into_iter().filter(is_backup));
    all.extend(Env::files(paths));
    all.extend([paths.credentials.clone(), paths.credentials.join("creds.json")]);
    all.extend(inside(&paths.credentials).into_iter().filter(is_credential));
    all.extend(inside(&paths.credentials.join("whatsapp")).into_iter().map(|account| account.join("creds.json")));
    all.extend(install.agents().iter().map(|agent| agent.agent_dir.join(logins::PROFILES_FILE)));
    all.extend(sqlite::databases(install).iter().flat_map(|(_, database)| sqlite::family(database)));
    let mut seen = std::collections::HashSet::new();
    all.retain(|path| {
        path.exists() && seen.insert(if path.is_symlink() { files::resolve(path) } else { path.clone() })
    });
    all
}

/// What else the gateway must be able to write to.
fn written_paths(install: &Install) -> Vec<PathBuf> {
    let of_agent = |agent: &openclaw::agents::Agent| {
        [
            agent.agent_dir.clone(),
            agent.sessions_dir.clone(),
            sessions::Store::of(install, agent).index,
            agent.workspace.clone(),
        ]
    };
    let shared = ["agents", "state", "cron", "logs", "identity", "devices"].map(|name| install.paths.state.join(name));
    shared.into_iter().chain(install.agents().iter().flat_map(of_agent)).collect()
}

fn too_open(path: &Path, user: Owner) -> Option<Finding> {
    let access = Access::at(path).filter(|access| access.is_shared())?;
    let finding = Finding::warning(format!("other users have access (mode {:o})", access.mode)).in_file(path);
    let us = Owner::current();
    let on_read_only_mount = access::writable(path).is_err_and(|error| error.kind() == ErrorKind::ReadOnlyFilesystem);
    // Closing another's file would lock the gateway out of it, if it is not a trap set for root.
    if on_read_only_mount || access.owner.uid != user.uid || !(us.is_root() || us.uid == user.uid) {
        return Some(finding.hint("its owner can close it with `chmod go=`, where it is writable"));
    }
    let mode = access.mode & 0o700 | if path.is_dir() { 0o700 } else { 0o400 };
    let chmod = Action::Chmod { path: path.to_owned(), mode };
    Some(finding.repair(Repair::new(Class::Recommended, format!("Make {} private", path.display()), [chmod])))
}

/// A link is left out: advice to `chown` it would hand over whatever it leads to.
fn foreign(install: &Install, path: &Path, user: Owner) -> Option<Finding> {
    let (paths, access) =
        (&install.paths, Access::of(&path.symlink_metadata().ok().filter(|file| !file.is_symlink())?));
    let rights = if access.owner.gid == user.gid { access.mode >> 3 } else { access.mode } & 0o7;
    let is_only_read =
        path.is_file() && !path.starts_with(paths.state.join("agents")) && !path.starts_with(paths.state.join("state"));
    let needed = if is_only_read { 0o4 } else { 0o6 };
    // A state folder that we ourselves cannot write to is reported by `state/directory`.
    if access.owner.uid == user.uid || rights & needed == needed || (path == paths.state && !Owner::current().is_root())
    {
        return None;
    }
    let (real, state) = (files::resolve(path), files::resolve(&paths.state));
    let is_theirs = |folder: &Path| Owner::nearest(folder).is_some_and(|owner| owner.uid == user.uid);
    let chown = |target: &Path| format!("sudo chown -R {}:{} {}", user.uid, user.gid, quote(target));
    let hint = if real.starts_with(&state) && (is_theirs(&state) || !paths.state.is_symlink()) {
        chown(&state)
    } else if real.parent().is_some_and(is_theirs) {
        chown(&real)
    } else {
        format!("it really is {}; hand that over only if it is meant for the gateway", real.display())
    };
    let finding = Finding::error(format!("it belongs to {}, so {} cannot use it", access.owner.name(), user.name()));
    Some(finding.in_file(path).hint(hint))
}
