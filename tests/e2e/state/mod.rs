//! State, logins, security and workspace: the offline checks.

mod databases;
mod folders;
mod gateway_token;
mod hand_off;
mod homes;
mod logins;
mod permissions;
mod refresh;
mod renamed_logins;
mod secrets;
mod security;
mod sessions;
mod workspace;
