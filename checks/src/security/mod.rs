//! The `security/` checks.

use crate::Check;

pub const CHECKS: &[Check] = &[];
