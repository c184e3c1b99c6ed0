//! Applying a plan, with a progress bar when that takes a while.

use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use repairs::Plan;
use repairs::engine::{Outcome, Run};

use crate::output::Console;

/// A quick run shows no bar, which would only flicker.
const QUIET_FOR: Duration = Duration::from_millis(300);

/// It draws only on a terminal.
pub fn spinner() -> ProgressBar {
    let bar = ProgressBar::new_spinner();
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}

pub fn apply(run: &mut Run, plan: &Plan, console: &Console) -> Vec<Outcome> {
    let started = Instant::now();
    let mut bar = None;
    let outcomes = run.apply(plan, |action| {
        if started.elapsed() >= QUIET_FOR || action.may_take_long() {
            let bar = bar.get_or_insert_with(spinner);
            bar.set_message(console.clean(&action.to_string()));
        }
    });
    bar.inspect(ProgressBar::finish_and_clear);
    outcomes
}
