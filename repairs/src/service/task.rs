//! Registering scheduled tasks. The scheduler takes one only from a file, so undo needs the earlier one in a file too.

use openclaw::Install;
use openclaw::service::schtasks::{self, Task};
use service_templates::schtasks::utf16;

use super::{Edits, on_undo};
use crate::{Action, Content, Replaces};

/// Has the scheduler take `task` with these edits.
pub fn edit_task(install: &Install, name: &str, task: &Task, edits: &Edits) -> Vec<Action> {
    register(install, name, &edits.applied_to(&task.xml), Some(task))
}

pub(super) fn register(install: &Install, name: &str, xml: &str, before: Option<&Task>) -> Vec<Action> {
    let file = install.paths.clawdoctor().join("task.xml");
    let mut actions = before.map(|task| restorable(install, name, task)).unwrap_or_default();
    actions.push(Action::write(&file, Content::Opaque(utf16(xml)), Replaces::Anything));
    actions.push(Action::run(schtasks::register(name, &file), before.is_none().then(|| schtasks::unregister(name))));
    actions
}

pub(super) fn unregister(install: &Install, name: &str, task: &Task) -> Vec<Action> {
    [restorable(install, name, task), vec![Action::run(schtasks::unregister(name), None)]].concat()
}

/// Sees that undo registers `task` again.
fn restorable(install: &Install, name: &str, task: &Task) -> Vec<Action> {
    let file = install.paths.clawdoctor().join("task-before.xml");
    let keep = Action::write(&file, Content::Opaque(utf16(&task.xml.text)), Replaces::Anything);
    [keep].into_iter().chain(on_undo(vec![schtasks::register(name, &file)])).collect()
}
