//! Sessions as files: an index, and a JSONL transcript for each.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::message::{decompress, each_line};
use super::session::{Details, Transcript};
use super::{Message, Route, Session};
use crate::files::{self, Optional};
use crate::sqlite::{Cause, StoreError, json};

pub const INDEX_FILE: &str = "sessions.json";

/// The little of an index entry that tells whether its transcript is there.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub session_id: Option<String>,
    pub session_file: Option<String>,
    pub updated_at: Option<f64>,
}

impl Entry {
    /// The name of its transcript, whichever folder was recorded with it.
    pub fn file_name(&self) -> Option<String> {
        Some(file_name(self.session_id.as_deref()?, self.session_file.as_deref()))
    }
}

fn file_name(id: &str, recorded: Option<&str>) -> String {
    let name = recorded.and_then(|path| path.trim().rsplit(['/', '\\']).next()).filter(|name| !name.is_empty());
    name.map_or_else(|| format!("{id}.jsonl"), str::to_owned)
}

/// The entries of an index, by session key. A missing index has none.
pub fn index<T: DeserializeOwned>(path: &Path) -> Result<Vec<(String, T)>, StoreError> {
    match json::read::<BTreeMap<String, T>>(path) {
        // One odd entry must not hide the others. Only then is the index held whole.
        Err(error) if matches!(*error.cause, Cause::Shape) => {
            let entries: BTreeMap<String, Value> = json::read(path)?.unwrap_or_default();
            Ok(entries
                .into_iter()
                .filter_map(|(key, entry)| Some((key, serde_json::from_value(entry).ok()?)))
                .collect())
        }
        entries => Ok(entries?.into_iter().flatten().collect()),
    }
}

fn names(folder: &Path) -> Result<impl Iterator<Item = String>, files::Error> {
    let entries = fs::read_dir(folder).map_err(|error| files::Error::new(folder, error)).optional()?;
    Ok(entries.into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok()))
}

/// Trajectories and compaction checkpoints are JSONL too, but repeat a conversation.
fn is_transcript(name: &str) -> bool {
    name.strip_suffix(".jsonl").is_some_and(|stem| !stem.ends_with(".trajectory") && !stem.contains(".checkpoint."))
}

/// The names of the live transcripts in a folder.
pub fn transcripts(folder: &Path) -> Result<HashSet<String>, StoreError> {
    Ok(names(folder)?.filter(|name| is_transcript(name)).collect())
}

/// The sessions of an index, then the transcripts in `folders` that it does not name.
/// Those that a reset put aside count; those that the user deleted do not.
pub(super) fn sessions(path: &Path, folders: &[&Path]) -> Result<Vec<Session>, StoreError> {
    let mut present = BTreeMap::new();
    for folder in folders.iter().rev() {
        let kept = |name: &String| is_transcript(name) || name.contains(".jsonl.reset.");
        present.extend(names(folder)?.filter(kept).map(|name| (name.clone(), folder.join(name))));
    }
    let (mut sessions, mut named) = (Vec::new(), HashSet::new());
    for (key, details) in index::<Details>(path)? {
        let Some(id) = details.session_id.clone() else { continue };
        let name = file_name(&id, details.session_file.as_deref());
        let elsewhere = || {
            details
                .session_file
                .as_deref()
                .map(PathBuf::from)
                .filter(|file| is_transcript(&name) && file.is_absolute() && file.is_file())
        };
        let transcript = present.get(&name).cloned().or_else(elsewhere).map_or(Transcript::Missing, Transcript::File);
        sessions.push(details.into_session(id, key, transcript));
        named.insert(name);
    }
    sessions.extend(
        present.into_iter().filter(|(name, _)| !named.contains(name)).map(|(name, file)| unindexed(&name, file)),
    );
    Ok(sessions)
}

fn unindexed(name: &str, file: PathBuf) -> Session {
    Session {
        id: name.split_once(".jsonl").map_or(name, |(id, _)| id).to_owned(),
        key: None,
        current: false,
        updated_at: file
            .metadata()
            .and_then(|file| file.modified())
            .ok()
            .and_then(|time| Timestamp::try_from(time).ok()),
        label: None,
        route: Route::default(),
        transcript: Transcript::File(file),
    }
}

pub(super) fn read(path: &Path, each: &mut dyn FnMut(Message)) -> Result<(), StoreError> {
    let file = files::open(path)?;
    let line = |line: &[u8]| Message::of_event(line).into_iter().for_each(&mut *each);
    if path.extension().is_some_and(|extension| extension == "zst") {
        decompress(file).and_then(|decoded| each_line(decoded, line))
    } else {
        each_line(file, line)
    }
    .map_err(|cause| cause.at(path))
}
