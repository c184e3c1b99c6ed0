//! `clawdoctor undo`.

use openclaw::Options;
use owo_colors::OwoColorize;
use repairs::engine::{Error, Undo};
use serde_json::json;

use crate::Exit;
use crate::cli::Global;
use crate::output::Console;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A run from `clawdoctor history` [default: the newest that is not undone]
    run: Option<String>,
    /// Undo even over later edits; a copy of each is kept in the journal
    #[arg(long)]
    force: bool,
    /// Show what would be done, and do nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, global: &Global, console: &Console) -> anyhow::Result<Exit> {
    let paths = global.install(console, Options::default())?.paths;
    let undo = Undo::find(&paths, args.run.as_deref())?;
    let result = match args.dry_run {
        false => undo.apply(&paths, args.force).map(|undone| undone.displaced),
        true if args.force => Ok(None),
        true => undo.require_unedited().map(|()| None),
    };
    let displaced = match result {
        Err(error @ Error::EditedSince(_)) => {
            console.fatal(&error.into());
            return Ok(Exit::ProblemRemains);
        }
        other => other?.map(|folder| folder.display().to_string()),
    };

    let Undo { run, repairs, .. } = &undo;
    if console.is_json() {
        console.json(&json!({
            "ok": true,
            "run": run,
            "dryRun": args.dry_run,
            "repairs": repairs,
            "actions": undo.actions(),
            "displaced": displaced,
        }));
    } else if args.dry_run {
        console.line(format_args!("Undoing run {} would:", run.bold()));
        undo.actions().iter().for_each(|action| console.paragraph("  ", action));
    } else {
        console.line(format_args!("{} run {run}:", "Undid".green().bold()));
        console.list("  - ", repairs);
        displaced.inspect(|folder| console.paragraph("", &format!("The later edits are kept in {folder}")));
    }
    Ok(Exit::Fine)
}
