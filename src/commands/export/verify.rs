//! `clawdoctor export hermes --verify`.

use openclaw::Install;
use openclaw::hermes::Home;
use openclaw::wording::count;
use owo_colors::OwoColorize;
use repairs::Severity;
use repairs::export::hermes::{self, Finding};
use serde_json::json;

use crate::Exit;
use crate::output::Console;
use crate::output::findings::colour;

pub fn run(install: &Install, home: &Home, console: &Console) -> anyhow::Result<Exit> {
    let (profiles, findings) = hermes::verify(install, home)?;
    let traps = findings.iter().filter(|finding| finding.severity >= Severity::Warning).count();
    if console.is_json() {
        console.json(&json!({ "ok": traps == 0, "target": home.dir.to_string_lossy(), "profiles": profiles, "findings": findings }));
    }
    for Finding { check_id, severity, profile, message, fix_hint } in &findings {
        console.paragraph(
            format!("{} {} ", severity.style(colour(*severity)), check_id.bold()),
            &format!("in profile {profile}"),
        );
        console.paragraph("  ", message);
        console.paragraph("  next: ".cyan(), fix_hint);
        console.line("");
    }
    let verdict = if traps == 0 { "No traps found ".into() } else { format!("{} found ", count(traps, "trap")) };
    console.paragraph(verdict.bold(), &format!("in {} of {}", count(profiles.len(), "profile"), home.dir.display()));
    Ok(Exit::unless_problem(traps > 0))
}
