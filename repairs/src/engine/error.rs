//! Why a change was not made.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use openclaw::{config, files, process};

use super::RunId;
use crate::TaskError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("an earlier repair could be neither finished nor taken back; run again once its cause is gone")]
    Stalled,
    #[error("cannot change {}: {error}{}", path.display(), advice(error))]
    Io { path: PathBuf, error: io::Error },
    #[error("{} changed after it was read, so it was left alone; run again", .0.display())]
    Changed(PathBuf),
    #[error("{} does not belong to the owner of the install, so root leaves it alone (`undo --force` does not)", .0.display())]
    NotTheirs(PathBuf),
    #[error("another clawdoctor is changing this install; run again when it has finished")]
    Busy,
    #[error("{} is open in a running program; stop the gateway first", .0.display())]
    InUse(PathBuf),
    #[error("the journal {} cannot be used: {why}", path.display())]
    Journal { path: PathBuf, why: String },
    #[error("there is no run to undo")]
    NothingToUndo,
    #[error("there is no run {0:?}; `clawdoctor history` lists them")]
    NoSuchRun(String),
    #[error("run {0} is already undone")]
    AlreadyUndone(RunId),
    #[error("undoing would overwrite later changes to:\n{}\n`--force` undoes all the same, and keeps a copy of each", list(.0))]
    EditedSince(Vec<PathBuf>),
    #[error("{}: {}", .0.file.display(), .0)]
    Config(Arc<config::Error>),
    #[error(transparent)]
    Read(#[from] files::Error),
    #[error(transparent)]
    Command(#[from] process::Error),
    #[error("{0}")]
    Task(TaskError),
}

/// Names the file in an I/O error.
pub(super) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|error| Error::Io { path: path.to_owned(), error })
    }
}

fn advice(error: &io::Error) -> &'static str {
    match error.kind() {
        ErrorKind::ReadOnlyFilesystem => "; it is on a read-only mount, so make the change where it is mounted from",
        ErrorKind::ResourceBusy => {
            "; it is mounted as a single file, so make the change on the host or mount its folder"
        }
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "; free some space and run again",
        ErrorKind::PermissionDenied => "; run as its owner",
        _ => "",
    }
}

fn list(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| format!("  {}", path.display())).collect::<Vec<_>>().join("\n")
}
