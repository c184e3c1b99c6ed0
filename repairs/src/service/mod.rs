//! Planners for the gateway's service: editing its definition, installing it, and starting it.

mod control;
mod edits;
mod environment;
mod fresh;
mod guard;
mod legacy;
mod task;

pub use control::{Obstacle, enable, linger, restart, unload};
pub use edits::Edits;
pub use environment::{is_customised, search_path};
pub use fresh::{Fresh, Uninstallable, release};
pub use guard::{guard, unguard};
pub use legacy::{Unremovable, retire};
pub use task::edit_task;

use openclaw::process::Command;
use openclaw::service::{Handle, Verb};

use crate::Action;

fn run(handle: &Handle, verb: Verb) -> impl Iterator<Item = Action> + use<> {
    handle.commands(verb).into_iter().map(|command| Action::run(command, None))
}

/// Marks the point at which undo runs these commands, in this order.
fn on_undo(commands: Vec<Command>) -> impl Iterator<Item = Action> {
    commands.into_iter().rev().map(|command| Action::Run { command: None, inverse: Some(command) })
}

/// `verb` now, and the commands of `inverse` on undo, even if we are killed while `verb` runs.
fn reversibly(handle: &Handle, verb: Verb, mut inverse: Vec<Command>) -> impl Iterator<Item = Action> + use<> {
    let mut first = (!inverse.is_empty()).then(|| inverse.remove(0));
    on_undo(inverse).chain(handle.commands(verb).into_iter().map(move |command| Action::run(command, first.take())))
}

/// Changes to a definition, after which the supervisor reads it again, as it does after their undo.
fn reloading(handle: &Handle, is_reachable: bool, changes: impl IntoIterator<Item = Action>) -> Vec<Action> {
    if !is_reachable {
        return changes.into_iter().collect();
    }
    on_undo(handle.commands(Verb::Reload)).chain(changes).chain(run(handle, Verb::Reload)).collect()
}
