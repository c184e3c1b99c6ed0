//! The files of a source folder, ready to copy. Links are followed only as far as the folder reaches.

use std::io::Read;
use std::path::{Path, PathBuf};

use openclaw::access::Access;
use openclaw::files;
use openclaw::sqlite::Sidecar;
use walkdir::WalkDir;

use super::change::{Body, Change, Role};
use super::item::Item;

#[derive(Default)]
pub struct Tree {
    /// Each with the path of its copy.
    pub files: Vec<(PathBuf, Body)>,
    /// Links that lead elsewhere or nowhere, sockets and pipes.
    pub left_out: Vec<PathBuf>,
}

impl Tree {
    /// Reads the file or folder `from`, to be copied to `to`. Links may also lead into `twin`.
    pub fn read(from: &Path, to: &Path, twin: Option<&Path>) -> Result<Self, files::Error> {
        let root = files::resolve(from);
        let is_inside = |link: &Path| {
            let real = files::resolve(link);
            real.starts_with(&root) || twin.is_some_and(|twin| real.starts_with(twin))
        };
        let mut tree = Self::default();
        let mut walk = WalkDir::new(from).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let path = error.path().unwrap_or(from).to_owned();
                    if path == from || !path.is_symlink() {
                        return Err(files::Error::new(&path, std::io::Error::from(error)));
                    }
                    tree.left_out.push(path);
                    continue;
                }
            };
            let (path, kind) = (entry.path(), entry.file_type());
            let is_astray = entry.path_is_symlink() && !is_inside(path);
            if kind.is_dir() {
                if is_astray || entry.file_name() == ".git" {
                    tree.left_out.extend(is_astray.then(|| path.to_owned()));
                    walk.skip_current_dir();
                }
            } else if is_astray || !kind.is_file() && path != from {
                tree.left_out.push(path.to_owned());
            } else if !is_database_part(path) {
                let below = path.strip_prefix(from).unwrap_or(path);
                tree.files.push((to.components().chain(below.components()).collect(), Body::of(path)?));
            }
        }
        Ok(tree)
    }

    /// `item`, with the change that makes the copy at `path`.
    pub fn copied_by(self, item: Item, path: PathBuf, role: Role) -> Item {
        self.account_in(item).change(Change::Folder { path, files: self.files, role })
    }

    /// Says in `item` what was left out.
    pub fn account_in(&self, item: Item) -> Item {
        if self.left_out.is_empty() {
            return item;
        }
        let paths: Vec<_> = self.left_out.iter().map(|path| path.display().to_string()).collect();
        item.note(format_args!("Not copied, being no file inside the folder: {}.", paths.join(", ")))
            .detail("leftOut", paths)
    }
}

impl Body {
    /// A copy of `path`. It is opened now, so that one unreadable file shows in the preview and fails nothing else.
    pub fn of(path: &Path) -> Result<Self, files::Error> {
        let mut file = files::open(path)?;
        let mut head = [0; 16];
        if file.read_exact(&mut head).is_ok() && head == *b"SQLite format 3\0" && is_database_name(path) {
            return Ok(Self::Database(path.to_owned()));
        }
        let executable = file.metadata().is_ok_and(|metadata| Access::of(&metadata).mode & 0o100 != 0);
        Ok(Self::Copy { from: path.to_owned(), executable })
    }
}

fn is_database_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["db", "sqlite", "sqlite3"].iter().any(|known| extension == *known))
}

/// A snapshot already holds what these do.
pub fn is_database_part(path: &Path) -> bool {
    let Some((ending, _)) = path.extension().and_then(|ending| ending.to_str()?.split_once('-')) else { return false };
    let database = path.with_extension(ending);
    is_database_name(&database)
        && Sidecar::ALL.iter().any(|sidecar| sidecar.of(&database) == path)
        && database.is_file()
}
