//! The command line. Each command's own flags are beside its code.

use clap::{Parser, Subcommand};
use openclaw::paths::{Paths, Profile};
use openclaw::release::Requested;
use openclaw::{Install, Options};

use crate::commands::{doctor, export, gateway, migrate, undo, upgrade_check};
use crate::output::Console;

const EXAMPLES: &str = "\
Examples:
  clawdoctor                       check, and ask before each repair
  clawdoctor --dry-run             show every change as a diff, and make none
  clawdoctor --repair              apply the recommended repairs
  clawdoctor --lint --json         for scripts: exit 1 on a warning or an error
  clawdoctor undo                  take the last run back
  clawdoctor upgrade-check latest  would the gateway start after an upgrade?
  clawdoctor migrate claude        move in from Claude, after a preview
  clawdoctor export hermes         move out to Hermes, after a preview

Exit codes: 0 no error remains, 1 an error remains, 2 could not run.";

/// Checks and repairs an OpenClaw install, with a preview and an undo.
#[derive(Debug, Parser)]
#[command(name = "clawdoctor", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub doctor: doctor::Args,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Check the install and offer repairs (the default)
    Doctor(doctor::Args),
    /// Take back a run
    #[command(after_help = "Examples:
  clawdoctor undo --dry-run             show what undoing the last run would do
  clawdoctor undo 20270102-085454-3f2a  take back a run from `clawdoctor history`")]
    Undo(undo::Args),
    /// List the runs that changed something
    History,
    /// List the checks
    Checks,
    /// Say what a check looks at, why, and what its repair does
    Explain {
        /// A check, such as config/legacy-keys, or a family, such as config
        id: String,
    },
    /// Say what another release would reject, before you install it
    #[command(after_help = "Examples:
  clawdoctor upgrade-check latest           the newest release that clawdoctor knows
  clawdoctor upgrade-check 2026.9.6 --json  for scripts")]
    UpgradeCheck(upgrade_check::Args),
    /// Move in from Claude, Codex or Hermes
    #[command(after_help = "Examples:
  clawdoctor migrate claude                                show the plan, then ask
  clawdoctor migrate plan claude --from ~/shop             what a project's files would bring
  clawdoctor migrate apply hermes --yes --include-secrets  for scripts, with keys and logins")]
    Migrate(migrate::Args),
    /// Start a new install from another agent's data
    #[command(visible_alias = "setup")]
    Onboard(migrate::OnboardArgs),
    /// Move out to Hermes or Starchild
    #[command(after_help = "Examples:
  clawdoctor export hermes --dry-run          show what would be written
  clawdoctor export hermes --include-secrets  every agent, with keys and logins
  clawdoctor export starchild --agent main    pack one agent, and upload nothing")]
    Export(export::Args),
    /// Install or guard the gateway's service
    #[command(after_help = "Examples:
  clawdoctor gateway install --dry-run  show the service that would be installed
  clawdoctor gateway guard              migrate the config before every start")]
    Gateway(gateway::Args),
    /// Print a summary that is safe to paste into a bug report
    Report,
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, for `man -l -`
    Man,
}

impl Cli {
    pub fn wants_json(&self) -> bool {
        let doctor = if let Some(Command::Doctor(args)) = &self.command { args } else { &self.doctor };
        self.global.json || doctor.format == doctor::Format::Json
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Global {
    /// Use the install in ~/.openclaw-NAME
    #[arg(long, global = true, value_name = "NAME")]
    pub profile: Option<Profile>,
    /// Judge by this OpenClaw release, or `latest`, instead of the installed one
    #[arg(long, global = true, value_name = "VERSION")]
    pub release: Option<Requested>,
    /// Print one JSON object and nothing else
    #[arg(long, global = true)]
    pub json: bool,
}

impl Global {
    /// Opens the install, and teaches `console` which of its values are secret.
    pub fn install(&self, console: &Console, options: Options) -> anyhow::Result<Install> {
        let paths = Paths::discover(self.profile.clone())?;
        let install = Install::open(paths, Options { release: options.release.or(self.release), ..options });
        console.learn(&install);
        Ok(install)
    }
}
