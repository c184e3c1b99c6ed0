use std::path::PathBuf;

use openclaw::Install;
use openclaw::access::{self, Access, Owner};
use repairs::{Action, Class, Repair};

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "state/permissions",
    what: "Only their owner can read the state folder and the config.",
    why: "They hold tokens and chat history, which any other account on the machine could otherwise read.",
    repair: "Takes away the rights of the group and of others, as `chmod 700` and `chmod 600` do.",
    run,
};

fn run(install: &Install) -> Outcome {
    let paths = &install.paths;
    let includes = install.config().into_iter().flat_map(|config| config.sources().skip(1));
    let private =
        [paths.state.clone(), paths.config.clone()].into_iter().chain(includes.map(|source| source.path.clone()));
    let shared: Vec<(PathBuf, Access)> = private
        .filter_map(|path| Access::at(&path).filter(|access| access.is_shared()).map(|access| (path, access)))
        .collect();

    let us = Owner::current();
    let finding = |(path, access): (PathBuf, Access)| {
        let finding = Finding::warning(format!("other users have access (mode {:o})", access.mode)).in_file(&path);
        let on_read_only_mount =
            access::writable(&path).is_err_and(|error| error.kind() == std::io::ErrorKind::ReadOnlyFilesystem);
        if on_read_only_mount || !(us.is_root() || us.uid == access.owner.uid) {
            return finding.hint("its owner can close it with `chmod go=`, where it is writable");
        }
        let mode = access.mode & 0o700 | if path.is_dir() { 0o700 } else { 0o400 };
        let summary = format!("Make {} private", path.display());
        finding.repair(Repair::new(Class::Recommended, summary, [Action::Chmod { path, mode }]))
    };
    Ok(shared.into_iter().map(finding).collect())
}
