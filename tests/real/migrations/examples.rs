//! The oldest release's manual as a corpus: every config in it must reach the later releases whole.

use std::sync::LazyLock;

use serde_json::Value;

use super::cases::{holds, leaves};
use crate::peer::{Peer, RELEASES};
use crate::schema::judge::{complaints, examples};
use crate::support::{CONFIG, Home};

const PARKED: &str = ".openclaw/clawdoctor/parked.json5";

static ACCEPTED: LazyLock<Vec<String>> = LazyLock::new(|| {
    let oldest = Peer::openclaw(RELEASES[0]);
    let examples = examples(&oldest);
    let verdicts = complaints(&oldest, &Home::new(), &examples);
    examples.into_iter().zip(verdicts).filter(|(_, complaints)| complaints.is_empty()).map(|(text, _)| text).collect()
});

fn assert_nothing_lost(example: &str, home: &Home) {
    let parked = if home.path(PARKED).exists() { home.read(PARKED) } else { "{}".to_owned() };
    let files = [home.read(CONFIG), parked];
    let kept = Value::from_iter(files.iter().map(|text| json5::from_str::<Value>(text).unwrap()));
    for (path, value) in leaves(&json5::from_str(example).unwrap()) {
        assert!(holds(&kept, value) || path.starts_with(&"wizard".into()), "{path} is lost from {example}");
    }
    for (_, comment) in example.lines().filter_map(|line| line.split_once(" // ")) {
        assert!(files.iter().any(|text| text.contains(comment)), "{comment:?} is lost from {example}");
    }
}

fn reach(release: &str) {
    let (mut repaired, mut undecided) = (Vec::new(), 0);
    for example in ACCEPTED.iter() {
        let home = Home::with_config(example);
        let ran = home.run(&format!("--repair --non-interactive --json --only config --release {release}"));
        assert_nothing_lost(example, &home);
        if ran.code == Some(0) {
            // The other families only look, since examples name paths and hosts outside the scratch home.
            let others = home.run(&format!("--lint --severity-min error --skip gateway --release {release}"));
            if others.code != Some(0) {
                println!("{}", others.stdout);
                undecided += 1;
            }
            repaired.push(home.read(CONFIG));
            continue;
        }
        let findings = ran.exits(1).findings("config/");
        let is_open = |finding: &&Value| finding["severity"] == "error" && finding["repair"]["status"] != "applied";
        assert!(findings.iter().filter(is_open).all(|finding| finding["fixHint"].is_string()), "{findings:#?}");
        findings
            .iter()
            .filter(is_open)
            .for_each(|finding| println!("{release}: {} {}", finding["message"], finding["fixHint"]));
        undecided += 1;
    }
    for (config, complaints) in repaired.iter().zip(complaints(&Peer::openclaw(release), &Home::new(), &repaired)) {
        assert!(complaints.is_empty(), "exit 0, but {release} says {complaints:?} of {config}");
    }
    println!("{release} accepts {} of {} examples; {undecided} need a person", repaired.len(), ACCEPTED.len());
    assert!(ACCEPTED.len() > 300 && undecided * 50 <= ACCEPTED.len());
}

#[test]
#[ignore = "needs the real programs"]
fn every_example_of_the_oldest_release_reaches_the_middle_one() {
    reach(RELEASES[1]);
}

#[test]
#[ignore = "needs the real programs"]
fn every_example_of_the_oldest_release_reaches_the_newest() {
    reach(RELEASES[2]);
}
