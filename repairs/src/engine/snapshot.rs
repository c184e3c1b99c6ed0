//! Making another program's writes undoable: look before, look after, and journal the difference.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use openclaw::files;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::error::Error;
use super::journal::Journal;
use super::record::{Record, any_path};
use super::revert::Authority;
use super::step::{Entry, Step};
use crate::HandOff;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    roots: Vec<Seen>,
    below: Vec<Seen>,
    ignored: Vec<Seen>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Seen(#[serde(with = "any_path")] PathBuf, Entry);

impl Snapshot {
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.roots.iter_mut().chain(&mut self.below).chain(&mut self.ignored).map(|seen| &mut seen.0)
    }
}

impl Journal {
    pub fn hand_off(&mut self, HandOff { command, watched, ignored, kept }: &HandOff) -> Result<(), Error> {
        let seen = |path: PathBuf| Ok(Seen(path.clone(), self.preserve(&path)?));
        // OpenClaw replaces a link with a file, so both the link and its target are kept.
        let kept = kept
            .iter()
            .flat_map(|path| [files::resolve(path), path.clone()])
            .map(seen)
            .collect::<Result<Vec<_>, Error>>()?;
        let roots = watched.iter().map(|path| files::resolve(path)).map(seen).collect::<Result<Vec<_>, _>>()?;
        let ignored: Vec<_> = ignored.iter().map(|path| Seen(files::resolve(path), Entry::Nothing)).collect();
        let below = self.below(&roots, &ignored).into_iter().map(seen).collect::<Result<_, _>>()?;
        self.append(Record::Snapshot(Snapshot { roots, below, ignored }))?;
        self.sync()?;

        let result = command.run();
        for Seen(path, before) in kept {
            let after = Entry::at(&path)?;
            self.revert(&Step::Replace { path, before, after }, Authority::Ours)?;
        }
        self.settle_snapshot()?;
        Ok(result.map(drop)?)
    }

    /// Journals what has changed since the open snapshot, as if we had done it.
    pub fn settle_snapshot(&mut self) -> Result<(), Error> {
        let Some(Snapshot { roots, below, ignored }) = self.progress.snapshot.clone() else { return Ok(()) };
        let mut before: BTreeMap<_, _> =
            self.below(&roots, &ignored).into_iter().map(|path| (path, Entry::Nothing)).collect();
        before.extend(roots.into_iter().chain(below).map(|Seen(path, entry)| (path, entry)));
        let (mut removals, mut others) = (Vec::new(), Vec::new());
        for (path, before) in before {
            let after = Entry::at(&path)?;
            if !after.matches(&before) {
                if after == Entry::Nothing { &mut removals } else { &mut others }.push(Step::Replace {
                    path,
                    before,
                    after,
                });
            }
        }
        // A folder is removed after what is in it, and created before.
        removals.into_iter().rev().chain(others).try_for_each(|step| self.append(Record::Step(step)))?;
        self.append(Record::SnapshotSettled)
    }

    /// Everything under these folders but our own journal, and the sockets and pipes that cannot be kept.
    fn below(&self, roots: &[Seen], ignored: &[Seen]) -> Vec<PathBuf> {
        let ours = self.folder.ancestors().nth(2).unwrap_or(Path::new(""));
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.path() != ours && ignored.iter().all(|Seen(path, _)| path != entry.path())
        };
        let walk = |Seen(root, _): &Seen| WalkDir::new(root).min_depth(1).into_iter().filter_entry(is_wanted);
        let plain = |entry: &walkdir::DirEntry| {
            entry.file_type().is_file() || entry.file_type().is_dir() || entry.path_is_symlink()
        };
        roots.iter().flat_map(walk).flatten().filter(plain).map(walkdir::DirEntry::into_path).collect()
    }
}
