//! `clawdoctor report`: a summary that is safe to paste in public.
//!
//! Nothing is redacted, because nothing of the user's is put in: only our own words, numbers, and the names of OpenClaw's settings.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};

use checks::Severity;
use openclaw::config::{KeyPath, Segment};
use openclaw::schema::Schema;
use openclaw::{Install, Options, release, service};
use repairs::engine;
use serde_json::{Value, json};

use crate::Exit;
use crate::cli::Global;
use crate::doctor::{self, Policy, Report, Selection};
use crate::output::Console;

/// How many settings are named for one check.
const PLACES: usize = 12;

pub fn run(global: &Global, console: &Console) -> anyhow::Result<Exit> {
    let install = global.install(console, Options::default())?;
    let report = doctor::treat(install, &Selection::new(&[], &[], Severity::Info)?, Policy::LOOK, console)?;
    let schema = Schema::of(report.target.version);
    let markdown = [overview(&report, &schema), findings(&report, &schema), runs(&report.install)].concat().join("\n");
    if console.is_json() {
        console.json(&json!({ "ok": true, "markdown": markdown }));
    }
    console.line(markdown);
    Ok(Exit::Fine)
}

fn overview(report: &Report, schema: &Schema) -> Vec<String> {
    let install = &report.install;
    let config = match install.config() {
        Ok(config) if config.exists() => {
            format!("{} bytes, {} included files", config.main().text.len(), config.sources().count() - 1)
        }
        Ok(_) => "missing".to_owned(),
        Err(_) => "cannot be read".to_owned(),
    };
    let known_channels = schema.keys_at(&"channels".into()).into_iter();
    let channels: Vec<_> = known_channels.filter(|name| install.settings()["channels"].get(name).is_some()).collect();
    let choice = |path: &str| {
        let is_known = |value: &&Value| schema.choices_at(&path.into()).contains(value);
        let word = match install.setting(path) {
            None => "unset",
            value => value.filter(is_known).and_then(Value::as_str).unwrap_or("invalid"),
        };
        format!("`{path}` {word}")
    };
    let rows = [
        ("clawdoctor", format!("{} on {OS} {ARCH}", env!("CARGO_PKG_VERSION"))),
        ("OpenClaw", format!("{} ({})", report.target.version, report.target.source.reason())),
        ("Config", config),
        ("Gateway", ["gateway.mode", "gateway.bind", "gateway.auth.mode"].map(choice).join(", ")),
        ("Service", if service::of(install).is_some() { "installed" } else { "none" }.to_owned()),
        ("Agents", install.agents().len().to_string()),
        ("Channels", if channels.is_empty() { "none".to_owned() } else { channels.join(", ") }),
        ("Checks", format!("{} run, {} skipped", report.checks_run, report.skipped.len())),
    ];
    let table = rows.map(|(name, value)| format!("| {name} | {value} |"));
    ["## clawdoctor report\n\n| | |\n| --- | --- |".to_owned()].into_iter().chain(table).collect()
}

fn findings(report: &Report, schema: &Schema) -> Vec<String> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for entry in &report.entries {
        groups.entry((std::cmp::Reverse(entry.finding.severity), entry.check)).or_default().push(&entry.finding);
    }
    if groups.is_empty() {
        return vec!["\nNo findings.".to_owned()];
    }
    let rows = groups.into_iter().map(|((std::cmp::Reverse(severity), check), findings)| {
        let mut places: Vec<_> = findings
            .iter()
            .filter_map(|finding| Some(format!("`{}`", anonymous(finding.path.as_ref()?, schema))))
            .take(PLACES)
            .collect();
        places.dedup();
        let repairable = findings.iter().filter(|finding| finding.repair.is_some()).count();
        format!("| {severity} | `{check}` | {} | {repairable} | {} |", findings.len(), places.join(", "))
    });
    let head =
        "\n### Findings\n\n| Severity | Check | Found | Repairable | Settings |\n| --- | --- | --- | --- | --- |";
    [head.to_owned()].into_iter().chain(rows).collect()
}

fn runs(install: &Install) -> Vec<String> {
    let runs = engine::history(&install.paths).unwrap_or_default();
    let lines =
        runs.iter().take(5).map(|past| format!("- {}: {} repairs, {}", past.run, past.repairs.len(), past.state));
    runs.first().map(|_| "\n### Latest runs\n".to_owned()).into_iter().chain(lines).collect()
}

/// The path with `*` for each key that the user chose, such as an account's name or a group's id.
fn anonymous(path: &KeyPath, schema: &Schema) -> String {
    let (mut here, mut shown) = (KeyPath::root(), String::new());
    for segment in path.segments() {
        match segment {
            Segment::Index(index) => shown += &format!("[{index}]"),
            Segment::Key(key) => {
                let takes_any_key = schema.accepts(here.key("\0"));
                let is_setting =
                    schema.keys_at(&here).contains(key) || (!takes_any_key && release::is_setting_name(key));
                shown.extend([if shown.is_empty() { "" } else { "." }, if is_setting { key } else { "*" }]);
            }
        }
        here = here.child(segment.clone());
    }
    shown
}
