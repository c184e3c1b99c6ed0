//! Running through a link named `openclaw`.

use std::process::ExitCode;

pub fn run() -> Option<ExitCode> {
    None
}
