//! The `clawdoctor` command: arguments, policy, prompts and reports.

mod apply;
mod cli;
mod commands;
mod doctor;
mod output;
mod passthrough;

use std::process::ExitCode;

use clap::Parser;

use crate::cli::Cli;
use crate::output::Console;

/// musl's own allocator has one lock for all threads, which makes a large check three times as slow.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit codes of every command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Fine = 0,
    ProblemRemains = 1,
    CouldNotRun = 2,
}

impl Exit {
    pub fn unless_problem(problem: bool) -> Self {
        if problem { Self::ProblemRemains } else { Self::Fine }
    }
}

fn main() -> ExitCode {
    if let Some(code) = passthrough::run() {
        return code;
    }
    let cli = Cli::parse();
    // For ureq, which would otherwise bring a second cryptography library. It fails only if one is chosen already.
    #[expect(deprecated, reason = "the gateway client uses this provider too")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let console = Console::new(cli.wants_json());
    let exit = commands::run(cli, &console).unwrap_or_else(|error| {
        console.fatal(&error);
        Exit::CouldNotRun
    });
    ExitCode::from(exit as u8)
}
