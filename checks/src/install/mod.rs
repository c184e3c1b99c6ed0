//! The `install/` checks, most of which concern an OpenClaw that is run from its source.

mod source;
mod ui;
mod update;

use std::path::Path;
use std::time::Duration;

use openclaw::Install;
use openclaw::package::Package;
use openclaw::process::Command;

use crate::{Check, Skip};

pub const CHECKS: &[Check] = &[update::CHECK, source::CHECK, ui::CHECK];

const BUILD_PATIENCE: Duration = Duration::from_secs(20 * 60);

fn package(install: &Install) -> Result<&Package, Skip> {
    install.package().ok_or(Skip::NotApplicable("OpenClaw was not found"))
}

/// A step of the checkout's own build, run as the user who owns the checkout.
fn step(root: &Path, program: &str, args: &[&str]) -> Command {
    // On Windows, pnpm is a script that only its full name starts.
    let program = which::which(program).unwrap_or_else(|_| program.into());
    Command::new(program, args).in_folder(root).as_owner_of(root).within(BUILD_PATIENCE)
}
