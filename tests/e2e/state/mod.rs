//! State, logins, security and workspace: the offline checks.

mod databases;
pub mod faults;
mod folders;
mod gateway_token;
mod hand_off;
mod homes;
mod live_writers;
mod logins;
mod permissions;
mod refresh;
mod renamed_logins;
mod secrets;
mod security;
mod sessions;
mod workspace;
