//! Carrying out the actions of one repair, each as steps that are journalled before they are made.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write as _};
use std::path::{Path, PathBuf};

use openclaw::access::{Access, PRIVATE_DIR};
use openclaw::files;
use openclaw::process::Command;

use super::disk::{self, Scratch};
use super::error::{At, Error};
use super::journal::Journal;
use super::places::Places;
use super::record::Record;
use super::step::{Entry, Hash, Step};
use crate::{Action, Content, Replaces, Write};

pub struct Performer<'run> {
    journal: &'run mut Journal,
    places: &'run mut Places,
    /// Whether the steps are journalled.
    reversible: bool,
    /// New files that may not be on the disk yet.
    unsynced: Vec<PathBuf>,
}

impl<'run> Performer<'run> {
    pub fn new(journal: &'run mut Journal, places: &'run mut Places, reversible: bool) -> Self {
        Self { journal, places, reversible, unsynced: Vec::new() }
    }

    pub fn perform(&mut self, action: &Action) -> Result<(), Error> {
        match action {
            Action::Write(write) => self.write(write),
            Action::Remove { path, was } => self.remove(path, was),
            Action::Move { from, to } => self.relocate(from, to),
            Action::CreateDir { path } => self.places.target(path).and_then(|path| self.create_dirs(&path)),
            Action::Symlink { path, target } => self.link(path, target),
            Action::Chmod { path, mode } => self.chmod(path, *mode),
            Action::Run { command, inverse } => self.run(command.as_ref(), inverse.as_ref()),
            Action::HandOff(hand_off) => {
                hand_off
                    .watched
                    .iter()
                    .chain(&hand_off.kept)
                    .try_for_each(|path| self.places.target(path).map(drop))?;
                self.places.forget();
                self.journal.hand_off(hand_off)
            }
            Action::Task(task) => {
                self.places.forget();
                (task.work)().map_err(Error::Task)?.iter().try_for_each(|action| self.perform(action))
            }
            Action::EditConfig(_) | Action::RewriteConfig { .. } => {
                Err(Error::Task("a task cannot edit the config".into()))
            }
        }
    }

    fn write(&mut self, Write { path, content, was, mode }: &Write) -> Result<(), Error> {
        let path = self.places.target(path)?;
        let before = self.expect(&path, was)?;
        self.create_dirs_above(&path)?;
        let access = if let Entry::File { access, .. } = before { access } else { disk::fresh(&path, *mode) };

        let mut scratch = self.journal.scratch_beside(&path)?;
        let after = Entry::File { hash: fill(&mut scratch, content, &path)?, access };
        disk::set_access(&scratch.file, access).at(&path)?;
        self.log(Step::Replace { path: path.clone(), before: before.clone(), after })?;
        if before == Entry::Nothing {
            self.unsynced.push(path.clone());
        } else {
            scratch.file.sync_data().at(&path)?;
            self.sync()?;
        }
        self.look_once_more(&path, &before)?;
        scratch.put_at(&path).at(&path)
    }

    fn remove(&mut self, path: &Path, was: &Replaces) -> Result<(), Error> {
        let path = self.places.entry(path)?;
        let before = self.expect(&path, was)?;
        self.log(Step::Replace { path: path.clone(), before: before.clone(), after: Entry::Nothing })?;
        match before {
            Entry::Dir(_) => return fs::remove_dir(&path).at(&path),
            Entry::Link(_) => self.places.forget(),
            Entry::File { .. } | Entry::Nothing => {}
        }
        self.sync()?;
        self.look_once_more(&path, &before)?;
        disk::remove_file(&path).at(&path)
    }

    fn relocate(&mut self, from: &Path, to: &Path) -> Result<(), Error> {
        let (from, to) = (self.places.entry(from)?, self.places.entry(to)?);
        let Ok(moving) = from.symlink_metadata() else { return Err(Error::Changed(from)) };
        if files::occupied(&to) {
            return Err(Error::Changed(to));
        }
        if !moving.is_file() {
            self.places.forget();
        }
        self.create_dirs_above(&to)?;
        self.log(Step::Move { from: from.clone(), to: to.clone() })?;
        match self.journal.rename(&from, &to) {
            Err(Error::Io { error, .. }) if error.kind() == ErrorKind::CrossesDevices => {
                if self.reversible {
                    self.journal.append(Record::Reverted)?;
                }
                self.carry(&from, &to)
            }
            other => other,
        }
    }

    /// Moves between two mounts, as containers have them, by copying and removing.
    fn carry(&mut self, from: &Path, to: &Path) -> Result<(), Error> {
        let moving = Entry::at(from)?;
        match &moving {
            Entry::File { access, .. } => {
                let content = Content::CopyOf(from.to_owned());
                self.write(&Write { path: to.to_owned(), content, was: Replaces::Nothing, mode: access.mode })?;
            }
            Entry::Link(target) => self.link(to, target)?,
            Entry::Dir(_) | Entry::Nothing => {
                self.create_dirs(to)?;
                for child in files::list(from)? {
                    self.carry(&child, &to.join(child.file_name().unwrap_or_default()))?;
                }
            }
        }
        // What was appended during the copy would be missing from it.
        if !Entry::at(from)?.matches(&moving) {
            return Err(Error::Changed(from.to_owned()));
        }
        self.remove(from, &Replaces::Anything)
    }

    fn link(&mut self, path: &Path, target: &Path) -> Result<(), Error> {
        let path = self.places.entry(path)?;
        self.places.forget();
        self.make_way(&path)?;
        self.log(Step::Replace { path: path.clone(), before: Entry::Nothing, after: Entry::Link(target.to_owned()) })?;
        disk::symlink(target, &path).at(&path)
    }

    fn chmod(&mut self, path: &Path, mode: u32) -> Result<(), Error> {
        let path = self.places.target(path)?;
        let before = Access::of(&path.metadata().at(&path)?).mode;
        self.log(Step::Chmod { path: path.clone(), before, after: mode })?;
        disk::chmod(&path, mode).at(&path)
    }

    /// The inverse is journalled first: a stop can take minutes, and its effect outlives a kill of ours.
    fn run(&mut self, command: Option<&Command>, inverse: Option<&Command>) -> Result<(), Error> {
        if let Some(inverse) = inverse {
            self.log(Step::Ran { inverse: inverse.clone() })?;
        }
        self.places.forget();
        let Some(Err(error)) = command.map(Command::run) else { return Ok(()) };
        if inverse.is_some() {
            self.retract();
        }
        Err(error.into())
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

    fn create_dirs_above(&mut self, path: &Path) -> Result<(), Error> {
        path.parent().map_or(Ok(()), |folder| self.create_dirs(folder))
    }

    /// Sees that `path` is free and that its folder exists.
    fn make_way(&mut self, path: &Path) -> Result<(), Error> {
        if files::occupied(path) {
            return Err(io::Error::from(ErrorKind::AlreadyExists)).at(path);
        }
        self.create_dirs_above(path)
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

    /// Due once everything slow is done, just before the step that was journalled last is made.
    fn look_once_more(&mut self, path: &Path, before: &Entry) -> Result<(), Error> {
        if Entry::at(path)?.matches(before) {
            return Ok(());
        }
        self.retract();
        Err(Error::Changed(path.to_owned()))
    }

    /// Before bytes are given up, their new home and the journal must be safe from a power cut.
    fn sync(&mut self) -> Result<(), Error> {
        self.unsynced.drain(..).filter(|path| path.exists()).try_for_each(|path| disk::sync(&path).at(&path))?;
        self.journal.sync()
    }

    fn log(&mut self, step: Step) -> Result<(), Error> {
        if self.reversible { self.journal.append(Record::Step(step)) } else { Ok(()) }
    }

    /// The step that was journalled last is not made after all.
    fn retract(&mut self) {
        if self.reversible {
            self.journal.note(Record::Reverted);
        }
    }
}

/// Writes what is meant for `path`, and gives its hash.
fn fill(Scratch { file, name }: &mut Scratch, content: &Content, path: &Path) -> Result<Hash, Error> {
    let read_back = |file: &mut File| file.rewind().and_then(|()| Hash::of_reader(file));
    match content {
        Content::Text(bytes) | Content::Opaque(bytes) => file.write_all(bytes).map(|()| Hash::of(bytes)).at(path),
        Content::CopyOf(source) => Hash::of_copy(files::open(source)?, file).at(path),
        Content::Produced(produce) => produce(file, name).map_err(Error::Task).and_then(|()| read_back(file).at(path)),
    }
}
