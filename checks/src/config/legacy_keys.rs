use std::collections::HashSet;
use std::sync::Arc;

use openclaw::Install;
use openclaw::config::{Document, PathSet};
use openclaw::release::Target;
use openclaw::schema::Schema;
use repairs::migrations::{self, Kind, Step};
use repairs::{Class, Repair};

use crate::{Check, Finding, Outcome, Severity};

pub const CHECK: Check = Check {
    id: "config/legacy-keys",
    what: "Finds keys that some release up to yours has renamed, moved or retired.",
    why: "The gateway refuses to start on most of them. OpenClaw's own doctor knows only the last two months of changes, \
          and deletes older keys with their values.",
    repair: "Moves each key, with its comments, to where your release reads it. If the new key is set too, that one wins. \
             A value that loses or has no successor is parked.",
    run,
};

fn run(install: &Install) -> Outcome {
    let config = install.config()?;
    let summary = format!("Move the old keys to where OpenClaw {} reads them", install.release());
    Ok(written_by_newer(install, config)
        .into_iter()
        .chain(findings(install, config, Kind::Key, Class::Safe, summary))
        .collect())
}

fn written_by_newer(install: &Install, config: &Document) -> Option<Finding> {
    let (writer, target) = (Target::stamped(config.value())?, install.release());
    let stamp = ["meta.lastTouchedVersion", "wizard.lastRunVersion"].into_iter().find(|key| {
        writer > target && config.get(*key).and_then(|stamp| stamp.as_str()?.parse().ok()) == Some(writer)
    })?;
    let message =
        format!("This config was written for OpenClaw {writer}, which is newer than {target}; it is not turned back");
    let hint = format!("Install {writer} or later, or restore a config from before the upgrade.");
    Some(Finding::warning(message).at(config, stamp).hint(hint))
}

/// A finding for each step of one kind of migration. Those that need no decision share one repair.
pub(super) fn findings(
    install: &Install,
    config: &Arc<Document>,
    kind: Kind,
    class: Class,
    summary: String,
) -> Vec<Finding> {
    let migrated = migrations::plan(install, config, kind);
    if migrated.steps.is_empty() {
        return Vec::new();
    }
    let repair = Repair::edit(class, summary, &migrated.draft).shared();
    let problems = Schema::of_install(install).problems(install);
    let rejected: PathSet = problems.into_iter().map(|problem| problem.path).collect();
    let finding = |step: Step| {
        let severity = if is_rejected(&step, config, &rejected) { Severity::Error } else { Severity::Warning };
        let finding = Finding { path: Some(step.path), ..Finding::new(severity, step.message) };
        let finding = finding.in_file(&config.main().path).on(step.location);
        match step.decision {
            Some(decision) => finding.hint(decision),
            None => finding.repair(repair.clone()),
        }
    };
    // One model is often named in several places.
    let mut said = HashSet::new();
    migrated.steps.into_iter().filter(|step| said.insert(step.message.clone())).map(finding).collect()
}

/// A release still reads many an old key, and that is no error.
fn is_rejected(step: &Step, config: &Document, rejected: &PathSet) -> bool {
    let follows_another = config.get(&step.path).is_none();
    if follows_another { !rejected.is_empty() } else { rejected.overlaps(&step.path) }
}
