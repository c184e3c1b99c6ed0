//! One module for each command.

mod catalogue;
pub mod doctor;
pub mod export;
pub mod gateway;
mod history;
mod manuals;
pub mod migrate;
mod report;
pub mod undo;
pub mod upgrade_check;

use crate::Exit;
use crate::cli::{Cli, Command};
use crate::output::Console;

pub fn run(Cli { command, doctor, global }: Cli, console: &Console) -> anyhow::Result<Exit> {
    // `clawdoctor --dry-run undo` must not be taken for a plain `undo`.
    anyhow::ensure!(command.is_none() || doctor == doctor::Args::default(), "put the flags after the command's name");
    match command.unwrap_or(Command::Doctor(doctor)) {
        Command::Doctor(args) => doctor::run(args, &global, console),
        Command::Undo(args) => undo::run(args, &global, console),
        Command::History => history::run(&global, console),
        Command::Checks => Ok(catalogue::list(console)),
        Command::Explain { id } => catalogue::explain(&id, console),
        Command::UpgradeCheck(args) => upgrade_check::run(args, &global, console),
        Command::Migrate(args) => migrate::run(args, &global, console),
        Command::Onboard(args) => migrate::onboard(args, &global, console),
        Command::Export(args) => export::run(args, &global, console),
        Command::Gateway(args) => gateway::run(args, &global, console),
        Command::Report => report::run(&global, console),
        Command::Completions { shell } => Ok(manuals::completions(shell, console)),
        Command::Man => manuals::man(console),
    }
}
