//! The lock that OpenClaw takes on a JSON store of logins.
#![expect(clippy::disallowed_methods, reason = "a lock must be taken atomically, and is no change to journal")]

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write as _};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use openclaw::files;
use openclaw::release::Version;
use serde_json::json;

/// Earlier releases lock with a folder. Either form keeps the other out, but each only clears up its own after a crash.
const LOCK_FILE_SINCE: Version = Version::new(2026, 2, 13);
const PATIENCE: Duration = Duration::from_secs(3);

/// Held until it is dropped. OpenClaw takes it for abandoned after 30 seconds.
#[derive(Debug)]
pub struct StoreLock(PathBuf);

impl StoreLock {
    pub fn take(store: &Path, release: Version) -> io::Result<Self> {
        let mut path = files::resolve(store).into_os_string();
        path.push(".lock");
        let (path, started) = (PathBuf::from(path), Instant::now());
        loop {
            match Self::try_take(&path, release) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
                Err(_) if started.elapsed() < PATIENCE => thread::sleep(PATIENCE / 30),
                Err(_) => {
                    return Err(io::Error::other(format!("OpenClaw holds {}; try again shortly", path.display())));
                }
                taken => return taken,
            }
        }
    }

    fn try_take(path: &Path, release: Version) -> io::Result<Self> {
        if release < LOCK_FILE_SINCE {
            return fs::create_dir(path).map(|()| Self(path.to_owned()));
        }
        let (mut file, lock) = (File::create_new(path)?, Self(path.to_owned()));
        write!(file, "{:#}", json!({ "pid": std::process::id(), "createdAt": format!("{:.3}", Timestamp::now()) }))?;
        Ok(lock)
    }
}

impl Drop for StoreLock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0).or_else(|_| fs::remove_dir(&self.0));
    }
}
