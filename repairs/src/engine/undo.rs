//! Taking back a whole run, and clearing up after one that was cut short.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use openclaw::files;
use openclaw::paths::Paths;
use openclaw::sqlite::{self, Sidecar};

use super::disk;
use super::error::{At, Error};
use super::history::{self, RunId};
use super::journal::Journal;
use super::lock::Lock;
use super::reach::Reach;
use super::record::{Progress, Record};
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
    if let Some(database) = databases(&steps).find(|database| sqlite::holder(database).is_some()) {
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

/// Write-ahead logs that a database has grown since the run. SQLite would replay them into the restored file.
fn newer_logs(steps: &[Step]) -> Vec<PathBuf> {
    let journalled = LazyCell::new(|| steps.iter().flat_map(Step::paths).collect::<HashSet<_>>());
    let is_newer = |log: &PathBuf| !journalled.contains(log.as_path()) && log.metadata().is_ok_and(|log| log.len() > 0);
    databases(steps).map(|database| Sidecar::Wal.of(database)).filter(is_newer).collect()
}

/// Clears up after runs that were killed, and names them. One that is still running is left to itself.
pub fn recover(paths: &Paths) -> Result<Vec<RunId>, Error> {
    if history::interrupted(paths).is_empty() {
        return Ok(Vec::new());
    }
    match Lock::take(paths, Duration::ZERO) {
        Err(Error::Busy) => Ok(Vec::new()),
        lock => recover_under(paths, &lock?),
    }
}

/// The repair that was under way is rolled back, and those before it stay. An undo that was under way is finished.
pub(super) fn recover_under(paths: &Paths, lock: &Lock) -> Result<Vec<RunId>, Error> {
    let (reach, mut recovered) = (Reach::new(paths), Vec::new());
    for run in history::unfinished(paths) {
        let mut journal = match Journal::reopen(paths, run.clone(), lock) {
            // `history` shows a damaged journal. It must not stand in the way of every later repair.
            Err(Error::Journal { .. }) => continue,
            other => other?,
        };
        let handed_off = journal.progress.snapshot.is_some();
        clear_up(&mut journal, reach)?;
        let Progress { steps, open, undoing, .. } = &journal.progress;
        let keep = open.as_ref().map_or(steps.len(), |(_, earlier)| *earlier);
        let keep = if *undoing { 0 } else { keep };
        // Commands are only run for someone who asks, and what OpenClaw wrote may be in use by now.
        let last_command = steps.iter().rposition(|step| matches!(step, Step::Ran { .. }));
        let limit = if handed_off { steps.len() } else { last_command.map_or(0, |position| position + 1) };
        match journal.unwind(keep.max(limit), Authority::Recorded(reach)) {
            Ok(()) | Err(Error::EditedSince(_) | Error::NotTheirs(_)) => {}
            Err(error) => return Err(error),
        }
        journal.note(Record::End { applied: journal.progress.steps.len() > keep });
        journal.close();
        recovered.push(run);
    }
    Ok(recovered)
}

/// Removes temporary files, and journals what a program that we had started has done.
fn clear_up(journal: &mut Journal, reach: Reach) -> Result<(), Error> {
    let name = journal.scratch_name();
    for scratch in
        journal.progress.scratch.iter().filter(|scratch| scratch.ends_with(&name) && files::occupied(scratch))
    {
        reach.through_links(scratch)?;
        disk::remove_file(scratch).at(scratch)?;
    }
    journal.settle_snapshot()
}
