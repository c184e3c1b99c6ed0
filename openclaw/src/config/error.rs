//! Why a config cannot be read.

use std::path::{Path, PathBuf};

use super::{INCLUDE_LIMIT, Location, NESTING_LIMIT, SIZE_LIMIT};
use crate::files::{self, MIB};

#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct Error {
    pub problem: Problem,
    /// The file at fault.
    pub file: PathBuf,
    /// The faulty text or, for a file that cannot be opened, the `$include` that names it.
    pub location: Option<Location>,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Unreadable(files::Error),
    #[error("not valid JSON5: {0}")]
    Syntax(String),
    #[error("the config is not an object")]
    NotAnObject,
    #[error("objects and lists are nested more than {NESTING_LIMIT} deep")]
    TooDeep,
    #[error("with its includes the config is too large (the limit is {} MiB)", SIZE_LIMIT / MIB)]
    TooLarge,
    #[error("the includes form a cycle: {}", chain(.0))]
    IncludeCycle(Vec<PathBuf>),
    #[error("the includes are nested more than {INCLUDE_LIMIT} deep")]
    IncludeDepth,
    #[error("`$include` takes a path or a list of paths")]
    IncludeValue,
    #[error("keys stand beside `$include`, but what it includes is not an object")]
    IncludeSiblings,
    #[error("an included file serves several places, and this change is not right for all of them")]
    SharedInclude,
}

impl Error {
    pub(super) fn at(location: Location, problem: Problem) -> Self {
        Self { problem, file: location.source.path.clone(), location: Some(location) }
    }

    pub(super) fn in_file(file: &Path, problem: Problem) -> Self {
        Self { problem, file: file.to_owned(), location: None }
    }

    /// Whether the file was read whole and only its text is wrong. Of other files we know too little to act.
    pub fn is_malformed(&self) -> bool {
        matches!(self.problem, Problem::Syntax(_) | Problem::NotAnObject)
    }
}

fn chain(files: &[PathBuf]) -> String {
    let names: Vec<_> = files.iter().map(|file| file.file_name().unwrap_or_default().to_string_lossy()).collect();
    names.join(" -> ")
}
