use std::fs::File;

use super::{HOST_CHECKS, recipe};
use crate::peer::Peer;
use crate::support::{Home, Ran};

#[test]
#[ignore = "needs the real programs"]
fn promtool_accepts_the_metrics() {
    let promtool = Peer::named("promtool");
    let homes =
        [(Home::from_fixture("healthy"), 1), (Home::from_fixture("old-home"), 0), (Home::with_config("{ \"\n"), 0)];
    for (home, ok) in homes {
        let metrics = home.run(&format!("--format prometheus --release 2026.2.12 --skip {HOST_CHECKS}")).exits(0);
        let metrics = metrics.says(&format!("clawdoctor_ok{{profile=\"default\"}} {ok}\n")).stdout;
        let file = File::open(home.write("clawdoctor.prom", metrics)).unwrap();
        Ran::from(promtool.jail(&home, promtool.launcher()).args(["check", "metrics"]).stdin(file)).exits(0);
    }
}

#[test]
#[ignore = "needs the real programs"]
fn the_alerts_fire_on_a_broken_home_and_on_silence() {
    let (promtool, home) = (Peer::named("promtool"), Home::with_config("{ \"\n"));
    let metrics = home.run("--format prometheus --only config/syntax").stdout;
    let series: Vec<_> = (metrics.lines().filter(|line| !line.starts_with('#')))
        .map(|line| line.rsplit_once(' ').unwrap())
        // promtool's clock starts at zero.
        .map(|(series, value)| (series, if series.contains("timestamp") { "0" } else { value }))
        .map(|(series, value)| serde_json::json!({ "series": series, "values": format!("{value}+0x90") }))
        .collect();
    let firing = |at: &str, names: &[&str]| {
        let sample = |name| serde_json::json!({ "labels": format!("{{alertname=\"{name}\"}}"), "value": 1 });
        serde_json::json!({
            "expr": "count by (alertname) (ALERTS{alertstate=\"firing\"})",
            "eval_time": at,
            "exp_samples": Vec::from_iter(names.iter().map(sample)),
        })
    };
    let expected = [
        firing("5m", &[]),
        firing("20m", &["OpenClawHasErrors"]),
        firing("70m", &["OpenClawHasErrors", "ClawdoctorIsSilent"]),
    ];
    let test = serde_json::json!({
        "rule_files": [recipe("prometheus/alerts.yml")],
        "tests": [{ "interval": "1m", "input_series": series, "promql_expr_test": expected }],
    });
    home.write("test.yml", test.to_string());
    promtool.run(&home, "test rules test.yml").exits(0).says("SUCCESS");
}
