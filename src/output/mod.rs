//! Everything that is shown. All of it passes through [`Console`], which masks secrets and disarms escapes.

mod console;
pub mod findings;
pub mod json;
pub mod preview;
pub mod prometheus;
pub mod report;

pub use console::Console;
