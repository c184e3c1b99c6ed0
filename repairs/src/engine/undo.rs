//! Taking back a whole run.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use openclaw::paths::Paths;
use openclaw::sqlite::{self, Sidecar};

use super::disk;
use super::error::{At, Error};
use super::history::{self, RunId};
use super::journal::Journal;
use super::lock::Lock;
use super::reach::Reach;
use super::record::{Progress, Record};
use super::recover::clear_up;
use super::revert::Authority;
use super::step::{Standing, Step};

/// A run that can be undone, read without changing anything.
#[derive(Debug)]
pub struct Undo {
    pub run: RunId,
    pub repairs: Vec<String>,
    steps: Vec<Step>,
}

#[derive(Debug)]
pub struct Undone {
    /// The folder that holds the later edits which a forced undo replaced.
    pub displaced: Option<PathBuf>,
}

impl Undo {
    /// The named run, else the newest that is still in effect.
    pub fn find(paths: &Paths, name: Option<&str>) -> Result<Self, Error> {
        let is_undone = |progress: &Result<Progress, _>| progress.as_ref().is_ok_and(Progress::is_undone);
        let mut runs = history::journals(paths)?;
        let (run, progress) = match name {
            Some(name) => runs.find(|(run, _)| run.to_string() == name).ok_or(Error::NoSuchRun(name.to_owned()))?,
            None => runs.find(|(_, progress)| !is_undone(progress)).ok_or(Error::NothingToUndo)?,
        };
        if is_undone(&progress) {
            return Err(Error::AlreadyUndone(run));
        }
        let Progress { steps, applied, .. } = progress?;
        Ok(Self { run, repairs: applied, steps })
    }

    /// What undoing it does, in order.
    pub fn actions(&self) -> Vec<String> {
        self.steps.iter().rev().map(Step::to_string).collect()
    }

    /// Fails if a file was edited after the run.
    pub fn require_unedited(&self) -> Result<(), Error> {
        require_unedited(&self.steps)
    }

    /// Changes nothing if a file was edited since, unless `force`d.
    pub fn apply(&self, paths: &Paths, force: bool) -> Result<Undone, Error> {
        let lock = Lock::take(paths, Lock::PATIENCE)?;
        let mut journal = Journal::reopen(paths, self.run.clone(), &lock)?;
        let reach = Reach::new(paths);
        let undone = clear_up(&mut journal, reach).and_then(|()| undo(&mut journal, reach, force));
        let displaced = Some(journal.displaced()).filter(|folder| folder.exists());
        journal.close();
        undone.map(|()| Undone { displaced })
    }
}

fn undo(journal: &mut Journal, reach: Reach, force: bool) -> Result<(), Error> {
    let steps = journal.progress.steps.clone();
    if let Some(database) = open_database(&steps) {
        return Err(Error::InUse(database.to_owned()));
    }
    if !force {
        require_unedited(&steps)?;
        steps.iter().try_for_each(|step| reach.recorded(step))?;
    }
    journal.append(Record::Undo)?;
    for log in newer_logs(&steps) {
        journal.set_aside(&log)?;
        disk::remove_file(&log).at(&log)?;
    }
    journal.unwind(0, if force { Authority::Forced } else { Authority::Recorded(reach) })
}

/// Names the paths at which undoing `steps` would overwrite something newer.
fn require_unedited(steps: &[Step]) -> Result<(), Error> {
    let (mut touched_later, mut edited) = (HashSet::new(), newer_logs(steps));
    for step in steps.iter().rev() {
        let paths = step.paths();
        // Such a path is only as this step left it once the later step is undone; it is looked at then.
        let is_covered = paths.iter().flat_map(|path| path.ancestors()).any(|path| touched_later.contains(path));
        if !is_covered && step.standing()? == Standing::EditedSince {
            edited.extend(paths.first().map(|path| path.to_path_buf()));
        }
        if !matches!(step, Step::Chmod { .. }) {
            touched_later.extend(paths);
        }
    }
    if edited.is_empty() { Ok(()) } else { Err(Error::EditedSince(edited)) }
}

fn databases(steps: &[Step]) -> impl Iterator<Item = &Path> {
    let changed = steps.iter().filter(|step| !matches!(step, Step::Chmod { .. })).flat_map(Step::paths);
    changed.filter(|path| path.extension().is_some_and(|extension| extension == "sqlite" || extension == "db"))
}

pub(super) fn open_database(steps: &[Step]) -> Option<&Path> {
    databases(steps).find(|database| sqlite::holder(database).is_some())
}

/// Write-ahead logs that a database has grown since the run. SQLite would replay them into the restored file.
pub(super) fn newer_logs(steps: &[Step]) -> Vec<PathBuf> {
    let journalled = LazyCell::new(|| steps.iter().flat_map(Step::paths).collect::<HashSet<_>>());
    let is_newer = |log: &PathBuf| !journalled.contains(log.as_path()) && log.metadata().is_ok_and(|log| log.len() > 0);
    databases(steps).map(|database| Sidecar::Wal.of(database)).filter(is_newer).collect()
}
