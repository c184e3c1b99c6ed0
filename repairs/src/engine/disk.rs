//! The system calls behind every change. What root creates in a user's folder belongs to that user.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use openclaw::access::{Access, Owner, PRIVATE_DIR, PRIVATE_FILE};
use tempfile::TempPath;

use super::error::{At, Error};

/// The access for something new at `path`.
pub fn fresh(path: &Path, mode: u32) -> Access {
    let us = Owner::current();
    Access { mode, owner: path.parent().filter(|_| us.is_root()).and_then(Owner::nearest).unwrap_or(us) }
}

/// Creates a private file. It follows no link and replaces nothing.
pub fn create_file(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, PRIVATE_FILE);
    let file = options.read(true).write(true).create_new(true).open(path)?;
    set_access(&file, fresh(path, PRIVATE_FILE)).inspect_err(|_| _ = remove_file(path))?;
    Ok(file)
}

/// A temporary file that takes another's place in one move. Until then, dropping it removes it.
pub struct Scratch {
    pub file: File,
    pub name: TempPath,
}

impl Scratch {
    /// It replaces one that a killed run left behind.
    pub fn create(name: PathBuf) -> io::Result<Self> {
        let file = match create_file(&name) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                remove_file(&name).and_then(|()| create_file(&name))
            }
            other => other,
        };
        Ok(Self { file: file?, name: TempPath::try_from_path(name)? })
    }

    pub fn put_at(self, path: &Path) -> io::Result<()> {
        drop(self.file);
        Ok(self.name.persist(path)?)
    }
}

pub fn create_dir(path: &Path, access: Access) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::DirBuilderExt;
        DirBuilder::new().mode(PRIVATE_DIR).create(path)?;
        set_access(&File::open(path)?, access)
    }
    #[cfg(not(unix))]
    {
        _ = access;
        DirBuilder::new().create(path)
    }
}

/// Creates folders of our own, which are no steps of a run.
pub fn create_private_dirs(path: &Path) -> Result<(), Error> {
    let missing: Vec<_> = path.ancestors().take_while(|folder| !folder.is_dir()).collect();
    missing.into_iter().rev().try_for_each(|folder| match create_dir(folder, fresh(folder, PRIVATE_DIR)) {
        Err(_) if folder.is_dir() => Ok(()),
        other => other.at(folder),
    })
}

/// Renames, unless `to` exists. Not every system and filesystem can promise that; there the caller's look has to do.
pub fn rename_to_free(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        use rustix::io::Errno;
        match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
            renamed => return Ok(renamed?),
        }
    }
    fs::rename(from, to)
}

/// Removes a file or link, if there is one.
pub fn remove_file(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

#[cfg(unix)]
mod platform {
    use std::os::unix::fs::{self as unix, PermissionsExt};

    use super::{Access, File, Owner, Path, fresh, fs, io};

    pub fn set_access(file: &File, wanted: Access) -> io::Result<()> {
        let (now, Owner { uid, gid }) = (Access::of(&file.metadata()?), wanted.owner);
        if now.owner != wanted.owner {
            let changed = unix::fchown(file, Some(uid), Some(gid));
            // A group that we are not in, and that has no rights of its own, is no reason to give up.
            if now.owner.uid != uid || (wanted.mode >> 3) & 7 != wanted.mode & 7 {
                changed?;
            }
        }
        if now.mode == wanted.mode { Ok(()) } else { file.set_permissions(fs::Permissions::from_mode(wanted.mode)) }
    }

    pub fn chmod(path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    }

    pub fn symlink(target: &Path, path: &Path) -> io::Result<()> {
        unix::symlink(target, path)?;
        let Owner { uid, gid } = fresh(path, 0).owner;
        if Owner::current().is_root() { unix::lchown(path, Some(uid), Some(gid)) } else { Ok(()) }
    }

    /// Makes a file's bytes, or a folder's names, survive a power cut.
    pub fn sync(path: &Path) -> io::Result<()> {
        File::open(path)?.sync_all()
    }
}

#[cfg(windows)]
mod platform {
    use std::os::windows::fs as windows;

    use super::{Access, File, OpenOptions, Path, io};

    pub fn set_access(_: &File, _: Access) -> io::Result<()> {
        Ok(())
    }

    pub fn chmod(_: &Path, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn symlink(target: &Path, path: &Path) -> io::Result<()> {
        let is_dir = path.with_file_name("").join(target).is_dir();
        if is_dir { windows::symlink_dir(target, path) } else { windows::symlink_file(target, path) }
    }

    pub fn sync(path: &Path) -> io::Result<()> {
        if path.is_dir() { Ok(()) } else { OpenOptions::new().write(true).open(path)?.sync_all() }
    }
}

pub use platform::{chmod, set_access, symlink, sync};
