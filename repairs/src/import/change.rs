//! What an item does to the install, and how the install stands to that now.

use std::path::{Path, PathBuf};

use openclaw::config::KeyPath;
use openclaw::files::{self, Optional};
use openclaw::{Install, dotenv, sqlite};
use serde_json::Value;

use super::notes::{self, Note};
use crate::Action;

#[derive(Debug, Clone)]
pub enum Change {
    File {
        path: PathBuf,
        body: Body,
    },
    /// A folder that belongs together, such as a skill. Overwriting it also removes the files it no longer has.
    Folder {
        path: PathBuf,
        files: Vec<(PathBuf, Body)>,
    },
    /// Copies that only we write, so they are brought up to date without asking.
    Mirror {
        path: PathBuf,
        files: Vec<(PathBuf, Body)>,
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

impl Change {
    pub fn setting(path: KeyPath, value: impl Into<Value>) -> Self {
        Self::Setting { path, value: value.into(), claim: Claim::Conflicts }
    }

    /// A setting that is made only where the user has none.
    pub fn default(path: impl Into<KeyPath>, value: impl Into<Value>) -> Self {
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
            Self::File { path, .. }
            | Self::Folder { path, .. }
            | Self::Mirror { path, .. }
            | Self::Append { path, .. } => Some(path),
            Self::Setting { .. } | Self::Variable { .. } | Self::Steps { .. } => None,
        }
    }

    pub fn standing(&self, install: &Install) -> Result<Standing, files::Error> {
        Ok(match self {
            Self::File { path, body } => body.standing(path)?,
            Self::Folder { files, .. } => files
                .iter()
                .try_fold(Standing::Present, |worst, (path, body)| body.standing(path).map(|now| worst.max(now)))?,
            Self::Mirror { files, .. } if files.iter().all(|(path, body)| body.is_mirrored(path)) => Standing::Present,
            Self::Steps { overwrites: true, .. } => Standing::Differs,
            Self::Mirror { .. } | Self::Steps { .. } => Standing::New,
            Self::Append { path, note } => note.standing(&notes::read(path).optional()?.unwrap_or_default()),
            Self::Setting { path, value, claim } => match (written(install, path), claim) {
                (Some(now), _) if holds(now, value) => Standing::Present,
                (None, _) | (_, Claim::Extends) => Standing::New,
                (_, Claim::Yields) => Standing::Present,
                (_, Claim::Conflicts) => Standing::Differs,
            },
            Self::Variable { name, value } => match stored_variable(install, name)? {
                None => Standing::New,
                Some(now) if now == *value => Standing::Present,
                Some(_) => Standing::Differs,
            },
        })
    }
}

impl Body {
    /// The file that it is a copy of.
    pub fn origin(&self) -> Option<&Path> {
        match self {
            Self::Text(_) => None,
            Self::Copy { from, .. } | Self::Database(from) => Some(from),
        }
    }

    pub fn standing(&self, path: &Path) -> Result<Standing, files::Error> {
        let Some(now) = hash(path).optional()? else { return Ok(Standing::New) };
        let wanted = match self {
            Self::Text(text) => blake3::hash(text.as_bytes()),
            Self::Copy { from, .. } | Self::Database(from) => hash(from)?,
        };
        Ok(if now == wanted { Standing::Present } else { Standing::Differs })
    }

    /// Whether the copy at `path` is up to date. History runs to gigabytes, so size and time decide.
    pub fn is_mirrored(&self, path: &Path) -> bool {
        let Ok(copy) = path.metadata() else { return false };
        let is_older = |original: &std::fs::Metadata| original.modified().ok() <= copy.modified().ok();
        match self {
            Self::Text(_) => self.standing(path).is_ok_and(|standing| standing == Standing::Present),
            Self::Copy { from, .. } => from.metadata().is_ok_and(|original| {
                original.len() == copy.len()
                    && (is_older(&original) || self.standing(path).is_ok_and(|now| now == Standing::Present))
            }),
            Self::Database(from) => {
                sqlite::family(from).iter().flat_map(|file| file.metadata()).all(|part| is_older(&part))
            }
        }
    }
}

/// A setting as it is written, references and all.
pub fn written<'a>(install: &'a Install, path: &KeyPath) -> Option<&'a Value> {
    install.config().ok()?.get(path)
}

/// A variable that the gateway gets from a file or the config. This shell's own say nothing about the service.
pub fn stored_variable(install: &Install, name: &str) -> Result<Option<String>, files::Error> {
    let in_file =
        dotenv::read(&install.paths.dotenv())?.into_iter().rfind(|line| line.name == name).map(|line| line.value);
    let in_config = || {
        ["env", "env.vars"].into_iter().find_map(|block| written(install, &KeyPath::from(block).key(name))?.as_str())
    };
    Ok(in_file.or_else(|| in_config().map(str::to_owned)).filter(|value| !value.is_empty()))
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
