//! `clawdoctor upgrade-check VERSION`: a dry run against a release that is not installed yet.

use checks::{Finding, Severity};
use openclaw::release::{Pack, Requested};
use openclaw::schema::Schema;
use openclaw::service::node::Node;
use openclaw::service::{self, Runtime};
use openclaw::{Install, Options};
use owo_colors::OwoColorize;
use serde::Serialize;

use crate::Exit;
use crate::cli::Global;
use crate::doctor::{self, Entry, Mode, Policy, Report, Selection, Status};
use crate::output::findings::{self, Detail};
use crate::output::{Console, json};

/// The checks whose errors keep a gateway from starting, and whose answer depends on the release.
const DECISIVE: [&str; 8] = [
    "config/syntax",
    "config/legacy-keys",
    "config/legacy-values",
    "config/references",
    "config/schema",
    "config/env-refs",
    "state/legacy-layout",
    "state/databases",
];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The release that you think of installing, or `latest`
    version: Requested,
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    report: json::Envelope<'a>,
    node: NodeVerdict,
}

#[derive(Serialize)]
struct NodeVerdict {
    required: &'static str,
    installed: Option<String>,
    ok: Option<bool>,
}

pub fn run(Args { version }: Args, global: &Global, console: &Console) -> anyhow::Result<Exit> {
    let install = global.install(console, Options { release: Some(version), ..Options::default() })?;
    let node = NodeVerdict::of(&install);
    let schema = Schema::of_install(&install);
    let is_rejected = install.config().is_ok() && schema.is_exact && !schema.problems(&install).is_empty();

    let decisive: Vec<_> =
        checks::all().filter(|check| DECISIVE.contains(&check.id)).map(|check| check.id.to_owned()).collect();
    let selection = Selection::new(&decisive, &[], Severity::Info)?;
    let mut report =
        doctor::treat(install, &selection, Policy { mode: Mode::RepairUnattended, dry_run: true }, console)?;
    report.entries.extend(node.finding().map(|finding| Entry {
        check: "service/node",
        finding,
        status: Status::Available,
    }));

    let would_start = !is_rejected && !report.has_remaining(Severity::Error);
    if console.is_json() {
        console.json(&Answer { report: json::Envelope::new(&report, would_start, console), node });
    } else {
        print(&report, &node, would_start, console);
    }
    Ok(Exit::unless_problem(!would_start))
}

impl NodeVerdict {
    /// Judges the Node that the service runs, else the one on PATH.
    fn of(install: &Install) -> Self {
        let required = Pack::nearest(install.release()).node;
        let of_service = service::installed(&install.paths).and_then(|service| match service.runtime()? {
            (Runtime::Node, word) => service.path_of(word),
            (Runtime::Bun, _) => None,
        });
        let node = of_service.or_else(|| which::which("node").ok()).and_then(|path| Node::at(&path));
        Self {
            required,
            ok: node.as_ref().map(|node| node.satisfies(required)),
            installed: node.map(|node| node.version.to_string()),
        }
    }

    fn finding(&self) -> Option<Finding> {
        let required = self.required;
        let finding = match &self.installed {
            Some(_) if self.ok == Some(true) => return None,
            Some(version) => Finding::error(format!("Node {version} is installed, and this release needs {required}")),
            None => Finding::warning(format!("No Node was found, and this release needs {required}")),
        };
        Some(finding.hint("install such a Node before you upgrade"))
    }
}

fn print(report: &Report, node: &NodeVerdict, would_start: bool, console: &Console) {
    let release = report.target.version;
    console.paragraph("OpenClaw ".bold(), &format!("{release}, tried on {}", report.install.paths.state.display()));
    console.line("");
    let (repairable, rest): (Vec<_>, Vec<_>) = report.entries.iter().partition(|entry| entry.finding.repair.is_some());
    let (decisions, notes): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|entry| entry.finding.severity == Severity::Error);
    let sections = [
        ("clawdoctor would migrate or repair:", &repairable),
        ("This needs you:", &decisions),
        ("Worth knowing:", &notes),
    ];
    for (title, entries) in sections.into_iter().filter(|(_, entries)| !entries.is_empty()) {
        console.line(format_args!("{}\n", title.bold()));
        findings::print(entries, Detail::Usual, console);
    }
    if let (Some(version), Some(true)) = (&node.installed, node.ok) {
        console.paragraph("", &format!("Node {version} is new enough ({}).", node.required));
    }
    if would_start {
        console.line(format!("The gateway would start on {release} as things are.").green().bold());
    } else {
        console.line(format!("The gateway would not start on {release} as things are.").red().bold());
    }
    if !repairable.is_empty() {
        let advice = format!(
            "Nothing was changed. See the repairs with `clawdoctor --dry-run --release {release}`, and once it is installed, run `clawdoctor --repair`."
        );
        console.paragraph("", &advice);
    }
}
