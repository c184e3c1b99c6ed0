//! The `auth/` checks.

mod cooldowns;
mod gateway_token;
mod oauth_expiry;
mod wording;

use crate::Check;

pub const CHECKS: &[Check] = &[oauth_expiry::CHECK, cooldowns::CHECK, gateway_token::CHECK];
