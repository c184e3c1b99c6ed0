//! Clearing up after a run that was cut short.

use std::time::Duration;

use openclaw::paths::Paths;
use openclaw::{Install, files};

use super::disk;
use super::error::{At, Error};
use super::history::{self, RunId};
use super::journal::Journal;
use super::lock::Lock;
use super::reach::Reach;
use super::record::{Progress, Record};
use super::revert::Authority;
use super::step::Step;
use super::undo::{newer_logs, open_database};

/// Clears up after runs that were killed, reads the install again, and names them. One that still runs is left to itself.
///
/// Due before planning anything that will be applied, or the plan would count on what is about to be rolled back.
pub fn recover(install: &mut Install) -> Result<Vec<RunId>, Error> {
    if history::interrupted(&install.paths).is_empty() {
        return Ok(Vec::new());
    }
    let recovered = match Lock::take(&install.paths, Duration::ZERO) {
        Err(Error::Busy) => return Ok(Vec::new()),
        lock => recover_under(&install.paths, &lock?)?,
    };
    *install = install.reopen();
    Ok(recovered)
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
        // What OpenClaw wrote may be in use by now, and so may a database that we wrote.
        let half_made = steps.get(keep..).unwrap_or_default();
        let is_in_use = handed_off || open_database(half_made).is_some() || !newer_logs(half_made).is_empty();
        // Commands are only run for someone who asks.
        let last_command = steps.iter().rposition(|step| matches!(step, Step::Ran { .. }));
        let limit = if is_in_use { steps.len() } else { last_command.map_or(0, |position| position + 1) };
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
pub(super) fn clear_up(journal: &mut Journal, reach: Reach) -> Result<(), Error> {
    let name = journal.scratch_name();
    for scratch in
        journal.progress.scratch.iter().filter(|scratch| scratch.ends_with(&name) && files::occupied(scratch))
    {
        reach.through_links(scratch)?;
        disk::remove_file(scratch).at(scratch)?;
    }
    journal.settle_snapshot()
}
