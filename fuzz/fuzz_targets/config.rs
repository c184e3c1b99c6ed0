//! The config document. Input: edits, the main file, and the files `a` and `sub/b` that it may include.
//! Words: `openclaw/src/config`
#![no_main]

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use clawdoctor_fuzz::contents::Contents;
use clawdoctor_fuzz::{Home, names_outside, parts, text};
use openclaw::config::{Document, Draft, Edit, KeyPath, Problem, parse_value};
use serde_json::{Value, json};

type Files = HashMap<PathBuf, Vec<u8>>;

libfuzzer_sys::fuzz_target!(init: Home::with([]), |input: &[u8]| {
    let [edits, main, a, b] = parts(input);
    agrees_with_json5(&text(main));
    if names_outside(input) {
        return;
    }
    let files = [("main", main), ("a", a), ("sub/b", b)].map(|(name, bytes)| (path(name), bytes.to_vec())).into();
    match Document::load_with(&path("main"), &files) {
        Ok(document) => {
            let draft = Draft::new(&Arc::new(document));
            changes_one_value_only(draft.clone(), edits.first().copied().unwrap_or(0));
            loses_nothing(draft, edits, files);
        }
        Err(error) => error.location.iter().for_each(|at| _ = (at.line(), at.column(), at.excerpt())),
    }
});

fn path(name: &str) -> PathBuf {
    std::path::absolute(name).unwrap()
}

fn agrees_with_json5(text: &str) {
    let ours = parse_value(text);
    if ours.as_ref().is_err_and(|error| matches!(error.problem, Problem::TooDeep)) {
        return;
    }
    match json5::from_str::<Value>(text) {
        Ok(theirs) => assert_eq!(ours.unwrap(), theirs),
        // JavaScript has room for any number, and for half a surrogate pair.
        Err(error) if error.code().is_none_or(|code| code == json5::ErrorCode::OverflowParsingNumber) => {}
        Err(_) if text.to_lowercase().contains("\\ud") => {}
        Err(error) => assert!(ours.is_err(), "accepted in spite of: {error}"),
    }
}

/// One of the paths that exist, the root included.
fn pick(draft: &Draft, choice: u8) -> KeyPath {
    let (mut all, mut done) = (vec![(KeyPath::root(), draft.value())], 0);
    while let Some((path, value)) = all.get(done) {
        all.extend(path.children(value));
        done += 1;
    }
    all.swap_remove(usize::from(choice) % all.len()).0
}

fn changes_one_value_only(mut draft: Draft, choice: u8) {
    const NEW: &str = "7654321";
    let path = pick(&draft, choice);
    let old = draft.get(&path).unwrap().clone();
    let is_alone = draft.document().sources().count() == 1;
    if old.is_object() || old.is_array() || !is_alone || draft.document().main().text.contains(NEW) {
        return;
    }
    draft.set(&path, parse_value(NEW).unwrap());
    for rewrite in draft.document().rewrites().unwrap() {
        let at = rewrite.bytes.windows(NEW.len()).position(|window| window == NEW.as_bytes()).unwrap();
        let (before, after) = (&rewrite.bytes[..at], &rewrite.bytes[at + NEW.len()..]);
        let was = rewrite.source.bytes.as_ref().unwrap();
        let replaced = was.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)).expect("other bytes changed");
        assert_eq!(replaced.trim_ascii(), replaced);
    }
}

fn loses_nothing(mut draft: Draft, edits: &[u8], mut files: Files) {
    let mut replayed = draft.clone();
    files.retain(|path, _| draft.document().sources().any(|source| source.path == *path));
    let mut had = Contents::of(files.values());
    // The name in an `$include` is no setting, and may be spelled anew.
    had.values.retain(|value| files.len() == 1 || !value.starts_with('"'));
    let is_shared = may_include_a_file_twice(&files);

    for &[kind, from, to] in edits.as_chunks().0.iter().take(8) {
        let (from, to) = (pick(&draft, from), pick(&draft, to));
        let new = to.key(["a", "b", "it's new", "é"][usize::from(kind >> 3) % 4]);
        match kind % 8 {
            0 => draft.move_to(&from, &new),
            1 => draft.move_to(&from, &new.index(9)),
            2 => draft.merge_into(&from, &to),
            3 => draft.park(&from, "why"),
            4 => draft.apply(Edit::ParkDuplicates { path: from }),
            5 => draft.replace(&from, json!({ "a": [1, "it's"] }), "why"),
            6 if draft.get(&new).is_none() => draft.set(&new, json!([{ "b": "\n" }])),
            _ if draft.get(&from) == Some(&json!({})) => draft.discard(&from),
            _ => {}
        }
    }
    let rewrites = match draft.document().rewrites() {
        Err(error) if is_shared || matches!(error.problem, Problem::TooDeep) => return,
        other => other.unwrap_or_else(|error| panic!("{:?} do not read back: {error}", draft.edits())),
    };
    draft.edits().iter().for_each(|edit| replayed.apply(edit.clone()));
    let again = replayed.document().rewrites().unwrap();
    assert!(again.iter().map(|rewrite| &rewrite.bytes).eq(rewrites.iter().map(|rewrite| &rewrite.bytes)));

    let mut parked = Draft::new(&Arc::new(Document::load(&path("parked")).unwrap()));
    for value in draft.parked() {
        parked.adopt(&KeyPath::from("parked").index(usize::MAX).key("value"), value);
    }
    let parked = match parked.document().rewrites() {
        Err(error) if matches!(error.problem, Problem::TooDeep) => return,
        other => other.unwrap(),
    };
    files.extend(rewrites.into_iter().chain(parked).map(|rewrite| (rewrite.source.path.clone(), rewrite.bytes)));
    let kept = Contents::of(files.values());
    let lost: Vec<_> = had.values.difference(&kept.values).chain(had.comments.difference(&kept.comments)).collect();
    assert!(lost.is_empty(), "{:?} lose {lost:?}", draft.edits());
}

/// An edit of such a file may rightly be refused.
fn may_include_a_file_twice(files: &Files) -> bool {
    let all: String = files.values().map(|bytes| text(bytes)).collect();
    let named = |name| all.split(name).skip(1).filter(|rest| rest.starts_with(['"', '\'', '/', '\\'])).count();
    files.len() > 1 && (named('a') > 1 || named('b') > 1)
}
