//! `clawdoctor history`.

use openclaw::Options;
use owo_colors::OwoColorize;
use repairs::engine::{self, PastRun};
use serde_json::json;

use crate::Exit;
use crate::cli::Global;
use crate::output::Console;

pub fn run(global: &Global, console: &Console) -> anyhow::Result<Exit> {
    let runs = engine::history(&global.install(console, Options::default())?.paths)?;
    if console.is_json() {
        console.json(&json!({ "ok": true, "runs": runs }));
        return Ok(Exit::Fine);
    }
    if runs.is_empty() {
        console.line("No run has changed anything.");
    }
    for PastRun { run, state, started, command, repairs } in runs {
        let local =
            started.map(|at| at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %R %Z").to_string());
        let (local, command) = (local.unwrap_or_default(), console.clean(&command.unwrap_or_default()));
        console.line(format_args!("{}  {local}  {command}  ({state})", run.bold()));
        console.list("  - ", repairs);
    }
    Ok(Exit::Fine)
}
