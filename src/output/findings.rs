//! Findings as a compiler would show them: what is wrong, the place, and the next step.

use checks::Severity;
use openclaw::config::Location;
use openclaw::secrets::mask_spans;
use owo_colors::{OwoColorize, Style};
use repairs::Class;
use textwrap::core::display_width;

use super::Console;
use super::console::disarm;
use crate::doctor::{Entry, Status};

/// How many findings of a group are shown with their source line, and how many at all.
const WITH_SOURCE: usize = 16;
const SHOWN: usize = 25;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Usual,
    /// Every repeat.
    All,
    /// The repair is about to be offered, so there is no need to say how to get it.
    BeforeQuestion,
}

pub fn print(entries: &[&Entry], detail: Detail, console: &Console) {
    for group in entries.chunk_by(|a, b| is_repeat(a, b)) {
        let shown = if detail == Detail::All { group.len() } else { group.len().min(SHOWN) };
        for (position, entry) in group[..shown].iter().enumerate() {
            print_one(entry, position, detail == Detail::All || position < WITH_SOURCE, console);
            // A repair is named once, after the last finding that it serves.
            let repair_goes_on =
                |next: &&Entry| entry.finding.repair.as_ref().is_some_and(|repair| next.is_served_by(repair));
            if detail != Detail::BeforeQuestion && !group[..shown].get(position + 1).is_some_and(repair_goes_on) {
                print_fix(entry, console);
            }
        }
        if shown < group.len() {
            console.line(format_args!("  and {} more like these (--all shows them)", group.len() - shown));
        }
        group[0].finding.hint.iter().for_each(|hint| console.paragraph("  next: ".cyan(), hint));
        console.line("");
    }
}

fn is_repeat(a: &Entry, b: &Entry) -> bool {
    let class = |entry: &Entry| entry.finding.repair.as_ref().map(|repair| repair.class);
    (a.check, a.finding.severity, &a.finding.hint, &a.status, class(a))
        == (b.check, b.finding.severity, &b.finding.hint, &b.status, class(b))
}

pub fn colour(severity: Severity) -> Style {
    match severity {
        Severity::Error => Style::new().red().bold(),
        Severity::Warning => Style::new().yellow().bold(),
        Severity::Info => Style::new().blue().bold(),
    }
}

fn print_one(Entry { check, finding, .. }: &Entry, position: usize, with_source: bool, console: &Console) {
    let style = colour(finding.severity);
    if position == 0 {
        console.line(format_args!("{} {}", finding.severity.style(style), check.bold()));
    }
    console.paragraph("  ", &finding.message);
    let Some(file) = &finding.file else { return };
    let place = finding.location.as_ref().map(|at| format!(":{}:{}", at.line(), at.column())).unwrap_or_default();
    console.line(format_args!("    {} {}{place}", "-->".blue(), console.clean(&file.to_string_lossy())));
    if let Some(location) = finding.location.as_ref().filter(|_| with_source) {
        print_source(location, style, console);
    }
}

fn print_source(location: &Location, style: Style, console: &Console) {
    let (line, span) = location.excerpt();
    // Masked as a whole, since a secret may be known by the name before it.
    let secrets = console.secrets().find_in_source(line);
    let shown_until = |end: usize| {
        let clipped: Vec<_> = secrets
            .iter()
            .filter(|secret| secret.start < end)
            .map(|secret| secret.start..secret.end.min(end))
            .collect();
        disarm(&mask_spans(&line[..end], &clipped))
    };
    let (before, through, whole) = (shown_until(span.start), shown_until(span.end), shown_until(line.len()));

    let room = console.width().unwrap_or(160).saturating_sub(12).max(16);
    let column = before.chars().count();
    let cut = if column > room * 2 / 3 { column - room / 3 } else { 0 };
    let window = |text: &str| text.chars().skip(cut).take(room).collect::<String>();
    let (lead, tail) = (if cut > 0 { "…" } else { "" }, if whole.chars().count() > cut + room { "…" } else { "" });
    let offset = display_width(&window(&before));
    let carets = "^".repeat(display_width(&window(&through)).saturating_sub(offset).max(1));
    console.line(format_args!("{} {lead}{}{tail}", format!("{:6} |", location.line()).blue(), window(&whole)));
    console.line(format_args!(
        "{} {}{}",
        "       |".blue(),
        " ".repeat(offset + usize::from(cut > 0)),
        carets.style(style)
    ));
}

fn print_fix(Entry { finding, status, .. }: &Entry, console: &Console) {
    let Some(repair) = &finding.repair else { return };
    let how = match (status, repair.class) {
        (Status::Failed { error }, _) => {
            return console.paragraph("  failed: ".red(), &format!("{}: {error}", repair.summary));
        }
        (_, Class::Import) => "",
        (_, Class::Attended) => " (run clawdoctor in a terminal)",
        (_, Class::Aggressive) => " (--repair --force)",
        _ => " (--repair)",
    };
    console.paragraph("  fix: ".green(), &format!("{}{how}", repair.summary));
}
