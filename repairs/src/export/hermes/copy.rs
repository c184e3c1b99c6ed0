//! Copying a folder into a profile. Its files are first read side by side, and then decided on in order.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use openclaw::sqlite::{self, Sidecar};
use openclaw::{files, parallel, paths};

use super::profile::{Compared, Profile};
use super::receipt::Digest;
use crate::export::ledger::{Kind, Status};
use crate::export::source::Source;
use crate::export::source::tree::{self, Found, What, slashed};
use crate::{Action, Replaces};

/// A folder that has been read, and compared with its place in the profile.
pub struct Folder {
    to: PathBuf,
    entries: Vec<(Found, Outlook)>,
}

enum Outlook {
    File(Compared),
    Link(PathBuf),
    EmptyFolder,
    Stays(Status, Option<String>),
}

pub struct Copied {
    pub files: usize,
    pub status: Status,
}

/// Copies the whole folder `from`.
pub fn copy_tree(source: &Source, profile: &mut Profile, kind: Kind, from: &Path, to: &Path) -> Copied {
    Folder::read(source, profile, from, to, |_| true).copy(profile, kind)
}

impl Folder {
    /// What is `wanted` of the folder `from`, by its path inside that.
    pub fn read(source: &Source, profile: &Profile, from: &Path, to: &Path, wanted: fn(&Path) -> bool) -> Self {
        let mut all = tree::walk(from, |folder| source.is_foreign(folder) || folder == profile.root);
        all.retain(|found| wanted(&found.relative));
        let live = live_databases(&all);
        let failed = |error: &files::Error| Outlook::Stays(Status::Failed, Some(error.to_string()));
        let outlooks = parallel::map(&all, |found| match &found.what {
            What::File { .. } if !profile.request.include_secrets && found.holds_credentials() => {
                Outlook::Stays(Status::Withheld, None)
            }
            What::File { .. } if live.contains(&found.path) => {
                Outlook::Stays(Status::Waiting, Some("a program has this database open".into()))
            }
            What::File { size, mode } => profile
                .compare(&found.path, &found.below(to), *size, *mode)
                .map_or_else(|error| failed(&error), Outlook::File),
            What::Link(link) => Outlook::Link(destination_in_copy(found, link)),
            What::EmptyFolder => Outlook::EmptyFolder,
            What::LeftOut(why) => Outlook::Stays(Status::Skipped, Some((*why).to_owned())),
            What::Unreadable(error) => failed(error),
        });
        Self { to: to.to_owned(), entries: all.into_iter().zip(outlooks).collect() }
    }

    /// Whatever does not arrive gets an item of its own.
    pub fn copy(self, profile: &mut Profile, kind: Kind) -> Copied {
        let mut copied = Copied { files: 0, status: Status::Unchanged };
        for (found, outlook) in self.entries {
            let target = found.below(&self.to);
            let (status, reason) = match outlook {
                Outlook::File(compared) => (profile.copy(found.path, &target, compared), None),
                Outlook::Link(destination) => (link(profile, &target, destination), None),
                Outlook::EmptyFolder => {
                    let path = profile.path(&target);
                    profile.actions.extend((!files::occupied(&path)).then_some(Action::CreateDir { path }));
                    continue;
                }
                Outlook::Stays(status, reason) => (status, reason),
            };
            if status <= Status::Carried {
                copied = Copied { files: copied.files + 1, status: copied.status.max(status) };
            } else {
                profile.ledger.add(kind, slashed(&target), status).because_of(reason);
            }
        }
        copied
    }
}

/// The files of the SQLite databases that are open. They would be copied at different moments.
fn live_databases(all: &[Found]) -> HashSet<PathBuf> {
    let paths: HashSet<&OsStr> = all.iter().map(|found| found.path.as_os_str()).collect();
    let has_sidecar = |path: &Path| Sidecar::ALL.iter().any(|sidecar| paths.contains(sidecar.of(path).as_os_str()));
    let is_live = |found: &&Found| has_sidecar(&found.path) && sqlite::holder(&found.path).is_some();
    all.iter().filter(is_live).flat_map(|found| sqlite::family_names(&found.path)).collect()
}

/// A link that stays inside the copied folder leads into the copy. Any other keeps its destination.
fn destination_in_copy(found: &Found, link: &Path) -> PathBuf {
    let destination = paths::absolute(&found.path.with_file_name("").join(link));
    let depth = found.relative.components().count();
    let root = found.path.ancestors().nth(depth);
    let Some(inside) = root.and_then(|root| destination.strip_prefix(root).ok()) else { return destination };
    let relative: PathBuf = std::iter::repeat_n(Path::new(".."), depth.saturating_sub(1)).chain([inside]).collect();
    if relative.as_os_str().is_empty() { PathBuf::from(".") } else { relative }
}

fn link(profile: &mut Profile, relative: &Path, target: PathBuf) -> Status {
    let path = profile.path(relative);
    let digest = |target: &Path| Digest::of(target.as_os_str().as_encoded_bytes());
    let theirs = files::occupied(&path).then(|| digest(&path.read_link().unwrap_or_default()));
    let status = profile.settle(format!("link:{}", slashed(relative)), digest(&target), theirs.clone());
    if status == Status::Carried {
        profile.actions.extend(theirs.map(|_| Action::Remove { path: path.clone(), was: Replaces::Anything }));
        profile.actions.push(Action::Symlink { path, target });
    }
    status
}
