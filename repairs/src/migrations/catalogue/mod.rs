//! Every migration, by subject. Rows run in this order, each on the result of those before it.

mod agents;
mod channels;
mod early;
mod gateway;
mod memory;
mod models;
mod plugins;
mod qqbot;
mod roster;
mod sessions;
mod signal;
mod speech;
mod streaming;
mod tools;
mod upgrades;

use super::Migration;

/// The rows of each subject, under its heading in the manual.
pub const SUBJECTS: &[(&str, &[Migration])] = &[
    ("Before 2026", early::MIGRATIONS),
    ("Agents", agents::MIGRATIONS),
    ("Memory", memory::MIGRATIONS),
    ("Models and providers", models::MIGRATIONS),
    ("Sessions and messages", sessions::MIGRATIONS),
    ("Channels", channels::MIGRATIONS),
    ("Streaming", streaming::MIGRATIONS),
    ("Signal", signal::MIGRATIONS),
    ("QQ Bot", qqbot::MIGRATIONS),
    ("Speech", speech::MIGRATIONS),
    ("Tools", tools::MIGRATIONS),
    ("Plugins", plugins::MIGRATIONS),
    ("Gateway", gateway::MIGRATIONS),
    ("The list of agents", roster::MIGRATIONS),
    ("Retired models", upgrades::MIGRATIONS),
];
