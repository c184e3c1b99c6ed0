//! Repairs as data, the planners that make them, and the engine that applies and undoes them.

mod action;
pub mod auth;
pub mod backups;
pub mod engine;
pub mod export;
pub mod import;
pub mod migrations;
pub mod parked;
mod plan;
mod repair;
pub mod schema;
pub mod service;
mod severity;
mod staged_config;
pub mod state;
pub mod syntax;

pub use action::{Action, Content, HandOff, Replaces, Task, TaskError, Write};
pub use plan::{Plan, Unit};
pub use repair::{Class, Repair};
pub use severity::Severity;
