//! `clawdoctor export`.

mod bar;
mod hermes;
mod report;
mod starchild;
mod verify;

use openclaw::Options;
use repairs::{engine, export};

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
    let mut install = global.install(console, Options::default())?;
    let may_write = match &args.target {
        Target::Hermes(args) => args.may_write(console),
        Target::Starchild(args) => args.may_write(),
    };
    if may_write {
        engine::recover(&mut install)?;
    }
    let install = export::with_current_keys(install);
    console.hide(export::known_secrets(&install));
    let secrets = console.secrets().clone();
    match args.target {
        Target::Hermes(args) => hermes::run(args, &install, &secrets, console),
        Target::Starchild(args) => starchild::run(args, &install, &secrets, console),
    }
}
