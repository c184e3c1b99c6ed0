//! What an OpenClaw install is: its paths, config, release, stores and services. This crate only reads.

pub mod access;
pub mod agents;
pub mod channels;
pub mod config;
pub mod cron;
pub mod dotenv;
pub mod env;
pub mod files;
pub mod gateway;
pub mod hermes;
mod install;
pub mod logins;
pub mod models;
pub mod package;
pub mod parallel;
pub mod paths;
pub mod plugins;
pub mod process;
pub mod release;
pub mod schema;
pub mod secrets;
pub mod service;
pub mod sessions;
pub mod skills;
pub mod sqlite;
pub mod wording;

pub use install::{Config, Install, Options};
