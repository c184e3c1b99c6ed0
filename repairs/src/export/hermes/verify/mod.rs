//! Looks for the known traps in any Hermes home, whoever filled it.

mod channels;
mod config;
mod sessions;

use std::path::PathBuf;

use openclaw::Install;
use openclaw::files::{self, MIB};
use openclaw::hermes::{EnvFile, Home};
use openclaw::sqlite::Sidecar;
use serde::Serialize;
use serde_json::Value;

use super::patches;
use super::receipt::Receipt;
use crate::Severity;
use crate::export::Error;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub check_id: &'static str,
    pub severity: Severity,
    pub profile: String,
    pub message: String,
    pub fix_hint: String,
}

/// One profile under examination.
struct Subject {
    home: Home,
    config: Value,
    env: EnvFile,
    findings: Vec<Finding>,
}

impl Subject {
    fn open(home: Home) -> Self {
        let env = EnvFile::of(&home);
        let read = home.config();
        let mut subject = Self { home, config: Value::Null, env, findings: Vec::new() };
        match read {
            Err(error) => subject.report(
                Severity::Error,
                "hermes/config",
                error.to_string(),
                "Repair it; until then Hermes runs on its defaults.",
            ),
            Ok(config) => {
                for twice in config.duplicates {
                    subject.report(
                        Severity::Error,
                        "hermes/duplicate-keys",
                        format!("In config.yaml, {twice}."),
                        "Merge the two into one.",
                    );
                }
                subject.config = config.value;
            }
        }
        subject
    }

    fn name(&self) -> &str {
        super::name_of(&self.home)
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.home.dir.join(relative)
    }

    /// A JSON file of the profile; null if it cannot be read.
    fn json(&self, relative: &str) -> Value {
        files::read_text(&self.path(relative), 64 * MIB)
            .ok()
            .and_then(|text| serde_json::from_str(&text).ok())
            .unwrap_or_default()
    }

    fn report(
        &mut self,
        severity: Severity,
        check_id: &'static str,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) {
        self.findings.push(Finding {
            check_id,
            severity,
            profile: self.name().to_owned(),
            message: message.into(),
            fix_hint: hint.into(),
        });
    }
}

/// The names of the profiles that were examined, and what was found. A root stands for all its profiles.
pub fn verify(install: &Install, target: &Home) -> Result<(Vec<String>, Vec<Finding>), Error> {
    let named = if target.profile_name().is_some() { Vec::new() } else { target.profiles() };
    let homes = [target.clone()]
        .into_iter()
        .filter(|home| home.has_state() || Sidecar::Wal.of(&home.state_db()).exists())
        .chain(named);
    let mut subjects: Vec<Subject> = homes.map(Subject::open).collect();
    if subjects.is_empty() {
        return Err(Error::refused(&target.dir, "holds no Hermes profile; name its folder with --to"));
    }
    let survey = patches::find(&target.root());
    for subject in &mut subjects {
        config::check(subject, install);
        sessions::check(subject);
    }
    channels::check(&mut subjects, install);
    let receipts = subjects.iter().filter_map(|subject| Receipt::read(&subject.home).ok());
    let registered = receipts.flat_map(|(receipt, _)| receipt.patches).collect();
    if let Some(first) = subjects.first_mut() {
        check_patches(first, &survey, registered);
    }
    let names = subjects.iter().map(|subject| subject.name().to_owned()).collect();
    Ok((names, subjects.into_iter().flat_map(|subject| subject.findings).collect()))
}

fn check_patches(subject: &mut Subject, survey: &patches::Survey, mut registered: Vec<patches::Patch>) {
    const CHECK: &str = "hermes/patches";
    registered.sort_by(|a, b| a.mark.cmp(&b.mark));
    registered.dedup_by(|a, b| a.mark == b.mark);
    for gone in registered.iter().filter(|patch| !survey.code.is_empty() && !survey.has(patch)) {
        let hint = "Reapply it. If upstream has fixed the issue, take it out of `patches` in migration/clawdoctor-receipt.json.";
        subject.report(
            Severity::Warning,
            CHECK,
            format!("The patch {} is no longer in {}.", gone.mark, gone.file),
            hint,
        );
    }
    for patch in survey.patches.iter().filter(|patch| patch.issue.is_none()) {
        let message = format!("The patch {} at {}:{} names no upstream issue.", patch.mark, patch.file, patch.line);
        subject.report(
            Severity::Info,
            CHECK,
            message,
            "Put the issue's address beside the mark, so that you can tell when to drop it.",
        );
    }
}
