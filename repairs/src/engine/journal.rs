//! One run's folder, open for writing: its records, and the original bytes of what it replaces.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use openclaw::access::PRIVATE_DIR;
use openclaw::files;
use openclaw::paths::Paths;

use super::error::{At, Error};
use super::history::{self, RunId};
use super::reach::Reach;
use super::record::{self, FORMAT, Header, Progress, Record};
use super::step::{Entry, Hash};
use super::{KEPT_RUNS, disk};

pub const ORIGINALS: &str = "originals";

/// The right to change an install. The system takes it back when the process ends, however it ends.
#[derive(Debug)]
pub struct Lock(#[expect(dead_code, reason = "held, not read")] File);

impl Lock {
    pub const PATIENCE: Duration = Duration::from_secs(10);

    fn path(paths: &Paths) -> PathBuf {
        paths.clawdoctor().join("lock")
    }

    /// Only looks.
    pub fn is_held(paths: &Paths) -> bool {
        files::open(&Self::path(paths))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn take(paths: &Paths, patience: Duration) -> Result<Self, Error> {
        let runs = history::folder(paths);
        Reach::new(paths).through_links(&runs)?;
        create_private_dirs(&runs)?;
        let path = Self::path(paths);
        let file = match disk::create_file(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => files::open(&path)?,
            other => other.at(&path)?,
        };
        let give_up = Instant::now() + patience;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(error)) => return Err(error).at(&path),
                Err(TryLockError::WouldBlock) if Instant::now() >= give_up => return Err(Error::Busy),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }
}

#[derive(Debug)]
pub struct Journal {
    pub id: RunId,
    pub folder: PathBuf,
    pub progress: Progress,
    file: File,
    length: u64,
}

impl Journal {
    pub fn create(paths: &Paths, command: &str, _: &Lock) -> Result<Self, Error> {
        let started = Timestamp::now();
        let id = RunId::after(history::ids(paths)?.last(), started);
        let folder = files::resolve(&id.folder(paths));
        create_private_dirs(&folder.join(ORIGINALS))?;
        let path = folder.join(record::FILE);
        let file = disk::create_file(&path).at(&path)?;
        let mut journal = Self { id, folder, progress: Progress::default(), file, length: 0 };
        let (home, state) = (files::resolve(&paths.home), files::resolve(&paths.state));
        journal.append(Record::Header(Header { format: FORMAT, command: command.to_owned(), started, home, state }))?;
        Ok(journal)
    }

    pub fn reopen(paths: &Paths, id: RunId, _: &Lock) -> Result<Self, Error> {
        let folder = files::resolve(&id.folder(paths));
        let (progress, length) = Progress::read(&folder, paths)?;
        let path = id.folder(paths).join(record::FILE);
        Reach::new(paths).through_links(&path)?;
        let file = if path.exists() { OpenOptions::new().write(true).open(&path) } else { disk::create_file(&path) };
        let file = file.and_then(|file| file.set_len(length).map(|()| file)).at(&path)?;
        Ok(Self { id, folder, progress, file, length })
    }

    pub fn append(&mut self, record: Record) -> Result<(), Error> {
        let mut line = serde_json::to_vec(&record).map_err(io::Error::from).at(&self.folder)?;
        line.push(b'\n');
        // After a write that a full disk cut short, the next one starts where that did.
        self.file.seek(SeekFrom::Start(self.length)).and_then(|_| self.file.write_all(&line)).at(&self.folder)?;
        self.length += line.len() as u64;
        self.progress.advance(record);
        Ok(())
    }

    /// Notes what has already happened. If the disk is too full even for that, recovery reads it off the files.
    pub fn note(&mut self, record: Record) {
        if self.append(record.clone()).is_err() {
            self.progress.advance(record);
        }
    }

    /// Makes the records and originals survive a power cut. Due before any byte of the user's is replaced.
    pub fn sync(&self) -> Result<(), Error> {
        self.file.sync_data().and_then(|()| disk::sync(&self.folder.join(ORIGINALS))).at(&self.folder)
    }

    pub fn original(&self, hash: &Hash) -> PathBuf {
        self.folder.join(ORIGINALS).join(hash.file_name())
    }

    /// Looks at `path` and, if it is a file, keeps its bytes.
    pub fn preserve(&self, path: &Path) -> Result<Entry, Error> {
        let entry = Entry::at(path)?;
        if let Entry::File { hash, .. } = &entry {
            self.keep(hash, files::open(path)?).map_err(|error| match error {
                Error::Changed(_) => Error::Changed(path.to_owned()),
                other => other,
            })?;
        }
        Ok(entry)
    }

    pub fn keep(&self, hash: &Hash, mut bytes: impl Read) -> Result<(), Error> {
        let (path, partial) = (self.original(hash), self.folder.join("partial"));
        if path.exists() {
            return Ok(());
        }
        let copied = disk::remove_file(&partial).and_then(|()| {
            let mut file = disk::create_file(&partial)?;
            io::copy(&mut bytes, &mut file)?;
            file.sync_data()
        });
        copied.inspect_err(|_| _ = disk::remove_file(&partial)).at(&self.folder)?;
        if Hash::of_file(&partial)? != *hash {
            return Err(Error::Changed(path));
        }
        fs::rename(&partial, &path).at(&path)
    }

    /// Renames, and follows along if the journal itself is inside what moves.
    pub fn rename(&mut self, from: &Path, to: &Path) -> Result<(), Error> {
        fs::rename(from, to).at(from)?;
        self.folder = record::rebased(&self.folder, from, to).unwrap_or_else(|| self.folder.clone());
        Ok(())
    }

    pub fn scratch_name(&self) -> String {
        format!(".clawdoctor-{}.tmp", self.id)
    }

    /// Gives `path` new content in one move, by way of a temporary file beside it. `check` sees that file last thing.
    pub fn replace_file(
        &mut self,
        path: &Path,
        fill: impl FnOnce(&mut File, &Path) -> Result<(), Error>,
        check: impl FnOnce(&mut Self, &File, &Path) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let scratch = path.with_file_name(self.scratch_name());
        if self.progress.scratch.last() != Some(&scratch) {
            self.append(Record::Scratch(scratch.clone()))?;
        }
        let replace = || {
            disk::remove_file(&scratch).at(path)?;
            let mut file = disk::create_file(&scratch).at(path)?;
            fill(&mut file, &scratch)?;
            check(self, &file, &scratch)?;
            drop(file);
            fs::rename(&scratch, path).at(path)
        };
        replace().inspect_err(|_| _ = disk::remove_file(&scratch))
    }

    /// Ends the run. One that changed nothing leaves no trace, and the oldest runs make room.
    pub fn close(mut self) -> Option<RunId> {
        self.note(Record::Closed);
        let Self { id, folder, progress, file, .. } = self;
        drop(file);
        if progress.applied.is_empty() && progress.steps.is_empty() {
            _ = fs::remove_dir_all(&folder);
            return None;
        }
        let runs = folder.parent()?;
        for old in history::ids_in(runs).unwrap_or_default().iter().rev().skip(KEPT_RUNS) {
            // Without its records the rest is no run, should we be killed halfway.
            let old = runs.join(old.to_string());
            _ = disk::remove_file(&old.join(record::FILE)).and_then(|()| fs::remove_dir_all(old));
        }
        Some(id)
    }
}

pub fn create_private_dirs(path: &Path) -> Result<(), Error> {
    let missing: Vec<_> = path.ancestors().take_while(|folder| !folder.is_dir()).collect();
    missing.into_iter().rev().try_for_each(|folder| match disk::create_dir(folder, disk::fresh(folder, PRIVATE_DIR)) {
        Err(_) if folder.is_dir() => Ok(()),
        other => other.at(folder),
    })
}
