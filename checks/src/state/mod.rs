//! The `state/` checks.

mod directory;
mod legacy_layout;
mod permissions;

use crate::Check;

pub const CHECKS: &[Check] = &[directory::CHECK, permissions::CHECK, legacy_layout::CHECK];
