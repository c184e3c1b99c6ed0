//! The `sandbox/` checks.

mod image;

use crate::Check;

pub const CHECKS: &[Check] = &[image::CHECK];
