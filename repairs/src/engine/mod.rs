//! The only code that changes files. Every change is written to the journal before it is made.
#![expect(clippy::disallowed_methods, reason = "this is the one module that may write")]

mod disk;
mod error;
mod history;
mod journal;
mod lock;
mod perform;
mod places;
mod reach;
mod record;
mod recover;
mod revert;
mod run;
mod snapshot;
mod step;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod undo;

pub use error::Error;
pub use history::{PastRun, RunId, RunState, history, interrupted, originals};
pub use recover::recover;
pub use run::{Outcome, Run};
pub use undo::{Undo, Undone};

/// How many runs the journal keeps.
pub const KEPT_RUNS: usize = 20;
