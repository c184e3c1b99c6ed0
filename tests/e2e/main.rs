//! The binary, end to end, on scratch homes. Nothing here needs OpenClaw.
#![cfg(unix)]
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

mod config;
mod doctor;
mod exports;
mod imports;
mod migrations;
mod schema;
mod services;
mod state;
#[path = "../support/mod.rs"]
mod support;
