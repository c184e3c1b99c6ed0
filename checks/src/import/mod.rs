//! The `import/` checks.

mod available;

use crate::Check;

pub const CHECKS: &[Check] = &[available::CHECK];
