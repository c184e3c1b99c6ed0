//! Applying a plan.

use std::fs;
use std::io::{self, ErrorKind, Write as _};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use openclaw::access::{self, Access, PRIVATE_DIR};
use openclaw::files;
use openclaw::paths::Paths;

use super::error::{At, Error};
use super::journal::{Journal, Lock};
use super::reach::Reach;
use super::record::Record;
use super::revert::Authority;
use super::step::{Entry, Hash, Step};
use super::{RunId, disk, undo};
use crate::{Action, Content, Plan, Replaces, Unit, Write};

/// One entry of the history. It may take several plans; `undo` takes them all back.
#[derive(Debug)]
pub struct Run {
    journal: Journal,
    reach: Reach,
    /// Whether the steps of the repair under way are journalled.
    reversible: bool,
    /// Files that the repair under way has created, and that may not be on the disk yet.
    unsynced: Vec<PathBuf>,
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
        undo::recover_under(paths, &lock)?;
        let mut journal = Journal::create(paths, command, &lock)?;
        unlocked.into_iter().try_for_each(|step| journal.append(Record::Step(step)))?;
        Ok(Self { journal, reach: Reach::new(paths), reversible: true, unsynced: Vec::new(), _lock: lock })
    }

    /// Applies each unit whole or not at all, and goes on after one that fails. `starting` is told of each action.
    pub fn apply(&mut self, plan: &Plan, mut starting: impl FnMut(&Action)) -> Vec<Outcome> {
        let units = plan.units();
        let prepared = self.prepare(&units).map_err(Arc::new);
        let apply = |unit| {
            let result = prepared.clone().and_then(|()| self.apply_unit(&unit, &mut starting).map_err(Arc::new));
            Outcome { unit, result }
        };
        units.into_iter().map(apply).collect()
    }

    /// The run's id, unless it changed nothing.
    pub fn finish(self) -> Option<RunId> {
        self.journal.close()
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
        let actions = unit.actions.as_ref().map_err(|error| Error::Config(error.clone()))?;
        let earlier = self.journal.progress.steps.len();
        self.reversible = unit.is_reversible();
        self.unsynced.clear();
        self.journal.append(Record::Begin(unit.repairs.iter().map(|repair| repair.summary.clone()).collect()))?;
        let result = actions.iter().try_for_each(|action| {
            starting(action);
            self.perform(action)
        });
        let applied = result.is_ok() || self.journal.unwind(earlier, Authority::Ours).is_err();
        self.journal.note(Record::End { applied });
        result
    }

    fn perform(&mut self, action: &Action) -> Result<(), Error> {
        match action {
            Action::Write(write) => self.write(write),
            Action::Remove { path, was } => self.remove(&self.entry_path(path)?, was),
            Action::Move { from, to } => self.relocate(&self.entry_path(from)?, &self.entry_path(to)?),
            Action::CreateDir { path } => self.create_dirs(&self.target_path(path)?),
            Action::Symlink { path, target } => {
                let path = self.entry_path(path)?;
                self.make_way(&path)?;
                self.log(Step::Replace {
                    path: path.clone(),
                    before: Entry::Nothing,
                    after: Entry::Link(target.clone()),
                })?;
                disk::symlink(target, &path).at(&path)
            }
            Action::Chmod { path, mode } => {
                let path = self.target_path(path)?;
                let before = Access::of(&path.metadata().at(&path)?).mode;
                self.log(Step::Chmod { path: path.clone(), before, after: *mode })?;
                disk::chmod(&path, *mode).at(&path)
            }
            Action::Run { command, inverse } => {
                // The inverse comes first: a stop can take minutes, and its effect outlives a kill of ours.
                inverse.iter().try_for_each(|inverse| self.log(Step::Ran { inverse: inverse.clone() }))?;
                let ran = command.iter().try_for_each(|command| command.run().map(drop));
                if ran.is_err() && inverse.is_some() && self.reversible {
                    self.journal.note(Record::Reverted);
                }
                Ok(ran?)
            }
            Action::HandOff(hand_off) => {
                hand_off.watched.iter().chain(&hand_off.kept).try_for_each(|path| self.reach.through_links(path))?;
                self.journal.hand_off(hand_off)
            }
            Action::Task(task) => {
                (task.work)().map_err(Error::Task)?.iter().try_for_each(|action| self.perform(action))
            }
            Action::EditConfig(_) | Action::RewriteConfig { .. } => {
                Err(Error::Task("a task cannot edit the config".into()))
            }
        }
    }

    fn log(&mut self, step: Step) -> Result<(), Error> {
        if self.reversible { self.journal.append(Record::Step(step)) } else { Ok(()) }
    }

    /// Where `path` leads.
    fn target_path(&self, path: &Path) -> Result<PathBuf, Error> {
        self.reach.through_links(path).map(|()| files::resolve(path))
    }

    /// Where the name `path` itself is, be it a link.
    fn entry_path(&self, path: &Path) -> Result<PathBuf, Error> {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { return self.target_path(path) };
        Ok(self.target_path(folder)?.join(name))
    }

    fn create_dirs(&mut self, path: &Path) -> Result<(), Error> {
        if path.is_dir() {
            return Ok(());
        }
        self.make_way(path)?;
        let access = disk::fresh(path, PRIVATE_DIR);
        self.log(Step::Replace { path: path.to_owned(), before: Entry::Nothing, after: Entry::Dir(access) })?;
        disk::create_dir(path, access).at(path)
    }

    /// Sees that `path` is free and that its folder exists.
    fn make_way(&mut self, path: &Path) -> Result<(), Error> {
        if files::occupied(path) {
            return Err(io::Error::from(ErrorKind::AlreadyExists)).at(path);
        }
        path.parent().map_or(Ok(()), |folder| self.create_dirs(folder))
    }

    /// What is at `path`, kept in the journal, provided that it is what the planner saw.
    fn expect(&self, path: &Path, was: &Replaces) -> Result<Entry, Error> {
        let entry = if self.reversible { self.journal.preserve(path)? } else { Entry::at(path)? };
        match (was, &entry) {
            (Replaces::Anything, _) | (Replaces::Nothing, Entry::Nothing) => Ok(entry),
            (Replaces::Bytes(bytes), Entry::File { hash, .. }) if *hash == Hash::of(bytes) => Ok(entry),
            _ => Err(Error::Changed(path.to_owned())),
        }
    }

    fn write(&mut self, Write { path, content, was, mode }: &Write) -> Result<(), Error> {
        let path = self.target_path(path)?;
        let before = self.expect(&path, was)?;
        path.parent().map_or(Ok(()), |folder| self.create_dirs(folder))?;
        let access = if let Entry::File { access, .. } = before { access } else { disk::fresh(&path, *mode) };
        let (reversible, is_new) = (self.reversible, before == Entry::Nothing);
        self.journal.replace_file(
            &path,
            |file, scratch| match content {
                Content::Text(bytes) | Content::Opaque(bytes) => file.write_all(bytes).at(&path),
                Content::CopyOf(source) => io::copy(&mut files::open(source)?, file).map(drop).at(&path),
                Content::Produced(produce) => produce(file, scratch).map_err(Error::Task),
            },
            |journal, file, scratch| {
                let after = Entry::File { hash: Hash::of_file(scratch)?, access };
                disk::set_access(file, access).at(&path)?;
                if reversible {
                    journal.append(Record::Step(Step::Replace {
                        path: path.clone(),
                        before: before.clone(),
                        after,
                    }))?;
                }
                if !is_new {
                    file.sync_data().at(&path)?;
                    sync_all(&mut self.unsynced, journal)?;
                }
                // The last look, now that everything slow is done.
                if Entry::at(&path)?.matches(&before) {
                    return Ok(());
                }
                if reversible {
                    journal.note(Record::Reverted);
                }
                Err(Error::Changed(path.clone()))
            },
        )?;
        self.unsynced.extend(is_new.then_some(path));
        Ok(())
    }

    fn remove(&mut self, path: &Path, was: &Replaces) -> Result<(), Error> {
        let before = self.expect(path, was)?;
        let is_dir = matches!(before, Entry::Dir(_));
        self.log(Step::Replace { path: path.to_owned(), before: before.clone(), after: Entry::Nothing })?;
        if is_dir {
            return fs::remove_dir(path).at(path);
        }
        sync_all(&mut self.unsynced, &self.journal)?;
        // The last look, now that everything slow is done.
        if !Entry::at(path)?.matches(&before) {
            if self.reversible {
                self.journal.note(Record::Reverted);
            }
            return Err(Error::Changed(path.to_owned()));
        }
        disk::remove_file(path).at(path)
    }

    fn relocate(&mut self, from: &Path, to: &Path) -> Result<(), Error> {
        if !files::occupied(from) || files::occupied(to) {
            return Err(Error::Changed(if files::occupied(to) { to } else { from }.to_owned()));
        }
        self.make_way(to)?;
        self.log(Step::Move { from: from.to_owned(), to: to.to_owned() })?;
        match self.journal.rename(from, to) {
            Err(Error::Io { error, .. }) if error.kind() == ErrorKind::CrossesDevices => {
                if self.reversible {
                    self.journal.append(Record::Reverted)?;
                }
                self.carry(from, to)
            }
            other => other,
        }
    }

    /// Moves between two mounts, as containers have them, by copying and removing.
    fn carry(&mut self, from: &Path, to: &Path) -> Result<(), Error> {
        let (path, was) = (to.to_owned(), Replaces::Nothing);
        match Entry::at(from)? {
            Entry::File { access, .. } => {
                self.write(&Write { path, content: Content::CopyOf(from.to_owned()), was, mode: access.mode })?
            }
            Entry::Link(target) => self.perform(&Action::Symlink { path, target })?,
            Entry::Dir(_) | Entry::Nothing => {
                self.create_dirs(to)?;
                for child in files::list(from)? {
                    self.carry(&child, &to.join(child.file_name().unwrap_or_default()))?;
                }
            }
        }
        self.remove(from, &Replaces::Anything)
    }
}

/// Before bytes are given up, their new home and the journal must be safe from a power cut.
fn sync_all(created: &mut Vec<PathBuf>, journal: &Journal) -> Result<(), Error> {
    created.drain(..).filter(|path| path.exists()).try_for_each(|path| disk::sync(&path).at(&path))?;
    journal.sync()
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
