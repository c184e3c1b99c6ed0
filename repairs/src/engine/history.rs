//! The runs in the journal. Only reads.

use std::fmt;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use openclaw::files;
use openclaw::paths::Paths;
use serde::Serialize;

use super::Error;
use super::journal::ORIGINALS;
use super::lock::Lock;
use super::record::{self, Progress};
use super::step::{Entry, Step};

/// Such as `20270102-085454-3f2a`: the time in UTC, so that runs sort by name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "String")]
pub struct RunId {
    second: String,
    fraction: u16,
}

impl RunId {
    /// An id that sorts after `newest`, even if the clock was set back.
    pub(super) fn after(newest: Option<&Self>, now: Timestamp) -> Self {
        let second = now.strftime("%Y%m%d-%H%M%S").to_string();
        let id = Self { second, fraction: (now.subsec_microsecond() / 20) as u16 };
        match newest {
            Some(newest) if *newest >= id => Self { fraction: newest.fraction.saturating_add(1), ..newest.clone() },
            _ => id,
        }
    }

    fn parse(name: &str) -> Option<Self> {
        let (second, fraction) = name.rsplit_once('-')?;
        let id = Self { second: second.to_owned(), fraction: u16::from_str_radix(fraction, 16).ok()? };
        (second.len() == 15 && id.to_string() == name).then_some(id)
    }

    pub fn folder(&self, paths: &Paths) -> PathBuf {
        folder(paths).join(self.to_string())
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{:04x}", self.second, self.fraction)
    }
}

impl From<RunId> for String {
    fn from(id: RunId) -> Self {
        id.to_string()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RunState {
    Applied,
    Undone,
    Interrupted,
    Unreadable,
}

#[derive(Debug, Serialize)]
pub struct PastRun {
    pub run: RunId,
    pub state: RunState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    pub repairs: Vec<String>,
}

pub(super) fn folder(paths: &Paths) -> PathBuf {
    paths.clawdoctor().join("runs")
}

/// Oldest first.
pub(super) fn ids(paths: &Paths) -> Result<Vec<RunId>, Error> {
    ids_in(&folder(paths))
}

pub(super) fn ids_in(runs: &Path) -> Result<Vec<RunId>, Error> {
    Ok(files::list(runs)?.iter().filter_map(|run| RunId::parse(run.file_name()?.to_str()?)).collect())
}

/// Each run with what its journal adds up to, newest first. A journal is read when it is reached.
pub(super) fn journals(paths: &Paths) -> Result<impl Iterator<Item = (RunId, Result<Progress, Error>)>, Error> {
    Ok(ids(paths)?.into_iter().rev().map(|run| {
        let progress = Progress::read(&run.folder(paths), paths).map(|(progress, _)| progress);
        (run, progress)
    }))
}

/// Newest first.
pub fn history(paths: &Paths) -> Result<Vec<PastRun>, Error> {
    let past = |(run, progress): (RunId, Result<Progress, Error>)| {
        let state = match &progress {
            Err(_) => RunState::Unreadable,
            Ok(Progress { closed: false, .. }) => RunState::Interrupted,
            Ok(progress) if progress.is_undone() => RunState::Undone,
            Ok(_) => RunState::Applied,
        };
        let Progress { header, applied, .. } = progress.unwrap_or_default();
        let (started, command) = header.map(|header| (header.started, header.command)).unzip();
        PastRun { run, state, started, command, repairs: applied }
    };
    Ok(journals(paths)?.map(past).collect())
}

/// The runs that were cut short, newest first. While a run is going there are none, since it clears them up first.
pub fn interrupted(paths: &Paths) -> Vec<RunId> {
    let runs = unfinished(paths);
    if runs.is_empty() || Lock::is_held(paths) { Vec::new() } else { runs }
}

/// It reads only the last bytes of each journal.
pub(super) fn unfinished(paths: &Paths) -> Vec<RunId> {
    const LAST_LINE: &[u8; 9] = b"\"closed\"\n";
    let is_closed = |run: &RunId| {
        let mut file = files::open(&run.folder(paths).join(record::FILE)).ok()?;
        let mut last = [0; LAST_LINE.len()];
        file.seek(SeekFrom::End(-(last.len() as i64))).and_then(|_| file.read_exact(&mut last)).ok()?;
        Some(last == *LAST_LINE)
    };
    ids(paths).unwrap_or_default().into_iter().rev().filter(|run| is_closed(run) != Some(true)).collect()
}

/// The journal's copies of what `file` held before a run changed it, newest first.
pub fn originals(paths: &Paths, file: &Path) -> Vec<PathBuf> {
    let file = files::resolve(file);
    let in_run = |(run, progress): (RunId, Result<Progress, Error>)| {
        progress.ok()?.steps.iter().find_map(|step| match step {
            Step::Replace { path, before: Entry::File { hash, .. }, .. } if *path == file => {
                Some(run.folder(paths).join(ORIGINALS).join(hash.file_name()))
            }
            _ => None,
        })
    };
    journals(paths).into_iter().flatten().filter_map(in_run).collect()
}
