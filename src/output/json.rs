//! The doctor's report for programs: OpenClaw's lint envelope, extended.

use std::borrow::Cow;

use checks::Severity;
use openclaw::config::{KeyPath, Location};
use openclaw::release::Target;
use repairs::engine::RunId;
use repairs::{Class, Unit};
use serde::Serialize;

use super::{Console, preview};
use crate::doctor::{Entry, Report, Status};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope<'a> {
    ok: bool,
    checks_run: usize,
    checks_skipped: usize,
    release: Target,
    run: Option<&'a RunId>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    recovered: &'a [RunId],
    dry_run: Option<bool>,
    findings: Vec<Finding<'a>>,
    changes: Option<Vec<Change>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding<'a> {
    check_id: &'a str,
    severity: Severity,
    message: &'a str,
    fix_hint: Option<&'a str>,
    path: Option<&'a KeyPath>,
    file: Option<Cow<'a, str>>,
    line: Option<usize>,
    column: Option<usize>,
    repair: Option<Repair<'a>>,
}

#[derive(Serialize)]
struct Repair<'a> {
    class: Class,
    #[serde(flatten)]
    status: &'a Status,
}

#[derive(Serialize)]
pub struct Change {
    action: String,
    diff: Option<String>,
}

impl<'a> Envelope<'a> {
    pub fn new(report: &'a Report, ok: bool, console: &Console) -> Self {
        let changes = Change::all(&report.changes, console);
        Self {
            ok,
            checks_run: report.checks_run,
            checks_skipped: report.skipped.len(),
            release: report.target,
            run: report.run.as_ref(),
            recovered: &report.recovered,
            dry_run: report.policy.dry_run.then_some(true),
            findings: report.entries.iter().map(Finding::from).collect(),
            changes: Some(changes).filter(|changes| !changes.is_empty()),
        }
    }
}

impl<'a> From<&'a Entry> for Finding<'a> {
    fn from(Entry { check, finding, status }: &'a Entry) -> Self {
        Self {
            check_id: check,
            severity: finding.severity,
            message: &finding.message,
            fix_hint: finding.hint.as_deref().or(finding.repair.as_ref().map(|repair| repair.summary.as_str())),
            path: finding.path.as_ref(),
            file: finding.file.as_ref().map(|file| file.to_string_lossy()),
            line: finding.location.as_ref().map(Location::line),
            column: finding.location.as_ref().map(Location::column),
            repair: finding.repair.as_ref().map(|repair| Repair { class: repair.class, status }),
        }
    }
}

impl Change {
    pub fn all<'a>(units: impl IntoIterator<Item = &'a Unit>, console: &Console) -> Vec<Self> {
        let actions = units.into_iter().flat_map(|unit| unit.actions.iter().flatten());
        actions
            .map(|action| Self {
                action: action.to_string(),
                diff: preview::diff(action, console).map(|lines| lines.join("\n")),
            })
            .collect()
    }
}
