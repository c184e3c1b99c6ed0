//! What an item does to the install, and how the install stands to that now.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use openclaw::config::KeyPath;
use openclaw::files::{self, Optional};
use openclaw::{Install, sqlite};
use serde_json::Value;

use super::notes::{self, Note};
use super::variables;
use crate::Action;

#[derive(Debug, Clone)]
pub enum Change {
    File {
        path: PathBuf,
        body: Body,
    },
    Folder {
        path: PathBuf,
        files: Vec<(PathBuf, Body)>,
        role: Role,
    },
    /// Text added to a file that the user writes too.
    Append {
        path: PathBuf,
        note: Note,
    },
    Setting {
        path: KeyPath,
        value: Value,
        claim: Claim,
    },
    /// A line of the state folder's `.env`.
    Variable {
        name: String,
        value: String,
    },
    /// Actions that the provider has made itself, having seen that they are needed.
    Steps {
        target: String,
        actions: Vec<Action>,
        overwrites: bool,
    },
}

#[derive(Debug, Clone)]
pub enum Body {
    Text(String),
    Copy {
        from: PathBuf,
        executable: bool,
    },
    /// A consistent snapshot of a SQLite database that may be in use.
    Database(PathBuf),
}

/// What a folder is, which decides what happens to the files that it has already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its files belong together, so overwriting it also removes those that it no longer has.
    Skill,
    /// The user keeps other files in it too.
    Shared,
    /// Copies that only we write, so they are brought up to date without asking.
    Mirror,
}

/// What a setting does when the config has another value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    Conflicts,
    Yields,
    /// The new value holds the old one.
    Extends,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Present,
    New,
    Differs,
}

impl Standing {
    pub fn worst<E>(mut all: impl Iterator<Item = Result<Self, E>>) -> Result<Self, E> {
        all.try_fold(Self::Present, |worst, next| Ok(worst.max(next?)))
    }
}

impl Change {
    pub fn setting(path: KeyPath, value: impl Into<Value>) -> Self {
        Self::Setting { path, value: value.into(), claim: Claim::Conflicts }
    }

    /// A setting that is made only where the user has none.
    pub fn unless_set(path: impl Into<KeyPath>, value: impl Into<Value>) -> Self {
        Self::Setting { path: path.into(), value: value.into(), claim: Claim::Yields }
    }

    pub fn target(&self) -> Option<String> {
        match self {
            Self::Setting { path, .. } => Some(path.to_string()),
            Self::Variable { name, .. } => Some(format!(".env#{name}")),
            Self::Steps { target, .. } => Some(target.clone()),
            _ => self.path().map(|path| path.display().to_string()),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File { path, .. } | Self::Folder { path, .. } | Self::Append { path, .. } => Some(path),
            Self::Setting { .. } | Self::Variable { .. } | Self::Steps { .. } => None,
        }
    }

    pub fn standing(&self, install: &Install) -> Result<Standing, Arc<files::Error>> {
        Ok(match self {
            Self::File { path, body } => body.standing(path)?,
            Self::Folder { files, role: Role::Mirror, .. } => {
                if files.iter().all(|(path, body)| body.is_mirrored(path)) { Standing::Present } else { Standing::New }
            }
            Self::Folder { files, .. } => Standing::worst(files.iter().map(|(path, body)| body.standing(path)))?,
            Self::Steps { overwrites: true, .. } => Standing::Differs,
            Self::Steps { .. } => Standing::New,
            Self::Append { path, note } => note.standing(&notes::read_exactly(path)?.unwrap_or_default()),
            Self::Setting { path, value, claim } => match (written(install, path), claim) {
                (Some(now), _) if holds(now, value) => Standing::Present,
                (None, _) | (_, Claim::Extends) => Standing::New,
                (_, Claim::Yields) => Standing::Present,
                (_, Claim::Conflicts) => Standing::Differs,
            },
            Self::Variable { name, value } => match variables::stored(install, name)? {
                None => Standing::New,
                Some(now) if now == *value => Standing::Present,
                Some(_) => Standing::Differs,
            },
        })
    }
}

impl Body {
    pub fn standing(&self, path: &Path) -> Result<Standing, files::Error> {
        let Some(now) = hash(path).optional()? else { return Ok(Standing::New) };
        let is_same = match self {
            Self::Text(text) => now == blake3::hash(text.as_bytes()),
            Self::Copy { from, .. } => now == hash(from)?,
            // A snapshot never has the bytes of its original.
            Self::Database(_) => self.is_mirrored(path),
        };
        Ok(if is_same { Standing::Present } else { Standing::Differs })
    }

    /// Whether the copy at `path` is up to date. History runs to gigabytes, so size and time decide.
    pub fn is_mirrored(&self, path: &Path) -> bool {
        let Ok(copy) = path.metadata() else { return false };
        let is_older = |original: Metadata| original.modified().ok() <= copy.modified().ok();
        let is_same = || matches!(self.standing(path), Ok(Standing::Present));
        match self {
            Self::Text(_) => is_same(),
            Self::Copy { from, .. } => {
                from.metadata().is_ok_and(|original| original.len() == copy.len() && (is_older(original) || is_same()))
            }
            Self::Database(from) => sqlite::family_names(from).flat_map(|file| file.metadata()).all(is_older),
        }
    }
}

/// A setting as it is written, references and all.
pub fn written<'a>(install: &'a Install, path: &KeyPath) -> Option<&'a Value> {
    install.config().ok()?.get(path)
}

/// Whether `now` has everything in `wanted`. What the user added since an import is no conflict.
fn holds(now: &Value, wanted: &Value) -> bool {
    match (now, wanted) {
        (Value::Object(now), Value::Object(wanted)) => {
            wanted.iter().all(|(key, wanted)| now.get(key).is_some_and(|now| holds(now, wanted)))
        }
        _ => now == wanted,
    }
}

fn hash(path: &Path) -> Result<blake3::Hash, files::Error> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(files::open(path)?).map_err(|error| files::Error::new(path, error))?;
    Ok(hasher.finalize())
}
