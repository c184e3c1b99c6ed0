//! Opening a database without leaving a trace.
//!
//! SQLite's read-only mode still creates a `-wal` and a `-shm`, and may checkpoint on close. So the
//! way in depends on which of those files are already there.

use std::fs;
use std::io::{self, ErrorKind};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::{Cause, Sidecar, StoreError, family};
use crate::access::{Access, Owner};
use crate::files;

const BUSY_DEADLINE: Duration = Duration::from_millis(500);
const ATTEMPTS: usize = 3;

/// A read-only connection that creates no file and never makes a live writer wait.
#[derive(Debug)]
pub struct Database {
    connection: Connection,
    path: PathBuf,
    /// Set when we read without locks: how the file looked beforehand.
    unlocked: Option<Stamp>,
}

type Stamp = (u64, Option<SystemTime>);

#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// The file is the whole database.
    Closed,
    /// Join the readers of a WAL that has its index, whether or not its writer still lives.
    Shared,
    /// A WAL without its index, as a crash or a copy leaves it: index it in our own memory.
    Private,
}

impl Way {
    fn of(path: &Path) -> Self {
        let length = |sidecar: Sidecar| fs::metadata(sidecar.of(path)).ok().map(|file| file.len());
        match (length(Sidecar::Wal), length(Sidecar::Shm), length(Sidecar::Journal)) {
            (Some(_), Some(_), _) => Self::Shared,
            (Some(1..), None, _) => Self::Private,
            (None, _, Some(1..)) => Self::Shared,
            _ => Self::Closed,
        }
    }

    fn parameters(self) -> &'static str {
        match self {
            Self::Closed => "immutable=1",
            Self::Shared => "readonly_shm=1",
            Self::Private if cfg!(windows) => "vfs=win32-none",
            Self::Private => "vfs=unix-none",
        }
    }
}

impl Database {
    /// Opens the database at `path`; `None` if there is no such file.
    pub fn open(path: &Path) -> Result<Option<Self>, StoreError> {
        match dunce::canonicalize(path) {
            Ok(real) => Self::connect(real).map(Some),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(error.into()),
        }
        .map_err(|cause| cause.at(path))
    }

    /// Runs `query` on the database at `path`, again if a writer that started meanwhile may have torn the result.
    pub fn read<T>(path: &Path, mut query: impl FnMut(&Self) -> Result<T, Cause>) -> Result<Option<T>, StoreError> {
        for _ in 0..ATTEMPTS {
            let Some(database) = Self::open(path)? else { return Ok(None) };
            let result = query(&database);
            if !database.was_disturbed() {
                return result.map(Some).map_err(|cause| cause.at(path));
            }
        }
        Err(Cause::Busy.at(path))
    }

    fn connect(path: PathBuf) -> Result<Self, Cause> {
        let before = stamp(&path);
        require_plain_family(&path)?;
        let way = Way::of(&path);
        let mut uri = url::Url::from_file_path(&path).map_err(|()| io::Error::from(ErrorKind::InvalidFilename))?;
        uri.set_query(Some(way.parameters()));

        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(uri.as_str(), flags).map_err(|error| {
            // SQLite only says "unable to open"; the system says why.
            fs::File::open(&path).err().map_or_else(|| Cause::from(error), Cause::from)
        })?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.busy_timeout(BUSY_DEADLINE)?;
        if way == Way::Private {
            connection.pragma_update(None, "locking_mode", "exclusive")?;
        }
        let unlocked = (way != Way::Shared).then_some(before);
        Ok(Self { connection, path, unlocked })
    }

    pub(crate) fn was_disturbed(&self) -> bool {
        self.unlocked.is_some_and(|before| before != stamp(&self.path))
    }

    /// The file, with links resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn has_table(&self, name: &str) -> rusqlite::Result<bool> {
        self.connection.table_exists(None, name)
    }

    /// OpenClaw's schema number. Reads one page, and still notices garbage or a file cut short.
    pub fn schema_version(&self) -> rusqlite::Result<u32> {
        self.pragma_query_value(None, "user_version", |row| row.get(0))
    }

    /// Reads every page and index.
    pub fn check_integrity(&self) -> Result<(), Cause> {
        let verdict: String = self.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        match verdict.lines().last() {
            Some("ok") | None => Ok(()),
            Some(fault) => Err(Cause::Damaged(fault.to_owned())),
        }
    }
}

impl Deref for Database {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

/// SQLite would wait on a FIFO and, run as root, give the sidecars to the database's owner.
fn require_plain_family(path: &Path) -> Result<(), Cause> {
    let owner = Access::at(path).map(|access| access.owner);
    for member in family(path) {
        let Ok(file) = fs::metadata(&member) else { continue };
        if !file.is_file() {
            return Err(if file.is_dir() { files::Cause::Directory } else { files::Cause::Special }.into());
        }
        if Owner::current().is_root() && owner.is_some_and(|owner| owner.uid != Access::of(&file).owner.uid) {
            return Err(Cause::ForeignSidecar);
        }
    }
    Ok(())
}

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).map_or((0, None), |file| (file.len(), file.modified().ok()))
}

/// Copies one consistent state of `source`, with what is in its WAL, to the single file `destination`.
pub fn snapshot(source: &Path, destination: &Path) -> Result<(), StoreError> {
    const EVERY_PAGE: i32 = -1;
    let copied = Database::read(source, |database| {
        let mut copy = Connection::open(destination)?;
        // The caller's staging file needs no journal of its own.
        copy.execute_batch("PRAGMA journal_mode = off; PRAGMA synchronous = off")?;
        match Backup::new(database, &mut copy)?.step(EVERY_PAGE)? {
            StepResult::Done => Ok(()),
            _ => Err(Cause::Busy),
        }
    })?;
    copied.ok_or_else(|| Cause::from(io::Error::from(ErrorKind::NotFound)).at(source))
}
