//! `clawdoctor checks` and `clawdoctor explain`.

use checks::Check;
use owo_colors::OwoColorize;
use serde_json::json;

use crate::Exit;
use crate::doctor::checks_named;
use crate::output::Console;

pub fn list(console: &Console) -> Exit {
    if console.is_json() {
        return print_json(checks::all(), console);
    }
    let width = checks::all().map(|check| check.id.len()).max().unwrap_or(0) + 2;
    checks::all().for_each(|check| console.paragraph(format!("{:width$}", check.id).bold(), check.what));
    console.line("\n`clawdoctor explain ID` says more.");
    Exit::Fine
}

pub fn explain(id: &str, console: &Console) -> anyhow::Result<Exit> {
    let checks = checks_named(id)?;
    if console.is_json() {
        return Ok(print_json(checks, console));
    }
    for check in checks {
        console.line(check.id.bold());
        for (label, text) in [("Checks", check.what), ("Why", check.why), ("Repair", check.repair)] {
            console.paragraph(format!("  {label:8}").cyan(), text);
        }
        console.line("");
    }
    Ok(Exit::Fine)
}

fn print_json(checks: impl IntoIterator<Item = &'static Check>, console: &Console) -> Exit {
    let entry = |check: &Check| json!({ "id": check.id, "what": check.what, "why": check.why, "repair": check.repair });
    console.json(&json!({ "ok": true, "checks": checks.into_iter().map(entry).collect::<Vec<_>>() }));
    Exit::Fine
}
