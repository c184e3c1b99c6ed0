use std::io::ErrorKind;
use std::path::Path;

use openclaw::access::{self, Access, Owner, PRIVATE_DIR};
use openclaw::process::quote;
use openclaw::{Install, files};
use repairs::{Action, Class, Repair, engine};

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "state/directory",
    what: "The state folder exists, its owner can write to it, and it is on a local disk that has room and is not synced to a cloud.",
    why: "It holds the sessions, logins and credentials. Without it the gateway starts from nothing, or not at all.",
    repair: "Creates a missing folder, which does not bring its data back, or gives its owner full rights on it.",
    run,
};

fn run(install: &Install) -> Outcome {
    let state = &install.paths.state;
    let problem = if !files::occupied(state) {
        Some(missing(install))
    } else if state.is_dir() {
        unwritable(state)
    } else {
        let what = if state.exists() { "is not a folder" } else { "is a link to nowhere" };
        Some(Finding::error(format!("the state folder {what}")).hint("move it aside, or mount what it points to"))
    };
    let interrupted = engine::interrupted(&install.paths).into_iter().map(|run| {
        Finding::warning(format!("run {run} was interrupted, or is still going"))
            .hint("`clawdoctor --non-interactive` clears up after it; `clawdoctor undo` takes it back")
    });
    let of_disk = state.is_dir().then(|| super::volume::findings(state)).into_iter().flatten();
    Ok(problem.into_iter().chain(of_disk).map(|finding| finding.in_file(state)).chain(interrupted).collect())
}

fn missing(install: &Install) -> Finding {
    let paths = &install.paths;
    if !paths.state_overridden && !files::occupied(&paths.config) {
        return Finding::info("there is no OpenClaw install here yet")
            .hint("`openclaw onboard` sets one up; for one elsewhere, use --profile or OPENCLAW_STATE_DIR");
    }
    let create = Action::CreateDir { path: paths.state.clone() };
    Finding::error("the state folder is missing, and with it the sessions, logins and credentials")
        .hint("restore it from a backup or mount its volume; an empty folder cannot recover the data")
        .repair(Repair::new(Class::Recommended, "Create an empty state folder", [create]))
}

fn unwritable(state: &Path) -> Option<Finding> {
    let (access, us) = (Access::at(state)?, Owner::current());
    if access.mode & PRIVATE_DIR != PRIVATE_DIR && (us.is_root() || us.uid == access.owner.uid) {
        let chmod = Action::Chmod { path: state.to_owned(), mode: PRIVATE_DIR };
        let finding = Finding::error(format!("the state folder's owner lacks rights on it (mode {:o})", access.mode));
        return Some(finding.repair(Repair::new(
            Class::Recommended,
            "Give the owner full rights on the state folder",
            [chmod],
        )));
    }
    Some(match access::writable(state).err()? {
        error if error.kind() == ErrorKind::ReadOnlyFilesystem => {
            Finding::warning("the state folder is on a read-only mount")
                .hint("the gateway needs to write there; if it sees the same mount, remount it read-write")
        }
        _ => Finding::error(format!(
            "the state folder belongs to {}, and {} cannot write to it",
            access.owner.name(),
            us.name()
        ))
        .hint(format!(
            "run as its owner, or take it over: sudo chown -R {}:{} {}",
            us.uid,
            us.gid,
            quote(state)
        )),
    })
}
