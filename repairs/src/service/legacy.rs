//! Replacing a Clawdbot or Moltbot service with the current one.

use openclaw::service::schtasks::Task;
use openclaw::service::{self, Handle, Kind, Service, State, Status, Unreachable, Verb};
use openclaw::{Install, files};

use super::{Fresh, Obstacle, Uninstallable, control, reloading, reversibly, task};
use crate::{Action, Class, Repair, Replaces};

/// Why a legacy service is left in place.
#[derive(Debug, thiserror::Error)]
pub enum Unremovable {
    #[error("only root can remove it: {0}")]
    NeedsRoot(String),
    #[error("its supervisor cannot be asked: {0}")]
    Unreachable(#[from] Unreachable),
    #[error("it stays until it can be replaced: {0}")]
    NoSuccessor(#[from] Uninstallable),
    #[error("it stays until the new gateway can start: {0}")]
    NoStart(#[from] Obstacle),
    #[error("the task cannot be exported, so removing it could not be undone")]
    NoExport,
}

/// Stops and removes `old`. If the install has no other service, it gets one in the same repair, so
/// that the old one comes back if the new one does not come up.
pub fn retire(install: &Install, old: &Service) -> Result<Repair, Unremovable> {
    let handle = &old.handle;
    if !handle.is_ours_to_change() {
        return Err(Unremovable::NeedsRoot(handle.advice(&[Verb::Stop, Verb::Disable])));
    }
    let status = handle.status()?;
    let halt = halt(install, handle, &status)?;
    if service::of(install).is_some() {
        return Ok(Repair::new(
            Class::Service,
            format!("Remove {}", handle.name),
            [halt, erase(old, &status)].concat(),
        ));
    }
    let fresh = Fresh::plan(install, Some(old))?;
    control::fit_to_start(install, None)?;
    let mut actions = [vec![control::recheck(install)], halt, fresh.actions(install), fresh.starting(install)].concat();
    // The old definition goes last, so that a kill never leaves the install with none. A script may have become the new one.
    if fresh.handle.file != handle.file {
        actions.extend(erase(old, &status));
    }
    Ok(Repair::new(Class::Service, format!("Replace {} with {}", handle.name, fresh.handle.name), actions))
}

/// Has the supervisor let go of the service. Its file stays.
fn halt(install: &Install, handle: &Handle, status: &Status) -> Result<Vec<Action>, Unremovable> {
    let (kind, is_loaded) = (handle.supervisor.kind(), status.state != State::NotLoaded);
    let mut actions = Vec::new();
    if status.is_up() || status.state == State::Retrying || kind == Kind::Launchd && is_loaded {
        actions.extend(reversibly(handle, Verb::Stop, handle.commands(Verb::Load)));
    }
    if kind == Kind::Schtasks && is_loaded {
        let exported = Task::export(&handle.name).ok_or(Unremovable::NoExport)?;
        actions.extend(task::unregister(install, &handle.name, &exported));
    }
    Ok(actions)
}

fn erase(old: &Service, status: &Status) -> Vec<Action> {
    let (handle, is_link) = (&old.handle, old.file().is_symlink());
    let must_disable = old.kind() == Kind::Systemd && status.is_enabled;
    if must_disable && is_link {
        // systemd removes the link as it disables the unit, and makes it again from the target's path.
        let target = Handle { name: files::resolve(old.file()).to_string_lossy().into_owned(), ..handle.clone() };
        return reversibly(handle, Verb::Disable, target.commands(Verb::Enable)).collect();
    }
    let remove = old.sources.first().map(|source| Action::Remove {
        path: source.path.clone(),
        was: if is_link { Replaces::Anything } else { Replaces::Bytes(source.bytes.clone()) },
    });
    let disable = must_disable.then(|| reversibly(handle, Verb::Disable, handle.commands(Verb::Enable)));
    disable.into_iter().flatten().chain(reloading(handle, true, remove)).collect()
}
