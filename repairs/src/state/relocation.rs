//! Moving the entries of one folder into another, without overwriting any.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use openclaw::files::{self, MIB};
use openclaw::sqlite;

use crate::{Action, Replaces};

/// Larger twins are both kept, unread.
const COMPARED_UP_TO: u64 = 64 * MIB;

/// One kind of file that is in its old place.
#[derive(Debug)]
pub struct Relocation {
    pub from: PathBuf,
    pub to: PathBuf,
    pub actions: Vec<Action>,
    /// Old files whose name was taken, where they are kept instead.
    pub set_aside: Vec<PathBuf>,
    /// The names that the actions so far will fill.
    claimed: HashSet<PathBuf>,
}

impl Relocation {
    /// `None` where the old name is only a link to the new place.
    pub(super) fn between(from: PathBuf, to: PathBuf) -> Option<Self> {
        let is_apart = from.is_dir() && files::resolve(&from) != files::resolve(&to);
        is_apart.then(|| Self { from, to, actions: Vec::new(), set_aside: Vec::new(), claimed: HashSet::new() })
    }

    /// Moves one entry of the old folder, and gives its new path.
    pub(super) fn take(&mut self, old: &Path) -> PathBuf {
        let mut new = self.to.join(old.file_name().unwrap_or_default());
        if self.is_taken(&new) {
            if let Some(bytes) = same_bytes(old, &new) {
                self.remove(old, bytes);
                return new;
            }
            new = self.beside(&new);
        }
        // A relative link would lead elsewhere from the new folder.
        if old.read_link().is_ok_and(|target| target.is_relative()) {
            self.actions.push(Action::Symlink { path: new.clone(), target: files::resolve(old) });
            self.actions.push(Action::Remove { path: old.to_owned(), was: Replaces::Anything });
        } else {
            self.actions.push(Action::Move { from: old.to_owned(), to: new.clone() });
        }
        self.claimed.insert(new.clone());
        new
    }

    /// Moves a database and its sidecars under one name, so that no log ever meets another's database.
    pub(super) fn take_database(&mut self, old: &Path) {
        let mut new = self.to.join(old.file_name().unwrap_or_default());
        if self.is_taken(&new) || !sqlite::family(&new).is_empty() {
            new = self.beside(&new);
        }
        let members =
            sqlite::family_names(old).zip(sqlite::family_names(&new)).filter(|(from, _)| files::occupied(from));
        self.actions.extend(members.map(|(from, to)| Action::Move { from, to }));
        self.claimed.insert(new);
    }

    /// Claims a free name next to `taken`: `a.jsonl` gives `a.legacy.jsonl`, then `a.legacy-2.jsonl`.
    pub(super) fn beside(&mut self, taken: &Path) -> PathBuf {
        let extension = taken.extension().map(|extension| format!(".{}", extension.display())).unwrap_or_default();
        let name = |number| match number {
            1 => taken.with_extension(format!("legacy{extension}")),
            _ => taken.with_extension(format!("legacy-{number}{extension}")),
        };
        let is_free = |path: &PathBuf| !self.is_taken(path) && sqlite::family(path).is_empty();
        let free = (1_u32..).map(name).find(is_free).unwrap_or_default();
        self.claimed.insert(free.clone());
        self.set_aside.push(free.clone());
        free
    }

    /// Removes a file that reads as `bytes`, or the link to one.
    pub(super) fn remove(&mut self, old: &Path, bytes: Vec<u8>) {
        let was = if old.is_symlink() { Replaces::Anything } else { Replaces::Bytes(bytes) };
        self.actions.push(Action::Remove { path: old.to_owned(), was });
    }

    pub(super) fn remove_old_folder(mut self) -> Self {
        self.actions.push(Action::Remove { path: self.from.clone(), was: Replaces::Anything });
        self
    }

    fn is_taken(&self, path: &Path) -> bool {
        self.claimed.contains(path) || files::occupied(path)
    }
}

/// What `old` holds, if `new` is a file of its own with the same.
fn same_bytes(old: &Path, new: &Path) -> Option<Vec<u8>> {
    let bytes = |path| files::read(path, COMPARED_UP_TO).ok();
    bytes(old).filter(|old| !new.is_symlink() && bytes(new).as_ref() == Some(old))
}
