//! Planners for logins and the gateway's token.

pub mod gateway_token;
mod lock;
mod refresh;
pub mod renamed_logins;

pub use refresh::{Encoding, Provider, Refresh};
