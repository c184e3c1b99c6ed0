//! Which files git tracks.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use openclaw::files;
use openclaw::process::Command;

/// The `candidates` that matter and that a repository tracks, with links resolved. Git only runs if there may be one.
pub fn tracked<'a>(candidates: impl Iterator<Item = &'a PathBuf>, matters: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut by_repository: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for candidate in candidates {
        let file = files::resolve(candidate);
        let repository = file.ancestors().skip(1).find(|folder| folder.join(".git").exists());
        if let Some(root) = repository.filter(|_| matters(candidate)) {
            by_repository.entry(root.to_owned()).or_default().push(file);
        }
    }
    by_repository.iter().flat_map(|(root, files)| tracked_in(root, files)).collect()
}

fn tracked_in(root: &Path, files: &[PathBuf]) -> Vec<PathBuf> {
    // A repository's own config can name a program for git to run; `core.fsmonitor` is the one that `ls-files` would.
    let options = ["-c", "core.fsmonitor=false", "--no-optional-locks", "--literal-pathspecs", "ls-files", "-z", "--"];
    let arguments = options.iter().map(OsStr::new).chain(files.iter().map(|file| file.as_os_str()));
    let listing = Command::new("git", arguments).in_folder(root).as_owner_of(root).run().unwrap_or_default();
    listing.split_terminator('\0').map(|name| root.join(name)).collect()
}
