//! The `security/` checks. They only report: who may reach an agent is the owner's decision.

mod dm_policy;
mod exposure;
mod git;
mod secrets;

use crate::Check;

pub const CHECKS: &[Check] = &[dm_policy::CHECK, exposure::CHECK, secrets::CHECK];
