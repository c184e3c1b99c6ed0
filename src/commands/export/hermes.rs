//! `clawdoctor export hermes`.

use std::path::PathBuf;

use openclaw::Install;
use openclaw::secrets::Secrets;
use repairs::export::Status;
use repairs::export::hermes::{self, Request};
use serde_json::Value;

use super::bar::Bar;
use super::report::Report;
use super::verify;
use crate::Exit;
use crate::output::Console;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An agent to export; may be repeated [default: all]
    #[arg(long, value_name = "ID")]
    agent: Vec<String>,
    /// The Hermes home [default: $HERMES_HOME, else ~/.hermes]
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
    /// Also carry API keys and channel logins
    #[arg(long)]
    include_secrets: bool,
    /// Replace what Hermes has where it differs; undo brings it back
    #[arg(long)]
    overwrite: bool,
    /// Write without asking
    #[arg(long, short)]
    yes: bool,
    /// Show what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Export nothing, and check the Hermes home for the known traps of a move
    #[arg(long, conflicts_with_all = ["agent", "include_secrets", "overwrite", "yes"])]
    verify: bool,
}

impl Args {
    pub fn may_write(&self, console: &Console) -> bool {
        !self.dry_run && !self.verify && (self.yes || console.can_ask())
    }
}

/// What to say once about all items of a status.
const ADVICE: [(Status, &str); 2] = [
    (Status::Withheld, "Secrets were left out. --include-secrets carries them."),
    (Status::Conflict, "Where there is a conflict, what Hermes has stays. --overwrite replaces it."),
];

pub fn run(args: Args, install: &Install, secrets: &Secrets, console: &Console) -> anyhow::Result<Exit> {
    let home = hermes::home(install, args.to.as_deref());
    console.hide(hermes::known_secrets(&home));
    if args.verify {
        return verify::run(install, &home, console);
    }
    let request =
        Request { agents: args.agent, to: args.to, include_secrets: args.include_secrets, overwrite: args.overwrite };
    let bar = Bar::new();
    let export = hermes::plan(install, &request, secrets, &bar.progress());
    bar.clear();
    let mut export = export?;
    let advice = ADVICE.iter().filter(|(status, _)| export.items.iter().any(|item| item.status == *status));
    export.warnings.extend(advice.map(|(_, advice)| (*advice).to_owned()).collect::<Vec<_>>());

    let mut report = Report::new(install, export, &home.dir);
    report.preview(console);
    if args.dry_run || !args.yes {
        report.preview_changes(!args.dry_run, console);
    }
    let is_agreed = || args.yes || (report.has_changes() && console.can_ask() && console.confirm("Export?", false));
    let is_applied = !args.dry_run && is_agreed();
    if is_applied {
        report.apply(install, "export hermes", &bar)?;
    }
    report.finish(Value::Null, console);
    if !is_applied && report.has_changes() && !console.can_ask() {
        console.line("This was a preview. To export, run it with --yes and without --dry-run.");
    }
    Ok(Exit::unless_problem(report.has_problem()))
}
