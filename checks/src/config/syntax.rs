use openclaw::Install;

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check { id: "config/syntax", what: "", why: "", repair: "", run };

fn run(install: &Install) -> Outcome {
    let Err(error) = install.config() else { return Ok(Vec::new()) };
    Ok(vec![Finding::error(error.to_string()).in_file(&error.file).on(error.location.clone())])
}
