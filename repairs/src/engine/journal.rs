//! One run's folder, open for writing: its records, and the original bytes of what it replaces.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use openclaw::files;
use openclaw::paths::Paths;

use super::KEPT_RUNS;
use super::disk::{self, Scratch};
use super::error::{At, Error};
use super::history::{self, RunId};
use super::lock::Lock;
use super::reach::Reach;
use super::record::{self, FORMAT, Header, Progress, Record};
use super::step::{Entry, Hash};

pub const ORIGINALS: &str = "originals";

#[derive(Debug)]
pub struct Journal {
    pub id: RunId,
    pub folder: PathBuf,
    pub progress: Progress,
    file: File,
    /// The length of its whole lines.
    length: u64,
    /// Whether the file may stand elsewhere than at `length`, as after a write that a full disk cut short.
    astray: bool,
}

impl Journal {
    pub fn create(paths: &Paths, command: &str, _: &Lock) -> Result<Self, Error> {
        let started = Timestamp::now();
        let id = RunId::after(history::ids(paths)?.last(), started);
        let folder = files::resolve(&id.folder(paths));
        disk::create_private_dirs(&folder.join(ORIGINALS))?;
        let path = folder.join(record::FILE);
        let file = disk::create_file(&path).at(&path)?;
        let mut journal = Self { id, folder, progress: Progress::default(), file, length: 0, astray: false };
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
        Ok(Self { id, folder, progress, file, length, astray: true })
    }

    pub fn append(&mut self, record: Record) -> Result<(), Error> {
        let mut line = serde_json::to_vec(&record).map_err(io::Error::from).at(&self.folder)?;
        line.push(b'\n');
        if std::mem::replace(&mut self.astray, true) {
            self.file.seek(SeekFrom::Start(self.length)).at(&self.folder)?;
        }
        self.file.write_all(&line).at(&self.folder)?;
        self.astray = false;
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

    pub fn keep(&self, hash: &Hash, bytes: impl Read) -> Result<(), Error> {
        let path = self.original(hash);
        if path.exists() {
            return Ok(());
        }
        let mut partial = Scratch::create(self.folder.join("partial")).at(&self.folder)?;
        if Hash::of_copy(bytes, &mut partial.file).at(&self.folder)? != *hash {
            return Err(Error::Changed(path));
        }
        partial.file.sync_data().and_then(|()| partial.put_at(&path)).at(&self.folder)
    }

    /// Renames, and follows along if the journal itself is inside what moves.
    pub fn rename(&mut self, from: &Path, to: &Path) -> Result<(), Error> {
        disk::rename_to_free(from, to).at(from)?;
        self.folder = record::rebased(&self.folder, from, to).unwrap_or_else(|| self.folder.clone());
        Ok(())
    }

    pub fn scratch_name(&self) -> String {
        format!(".clawdoctor-{}.tmp", self.id)
    }

    /// An empty file that is to take the place of `path`. Recovery knows of it, should we be killed first.
    pub fn scratch_beside(&mut self, path: &Path) -> Result<Scratch, Error> {
        let name = path.with_file_name(self.scratch_name());
        if self.progress.scratch.last() != Some(&name) {
            self.append(Record::Scratch(name.clone()))?;
        }
        Scratch::create(name).at(path)
    }

    /// Ends the run. One that changed nothing leaves no trace, and the oldest runs make room.
    pub fn close(mut self) -> Option<RunId> {
        // What another program wrote is not journalled yet. The next run does that from the snapshot.
        if self.progress.snapshot.is_some() {
            return Some(self.id);
        }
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
