//! The `auth/` checks.

use crate::Check;

pub const CHECKS: &[Check] = &[];
