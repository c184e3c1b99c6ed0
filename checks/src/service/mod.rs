//! The `service/` checks.

use crate::Check;

pub const CHECKS: &[Check] = &[];
