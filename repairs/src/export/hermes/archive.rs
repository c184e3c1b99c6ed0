//! What Hermes has no place for, kept beside the record for looking things up.

use std::path::Path;

use openclaw::secrets::{self, MASK, Secrets};
use serde_json::Value;

use super::copy::copy_tree;
use super::profile::Profile;
use crate::export::Error;
use crate::export::ledger::{Kind, Status};
use crate::export::source::Source;

const FOLDER: &str = "migration/openclaw-archive";

/// The same for every profile.
struct MaskedConfig(String);

pub fn carry(source: &Source, profile: &mut Profile) -> Result<(), Error> {
    let archived = |status: Status| status.max(Status::Archived);
    if source.written().as_object().is_some_and(|config| !config.is_empty()) {
        let file = format!("{FOLDER}/openclaw.json");
        let config =
            source.install.memo(|| MaskedConfig(format!("{:#}\n", masked(source.secrets, "", source.written()))));
        let status = profile.write(&file, config.0.clone())?;
        let why = "without its secrets; a setting that is not listed here is carried no further";
        profile.ledger.add(Kind::Setting, "the whole config", archived(status)).to(file).because(why);
    }
    let mut jobs: Vec<Value> = source.jobs.iter().map(|job| masked(source.secrets, "", &job.raw)).collect();
    // How the last run went changes by the minute.
    jobs.iter_mut()
        .filter_map(Value::as_object_mut)
        .for_each(|job| job.retain(|key, _| !matches!(key.as_str(), "state" | "updatedAtMs")));
    if !jobs.is_empty() {
        let file = format!("{FOLDER}/cron-jobs.json");
        let status = profile.write(&file, format!("{:#}\n", Value::from(jobs)))?;
        profile.ledger.add(Kind::Task, "the jobs as OpenClaw has them", archived(status)).to(file);
    }
    for name in ["extensions", "hooks"] {
        let (folder, target) = (source.install.paths.state.join(name), format!("{FOLDER}/{name}"));
        if source.agent.is_default && folder.is_dir() {
            let copied = copy_tree(source, profile, Kind::Files, &folder, Path::new(&target));
            profile
                .ledger
                .add(Kind::Files, name, archived(copied.status))
                .to(target)
                .because("their code runs only in OpenClaw");
        }
    }
    Ok(())
}

fn masked(secrets: &Secrets, name: &str, value: &Value) -> Value {
    match value {
        Value::String(text) if secrets::is_secret_name(name) && !secrets::is_reference(text) => MASK.into(),
        Value::String(text) => secrets.mask(text).into(),
        Value::Array(items) => items.iter().map(|item| masked(secrets, name, item)).collect(),
        Value::Object(fields) => {
            // An account file given inline is secret throughout.
            let inner = |key| if name == "serviceAccount" { name } else { key };
            fields.iter().map(|(key, field)| (key.clone(), masked(secrets, inner(key), field))).collect()
        }
        other => other.clone(),
    }
}
