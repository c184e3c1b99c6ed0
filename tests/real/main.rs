//! The real OpenClaw, Hermes and Codex judge our output: `cargo test --test real -- --ignored`.
#![cfg(target_os = "linux")]
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

mod exports;
mod fleet;
mod imports;
mod migrations;
mod old_home;
mod peer;
mod schema;
mod services;
mod state;
#[path = "../support/mod.rs"]
mod support;
