//! The `sandbox/` checks.

use crate::Check;

pub const CHECKS: &[Check] = &[];
