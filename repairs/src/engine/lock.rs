//! Keeping two runs apart.

use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use openclaw::files;
use openclaw::paths::Paths;

use super::error::{At, Error};
use super::reach::Reach;
use super::{disk, history};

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
        disk::create_private_dirs(&runs)?;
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
