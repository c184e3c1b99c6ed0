//! An import's plan and result, for people.

use openclaw::Install;
use openclaw::wording::count;
use owo_colors::{OwoColorize, Style};
use repairs::import::{Import, Item, Kind, Report, Status};
use repairs::{Action, Content, Replaces, Unit, Write};

use crate::output::{Console, preview};

pub fn plan(import: &mut Import, install: &Install, console: &Console) {
    if console.is_json() {
        return;
    }
    // New files are named by their items. What is shown line by line is each change to a file that exists.
    let is_edit = |action: &Action| {
        matches!(
            action,
            Action::Remove { .. }
                | Action::HandOff(_)
                | Action::Write(Write { content: Content::Text(_) | Content::CopyOf(_), was: Replaces::Bytes(_), .. })
        )
    };
    let edits = import.file_work().actions().filter(|action| is_edit(action)).cloned().collect();
    let report = import.report();
    console.paragraph(
        "Import ".bold(),
        &format!("from {} in {} to {}", import.about().label, import.source().display(), report.target),
    );

    let group = |title, style, belongs: fn(&Item) -> bool| group(title, style, import, belongs, console);
    let (plain, green) = (Style::new(), Style::new().green());
    group("To import", green, |item| item.status == Status::Planned && item.kind != Kind::Archive);
    group("To archive for review", green, |item| item.status == Status::Planned && item.kind == Kind::Archive);
    group("Not selected (import one with --item)", plain, |item| item.status == Status::Unselected);
    group("Left behind", plain, |item| matches!(item.status, Status::Skipped(_) | Status::Withheld));
    group("In conflict", plain.yellow(), |item| matches!(item.status, Status::Conflict(_)));
    group("Cannot be imported", plain.red(), |item| matches!(item.status, Status::Error(_)));
    console.line("");
    let config = import.config_work().plan(install).units();
    [Unit { repairs: Vec::new(), actions: Ok(edits) }]
        .iter()
        .chain(&config)
        .for_each(|unit| preview::print(unit, console));

    if let present @ 1.. = import.items().iter().filter(|item| item.status == Status::Present).count() {
        console.line(format_args!("Already imported: {}.", count(present, "item")));
    }
    advice(&report, console);
}

pub fn result(import: &Import, report: &Report, console: &Console) {
    group("Failed", Style::new().red(), import, |item| matches!(item.status, Status::Error(_)), console);
    group(
        "Installed, but not active",
        Style::new().yellow(),
        import,
        |item| item.kind == Kind::Plugin && matches!(item.status, Status::Skipped(_)),
        console,
    );
    console.line(format!("\nImported {}.", count(report.summary.migrated, "item")).green().bold());
    for (label, path) in [("Report: ", &report.report_dir), ("Backup: ", &report.backup_path)] {
        path.iter().for_each(|path| console.paragraph(label, path));
    }
    advice(report, console);
}

fn group(title: &str, style: Style, import: &Import, belongs: impl Fn(&Item) -> bool, console: &Console) {
    let items: Vec<_> = import.items().iter().filter(|item| belongs(item)).collect();
    if !items.is_empty() {
        console.line(format_args!("\n{}", format!("{title}:").style(style.bold())));
    }
    for item in items {
        let mut line = item.id.clone();
        if matches!(item.status, Status::Planned | Status::Conflict(_)) && item.kind != Kind::Archive {
            line.extend(item.target().map(|target| format!(" -> {target}")));
        }
        line.extend(item.overwrites.then_some(" (replaces what is there)").filter(|_| item.status == Status::Planned));
        line.extend(
            item.status.reason().filter(|_| item.status != Status::Unselected).map(|reason| format!(": {reason}")),
        );
        console.paragraph("  ", &line);
        item.message.iter().for_each(|message| console.paragraph("      ", message));
    }
}

fn advice(report: &Report, console: &Console) {
    report.warnings.iter().for_each(|warning| console.paragraph("warning: ".yellow().bold(), warning));
    report.next_steps.iter().for_each(|step| console.paragraph("next: ".bold(), step));
}
