//! Moving in from Claude, Codex, Hermes and other providers.

mod claude;
mod codex;
mod doctor;
mod faults;
mod hermes;
mod prompts;
mod providers;
mod safety;

use serde_json::Value;

use crate::support::{CONFIG, Home, Ran};

/// Every secret in the fixture starts with this.
const SECRET: &str = "made-up-secret";
const ENV: &str = ".openclaw/.env";

/// All three sources beside an install of the newest release.
fn moving_in() -> Home {
    let home = Home::from_fixture("moving-in");
    home.write(CONFIG, "{\n  // mine\n  gateway: { mode: 'local' },\n  meta: { lastTouchedVersion: '2026.9.6' },\n}\n");
    home
}

fn workspace(relative: &str) -> String {
    format!(".openclaw/workspace/{relative}")
}

#[track_caller]
fn item(ran: &Ran, id: &str) -> Value {
    let found = ran.json()["items"].as_array().unwrap().iter().find(|item| item["id"] == id).cloned();
    found.unwrap_or_else(|| panic!("no item {id} in {}", ran.stdout))
}

/// Where the archive of an item is.
#[track_caller]
fn archived(ran: &Ran, name: &str) -> std::path::PathBuf {
    item(ran, &format!("archive:{name}"))["target"].as_str().unwrap().into()
}
