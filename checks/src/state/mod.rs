//! The `state/` checks.

mod databases;
mod directory;
mod legacy_layout;
mod multiple_dirs;
mod permissions;
mod remote_mode;
mod sessions;
mod unimported;
mod volume;

pub(crate) use permissions::private_paths;

use openclaw::Install;
use repairs::state::in_use;
use repairs::{Action, Class, Repair};

use crate::{Check, Finding};

/// The folder gets its final name before OpenClaw records paths in its databases.
pub const CHECKS: &[Check] = &[
    directory::CHECK,
    permissions::CHECK,
    multiple_dirs::CHECK,
    sessions::CHECK,
    legacy_layout::CHECK,
    databases::CHECK,
    remote_mode::CHECK,
];

impl Finding {
    /// With a repair that moves files or, while they are in use, a hint at what to stop.
    fn once_idle(self, install: &Install, summary: String, actions: Vec<Action>) -> Self {
        match in_use::require_idle(install) {
            Ok(guard) => self.repair(Repair::new(Class::Safe, summary, [guard].into_iter().chain(actions))),
            Err(in_use) => self.hint(in_use.hint()),
        }
    }
}
