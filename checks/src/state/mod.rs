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

use crate::Check;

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
