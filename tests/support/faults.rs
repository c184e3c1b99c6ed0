//! Kills and disk errors at each system call of a run in turn, injected from outside by `strace`.

use super::{BINARY, Home, Ran};

/// The calls that change the disk. `?` lets `strace` pass over one that this processor does not have.
const CALLS: [&str; 14] = [
    "write",
    "copy_file_range",
    "rename",
    "renameat",
    "renameat2",
    "mkdir",
    "mkdirat",
    "rmdir",
    "unlink",
    "unlinkat",
    "chmod",
    "fchmodat",
    "symlink",
    "fdatasync",
];

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    Kill,
    /// From that call on, until the run ends.
    FullDisk,
    Denied,
}

impl Fault {
    fn at(self, number: usize) -> String {
        match self {
            Self::Kill => format!("signal=KILL:when={number}"),
            Self::FullDisk => format!("error=ENOSPC:when={number}+"),
            Self::Denied => format!("error=EACCES:when={number}"),
        }
    }
}

/// Runs `args` on one fresh home after another, with `fault` at a later call each time, and hands each home to `check`.
/// Gives how many faults struck; none where `strace` is not installed.
pub fn at_each_step(fault: Fault, args: &str, prepare: impl Fn() -> Home, mut check: impl FnMut(&Home, &str)) -> usize {
    let Ok(strace) = which::which("strace") else { return 0 };
    let mut struck = 0;
    // Removing takes no space.
    let can_strike =
        |call: &&str| !matches!(fault, Fault::FullDisk) || !(call.starts_with("unlink") || *call == "rmdir");
    for call in CALLS.into_iter().filter(can_strike) {
        for number in 1.. {
            let (home, logs) = (prepare(), Home::new());
            let mut command = home.program(&strace);
            // A killed run cannot remove its temporary folders.
            command.env("TMPDIR", logs.root());
            command.arg("-o").arg(logs.path("trace")).arg(format!("-etrace=?{call}"));
            command.arg(format!("-einject=?{call}:{}", fault.at(number)));
            let ran = Ran::from(command.arg(BINARY).args(args.split_whitespace()));
            let trace = logs.read("trace");
            if !trace.contains("(INJECTED)") && !trace.contains("SIGKILL") {
                break;
            }
            assert!(!ran.stderr.contains("panicked"), "{}", ran.stderr);
            check(&home, &format!("{fault:?} at {call} {number}"));
            struck += 1;
        }
    }
    struck
}
