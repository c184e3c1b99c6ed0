use openclaw::Install;
use repairs::Class;
use repairs::migrations::Kind;

use super::legacy_keys::findings;
use crate::{Check, Outcome};

pub const CHECK: Check = Check {
    id: "config/legacy-values",
    what: "Finds values that your release spells differently, and models that have left its catalogue.",
    why: "An old value stops the gateway or is silently ignored, and a retired model fails at the first message.",
    repair: "Writes the new value and parks the old one. Another model answers and bills differently, so a model is replaced \
             only at a prompt or with --repair --force.",
    run,
};

fn run(install: &Install) -> Outcome {
    let config = install.config()?;
    let summary = format!("Write the old values as OpenClaw {} expects them", install.release());
    let values = findings(install, config, Kind::Value, Class::Safe, summary);
    let models = findings(
        install,
        config,
        Kind::Model,
        Class::Aggressive,
        "Switch to the retired models' successors".to_owned(),
    );
    Ok(values.into_iter().chain(models).collect())
}
