//! Journals and stores. Input: a letter that says which, and up to three files.
//! Words: `openclaw/src/sessions openclaw/src/cron openclaw/src/logins repairs/src/state`
#![no_main]

use std::fs;

use clawdoctor_fuzz::{Home, names_outside, parts, saved_on_windows};
use openclaw::config::parse_value;
use openclaw::sessions::Store;
use openclaw::{cron, files, logins};
use repairs::engine::{self, Undo};
use repairs::state::legacy_layout;
use serde_json::Value;

const JOURNAL: &str = ".openclaw/clawdoctor/runs/20260102-030405-0000/journal.jsonl";
const OLD_INDEX: &str = ".openclaw/sessions/sessions.json";
const INDEX: &str = ".openclaw/agents/main/sessions/sessions.json";
const TRANSCRIPT: &str = ".openclaw/agents/main/sessions/one.jsonl";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, first, second] = parts(input);
    match kind.first() {
        _ if names_outside(input) => {}
        Some(b'j') => reads_a_journal(first),
        Some(b'm') => merges_indexes(first, second),
        Some(b's') => reads_alike(first, second),
        _ => {}
    }
});

/// It is only read: undoing a made-up journal could run any command.
fn reads_a_journal(journal: &[u8]) {
    let read = |journal| {
        let home = Home::with([(JOURNAL, journal)]);
        _ = (engine::interrupted(&home.paths), engine::originals(&home.paths, &home.paths.config));
        let actions = Undo::find(&home.paths, None).ok().map(|undo| undo.actions());
        (engine::history(&home.paths).unwrap().pop().map(|run| (run.state, run.repairs)), actions)
    };
    let all = read(journal);
    // A line that a kill cut short counts for nothing.
    if let Some(end) = journal.iter().rposition(|byte| *byte == b'\n') {
        assert_eq!(read(&journal[..=end]), all);
    }
}

fn merges_indexes(old: &[u8], current: &[u8]) {
    let home = Home::with([(OLD_INDEX, old), (INDEX, current)]);
    let Ok(Some(relocation)) = legacy_layout::sessions(&home.install(None)) else { return };
    home.apply(&relocation.actions);
    let written = files::list(&relocation.to).unwrap().into_iter();
    let kept: Vec<_> = written.flat_map(|path| session_ids(&fs::read(path).unwrap())).collect();
    for id in session_ids(old).into_iter().chain(session_ids(current)) {
        assert!(kept.contains(&id), "session {id} is lost");
    }
}

fn session_ids(index: &[u8]) -> Vec<Value> {
    let index = parse_value(&files::decode(index).unwrap_or_default()).unwrap_or_default();
    index.as_object().into_iter().flatten().filter_map(|(_, entry)| entry.get("sessionId").cloned()).collect()
}

/// `store` is taken for a session index, the cron jobs and the logins in turn.
fn reads_alike(store: &[u8], transcript: &[u8]) {
    let read = |store: &[u8], transcript: &[u8]| {
        let stores = [INDEX, ".openclaw/cron/jobs.json", ".openclaw/agents/main/agent/auth-profiles.json"];
        let install =
            Home::with(stores.map(|path| (path, store)).into_iter().chain([(TRANSCRIPT, transcript)])).install(None);
        let (sessions, mut said) = (Store::of(&install, install.default_agent()), Vec::new());
        for session in sessions.sessions().unwrap_or_default() {
            _ = sessions.read(&session, |message| said.push((message.role, message.text, message.at)));
        }
        let jobs: Vec<_> = cron::jobs(&install).unwrap_or_default().into_iter().map(|job| job.schedule).collect();
        said.sort_by(|a, b| (&a.1, a.2, a.0 as u8).cmp(&(&b.1, b.2, b.0 as u8)));
        (said, jobs, logins::stores(&install).logins().count())
    };
    let plain = read(store, transcript);
    let windows = |bytes| saved_on_windows(str::from_utf8(bytes).ok().filter(|text| !text.is_empty())?);
    if let Some((store, transcript)) = windows(store).zip(windows(transcript)) {
        assert_eq!(read(store.as_bytes(), transcript.as_bytes()), plain);
    }
}
