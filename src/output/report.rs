//! The doctor's report for people: the findings that remain, then what changed and how to undo it.

use checks::Severity;
use openclaw::wording::count;
use owo_colors::OwoColorize;
use repairs::Class;
use repairs::engine::RunId;

use super::findings::{self, Detail};
use super::{Console, preview};
use crate::doctor::{Entry, Report, Served, Status};

pub fn print(report: &Report, all: bool, console: &Console) {
    let (target, state) = (report.target, &report.install.paths.state);
    console.paragraph(
        "OpenClaw ".bold(),
        &format!("{} ({}) in {}", target.version, target.source.reason(), state.display()),
    );
    report
        .recovered
        .iter()
        .for_each(|run| console.paragraph("", &format!("Cleared up after the interrupted run {run}.")));
    console.line("");

    let remaining: Vec<_> = report.remaining().collect();
    findings::print(&remaining, if all { Detail::All } else { Detail::Usual }, console);
    if all {
        report
            .skipped
            .iter()
            .for_each(|(id, why)| console.paragraph(format!("skipped {id}: ").dimmed(), &why.to_string()));
    }
    for unit in &report.failures {
        console.line("Not applied:".red().bold());
        preview::print(unit, console);
        console.line("");
    }
    if report.policy.dry_run {
        print_plan(report, console);
    }
    print_totals(report, console);
    if let Some(run) = &report.run {
        print_changes(report, run, console);
    } else if report.policy.dry_run {
        console.line("This was a dry run: nothing was changed.");
    }
    let is_plain = |class| matches!(class, Class::Safe | Class::Recommended | Class::Service);
    let mut offers =
        remaining.iter().filter(|entry| entry.status == Status::Available).flat_map(|entry| &entry.finding.repair);
    if !report.policy.dry_run && offers.any(|repair| is_plain(repair.class)) {
        console.paragraph("", "Run again with --dry-run to see the fixes as a diff, or with --repair to apply them.");
    }
}

fn print_plan(report: &Report, console: &Console) {
    for unit in &report.changes {
        unit.repairs.iter().for_each(|repair| console.paragraph("Would: ".bold(), &repair.summary));
        preview::print(unit, console);
        console.line("");
    }
}

fn print_totals(report: &Report, console: &Console) {
    let total = |severity, noun| {
        let number = report.remaining().filter(|entry| entry.finding.severity == severity).count();
        (number > 0).then(|| count(number, noun))
    };
    let problems: Vec<_> =
        [total(Severity::Error, "error"), total(Severity::Warning, "warning")].into_iter().flatten().collect();
    let checks = format!("({} run, {} skipped).", count(report.checks_run, "check"), report.skipped.len());
    if problems.is_empty() {
        console.paragraph(
            format!("No problems {} ", if report.run.is_some() { "remain" } else { "found" }).green().bold(),
            &checks,
        );
    } else {
        console.paragraph(format!("{} ", problems.join(", ")).bold(), &checks);
    }
}

fn print_changes(report: &Report, run: &RunId, console: &Console) {
    console.line(format_args!("\n{}", "Changed:".bold()));
    // Each key is worth a line; a folder's one finding only repeats its repair.
    let is_mended_key = |entry: &&Entry| entry.status == Status::Applied && entry.finding.location.is_some();
    let keys = Served::new(report.entries.iter().filter(is_mended_key));
    for repair in report.changes.iter().flat_map(|unit| &unit.repairs) {
        console.paragraph("  + ".green(), &repair.summary);
        console.list("      ", keys.by(repair).iter().map(|entry| &entry.finding.message));
    }
    let parked = report.changes.iter().find_map(|unit| unit.parks_in());
    parked.inspect(|file| {
        console.paragraph("", &format!("What was taken out of the config is kept in {}", file.display()))
    });
    print_undo(run, console);
}

/// The last line of every command that changed something.
pub fn print_undo(run: &RunId, console: &Console) {
    console.line(format_args!("To take it back: {}", console.command(&format!("undo {run}")).bold()));
}
