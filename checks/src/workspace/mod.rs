//! The `workspace/` checks. They only report: a workspace is the user's and the agent's own.

mod extra_dirs;
mod skills;
mod tips;

use crate::Check;

pub const CHECKS: &[Check] = &[skills::CHECK, extra_dirs::CHECK, tips::CHECK];
