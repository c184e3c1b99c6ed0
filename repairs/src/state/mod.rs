//! Planners for the state folder.

pub mod in_use;
pub mod legacy_layout;
pub mod old_name;
mod relocation;
mod session_index;
pub mod sqlite_import;
pub mod transcript_paths;
