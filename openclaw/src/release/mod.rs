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
