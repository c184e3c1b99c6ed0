//! Running through a link named `openclaw`: `doctor` and `migrate` are ours, the rest is OpenClaw's.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use openclaw::files;

use crate::output::Console;

/// How a shell exits when it finds no such command.
const NOT_FOUND: u8 = 127;

/// Hands the command to OpenClaw if it is OpenClaw's. `None` if it is ours.
pub fn run() -> Option<ExitCode> {
    let mut args = env::args_os();
    let name = args.next()?;
    if Path::new(&name).file_stem()? != "openclaw" {
        return None;
    }
    let args: Vec<_> = args.collect();
    if subcommand(&args).is_some_and(|word| word == "doctor" || word == "migrate") {
        return None;
    }
    let failure = match next_on_path() {
        Some(program) => match become_program(Command::new(&program).args(args)) {
            Ok(code) => return Some(code),
            Err(error) => anyhow::anyhow!("cannot run {}: {error}", program.display()),
        },
        None => anyhow::anyhow!(
            "this `openclaw` is a link to clawdoctor, which serves only `doctor` and `migrate`, \
             and there is no other after it on PATH"
        ),
    };
    Console::new(false).fatal(&failure);
    Some(ExitCode::from(NOT_FOUND))
}

/// The first word after the `--profile` that may stand before a command. Other options there are OpenClaw's alone.
fn subcommand(args: &[OsString]) -> Option<&OsString> {
    match args {
        [flag, _, rest @ ..] if flag == "--profile" => subcommand(rest),
        [flag, rest @ ..] if flag.to_string_lossy().starts_with("--profile=") => subcommand(rest),
        _ => args.first(),
    }
}

/// Only those after our own place count, or two copies of this program would call each other for ever.
fn next_on_path() -> Option<PathBuf> {
    let ourselves = files::resolve(&env::current_exe().ok()?);
    let all: Vec<_> = which::which_all("openclaw").ok()?.collect();
    let is_ours = |path: &PathBuf| files::resolve(path) == ourselves;
    let start = all.iter().position(is_ours).unwrap_or(0);
    all.into_iter().skip(start).find(|path| !is_ours(path))
}

/// Replaces this process, so that signals and the exit status are the program's own.
#[cfg(unix)]
fn become_program(command: &mut Command) -> std::io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn become_program(command: &mut Command) -> std::io::Result<ExitCode> {
    std::process::exit(command.status()?.code().unwrap_or(1))
}
