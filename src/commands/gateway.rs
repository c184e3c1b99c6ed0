//! `clawdoctor gateway install` and `clawdoctor gateway guard`.

use std::sync::Arc;

use anyhow::{Context, ensure};
use openclaw::{Install, Options, service};
use owo_colors::OwoColorize;
use repairs::engine::{self, Outcome, Run};
use repairs::service::{Fresh, guard, retire, unguard};
use repairs::{Plan, Repair};
use serde_json::json;

use crate::Exit;
use crate::apply::apply;
use crate::cli::Global;
use crate::output::{Console, preview, report};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Install the gateway as a service, start it, and wait until it is healthy
    Install {
        /// Replace the definition that is there, with your changes to it
        #[arg(long)]
        force: bool,
        /// Show every change as a diff, and make none
        #[arg(long)]
        dry_run: bool,
    },
    /// Have the safe repairs run before every start of the gateway
    Guard {
        /// Take the guard away again
        #[arg(long)]
        remove: bool,
        /// Show every change as a diff, and make none
        #[arg(long)]
        dry_run: bool,
    },
}

/// What a command has to do, in order, and what the user should know besides.
struct Work {
    repairs: Vec<Repair>,
    note: Option<String>,
}

impl Work {
    fn nothing(why: impl Into<String>) -> Self {
        Self { repairs: Vec::new(), note: Some(why.into()) }
    }
}

pub fn run(args: Args, global: &Global, console: &Console) -> anyhow::Result<Exit> {
    let mut install = global.install(console, Options::default())?;
    let (Command::Install { dry_run, .. } | Command::Guard { dry_run, .. }) = args.command;
    if !dry_run {
        engine::recover(&mut install)?;
    }
    let (name, Work { repairs, note }) = match args.command {
        Command::Install { force, .. } => ("gateway install", plan_install(&install, force)?),
        Command::Guard { remove, .. } => ("gateway guard", plan_guard(&install, remove)?),
    };

    let (mut run, mut outcomes) = (None, Vec::new());
    for repair in repairs {
        let mut plan = Plan::new(&install);
        plan.add(Arc::new(repair));
        if dry_run {
            outcomes.extend(plan.units().into_iter().map(|unit| Outcome { unit, result: Ok(()) }));
        } else if outcomes.iter().all(|outcome| outcome.result.is_ok()) {
            let begun = run.take().map_or_else(|| Run::begin(&install.paths, name, &plan), Ok)?;
            outcomes.extend(apply(run.insert(begun), &plan, console));
        }
    }
    let run = run.and_then(Run::finish);
    let error = outcomes.iter().find_map(|outcome| outcome.result.as_ref().err()).map(ToString::to_string);

    let changes: Vec<_> =
        outcomes.iter().filter(|outcome| outcome.result.is_ok()).map(|outcome| &outcome.unit).collect();
    if console.is_json() {
        let changes = crate::output::json::Change::all(changes, console);
        console.json(&json!({ "ok": error.is_none(), "run": run, "dryRun": dry_run, "changes": changes, "note": note, "error": error }));
    } else {
        for unit in changes {
            let label = if dry_run { "Would: " } else { "Done: " };
            console.list(label.green().bold(), unit.repairs.iter().map(|repair| &repair.summary));
            preview::print(unit, console);
        }
        error.iter().for_each(|error| console.paragraph("Failed: ".red().bold(), error));
        note.iter().for_each(|note| console.paragraph("", note));
        run.iter().for_each(|run| report::print_undo(run, console));
    }
    Ok(Exit::unless_problem(error.is_some()))
}

fn plan_install(install: &Install, force: bool) -> anyhow::Result<Work> {
    let current = service::of(install);
    let legacy =
        service::all(install).into_iter().find(|service| service.is_legacy() && service.serves(&install.paths));
    if let Some(old) = legacy.as_ref().filter(|_| current.is_none()) {
        return Ok(Work { repairs: vec![retire(install, old)?], note: None });
    }
    let fresh = Fresh::plan(install, None);
    if let Some(service) = current.filter(|_| !force && !fresh.as_ref().is_ok_and(Fresh::is_in_place)) {
        let file = service.file().display();
        return Ok(Work::nothing(format!(
            "It is installed already, in {file}. `clawdoctor --repair` corrects it, and --force replaces it."
        )));
    }
    let fresh = fresh?;
    let mut work = put_in_place(install, &fresh);
    // A replacement that was cut short has left the old one.
    work.repairs.extend(legacy.filter(|_| fresh.is_in_place()).and_then(|old| retire(install, &old).ok()));
    Ok(work)
}

fn put_in_place(install: &Install, fresh: &Fresh) -> Work {
    if fresh.is_in_place() && fresh.is_running() {
        return Work::nothing(format!("It is installed already, in {}.", fresh.handle.file.display()));
    }
    match fresh.start(install) {
        Ok(start) => Work { repairs: vec![fresh.write(install), start], note: None },
        Err(obstacle) => Work {
            repairs: Vec::from_iter((!fresh.is_in_place()).then(|| fresh.write(install))),
            note: Some(format!(
                "The gateway was not started: {obstacle}. `clawdoctor --repair` starts it once it can."
            )),
        },
    }
}

fn plan_guard(install: &Install, remove: bool) -> anyhow::Result<Work> {
    let service =
        service::of(install).context("no service runs this gateway; `clawdoctor gateway install` makes one")?;
    let file = service.file().display();
    ensure!(service.handle.is_ours_to_change(), "{file} is a system service, which only root can change");
    ensure!(
        remove || !service.command.is_empty(),
        "{file} has no command that can be read; run `clawdoctor` to see why"
    );
    let (repair, otherwise) = match remove {
        true => (unguard(install, &service)?, "There is no guard."),
        false => (guard(install, &service, &own_path()?)?, "The guard is in place already."),
    };
    Ok(repair.map_or_else(|| Work::nothing(otherwise), |repair| Work { repairs: vec![repair], note: None }))
}

/// By its name on PATH where that leads here, since a package manager's link outlasts an upgrade.
fn own_path() -> std::io::Result<std::path::PathBuf> {
    let real = openclaw::files::resolve(&std::env::current_exe()?);
    Ok(which::which("clawdoctor")
        .ok()
        .filter(|named| named.is_absolute() && openclaw::files::resolve(named) == real)
        .unwrap_or(real))
}
