//! Everything that is shown. All of it passes through [`Console`], which masks secrets and disarms escapes.

mod console;
pub mod findings;
pub mod json;
pub mod preview;
pub mod prometheus;
pub mod report;

pub use console::Console;

/// "1 error", "2 errors".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
