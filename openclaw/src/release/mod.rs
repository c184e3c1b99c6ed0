//! OpenClaw's releases, and which of them an install is judged by.

pub(crate) mod history;
mod pack;
mod target;
mod version;

pub use pack::{Official, Pack, Rule};
pub use target::{Requested, Source, Target};
pub use version::{NotAVersion, Version};

/// The newest release that there is a pack for.
pub fn latest() -> Version {
    Pack::nearest(Version::new(u16::MAX, 12, 0)).version
}

/// Whether any release has a setting of this name, anywhere in its config.
pub fn is_setting_name(name: &str) -> bool {
    // Two sections that were already retired in the first release.
    matches!(name, "routing" | "agent") || history::KEYS.has_key(name)
}
