//! Opening a database without leaving a trace.
//!
//! SQLite's read-only mode still creates a `-wal` and a `-shm`, and may checkpoint on close. So the
//! way in depends on which of those files are already there.

use std::fs::{self, FileType};
use std::io::{self, ErrorKind};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::{Cause, Sidecar, StoreError};
use crate::access::{Access, Owner};
use crate::files;

const BUSY_DEADLINE: Duration = Duration::from_millis(500);
const ATTEMPTS: usize = 5;

/// A read-only connection that creates no file and never makes a live writer wait.
#[derive(Debug)]
pub struct Database {
    connection: Connection,
    path: PathBuf,
    way: Way,
    /// The files as they were just before we opened them.
    before: Family,
}

/// The database, its `-wal`, its `-shm` and its `-journal`, where they exist.
#[derive(Debug, PartialEq)]
struct Family([Option<Stamp>; 4]);

#[derive(Debug, Clone, Copy, PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    kind: FileType,
    uid: u32,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok()?;
        let uid = Access::of(&file).owner.uid;
        Some(Self { length: file.len(), modified: file.modified().ok(), kind: file.file_type(), uid })
    }
}

impl Family {
    fn of(database: &Path) -> Self {
        let [wal, shm, journal] = Sidecar::ALL.map(|sidecar| Stamp::of(&sidecar.of(database)));
        Self([Stamp::of(database), wal, shm, journal])
    }

    /// SQLite would wait on a FIFO and, run as root, give the sidecars to the database's owner.
    fn require_plain(&self) -> Result<(), Cause> {
        let Self([database, ..]) = self;
        for member in self.0.iter().flatten() {
            if !member.kind.is_file() {
                return Err(if member.kind.is_dir() { files::Cause::Directory } else { files::Cause::Special }.into());
            }
            if database.is_some_and(|database| database.uid != member.uid) && Owner::current().is_root() {
                return Err(Cause::ForeignSidecar);
            }
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Way {
    /// The file is the whole database.
    Closed,
    /// Join the readers of a WAL that has its index, whether or not its writer still lives.
    Shared,
    /// A WAL without its index, as a crash or a copy leaves it: index it in our own memory.
    Private,
}

impl Way {
    fn of(Family([_, wal, shm, journal]): &Family) -> Self {
        let length = |sidecar: &Option<Stamp>| sidecar.map(|file| file.length);
        match (length(wal), length(shm), length(journal)) {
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
            // The last writer to leave takes the sidecars along, perhaps just as we reach for them.
            let lost_its_way = matches!(result, Err(Cause::Sqlite(_))) && Family::of(&database.path) != database.before;
            if !lost_its_way && !database.was_disturbed() {
                return result.map(Some).map_err(|cause| cause.at(path));
            }
        }
        Err(Cause::Busy.at(path))
    }

    fn connect(path: PathBuf) -> Result<Self, Cause> {
        let before = Family::of(&path);
        before.require_plain()?;
        let way = Way::of(&before);
        let mut uri = url::Url::from_file_path(&path).map_err(|()| io::Error::from(ErrorKind::InvalidFilename))?;
        uri.set_query(Some(way.parameters()));

        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(uri.as_str(), flags).map_err(|error| {
            // SQLite only says "unable to open"; the system says why.
            files::open(&path).err().map_or_else(|| Cause::from(error), |refusal| refusal.cause.into())
        })?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.busy_timeout(BUSY_DEADLINE)?;
        if way == Way::Private {
            connection.pragma_update(None, "locking_mode", "exclusive")?;
        }
        Ok(Self { connection, path, way, before })
    }

    /// Whether the file has changed while we read it without locks.
    pub(crate) fn was_disturbed(&self) -> bool {
        let Family([before, ..]) = self.before;
        self.way != Way::Shared && before != Stamp::of(&self.path)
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
