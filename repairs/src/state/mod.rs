//! Planners for the state folder.

pub mod legacy_layout;
mod session_index;
