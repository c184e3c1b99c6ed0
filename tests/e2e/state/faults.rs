//! State repairs under kills and disk errors at each step.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;

use super::hand_off::{IMPORTS, REPAIR, with_logins};
use super::homes::*;
use crate::support::Home;
use crate::support::faults::{Fault, at_each_step};

/// The content of every path, without what differs from one scratch home to the next: its name, its port, times,
/// generated tokens, the stand-ins' logs and our own files.
fn comparable(home: &Home) -> BTreeMap<PathBuf, String> {
    let config = [".openclaw", ".clawdbot"].map(|state| home.path(state).join("openclaw.json"));
    let port =
        config.iter().find(|config| config.exists()).map(|config| home.read_json(config)["gateway"]["port"].take());
    let (root, port) = (home.root().to_str().unwrap(), port.unwrap_or_default().to_string());
    let is_token = |word: &str| word.len() == 48 && word != TOKEN && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let plain = |entry: String| {
        let content = entry.splitn(3, ' ').last().unwrap().replace("\\x00", "").replace(root, "~");
        // Only as a whole number: its digits may also stand inside a token.
        let runs = content.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let content: String =
            runs.map(|run| if run == port.as_bytes() { "PORT" } else { str::from_utf8(run).unwrap() }).collect();
        let lines = content.split("\\n").filter(|line| !line.contains("lastRunAt"));
        let words = lines.flat_map(|line| line.split(['\\', '"', '='])).filter(|word| !is_token(word));
        words.collect::<Vec<_>>().join(" ")
    };
    let is_scrap = |path: &PathBuf| {
        path.ends_with("calls") || path.ends_with("sim/pid") || path.starts_with(".openclaw/clawdoctor")
    };
    let tree = home.users_tree().into_iter().filter(|(path, _)| !is_scrap(path));
    tree.map(|(path, entry)| (path, plain(entry))).collect()
}

#[track_caller]
fn assert_same(home: &Home, wanted: &BTreeMap<PathBuf, String>, step: &str) {
    let found = comparable(home);
    let differing = found.keys().chain(wanted.keys()).find(|path| found.get(*path) != wanted.get(*path));
    if let Some(path) = differing {
        panic!("{step}: {} is {:?}, not {:?}", path.display(), found.get(path), wanted.get(path));
    }
}

/// After a fault at any step, a second run finishes the job, and undoing gives back the home.
pub fn survives(command: &str, prepare: impl Fn() -> Home) {
    let (args, model) = (format!("{command} --json"), prepare());
    let before = comparable(&model);
    model.run(&args).exits(0);
    let after = comparable(&model);
    assert_ne!(before, after);

    let mut runs_again = false;
    for fault in [Fault::Kill, Fault::FullDisk, Fault::Denied] {
        at_each_step(fault, &args, &prepare, |home, step| {
            runs_again = !runs_again;
            if runs_again {
                let ran = home.run(&args);
                assert_eq!(ran.code, Some(0), "{step}: {}{}", ran.stdout, ran.stderr);
                assert_same(home, &after, &format!("{step}, run again"));
            }
            let last = std::iter::repeat_with(|| home.run("undo")).find(|undo| undo.code != Some(0)).unwrap();
            assert_same(home, &before, &format!("{step}, undone ({})", last.stderr));
        });
    }
}

#[test]
fn a_hand_off_that_changes_a_database() {
    let model = Home::new();
    drop(model.state_database(json!({})));
    let database = std::fs::read(model.path(STATE_DB)).unwrap();
    let expires = in_hours(900);
    survives(REPAIR, || {
        let home = with_logins(&format!("{IMPORTS}\ncp ../imported.sqlite state/openclaw.sqlite"), expires);
        home.write(STATE_DB, "");
        home.write("imported.sqlite", &database);
        home
    });
}

fn under_old_name() -> Home {
    let home = Home::new();
    home.write(".clawdbot/clawdbot.json", config(JSON_ERA, json!({})));
    home.write(".clawdbot/credentials/a.json", "a login");
    home
}

#[test]
fn renaming_the_state_folder() {
    survives("--non-interactive --only state/multiple-dirs", under_old_name);
}

#[test]
fn filling_a_new_state_folder_from_an_old_one() {
    survives("--non-interactive --only state/multiple-dirs", || {
        let home = under_old_name();
        home.write(".openclaw/logs/gateway.log", "a log");
        home
    });
}

#[test]
fn generating_a_token() {
    for auth in [json!({}), json!({ "token": "${MY_TOKEN}" })] {
        survives("--generate-gateway-token --only auth/gateway-token", || {
            let home = home(SQLITE_ERA, json!({ "gateway": { "auth": auth } }));
            home.write(".openclaw/.env", "A=1\n");
            home
        });
    }
}
