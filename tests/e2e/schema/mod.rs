//! What a release accepts, and the repairs of what it does not.

mod access;
mod examples;
mod plugins;
mod releases;
mod slips;
mod upgrade;
mod verdicts;

use serde_json::Value;

use crate::support::{Home, Ran};

const OLD: &str = "2026.2.12";
const MIDDLE: &str = "2026.6.35";
const NEW: &str = "2026.9.6";

fn repair(home: &Home, release: &str) -> Ran {
    home.run(&format!("--repair --non-interactive --only config --release {release}"))
}

/// The findings of the two checks that judge a config by its release.
fn findings(home: &Home, release: &str) -> Vec<Value> {
    home.run(&format!("--json --only config/schema,config/references --release {release}")).findings("config/")
}

/// The paths at which the release is said to reject the config.
fn rejected(home: &Home, release: &str) -> Vec<String> {
    let errors = findings(home, release).into_iter().filter(|finding| finding["severity"] == "error");
    errors.map(|finding| finding["path"].as_str().unwrap_or_default().to_owned()).collect()
}

fn parse(json5: &str) -> Value {
    json5::from_str(json5).unwrap()
}

/// Each parked path with its value.
fn parked(home: &Home) -> Value {
    let file = ".openclaw/clawdoctor/parked.json5";
    let entries =
        if home.path(file).exists() { home.read_json(file)["parked"].as_array().unwrap().clone() } else { Vec::new() };
    entries.iter().map(|entry| (entry["path"].as_str().unwrap(), entry["value"].clone())).collect()
}

/// Repairs a config, and checks the result, that a second run changes nothing, and that undo restores every byte.
#[track_caller]
fn assert_repairs(release: &str, before: &str, after: &str, aside: &str) {
    let home = Home::with_config(before);
    let original = home.users_tree();
    repair(&home, release).exits(0);
    assert_eq!((home.config(), parked(&home)), (parse(after), parse(aside)), "{before}");
    let repaired = home.tree();
    repair(&home, release).exits(0);
    assert_eq!(home.tree(), repaired, "{before}");
    home.run("undo").exits(0);
    assert_eq!(home.users_tree(), original, "{before}");
}

/// The config is left as it is, with an error that says this.
#[track_caller]
fn assert_asks(release: &str, config: &str, words: &str) {
    let home = Home::with_config(config);
    let before = home.tree();
    let ran =
        home.run(&format!("--repair --force --non-interactive --json --only config --release {release}")).exits(1);
    let said =
        |finding: &Value| format!("{} {}", finding["message"].as_str().unwrap(), finding["fixHint"].as_str().unwrap());
    assert!(
        ran.findings("config/").iter().any(|finding| said(finding).contains(words)),
        "no {words:?} in {}",
        ran.stdout
    );
    assert_eq!(home.tree(), before, "{config}");
}
