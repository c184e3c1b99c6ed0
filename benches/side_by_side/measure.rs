//! Wall time and peak memory of a whole process.

use std::fmt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::Home;

/// Runs are repeated until they have taken this long, setting up included, but at least and at most this often.
const BUDGET: Duration = Duration::from_secs(2);
const RUNS: std::ops::RangeInclusive<usize> = 3..=101;
const TIME: &str = "/usr/bin/time";

pub struct Cost {
    /// The median.
    pub time: Duration,
    pub megabytes: f64,
}

/// `prepare` gives the command and whatever must live while it runs. The first run warms the caches and weighs the memory.
pub fn measure<T>(mut prepare: impl FnMut() -> (Command, T)) -> Cost {
    let megabytes = peak_memory(prepare());
    let (started, mut times) = (Instant::now(), Vec::new());
    while times.len() < *RUNS.start() || (times.len() < *RUNS.end() && started.elapsed() < BUDGET) {
        let (mut command, _alive) = prepare();
        let start = Instant::now();
        let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
        times.push(start.elapsed());
        assert!(matches!(status.code(), Some(0 | 1)), "{command:?}: {status}");
    }
    times.sort();
    Cost { time: times[times.len() / 2], megabytes }
}

fn peak_memory<T>((command, _alive): (Command, T)) -> f64 {
    let scratch = Home::new();
    let mut timed = scratch.program(TIME);
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timed.current_dir(command.get_current_dir().unwrap()).args(["-q", "-f", "%M", "-o"]).arg(scratch.path("peak"));
    timed.arg(command.get_program()).args(command.get_args()).output().expect("the benchmark needs GNU time");
    scratch.read("peak").trim().parse::<f64>().unwrap() * 1024.0 / 1e6
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.time.as_secs_f64() * 1000.0 {
            ms @ ..100.0 => write!(f, "{ms:.1} ms, {:.0} MB", self.megabytes),
            ms => write!(f, "{ms:.0} ms, {:.0} MB", self.megabytes),
        }
    }
}
