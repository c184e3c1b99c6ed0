//! One pass over the checks, which gathers their findings and the repairs to apply. It writes nothing.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::thread;

use checks::{Check, Finding, Outcome, Skip};
use indicatif::ProgressBar;
use openclaw::Install;
use openclaw::release::Target;
use repairs::{Plan, Repair};

use super::policy::Decision;
use super::{Entry, Identity, Policy, Selection, Served, Status};
use crate::output::{Console, findings, preview};

/// Far more than the deepest key of any release needs.
const MOST_PASSES: usize = 16;

pub struct Examination {
    pub entries: Vec<Entry>,
    pub plan: Plan,
    pub target: Target,
    pub checks_run: usize,
    pub skipped: Vec<(&'static str, Skip)>,
}

struct Examiner<'a> {
    result: Examination,
    selection: &'a Selection,
    policy: Policy,
    settled: &'a mut HashMap<Identity, Status>,
    /// The findings whose repair is in the plan.
    planned: HashSet<Identity>,
    console: &'a Console,
}

impl Examination {
    pub fn run(
        install: &Install,
        selection: &Selection,
        policy: Policy,
        settled: &mut HashMap<Identity, Status>,
        console: &Console,
    ) -> Self {
        // A config that cannot even be opened is not an empty one. Nothing is written until someone has looked.
        let policy = if install.config().is_err_and(|error| !error.is_malformed()) { Policy::LOOK } else { policy };
        let result = Self {
            entries: Vec::new(),
            plan: Plan::stamped(install),
            target: install.target(),
            checks_run: 0,
            skipped: Vec::new(),
        };
        let mut examiner = Examiner { result, selection, policy, settled, planned: HashSet::new(), console };
        let staged = examiner.config_checks(install);
        let install = staged.as_ref().unwrap_or(install);
        let spinner = install.options.deep.then(|| crate::apply::spinner().with_message("checking in depth"));
        let outcomes = side_by_side(install, selection);
        spinner.inspect(ProgressBar::finish_and_clear);
        for (check, outcome) in outcomes {
            examiner.take(check, outcome);
        }
        Self { target: install.target(), ..examiner.result }
    }
}

impl Examiner<'_> {
    /// Runs the `config/` checks until they add no repair, and gives the install as the repairs would leave it.
    /// A typo in a section's name hides what is wrong inside it, and all of that is to be one write.
    fn config_checks(&mut self, install: &Install) -> Option<Install> {
        let mut staged = None;
        for _ in 0..MOST_PASSES {
            let planned = self.result.plan.len();
            self.result.entries.retain(|entry| self.planned.contains(&entry.identity()));
            (self.result.checks_run, self.result.skipped) = Default::default();
            for check in checks::config::CHECKS {
                staged = self.config_check(check, staged.as_ref().unwrap_or(install)).or(staged);
            }
            if self.result.plan.len() == planned {
                break;
            }
        }
        staged
    }

    /// Gives the install as it would then be, if the check adds a repair.
    fn config_check(&mut self, check: &'static Check, install: &Install) -> Option<Install> {
        let planned = self.result.plan.len();
        let outcome = if self.selection.includes(check) {
            (check.run)(install)
        } else if check.id == checks::config::SYNTAX.id && install.config().is_err() && !self.selection.skips(check) {
            // `--only` must not turn a config that cannot be read into a clean result.
            (check.run)(install)
                .map(|findings| findings.into_iter().map(|finding| Finding { repair: None, ..finding }).collect())
        } else {
            Err(NOT_SELECTED)
        };
        self.take(check, outcome);
        let staged = (self.result.plan.len() > planned).then(|| install.with_config(self.result.plan.config()));
        staged.inspect(|staged| self.console.learn(staged))
    }

    fn take(&mut self, check: &'static Check, outcome: Outcome) {
        self.result.checks_run += usize::from(outcome.is_ok());
        let findings = outcome.unwrap_or_else(|skip| {
            let warning = matches!(skip, Skip::Failed(_)).then(|| Finding::warning(skip.to_string()));
            self.result.skipped.push((check.id, skip));
            warning.into_iter().collect()
        });
        let is_shown = |finding: &Finding| {
            finding.severity >= self.selection.shown_from
                || finding.repair.as_ref().is_some_and(|repair| repair.requested)
        };
        let entry = |finding| Entry { check: check.id, finding, status: Status::Available };
        let mut entries: Vec<_> = findings.into_iter().filter(is_shown).map(entry).collect();
        entries.retain(|entry| !self.planned.contains(&entry.identity()));
        let served = Served::new(&entries);
        served.repairs().for_each(|repair| self.consider(repair, served.by(repair)));
        for entry in entries.iter_mut().filter(|entry| entry.finding.repair.is_some()) {
            entry.status = self.settled.get(&entry.identity()).cloned().unwrap_or(Status::Available);
        }
        self.result.entries.extend(entries);
    }

    fn consider(&mut self, repair: &Arc<Repair>, served: &[&Entry]) {
        if served.iter().all(|entry| self.settled.contains_key(&entry.identity())) {
            return;
        }
        match self.policy.decide(repair) {
            Decision::Leave => {}
            Decision::Ask { default } if !self.ask(repair, served, default) => {
                self.settled.extend(served.iter().map(|entry| (entry.identity(), Status::Declined)));
            }
            Decision::Apply | Decision::Ask { .. } => {
                self.planned.extend(served.iter().map(|entry| entry.identity()));
                self.result.plan.add(repair.clone());
            }
        }
    }

    fn ask(&self, repair: &Arc<Repair>, served: &[&Entry], default: bool) -> bool {
        findings::print(served, findings::Detail::BeforeQuestion, self.console);
        preview::print(&self.result.plan.preview(repair), self.console);
        self.console.confirm(&format!("{}?", repair.summary), default)
    }
}

const NOT_SELECTED: Skip = Skip::NotApplicable("not selected");

/// Runs the families after `config/` on a thread each, so that one slow probe does not wait for another.
fn side_by_side(install: &Install, selection: &Selection) -> Vec<(&'static Check, Outcome)> {
    let run = |check: &'static Check| {
        (check, if selection.includes(check) { (check.run)(install) } else { Err(NOT_SELECTED) })
    };
    thread::scope(|scope| {
        let spawn = |family: &&'static [Check]| {
            let family = *family;
            scope.spawn(move || family.iter().map(run).collect::<Vec<_>>())
        };
        let threads: Vec<_> = checks::FAMILIES[1..].iter().map(spawn).collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
