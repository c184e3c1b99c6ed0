//! Other programs write to whatever home they are given, even to answer a question. So they are given one of these.
#![expect(clippy::disallowed_methods, reason = "a private temporary folder, which is no part of the install")]

use std::path::Path;
use std::{fs, io};

use openclaw::access::Owner;
use openclaw::sqlite;
use tempfile::TempDir;

use super::change::Body;
use super::tree::Tree;

/// A private folder that is removed when this is dropped.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        platform::private_folder("clawdoctor-").map(Self)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, text: String) -> io::Result<()> {
        put(&self.path().join(name), Body::Text(text))
    }

    /// Copies those of `parts` that `home` has, be they files or folders.
    pub fn copy(&self, home: &Path, parts: &[&str]) -> io::Result<()> {
        for part in parts.iter().filter(|part| home.join(part).exists()) {
            let tree = Tree::read(&home.join(part), &self.path().join(part), None).map_err(io::Error::other)?;
            tree.files.into_iter().try_for_each(|(path, body)| put(&path, body))?;
        }
        Ok(())
    }

    /// Lets `folder` be seen here, under its own name.
    pub fn link(&self, folder: &Path) -> io::Result<()> {
        platform::link(folder, self.path().join(folder.file_name().unwrap_or_default()))
    }

    /// For a program that root starts as another user.
    pub fn give_to(&self, owner: Owner) -> io::Result<()> {
        let mut entries = walkdir::WalkDir::new(self.path()).contents_first(true).into_iter();
        entries.try_for_each(|entry| platform::chown(entry?.path(), owner))
    }
}

fn put(path: &Path, body: Body) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    match body {
        Body::Text(text) => fs::write(path, text),
        Body::Copy { from, .. } => fs::copy(from, path).map(drop),
        Body::Database(from) => sqlite::snapshot(&from, path).map_err(io::Error::other),
    }
}

#[cfg(unix)]
mod platform {
    pub use std::os::unix::fs::symlink as link;
    use std::os::unix::fs::{PermissionsExt, lchown};

    use super::{Owner, Path, TempDir, fs, io};

    pub fn private_folder(prefix: &str) -> io::Result<TempDir> {
        let private = fs::Permissions::from_mode(openclaw::access::PRIVATE_DIR);
        tempfile::Builder::new().prefix(prefix).permissions(private).tempdir()
    }

    pub fn chown(path: &Path, Owner { uid, gid }: Owner) -> io::Result<()> {
        if Owner::current().is_root() { lchown(path, Some(uid), Some(gid)) } else { Ok(()) }
    }
}

#[cfg(windows)]
mod platform {
    pub use std::os::windows::fs::symlink_dir as link;

    use super::{Owner, Path, TempDir, io};

    pub fn private_folder(prefix: &str) -> io::Result<TempDir> {
        TempDir::with_prefix(prefix)
    }

    pub fn chown(_: &Path, _: Owner) -> io::Result<()> {
        Ok(())
    }
}
