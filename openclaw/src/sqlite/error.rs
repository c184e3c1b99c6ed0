//! Why a store of sessions, logins or jobs could not be read.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::ErrorCode;

use crate::files;

/// A store that exists but cannot be read. The message names the file and quotes none of it.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{} {cause}", path.display())]
pub struct StoreError {
    pub path: PathBuf,
    pub cause: Arc<Cause>,
}

/// What is wrong with a store, worded to follow its name.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("cannot be read: {0}")]
    File(#[from] files::Cause),
    #[error("has a -wal or -shm that belongs to another user")]
    ForeignSidecar,
    #[error("is not a SQLite database")]
    NotADatabase,
    #[error("is damaged: {0}")]
    Damaged(String),
    #[error("is being written by another process")]
    Busy,
    #[error("cannot be read: {0}")]
    Sqlite(rusqlite::Error),
    #[error("is not valid JSON (line {line}, column {column})")]
    Syntax { line: usize, column: usize },
    #[error("does not hold what OpenClaw writes there")]
    Shape,
}

impl Cause {
    /// Names the file at fault.
    pub fn at(self, path: &Path) -> StoreError {
        StoreError { path: path.to_owned(), cause: self.into() }
    }

    /// Whether the bytes themselves are wrong, as opposed to out of reach.
    pub fn is_damage(&self) -> bool {
        matches!(self, Self::NotADatabase | Self::Damaged(_) | Self::Syntax { .. } | Self::Shape)
    }
}

impl From<files::Error> for StoreError {
    fn from(error: files::Error) -> Self {
        Cause::from(error.cause).at(&error.path)
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        Self::File(error.into())
    }
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::NotADatabase,
            Some(ErrorCode::DatabaseCorrupt) => Self::Damaged("SQLite finds malformed pages".into()),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Busy,
            _ => Self::Sqlite(error),
        }
    }
}

/// Keeps only the position: serde's own message can quote a value, and these files hold secrets.
impl From<serde_json::Error> for Cause {
    fn from(error: serde_json::Error) -> Self {
        if error.is_data() {
            Self::Shape
        } else if error.is_io() {
            io::Error::from(error).into()
        } else {
            Self::Syntax { line: error.line(), column: error.column() }
        }
    }
}
