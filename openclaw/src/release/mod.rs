//! OpenClaw's releases, and which of them an install is judged by.

mod target;
mod version;

pub use target::{Requested, Source, Target};
pub use version::{NotAVersion, Version};

/// The releases that we have facts about, oldest first.
pub const KNOWN: [Version; 3] = [Version::new(2026, 2, 12), Version::new(2026, 6, 35), Version::new(2026, 9, 6)];

pub fn latest() -> Version {
    KNOWN[KNOWN.len() - 1]
}
