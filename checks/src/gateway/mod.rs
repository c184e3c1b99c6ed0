//! The `gateway/` checks: the running process.

mod channels;
mod health;
mod port;

use crate::Check;

pub const CHECKS: &[Check] = &[port::CHECK, health::CHECK, channels::CHECK];
