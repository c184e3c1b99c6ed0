//! Replacing a Clawdbot or Moltbot service with the current one.

use openclaw::Install;
use openclaw::service::schtasks::{self, Task};
use openclaw::service::{self, Kind, Service, State, Verb};

use super::{Fresh, control, edits, on_undo, reloading, reversibly, run};
use crate::{Action, Class, Repair, Replaces};

/// Stops and removes `old`. If the install has no other service, it gets one in the same repair, so
/// that the old one comes back if the new one does not come up. An error says what stands in the way.
pub fn retire(install: &Install, old: &Service) -> Result<Repair, String> {
    let handle = &old.handle;
    if !handle.is_ours_to_change() {
        return Err(format!("only root can remove it: {}", handle.advice(&[Verb::Stop, Verb::Disable])));
    }
    let status = handle.status().map_err(|error| format!("its supervisor cannot be asked: {error}"))?;
    let successor = match service::of(install) {
        Some(_) => None,
        None => {
            let fresh = Fresh::plan(install, Some(old))
                .map_err(|error| format!("it stays until it can be replaced: {error}"))?;
            control::fit_to_start(install, None)
                .map_err(|obstacle| format!("it stays until the new gateway can start: {obstacle}"))?;
            Some(fresh)
        }
    };

    let is_active = matches!(status.state, State::Running | State::Retrying | State::Changing);
    let mut actions = Vec::from_iter(successor.is_some().then(|| control::recheck(install)));
    if is_active || old.kind() == Kind::Launchd && status.state != State::NotLoaded {
        actions.extend(run(handle, Verb::Stop).chain(on_undo(handle.commands(Verb::Load))));
    }
    match old.kind() {
        Kind::Systemd if status.is_enabled => actions.extend(reversibly(handle, Verb::Disable, Verb::Enable)),
        Kind::Schtasks if status.state != State::NotLoaded => {
            let task =
                Task::export(&handle.name).ok_or("the task cannot be exported, so removing it could not be undone")?;
            actions.extend(edits::restorable(install, &handle.name, &task));
            actions.push(Action::run(schtasks::unregister(&handle.name), None));
        }
        _ => {}
    }
    // `systemctl disable` has removed a unit that is a link, and a successor may take over a script's place.
    let is_reused = successor.as_ref().is_some_and(|fresh| fresh.handle.file == handle.file);
    let definition =
        old.sources.first().filter(|_| !is_reused && !handle.file.is_symlink() || old.kind() == Kind::Launchd);
    let was =
        |bytes: &[u8]| if handle.file.is_symlink() { Replaces::Anything } else { Replaces::Bytes(bytes.to_vec()) };
    actions.extend(reloading(
        handle,
        true,
        definition.map(|source| Action::Remove { path: source.path.clone(), was: was(&source.bytes) }),
    ));

    let Some(fresh) = successor else {
        return Ok(Repair::new(Class::Service, format!("Remove {}", handle.name), actions));
    };
    actions.extend(fresh.actions(install).into_iter().chain(fresh.starting(install)));
    Ok(Repair::new(Class::Service, format!("Replace {} with {}", handle.name, fresh.handle.name), actions))
}
