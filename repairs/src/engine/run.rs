//! Applying a plan.

use std::sync::Arc;

use openclaw::access::{self, Access};
use openclaw::files;
use openclaw::paths::Paths;

use super::error::{At, Error};
use super::journal::Journal;
use super::lock::Lock;
use super::perform::Performer;
use super::places::Places;
use super::reach::Reach;
use super::record::Record;
use super::revert::Authority;
use super::step::{Hash, Step};
use super::{RunId, disk, recover};
use crate::{Action, Plan, Replaces, Unit, Write};

/// One entry of the history. It may take several plans; `undo` takes them all back.
#[derive(Debug)]
pub struct Run {
    journal: Journal,
    places: Places,
    _lock: Lock,
}

#[derive(Debug)]
pub struct Outcome {
    pub unit: Unit,
    /// A unit that failed was rolled back.
    pub result: Result<(), Arc<Error>>,
}

impl Run {
    /// Takes the lock and opens a journal. `command` is what `history` shows.
    pub fn begin(paths: &Paths, command: &str, plan: &Plan) -> Result<Self, Error> {
        let unlocked = unlock_state_folder(paths, plan)?;
        let lock = Lock::take(paths, Lock::PATIENCE)?;
        recover::recover_under(paths, &lock)?;
        let mut journal = Journal::create(paths, command, &lock)?;
        unlocked.into_iter().try_for_each(|step| journal.append(Record::Step(step)))?;
        Ok(Self { journal, places: Places::new(Reach::new(paths)), _lock: lock })
    }

    /// Applies each unit whole or not at all, and goes on after one that fails. `starting` is told of each action.
    pub fn apply(&mut self, plan: &Plan, mut starting: impl FnMut(&Action)) -> Vec<Outcome> {
        let units = plan.units();
        self.places.forget();
        let prepared = self.prepare(&units).map_err(Arc::new);
        let apply = |unit| {
            let result = prepared.clone().and_then(|()| self.apply_unit(&unit, &mut starting).map_err(Arc::new));
            Outcome { unit, result }
        };
        units.into_iter().map(apply).collect()
    }

    /// The run's id, unless it changed nothing.
    pub fn finish(self) -> Option<RunId> {
        if self.is_stalled() { Some(self.journal.id) } else { self.journal.close() }
    }

    /// Journals the whole plan, and the bytes that it means to replace.
    fn prepare(&mut self, units: &[Unit]) -> Result<(), Error> {
        let actions = |unit: &'_ Unit| unit.actions.iter().flatten().map(Action::to_string).collect::<Vec<_>>();
        self.journal.append(Record::Plan(units.iter().flat_map(actions).collect()))?;
        for action in units.iter().filter(|unit| unit.is_reversible()).flat_map(|unit| unit.actions.iter().flatten()) {
            if let Action::Write(Write { was: Replaces::Bytes(bytes), .. })
            | Action::Remove { was: Replaces::Bytes(bytes), .. } = action
            {
                self.journal.keep(&Hash::of(bytes), bytes.as_slice())?;
            }
        }
        Ok(())
    }

    fn apply_unit(&mut self, unit: &Unit, starting: &mut impl FnMut(&Action)) -> Result<(), Error> {
        if self.is_stalled() {
            return Err(Error::Stalled);
        }
        let actions = unit.actions.as_ref().map_err(|error| Error::Config(error.clone()))?;
        let earlier = self.journal.progress.steps.len();
        self.journal.append(Record::Begin(unit.repairs.iter().map(|repair| repair.summary.clone()).collect()))?;
        let mut performer = Performer::new(&mut self.journal, &mut self.places, unit.is_reversible());
        let result = actions.iter().try_for_each(|action| {
            starting(action);
            performer.perform(action)
        });
        if result.is_err() {
            self.places.forget();
        }
        // Of what another program did, only a part may be journalled. Taking back just that would tear its work.
        if self.journal.progress.snapshot.is_some() {
            return result;
        }
        match result.is_err().then(|| self.journal.unwind(earlier, Authority::Ours)) {
            Some(Err(Error::Io { error, .. })) if error.kind() == std::io::ErrorKind::StorageFull => {}
            rollback => self.journal.note(Record::End { applied: !matches!(rollback, Some(Ok(()))) }),
        }
        result
    }

    /// Whether a repair was neither finished nor taken back. The next run then clears up, as it does after a kill.
    fn is_stalled(&self) -> bool {
        self.journal.progress.open.is_some()
    }
}

/// The journal lives in the state folder, so a repair that makes that folder writable has to go before it.
fn unlock_state_folder(paths: &Paths, plan: &Plan) -> Result<Option<Step>, Error> {
    let wanted = plan.actions().find_map(|action| match action {
        Action::Chmod { path, mode } if *path == paths.state && access::writable(path).is_err() => Some(*mode),
        _ => None,
    });
    let Some((after, before)) = wanted.zip(Access::at(&paths.state)) else { return Ok(None) };
    disk::chmod(&paths.state, after).at(&paths.state)?;
    Ok(Some(Step::Chmod { path: files::resolve(&paths.state), before: before.mode, after }))
}
