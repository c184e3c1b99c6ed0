//! The recipes in `deploy/`, judged by the tools that they are for.

mod ansible;
mod containers;
mod prometheus;

use std::path::{Path, PathBuf};

/// The families that would look at this machine's own services.
const HOST_CHECKS: &str = "service,gateway,sandbox,install";

fn recipe(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("deploy").join(name)
}
