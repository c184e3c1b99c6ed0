//! The journal's format: one JSON record a line, and the state that the lines add up to. See `docs/undo.md`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use openclaw::files::{self, MIB, Optional};
use openclaw::paths::Paths;
use serde::{Deserialize, Serialize};

use super::Error;
use super::snapshot::Snapshot;
use super::step::Step;

pub const FORMAT: u32 = 1;
pub const FILE: &str = "journal.jsonl";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Record {
    Header(Header),
    /// Everything that is about to be done, for people to read.
    Plan(Vec<String>),
    /// The summaries of the repairs whose steps follow.
    Begin(Vec<String>),
    /// A temporary file that may be left behind.
    Scratch(#[serde(with = "any_path")] PathBuf),
    Step(Step),
    /// Another program is about to write. Its steps follow once it has ended.
    Snapshot(Snapshot),
    SnapshotSettled,
    /// The newest step that was still in effect no longer is.
    Reverted,
    /// Whether any of the repair that began last is in effect.
    End {
        applied: bool,
    },
    Undo,
    /// Nothing is under way.
    Closed,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Header {
    pub format: u32,
    pub command: String,
    pub started: Timestamp,
    #[serde(with = "any_path")]
    pub home: PathBuf,
    #[serde(with = "any_path")]
    pub state: PathBuf,
}

#[derive(Debug, Default)]
pub struct Progress {
    pub header: Option<Header>,
    /// The steps in effect, oldest first. The last may not have been made.
    pub steps: Vec<Step>,
    pub applied: Vec<String>,
    /// The repair under way, and how many steps came before it.
    pub open: Option<(Vec<String>, usize)>,
    pub snapshot: Option<Snapshot>,
    pub scratch: Vec<PathBuf>,
    pub undoing: bool,
    pub closed: bool,
}

impl Progress {
    pub fn advance(&mut self, record: Record) {
        self.closed = matches!(record, Record::Closed);
        match record {
            Record::Header(header) => self.header = Some(header),
            Record::Plan(_) => {}
            Record::Begin(repairs) => self.open = Some((repairs, self.steps.len())),
            Record::Scratch(path) => self.scratch.push(path),
            Record::Step(step) => self.steps.push(step),
            Record::Snapshot(snapshot) => self.snapshot = Some(snapshot),
            Record::SnapshotSettled => self.snapshot = None,
            Record::Reverted => _ = self.steps.pop(),
            Record::End { applied } => {
                self.applied.extend(self.open.take().filter(|_| applied).into_iter().flat_map(|open| open.0))
            }
            Record::Undo => self.undoing = true,
            Record::Closed => self.scratch.clear(),
        }
    }

    pub fn is_undone(&self) -> bool {
        self.closed && self.undoing && self.steps.is_empty()
    }

    /// Reads a run's journal, and gives the length of its whole lines: a kill may have cut the last one short.
    pub fn read(run: &Path, paths: &Paths) -> Result<(Self, u64), Error> {
        let path = run.join(FILE);
        let unusable = |why: String| Error::Journal { path: path.clone(), why };
        let bytes = files::read(&path, 1024 * MIB).optional()?.unwrap_or_default();
        let (mut progress, mut length) = (Self::default(), 0);
        for line in bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            progress.advance(serde_json::from_slice(line).map_err(|error| unusable(error.to_string()))?);
            length += line.len() as u64;
            if progress.header.as_ref().is_some_and(|header| header.format > FORMAT) {
                return Err(unusable("a newer clawdoctor wrote it".to_owned()));
            }
        }
        progress.rebase(paths);
        Ok((progress, length))
    }

    /// The install may have been copied or mounted elsewhere since. Undo must change this one, not the original.
    fn rebase(&mut self, paths: &Paths) {
        let Some(Header { home, state, .. }) = &self.header else { return };
        let mut roots =
            vec![(state.clone(), files::resolve(&paths.state)), (home.clone(), files::resolve(&paths.home))];
        if self.steps.iter().any(|step| matches!(step, Step::Move { from, .. } if from == state)) {
            roots.remove(0);
        }
        if roots.iter().all(|(then, now)| then == now) {
            return;
        }
        let snapshot = self.snapshot.iter_mut().flat_map(Snapshot::paths_mut);
        for path in self.steps.iter_mut().flat_map(Step::paths_mut).chain(&mut self.scratch).chain(snapshot) {
            if let Some(moved) = roots.iter().find_map(|(then, now)| rebased(path, then, now)) {
                *path = moved;
            }
        }
    }
}

/// Where `path` is once `from` has moved to `to`, if it lay inside.
pub fn rebased(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(to.components().chain(path.strip_prefix(from).ok()?.components()).collect())
}

/// Stores a path as text where it is UTF-8, and as its raw units where it is not.
pub mod any_path {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        match path.to_str() {
            Some(text) => text.serialize(serializer),
            None => path.as_os_str().serialize(serializer),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Stored {
            Text(String),
            Raw(OsString),
        }
        Ok(match Stored::deserialize(deserializer)? {
            Stored::Text(text) => text.into(),
            Stored::Raw(raw) => raw.into(),
        })
    }
}
