//! `clawdoctor export`.

mod bar;
mod hermes;
mod report;
mod starchild;
mod verify;

use openclaw::Options;
use repairs::export;

use crate::Exit;
use crate::cli::Global;
use crate::output::Console;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    target: Target,
}

#[derive(Debug, clap::Subcommand)]
enum Target {
    /// Make a Hermes profile of each agent
    Hermes(hermes::Args),
    /// Pack one agent as a bundle for Starchild
    Starchild(starchild::Args),
}

pub fn run(args: Args, global: &Global, console: &Console) -> anyhow::Result<Exit> {
    let install = export::with_current_keys(global.install(console, Options::default())?);
    console.hide(export::known_secrets(&install));
    let secrets = console.secrets().clone();
    match args.target {
        Target::Hermes(args) => hermes::run(args, &install, &secrets, console),
        Target::Starchild(args) => starchild::run(args, &install, &secrets, console),
    }
}
