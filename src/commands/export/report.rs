//! Showing an export, applying it, and saying how it went.

use std::collections::BTreeMap;
use std::path::Path;

use openclaw::Install;
use owo_colors::{OwoColorize, Style};
use repairs::engine::{Run, RunId};
use repairs::export::{Export, Item, Status};
use repairs::{Action, Content, Plan, Write};
use serde_json::{Value, json};

use super::bar::Bar;
use crate::output::json::Change;
use crate::output::{Console, preview, report};

/// How many items of one agent, kind and status are listed. `--json` has them all.
const SHOWN: usize = 20;

pub struct Report<'a> {
    export: Export,
    plan: Plan,
    target: &'a Path,
    applied: bool,
    run: Option<RunId>,
    pub errors: Vec<String>,
}

impl<'a> Report<'a> {
    pub fn new(install: &Install, mut export: Export, target: &'a Path) -> Self {
        let mut plan = Plan::new(install);
        export.repairs.drain(..).for_each(|repair| plan.add(repair.shared()));
        Self { export, plan, target, applied: false, run: None, errors: Vec::new() }
    }

    pub fn has_changes(&self) -> bool {
        !self.plan.is_empty()
    }

    pub fn has_problem(&self) -> bool {
        !self.errors.is_empty() || self.export.items.iter().any(|item| item.status == Status::Failed)
    }

    pub fn preview(&self, console: &Console) {
        if console.is_json() {
            return;
        }
        for items in self.export.items.chunk_by(|a, b| a.agent == b.agent) {
            items.iter().take(1).for_each(|first| console.paragraph("Agent ".bold(), &first.agent));
            for alike in items.chunk_by(|a, b| (a.kind, a.status) == (b.kind, b.status)) {
                alike.iter().take(SHOWN).for_each(|item| print_item(item, console));
                if alike.len() > SHOWN {
                    console.line(format_args!("  and {} more like these (--json lists them)", alike.len() - SHOWN));
                }
            }
            console.line("");
        }
        self.export.warnings.iter().for_each(|warning| console.paragraph("warning: ".yellow().bold(), warning));
    }

    /// Every write, with a diff where it is one of text.
    pub fn preview_changes(&self, only_diffs: bool, console: &Console) {
        for mut unit in self.plan.units().into_iter().filter(|_| !console.is_json()) {
            unit.repairs.iter().for_each(|repair| console.paragraph("Would: ".bold(), &repair.summary));
            let has_diff = |action: &Action| matches!(action, Action::Write(Write { content: Content::Text(_), .. }));
            unit.actions.iter_mut().for_each(|actions| actions.retain(|action| !only_diffs || has_diff(action)));
            preview::print(&unit, console);
            console.line("");
        }
    }

    pub fn apply(&mut self, install: &Install, command: &str, bar: &Bar) -> anyhow::Result<()> {
        self.applied = true;
        if self.has_changes() {
            let mut run = Run::begin(&install.paths, command, &self.plan)?;
            bar.start_writing(self.export.bytes);
            let progress = bar.progress();
            for outcome in run.apply(&self.plan, |action| progress.starting(action)) {
                let Err(error) = outcome.result else { continue };
                self.errors.extend(
                    outcome
                        .unit
                        .repairs
                        .iter()
                        .map(|repair| format!("{}: {error}. Nothing of it was kept.", repair.summary)),
                );
            }
            bar.clear();
            self.run = run.finish();
        }
        Ok(())
    }

    fn counts(&self) -> BTreeMap<Status, usize> {
        let mut counts = BTreeMap::new();
        self.export.items.iter().for_each(|item| *counts.entry(item.status).or_default() += 1);
        counts
    }

    fn totals(&self) -> String {
        self.counts().iter().map(|(status, number)| format!("{number} {status}")).collect::<Vec<_>>().join(", ")
    }

    /// The end of the report. `more` holds the JSON fields that only one export has.
    pub fn finish(&self, more: Value, console: &Console) {
        if console.is_json() {
            let summary: Value =
                self.counts().into_iter().map(|(status, number)| (status.to_string(), number)).collect();
            let mut object = json!({
                "ok": !self.has_problem(),
                "target": self.target.to_string_lossy(),
                "run": self.run,
                "dryRun": (!self.applied).then_some(true),
                "summary": summary,
                "items": self.export.items,
                "warnings": self.export.warnings,
                "errors": self.errors,
                "nextSteps": self.export.next_steps,
                "changes": (!self.applied).then(|| Change::all(&self.plan.units(), console)),
            });
            object
                .as_object_mut()
                .into_iter()
                .zip(more.as_object())
                .for_each(|(object, more)| object.extend(more.clone()));
            return console.json(&object);
        }
        self.errors.iter().for_each(|error| console.paragraph("failed: ".red().bold(), error));
        let (label, totals) = match (&self.run, self.has_changes()) {
            (Some(_), _) => ("Exported to ", self.totals()),
            (None, false) => ("Up to date: ", self.totals()),
            (None, true) => ("Nothing was written to ", self.totals()),
        };
        console.paragraph(label.bold(), &format!("{} ({totals})", self.target.display()));
        for (step, number) in self.export.next_steps.iter().zip(1..) {
            console.paragraph(format!("  {number}. "), step);
        }
        self.run.iter().for_each(|run| report::print_undo(run, console));
    }
}

fn print_item(Item { kind, name, status, target, reason, .. }: &Item, console: &Console) {
    let style = match status {
        Status::Carried => Style::new().green(),
        Status::Unchanged | Status::Edited | Status::Archived | Status::Skipped => Style::new().dimmed(),
        Status::Withheld | Status::Waiting | Status::Manual | Status::Conflict => Style::new().yellow(),
        Status::Failed => Style::new().red(),
    };
    let target = target.as_ref().map(|target| format!(" -> {target}")).unwrap_or_default();
    let reason = reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    console.paragraph(format!("  {:<10}{kind:<11}", status.style(style)), &format!("{name}{target}{reason}"));
}
