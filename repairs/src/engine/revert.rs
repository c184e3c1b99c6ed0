//! Taking steps back. A failed repair, a recovery and `undo` all go this way.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use openclaw::files;

use super::disk::{self, create_private_dirs};
use super::error::{At, Error};
use super::journal::Journal;
use super::reach::Reach;
use super::record::Record;
use super::step::{Entry, Hash, Standing, Step};

/// On whose word steps are taken back.
#[derive(Debug, Clone, Copy)]
pub enum Authority {
    /// This process made them.
    Ours,
    /// They were read from a journal.
    Recorded(Reach),
    /// The user has seen the objections, and insists.
    Forced,
}

impl Journal {
    /// Takes back the newest steps until `keep` remain. It stops at the first that it cannot: older ones may hold what that needs.
    pub fn unwind(&mut self, keep: usize, authority: Authority) -> Result<(), Error> {
        while let Some(step) = self.progress.steps.get(keep..).and_then(<[Step]>::last).cloned() {
            self.revert(&step, authority)?;
            self.note(Record::Reverted);
        }
        Ok(())
    }

    pub fn revert(&mut self, step: &Step, authority: Authority) -> Result<(), Error> {
        let reach = if let Authority::Recorded(reach) = authority { reach } else { Reach(None) };
        match (step.standing()?, step) {
            (Standing::NotMade, _) => return Ok(()),
            (Standing::Made, _) => reach.recorded(step)?,
            _ if !matches!(authority, Authority::Forced) => {
                return Err(Error::EditedSince(step.paths().into_iter().take(1).map(Path::to_owned).collect()));
            }
            (_, Step::Replace { path, .. } | Step::Move { from: path, .. }) => self.set_aside(path)?,
            (_, Step::Chmod { .. } | Step::Ran { .. }) => {}
        }
        match step {
            Step::Replace { path, before, .. } => self.restore(path, before),
            Step::Move { from, to } => {
                from.parent().map_or(Ok(()), create_private_dirs).and_then(|()| self.rename(to, from))
            }
            Step::Chmod { path, before, .. } => disk::chmod(path, *before).at(path),
            Step::Ran { inverse } => {
                let user = reach.0.or(inverse.user);
                Ok(openclaw::process::Command { user, ..inverse.clone() }.run().map(drop)?)
            }
        }
    }

    fn restore(&mut self, path: &Path, before: &Entry) -> Result<(), Error> {
        let is_dir = path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
        match is_dir.then(|| fs::remove_dir(path)) {
            // A folder that we created and others have filled since is theirs now.
            Some(Err(error)) if error.kind() == ErrorKind::DirectoryNotEmpty && *before == Entry::Nothing => {
                return Ok(());
            }
            removed => removed.unwrap_or(Ok(())).at(path)?,
        }
        path.parent().filter(|_| *before != Entry::Nothing).map_or(Ok(()), create_private_dirs)?;
        match before {
            Entry::Nothing => disk::remove_file(path).at(path),
            Entry::Dir(access) => disk::remove_file(path).and_then(|()| disk::create_dir(path, *access)).at(path),
            Entry::Link(target) => disk::remove_file(path).and_then(|()| disk::symlink(target, path)).at(path),
            Entry::File { hash, access } => {
                let original = self.original(hash);
                let mut scratch = self.scratch_beside(path)?;
                if Hash::of_copy(files::open(&original)?, &mut scratch.file).at(path)? != *hash {
                    return Err(Error::Journal { path: original, why: "this copy is damaged".to_owned() });
                }
                disk::set_access(&scratch.file, *access).and_then(|()| scratch.file.sync_data()).at(path)?;
                scratch.put_at(path).at(path)
            }
        }
    }

    /// Where a forced undo keeps what it would have overwritten.
    pub fn displaced(&self) -> PathBuf {
        self.folder.join("displaced")
    }

    /// Keeps what is at `path` now. A file stays in place until it is replaced, so that it is never missing.
    pub fn set_aside(&mut self, path: &Path) -> Result<(), Error> {
        let Ok(metadata) = path.symlink_metadata() else { return Ok(()) };
        create_private_dirs(&self.displaced())?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut names = (1_u32..).map(|number| self.displaced().join(format!("{number}-{name}")));
        let copy = names.find(|copy| !files::occupied(copy)).unwrap_or_default();
        if !metadata.is_file() {
            return self.rename(path, &copy);
        }
        let (mut from, mut to) = (files::open(path)?, disk::create_file(&copy).at(&copy)?);
        io::copy(&mut from, &mut to).and_then(|_| to.sync_data()).at(&copy)
    }
}
