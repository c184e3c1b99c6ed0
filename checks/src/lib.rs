//! The registry of checks. A check is a function from an install to findings, and only reads.

mod auth;
mod check;
pub mod config;
mod finding;
mod gateway;
mod import;
mod install;
mod sandbox;
mod security;
mod service;
mod state;
mod workspace;

pub use check::{Check, Outcome, Skip};
pub use finding::Finding;
pub use repairs::Severity;

/// Every check, in the order of their repairs. The config comes first, and a restart of the gateway last.
pub const FAMILIES: [&[Check]; 10] = [
    config::CHECKS,
    state::CHECKS,
    auth::CHECKS,
    security::CHECKS,
    workspace::CHECKS,
    import::CHECKS,
    install::CHECKS,
    sandbox::CHECKS,
    service::CHECKS,
    gateway::CHECKS,
];

pub fn all() -> impl Iterator<Item = &'static Check> {
    FAMILIES.into_iter().flatten()
}
