//! `clawdoctor onboard` and `setup`: an import that also makes a new install able to start.

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use openclaw::{Install, Options};
use repairs::import::{self, Provider};

use super::Flags;
use super::session::{Intent, Session};
use crate::Exit;
use crate::cli::Global;
use crate::output::Console;

#[derive(Debug, clap::Args)]
pub struct OnboardArgs {
    /// `import` looks for Claude, Codex and Hermes, and offers what it finds
    #[arg(long, value_parser = ["import"])]
    flow: Option<String>,
    /// Import from this provider
    #[arg(long, value_name = "PROVIDER")]
    import_from: Option<String>,
    /// The source's folder
    #[arg(long, value_name = "PATH", requires = "import_from")]
    import_source: Option<PathBuf>,
    /// Copy keys and logins too, without asking
    #[arg(long, alias = "include-secrets")]
    import_secrets: bool,
    /// Replace what is in conflict
    #[arg(long)]
    overwrite: bool,
    /// Apply without asking
    #[arg(long, short, visible_alias = "non-interactive")]
    yes: bool,
    /// Show the plan and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Accepted for scripts written for `openclaw setup` and `openclaw onboard`
    #[arg(long, alias = "accept-risk", hide = true, overrides_with = "wizard")]
    wizard: bool,
}

pub fn onboard(args: OnboardArgs, global: &Global, console: &Console) -> anyhow::Result<Exit> {
    ensure!(
        args.flow.is_some() || args.import_from.is_some(),
        "give --flow import or --import-from PROVIDER; to start without an import, run `openclaw onboard`"
    );
    let install = global.install(console, Options::default())?;
    let provider = match &args.import_from {
        Some(id) => import::provider(&install, id)?,
        None => choose(&install, console)?,
    };
    let OnboardArgs { import_source: from, import_secrets: include_secrets, overwrite, yes, dry_run, .. } = args;
    let flags = Flags { from, include_secrets, overwrite, yes, dry_run, ..Flags::default() };
    Session { install, provider: provider.as_ref(), flags: &flags, console }.run(Intent::Onboard)
}

fn choose(install: &Install, console: &Console) -> anyhow::Result<Box<dyn Provider>> {
    let detected = |provider: Box<dyn Provider>| provider.detect(install, None).ok().map(|source| (provider, source));
    let mut found: Vec<_> = import::bundled().into_iter().filter_map(detected).collect();
    let rows: Vec<_> = found
        .iter()
        .map(|(provider, source)| console.clean(&format!("{} in {}", provider.about().id, source.display())))
        .collect();
    let chosen = match rows.len() {
        0 => bail!("found nothing of Claude, Codex or Hermes; name a source with --import-from and --import-source"),
        1 => 0,
        _ if !console.can_ask() => bail!("found {}; choose one with --import-from", rows.join(", ")),
        _ => dialoguer::Select::new()
            .with_prompt("Import from")
            .items(&rows)
            .default(0)
            .interact_opt()?
            .context("nothing was chosen")?,
    };
    Ok(found.swap_remove(chosen).0)
}
