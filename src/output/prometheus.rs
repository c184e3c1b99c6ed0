//! The doctor's report as metrics, for the node exporter's textfile collector. No label holds text from the install.

use std::fmt::Write;

use checks::Severity;
use openclaw::paths::Profile;

use crate::doctor::{Entry, Report, Status};

pub fn render(report: &Report, ok: bool) -> String {
    // Two profiles on one machine write two files, whose series must differ.
    let profile = report.install.paths.profile.as_ref().map_or("default", Profile::as_str);
    let mut text = String::new();
    let mut gauge = |name: &str, help: &str, samples: Vec<(String, i64)>| {
        _ = writeln!(text, "# HELP clawdoctor_{name} {help}\n# TYPE clawdoctor_{name} gauge");
        for (labels, value) in samples {
            _ = writeln!(text, "clawdoctor_{name}{{profile=\"{profile}\"{labels}}} {value}");
        }
    };
    let single = |value: i64| vec![(String::new(), value)];
    let remaining = |test: &dyn Fn(&Entry) -> bool| report.remaining().filter(|entry| test(entry)).count() as i64;

    let (version, release) = (env!("CARGO_PKG_VERSION"), report.target.version);
    gauge(
        "info",
        "The versions of clawdoctor and OpenClaw.",
        vec![(format!(",version=\"{version}\",release=\"{release}\""), 1)],
    );
    gauge("ok", "1 if no error remains.", single(ok.into()));
    // Zeros too, so that an alert ends when its finding does.
    let by_check = checks::all().flat_map(|check| {
        [Severity::Error, Severity::Warning, Severity::Info].map(|severity| {
            let number = remaining(&|entry| entry.check == check.id && entry.finding.severity == severity);
            (format!(",check=\"{}\",severity=\"{severity}\"", check.id), number)
        })
    });
    gauge("findings", "Findings that remain.", by_check.collect());
    gauge(
        "repairable_findings",
        "Findings that remain and have a repair.",
        single(remaining(&|entry| entry.finding.repair.is_some())),
    );
    gauge(
        "failed_repairs",
        "Findings whose repair failed.",
        single(remaining(&|entry| matches!(entry.status, Status::Failed { .. }))),
    );
    let checks = [("run", report.checks_run), ("skipped", report.skipped.len())];
    gauge(
        "checks",
        "Checks by whether they ran.",
        checks.map(|(state, number)| (format!(",state=\"{state}\""), number as i64)).into(),
    );
    gauge("last_run_timestamp_seconds", "When this report was made.", single(jiff::Timestamp::now().as_second()));
    text
}
