//! The few things that a repair can do. Preview, apply, JSON and undo are all derived from these.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use openclaw::access::PRIVATE_FILE;
use openclaw::config::{Draft, Edit, Source};
use openclaw::process::Command;

/// Folders on the way to a path are created as needed, private, and for the owner of the folder above.
#[derive(Debug, Clone)]
pub enum Action {
    /// Edits the config, on top of what earlier repairs of the plan did to it.
    EditConfig(Vec<Edit>),
    /// Gives one of the config's files new bytes, for when it does not parse.
    RewriteConfig {
        source: Arc<Source>,
        bytes: Vec<u8>,
    },
    Write(Write),
    /// Removes a file or a link, whose bytes stay in the journal, or a folder that is empty by then.
    Remove {
        path: PathBuf,
        was: Replaces,
    },
    /// Renames a file or folder. It never overwrites.
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    CreateDir {
        path: PathBuf,
    },
    Symlink {
        path: PathBuf,
        target: PathBuf,
    },
    Chmod {
        path: PathBuf,
        mode: u32,
    },
    /// Runs `command`; undo runs `inverse`, also after a kill while the command ran. With no command, it only marks
    /// the point at which undo runs the inverse.
    Run {
        command: Option<Command>,
        inverse: Option<Command>,
    },
    HandOff(HandOff),
    Task(Task),
}

/// Writes a file whole or not at all. A link is followed; an existing file keeps its mode and owner.
#[derive(Debug, Clone)]
pub struct Write {
    pub path: PathBuf,
    pub content: Content,
    pub was: Replaces,
    /// For a new file.
    pub mode: u32,
}

/// What the planner saw at a path. If anything else is there by now, the action fails.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Replaces {
    Nothing,
    Bytes(Vec<u8>),
    Anything,
}

pub type TaskError = Box<dyn std::error::Error + Send + Sync>;
type Producer = dyn Fn(&mut File, &Path) -> Result<(), TaskError> + Send + Sync;

#[derive(Clone)]
pub enum Content {
    /// Previewed as a diff, with secrets masked.
    Text(Vec<u8>),
    /// Never shown: credentials, or bytes that are not text.
    Opaque(Vec<u8>),
    CopyOf(PathBuf),
    /// Too large to hold. It is made in an empty private file, given both open and by its path.
    Produced(Arc<Producer>),
}

/// Lets one of OpenClaw's own commands write, for rows in its databases. What it changes under `watched` can be undone.
#[derive(Debug, Clone)]
pub struct HandOff {
    pub command: Command,
    /// Files and folders, snapshotted before it starts. They need not exist.
    pub watched: Vec<PathBuf>,
    /// Folders inside those that are too large to snapshot, and that the command leaves alone.
    pub ignored: Vec<PathBuf>,
    /// Files that are put back as they were afterwards, such as the config.
    pub kept: Vec<PathBuf>,
}

/// Work that changes no file itself, such as asking a server or waiting for one. The actions it returns follow at once.
#[derive(Clone)]
pub struct Task {
    pub description: String,
    pub work: Arc<dyn Fn() -> Result<Vec<Action>, TaskError> + Send + Sync>,
}

impl Action {
    pub fn edit(draft: &Draft) -> Self {
        Self::EditConfig(draft.edits().to_vec())
    }

    /// Writes a file that is private if it is new.
    pub fn write(path: impl Into<PathBuf>, content: Content, was: impl Into<Replaces>) -> Self {
        Self::Write(Write { path: path.into(), content, was: was.into(), mode: PRIVATE_FILE })
    }

    pub fn run(command: Command, inverse: Option<Command>) -> Self {
        Self::Run { command: Some(command), inverse }
    }

    pub fn task(
        description: impl Into<String>,
        work: impl Fn() -> Result<Vec<Action>, TaskError> + Send + Sync + 'static,
    ) -> Self {
        Self::Task(Task { description: description.into(), work: Arc::new(work) })
    }

    /// Whether it waits for another program or a server.
    pub fn may_take_long(&self) -> bool {
        matches!(self, Self::Run { .. } | Self::HandOff(_) | Self::Task(_))
    }

    pub(crate) fn is_on_config(&self) -> bool {
        matches!(self, Self::EditConfig(_) | Self::RewriteConfig { .. })
    }
}

impl Content {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into().into_bytes())
    }

    pub fn produced(make: impl Fn(&mut File, &Path) -> Result<(), TaskError> + Send + Sync + 'static) -> Self {
        Self::Produced(Arc::new(make))
    }
}

/// From the result of reading a file that may be missing.
impl From<Option<Vec<u8>>> for Replaces {
    fn from(bytes: Option<Vec<u8>>) -> Self {
        bytes.map_or(Self::Nothing, Self::Bytes)
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::EditConfig(_) => write!(f, "edit the config"),
            Self::RewriteConfig { source, .. } => write!(f, "edit {}", source.path.display()),
            Self::Write(Write { path, content: Content::CopyOf(source), .. }) => {
                write!(f, "copy {} to {}", source.display(), path.display())
            }
            Self::Write(Write { path, was: Replaces::Nothing, .. }) => write!(f, "create {}", path.display()),
            Self::Write(Write { path, was: Replaces::Bytes(_), .. }) => write!(f, "edit {}", path.display()),
            Self::Write(Write { path, was: Replaces::Anything, .. }) => write!(f, "write {}", path.display()),
            Self::Remove { path, .. } => write!(f, "remove {}", path.display()),
            Self::Move { from, to } => write!(f, "move {} to {}", from.display(), to.display()),
            Self::CreateDir { path } => write!(f, "create the folder {}", path.display()),
            Self::Symlink { path, target } => write!(f, "link {} to {}", path.display(), target.display()),
            Self::Chmod { path, mode } => write!(f, "chmod {mode:o} {}", path.display()),
            Self::Run { command: Some(command), .. } => write!(f, "run {command}"),
            Self::Run { inverse, .. } => inverse.iter().try_for_each(|inverse| write!(f, "on undo, run {inverse}")),
            Self::HandOff(hand_off) => write!(f, "take a snapshot, then run {}", hand_off.command),
            Self::Task(task) => f.write_str(&task.description),
        }
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Content(..)")
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.description)
    }
}
