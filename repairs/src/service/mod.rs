//! Planners for the gateway's service: editing its definition, installing it, and starting it.

mod control;
mod edits;
mod environment;
mod fresh;
mod guard;
mod legacy;

pub use control::{Obstacle, enable, linger, restart, unload};
pub use edits::Edits;
pub use environment::{is_customised, search_path};
pub use fresh::{Fresh, Uninstallable, release};
pub use guard::{guard, unguard};
pub use legacy::retire;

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

/// `verb` now, and `inverse` on undo.
fn reversibly(handle: &Handle, verb: Verb, inverse: Verb) -> impl Iterator<Item = Action> + use<> {
    run(handle, verb).chain(on_undo(handle.commands(inverse)))
}

/// Changes to a definition, after which the supervisor reads it again, as it does after their undo.
fn reloading(handle: &Handle, is_reachable: bool, changes: impl IntoIterator<Item = Action>) -> Vec<Action> {
    if !is_reachable {
        return changes.into_iter().collect();
    }
    on_undo(handle.commands(Verb::Reload)).chain(changes).chain(run(handle, Verb::Reload)).collect()
}
