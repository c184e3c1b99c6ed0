//! Moving out to Hermes and Starchild.

mod cutover;
mod faults;
mod fleet;
mod hermes;
mod merging;
mod relay;
mod settings;
mod starchild;
mod streaming;
mod verify;
