//! The doctor's loop: check, choose repairs, apply them, and check again.

mod entry;
mod examination;
mod policy;
mod selection;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use checks::{Severity, Skip};
use openclaw::Install;
use openclaw::release::Target;
use openclaw::secrets::Known;
use repairs::Unit;
use repairs::engine::{self, Error, Outcome, Run, RunId};

use self::entry::Identity;
pub use self::entry::{Entry, Served, Status};
use self::examination::Examination;
pub use self::policy::{Mode, Policy};
pub use self::selection::{Selection, checks_named};
use crate::apply::apply;
use crate::output::Console;

/// One repair can bring the next to light, as when moved sessions then need importing. The longest such chain is shorter.
const MOST_ROUNDS: usize = 6;

#[derive(Debug)]
pub struct Report {
    pub target: Target,
    /// As it was last read.
    pub install: Install,
    pub policy: Policy,
    pub checks_run: usize,
    pub skipped: Vec<(&'static str, Skip)>,
    /// Those that were repaired, then those that remain.
    pub entries: Vec<Entry>,
    /// What was done or, in a dry run, would be.
    pub changes: Vec<Unit>,
    /// What was tried in vain.
    pub failures: Vec<Unit>,
    pub run: Option<RunId>,
    /// Interrupted runs that were cleared up first.
    pub recovered: Vec<RunId>,
}

impl Report {
    pub fn remaining(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.status != Status::Applied)
    }

    /// Whether a finding of this severity or worse remains, or a repair failed.
    pub fn has_remaining(&self, severity: Severity) -> bool {
        self.remaining()
            .any(|entry| entry.finding.severity >= severity || matches!(entry.status, Status::Failed { .. }))
    }
}

/// Checks the install, and repairs as much as the policy allows.
pub fn treat(mut install: Install, selection: &Selection, policy: Policy, console: &Console) -> Result<Report, Error> {
    let recovered = if policy.may_write() { engine::recover(&mut install)? } else { Vec::new() };
    let mut treatment = Treatment::default();
    let mut round = 0;
    let last = loop {
        round += 1;
        let policy = if round > MOST_ROUNDS { Policy::LOOK } else { policy };
        let examination = Examination::run(&install, selection, policy, &mut treatment.settled, console);
        if examination.plan.is_empty() || policy.dry_run {
            break examination;
        }
        treatment.apply(&install, examination, console);
        install = install.reopen();
        console.learn(&install);
    };

    let Treatment { run, mut repaired, mut changes, failures, .. } = treatment;
    let remaining: HashSet<_> = last.entries.iter().map(Entry::identity).collect();
    repaired.retain(|entry| !remaining.contains(&entry.identity()));
    changes.extend(last.plan.units());
    Ok(Report {
        target: last.target,
        install,
        policy,
        checks_run: last.checks_run,
        skipped: last.skipped,
        entries: repaired.into_iter().chain(last.entries).collect(),
        changes,
        failures,
        run: run.and_then(Run::finish),
        recovered,
    })
}

#[derive(Default)]
struct Treatment {
    run: Option<Run>,
    /// Findings whose repair is not offered again, and what they show if they are still there.
    settled: HashMap<Identity, Status>,
    /// Repairs that met a file which had just changed. They are planned afresh once.
    retried: HashSet<Identity>,
    repaired: Vec<Entry>,
    changes: Vec<Unit>,
    failures: Vec<Unit>,
}

impl Treatment {
    fn apply(&mut self, install: &Install, Examination { plan, entries, .. }: Examination, console: &Console) {
        // A program that fails may quote a login. No check does, so a run without repairs is spared reading them first.
        let mut logins = Known::default();
        openclaw::logins::stores(install).secrets().for_each(|secret| logins.add(secret.expose()));
        console.hide(logins);
        let run = self.run.take().map_or_else(|| Run::begin(&install.paths, "doctor", &plan), Ok);
        let outcomes = match run.map_err(Arc::new) {
            Ok(run) => apply(self.run.insert(run), &plan, console),
            Err(error) => plan.units().into_iter().map(|unit| Outcome { unit, result: Err(error.clone()) }).collect(),
        };
        let served = Served::new(&entries);
        for Outcome { unit, result } in outcomes {
            let mut is_final = false;
            for &entry in unit.repairs.iter().flat_map(|repair| served.by(repair)) {
                let error = match &result {
                    Ok(()) => {
                        self.repaired.push(Entry { status: Status::Applied, ..entry.clone() });
                        "it was applied, but the finding remains".to_owned()
                    }
                    Err(error) if matches!(**error, Error::Changed(_)) && self.retried.insert(entry.identity()) => {
                        continue;
                    }
                    Err(error) => error.to_string(),
                };
                self.settled.insert(entry.identity(), Status::Failed { error });
                is_final = true;
            }
            match result {
                Ok(()) => self.changes.push(unit),
                Err(_) if is_final => self.failures.push(unit),
                Err(_) => {}
            }
        }
    }
}
