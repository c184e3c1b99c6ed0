//! The progress bar of an export, on standard error.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use repairs::export::Progress;

/// A quick export shows no bar, which would only flicker.
const QUIET_FOR: Duration = Duration::from_millis(300);

pub struct Bar(ProgressBar);

impl Bar {
    /// Starts by counting what is read, of which the total is not known.
    pub fn new() -> Self {
        let bar = Self(ProgressBar::hidden());
        bar.restart("Reading {spinner} {bytes}");
        bar
    }

    pub fn progress(&self) -> Progress {
        let bar = self.0.clone();
        let is_terminal = !ProgressDrawTarget::stderr().is_hidden();
        Progress::new(move |bytes| {
            bar.inc(bytes);
            if is_terminal && bar.is_hidden() && bar.elapsed() >= QUIET_FOR {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
        })
    }

    pub fn start_writing(&self, total: u64) {
        self.0.set_length(total);
        self.restart("Writing {wide_bar} {bytes}/{total_bytes}, {eta} left");
    }

    fn restart(&self, template: &str) {
        self.0.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
        self.0.reset();
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
        self.0.set_draw_target(ProgressDrawTarget::hidden());
    }
}
