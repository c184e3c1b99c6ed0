use crate::Exit;
use crate::cli::Global;
use crate::output::Console;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &Global, _: &Console) -> anyhow::Result<Exit> {
    anyhow::bail!("not built yet")
}
