//! `clawdoctor migrate`, with the flags of `openclaw migrate`.

mod checklist;
mod onboard;
mod session;
mod show;

use std::path::PathBuf;

use anyhow::ensure;
pub use onboard::{OnboardArgs, onboard};
use openclaw::{Install, Options};
use owo_colors::OwoColorize;
use repairs::import;
use serde_json::json;

use self::session::{Intent, Session};
use crate::Exit;
use crate::cli::Global;
use crate::output::Console;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    step: Option<Step>,
    /// Show the plan, then ask whether to apply it
    provider: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Debug, clap::Subcommand)]
enum Step {
    /// List the providers
    List,
    /// Show what an import would do
    Plan { provider: String },
    /// Import; without a terminal this needs --yes
    Apply { provider: String },
}

// A global flag also sets the flag of the same id above it, so those that the doctor has too get ids of their own.
#[derive(Debug, Default, clap::Args)]
struct Flags {
    /// Show the plan and change nothing
    #[arg(id = "dry", long = "dry-run", global = true)]
    dry_run: bool,
    /// The source's folder: a Claude home or project, a Codex home, a Hermes home or profile
    #[arg(long, global = true, value_name = "PATH")]
    from: Option<PathBuf>,
    /// Import into this agent instead of the default one
    #[arg(long, global = true, value_name = "ID")]
    agent: Option<String>,
    /// Copy keys and logins too, without asking
    #[arg(long, global = true)]
    include_secrets: bool,
    /// Copy no keys or logins, and do not ask
    #[arg(long, global = true)]
    no_auth_credentials: bool,
    /// Replace what is in conflict
    #[arg(long, global = true)]
    overwrite: bool,
    /// Apply without asking
    #[arg(long, short, global = true)]
    yes: bool,
    /// Of the skills, import only this one (repeatable)
    #[arg(long, global = true, value_name = "NAME")]
    skill: Vec<String>,
    /// Of the Codex plugins, import only this one (repeatable)
    #[arg(long, global = true, value_name = "NAME")]
    plugin: Vec<String>,
    /// Import only this item of the plan (repeatable)
    #[arg(long, global = true, value_name = "ID")]
    item: Vec<String>,
    /// Codex: leave out a plugin unless all of its apps work in the source
    #[arg(long, global = true)]
    verify_plugin_apps: bool,
    /// First write an archive of the install to this file or folder
    #[arg(long, global = true, value_name = "PATH")]
    backup_output: Option<PathBuf>,
    /// Write no archive, as is the default. `clawdoctor undo` works all the same
    #[arg(long, global = true, conflicts_with = "backup_output")]
    no_backup: bool,
    /// Needed with --no-backup
    #[arg(id = "forced", long = "force", global = true)]
    force: bool,
}

pub fn run(Args { step, provider, flags }: Args, global: &Global, console: &Console) -> anyhow::Result<Exit> {
    let install = global.install(console, Options::default())?;
    ensure!(step.is_none() || provider.is_none(), "name the provider last, as in `clawdoctor migrate plan hermes`");
    let (provider, intent) = match (step, provider) {
        (Some(Step::List), _) | (None, None) => return Ok(list(&install, console)),
        (Some(Step::Plan { provider }), _) => (provider, Intent::Plan),
        (Some(Step::Apply { provider }), _) => {
            ensure!(!flags.dry_run, "`migrate apply` always changes something; use `migrate plan` for a dry run");
            ensure!(
                flags.yes || console.can_ask() || console.is_json(),
                "without a terminal, `migrate apply` needs --yes"
            );
            (provider, Intent::Import)
        }
        (None, Some(provider)) => (provider, Intent::Import),
    };
    let provider = import::provider(&install, &provider)?;
    Session { install, provider: provider.as_ref(), flags: &flags, console }.run(intent)
}

fn list(install: &Install, console: &Console) -> Exit {
    let providers: Vec<_> = import::providers(install).iter().map(|provider| provider.about()).collect();
    if console.is_json() {
        console.json(&json!({ "providers": providers }));
    }
    let width = providers.iter().map(|about| about.id.len()).max().unwrap_or_default();
    for about in providers {
        console.paragraph(format!("{:width$}  ", console.clean(&about.id)).bold(), &about.description);
    }
    Exit::Fine
}
