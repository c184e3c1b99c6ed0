//! The unit of undo: one change, with enough of before and after to tell from the disk whether it was made.

use std::fmt;
use std::fs;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use openclaw::access::Access;
use openclaw::files;
use openclaw::process::Command;
use serde::{Deserialize, Serialize};

use super::error::{At, Error};
use super::record::any_path;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Step {
    Replace {
        #[serde(with = "any_path")]
        path: PathBuf,
        before: Entry,
        after: Entry,
    },
    Move {
        #[serde(with = "any_path")]
        from: PathBuf,
        #[serde(with = "any_path")]
        to: PathBuf,
    },
    Chmod {
        #[serde(with = "any_path")]
        path: PathBuf,
        before: u32,
        after: u32,
    },
    Ran {
        inverse: Command,
    },
}

/// What stands at a path.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Entry {
    Nothing,
    Dir(Access),
    File { hash: Hash, access: Access },
    Link(#[serde(with = "any_path")] PathBuf),
}

/// Names a file's bytes: their BLAKE3 in hexadecimal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hash(String);

impl Hash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).to_string())
    }

    pub fn of_reader(bytes: impl Read) -> io::Result<Self> {
        Self::of_copy(bytes, io::sink())
    }

    /// Copies, and gives the hash of the very bytes that were written.
    pub fn of_copy(from: impl Read, mut to: impl Write) -> io::Result<Self> {
        let (mut from, mut hasher) = (BufReader::with_capacity(1 << 16, from), blake3::Hasher::new());
        while let chunk @ [_, ..] = from.fill_buf()? {
            let length = chunk.len();
            hasher.update(chunk);
            to.write_all(chunk)?;
            from.consume(length);
        }
        Ok(Self(hasher.finalize().to_string()))
    }

    pub fn file_name(&self) -> &str {
        &self.0
    }
}

impl Entry {
    /// Looks without following a link.
    pub fn at(path: &Path) -> Result<Self, Error> {
        let metadata = match path.symlink_metadata() {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Self::Nothing);
            }
            other => other.at(path)?,
        };
        let access = Access::of(&metadata);
        Ok(match metadata.file_type() {
            kind if kind.is_symlink() => Self::Link(fs::read_link(path).at(path)?),
            kind if kind.is_dir() => Self::Dir(access),
            _ => Self::File { hash: Hash::of_reader(files::open(path)?).at(path)?, access },
        })
    }

    /// Whether both hold the same, whatever their modes and owners.
    pub fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { hash, .. }, Self::File { hash: other, .. }) => hash == other,
            (Self::Dir(_), Self::Dir(_)) => true,
            _ => self == other,
        }
    }
}

/// How the disk stands to a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Made,
    NotMade,
    EditedSince,
}

impl Step {
    pub fn standing(&self) -> Result<Standing, Error> {
        let (as_before, as_after) = match self {
            Self::Replace { path, before, after } => {
                let now = Entry::at(path)?;
                (now.matches(before), now.matches(after))
            }
            Self::Move { from, to } => (!files::occupied(to), !files::occupied(from)),
            Self::Chmod { path, before, after } => {
                Access::at(path).map_or((true, false), |access| (access.mode == *before, access.mode == *after))
            }
            Self::Ran { .. } => (false, true),
        };
        Ok(match (as_before, as_after) {
            (true, _) => Standing::NotMade,
            (_, true) => Standing::Made,
            _ => Standing::EditedSince,
        })
    }

    /// The paths that it touches. The first is where a later edit would be overwritten.
    pub fn paths(&self) -> Vec<&Path> {
        match self {
            Self::Replace { path, .. } | Self::Chmod { path, .. } => vec![path],
            Self::Move { from, to } => vec![from, to],
            Self::Ran { .. } => Vec::new(),
        }
    }

    pub fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        match self {
            Self::Replace { path, .. } | Self::Chmod { path, .. } => vec![path],
            Self::Move { from, to } => vec![from, to],
            Self::Ran { .. } => Vec::new(),
        }
    }
}

/// What undoing the step does.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Replace { path, before: Entry::Nothing, .. } => write!(f, "remove {}", path.display()),
            Self::Replace { path, .. } => write!(f, "restore {}", path.display()),
            Self::Move { from, to } => write!(f, "move {} to {}", to.display(), from.display()),
            Self::Chmod { path, before, .. } => write!(f, "chmod {before:o} {}", path.display()),
            Self::Ran { inverse } => write!(f, "run {inverse}"),
        }
    }
}
