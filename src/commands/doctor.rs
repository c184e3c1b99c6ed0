//! `clawdoctor [doctor]`.

use std::path::PathBuf;

use checks::Severity;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use openclaw::Options;
use strum::VariantNames;

use crate::Exit;
use crate::cli::Global;
use crate::doctor::{self, Mode, Policy, Selection};
use crate::output::{Console, json, prometheus, report};

#[derive(Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct Args {
    /// Apply the recommended repairs without asking
    #[arg(long, visible_aliases = ["fix", "yes"], short_alias = 'y', overrides_with = "repair")]
    repair: bool,
    /// With --repair: also replace what you customised, and restore backups
    #[arg(long, requires = "repair")]
    force: bool,
    /// Never ask; apply only the safe migrations, and never touch a service
    #[arg(long)]
    non_interactive: bool,
    /// Show every change as a diff, and make none
    #[arg(long)]
    dry_run: bool,
    /// Only check; exit 1 on a finding at or above --severity-min
    #[arg(long, conflicts_with_all = ["repair", "dry_run", "generate_gateway_token"])]
    lint: bool,
    /// Also run the slow scans: database integrity, other services
    #[arg(long)]
    deep: bool,
    /// Run the slow scans too, show every repeat, and list the skipped checks
    #[arg(long)]
    all: bool,
    /// Run only this check or family (repeatable)
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave out this check or family (repeatable)
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    skip: Vec<String>,
    /// Leave out findings below this [default: info; with --lint, warning]
    #[arg(long, value_name = "LEVEL", value_parser = PossibleValuesParser::new(Severity::VARIANTS).try_map(|name| name.parse::<Severity>()))]
    severity_min: Option<Severity>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Give the gateway a random token
    #[arg(long)]
    generate_gateway_token: bool,
    /// Leave out the tips on memory and backups
    #[arg(long)]
    no_workspace_suggestions: bool,
    /// Import from claude, codex or hermes as one of the repairs
    #[arg(long, value_name = "PROVIDER")]
    import_from: Option<String>,
    /// Where that agent's files are
    #[arg(long, value_name = "PATH", requires = "import_from")]
    import_source: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Prometheus,
}

impl Args {
    fn policy(&self, console: &Console) -> Policy {
        let mode = match (self.repair, self.non_interactive) {
            _ if self.lint => Mode::Look,
            (true, _) if self.force => Mode::Force,
            (true, false) => Mode::Repair,
            (true, true) => Mode::RepairUnattended,
            (false, true) => Mode::Unattended,
            (false, false) if self.dry_run => Mode::Repair,
            (false, false) if console.can_ask() && self.format == Format::Text => Mode::Ask,
            (false, false) if self.generate_gateway_token => Mode::Requested,
            (false, false) => Mode::Look,
        };
        Policy { mode, dry_run: self.dry_run }
    }
}

pub fn run(args: Args, global: &Global, console: &Console) -> anyhow::Result<Exit> {
    let policy = args.policy(console);
    let shown_from = args.severity_min.unwrap_or(if args.lint { Severity::Warning } else { Severity::Info });
    let selection = Selection::new(&args.only, &args.skip, shown_from)?;
    let options = Options {
        release: None,
        deep: args.deep || args.all,
        attended: policy.mode == Mode::Ask,
        force: args.force,
        generate_gateway_token: args.generate_gateway_token,
        no_workspace_suggestions: args.no_workspace_suggestions,
        import_from: args.import_from,
        import_source: args.import_source,
    };
    let install = global.install(console, options)?;
    let result = doctor::treat(install, &selection, policy, console)?;

    let ok = !result.has_remaining(if args.lint { shown_from } else { Severity::Error });
    if console.is_json() {
        console.json(&json::Envelope::new(&result, ok, console));
    } else if args.format == Format::Prometheus {
        console.line(prometheus::render(&result, ok).trim_end());
    } else {
        report::print(&result, args.all, console);
    }
    // As with OpenClaw's doctor, a report for programs has done its job once it is made.
    let only_reports =
        (console.is_json() || args.format == Format::Prometheus) && policy.mode == Mode::Look && !args.lint;
    Ok(Exit::unless_problem(!ok && !only_reports))
}
