//! The services that run a gateway: where they are defined, what they run, and how they are doing.

mod find;
mod launch;
pub mod launchd;
pub mod node;
mod parts;
pub mod schtasks;
mod supervisor;
pub mod systemd;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use find::{all, installed, of, secrets, status};
pub use launch::Runtime;
pub use parts::{Encoding, Place, Setting, Source, Syntax, Variable, Word};
pub use supervisor::{Exit, Handle, Kind, Scope, State, Status, Supervisor, Unreachable, Verb, supervisor};

/// A service as its files define it.
#[derive(Debug, Clone)]
pub struct Service {
    pub handle: Handle,
    /// The definition, then its drop-ins.
    pub sources: Vec<Arc<Source>>,
    /// What it runs, without the wrappers that OpenClaw or the guard put in front.
    pub command: Vec<Word>,
    /// The words that the guard has put in front of the command.
    pub guard: Option<Place>,
    /// What a guard would go in front of, where it cannot have a file of its own.
    pub start: Option<Place>,
    /// In the order they are applied: of two with one name, the last counts.
    pub variables: Vec<Variable>,
    /// The supervisor's own directives, in the same order.
    pub settings: Vec<Setting>,
    /// Files and folders without which the supervisor refuses to start it.
    pub needs: Vec<(PathBuf, Place)>,
    pub folder: Option<PathBuf>,
    /// It names a file of variables that we cannot read.
    has_unread_file: bool,
    /// Why the definition could not be read.
    pub flaw: Option<Flaw>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("{0}")]
    Unreadable(String),
    #[error("{0}")]
    Malformed(String),
}

impl From<crate::files::Error> for Flaw {
    fn from(error: crate::files::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

impl Service {
    /// Runs a supervisor's reader, and keeps what it had read if it fails.
    fn read(handle: Handle, reader: impl FnOnce(&mut Self) -> Result<(), Flaw>) -> Self {
        let mut service = Self {
            handle,
            sources: Vec::new(),
            command: Vec::new(),
            guard: None,
            start: None,
            variables: Vec::new(),
            settings: Vec::new(),
            needs: Vec::new(),
            folder: None,
            has_unread_file: false,
            flaw: None,
        };
        service.flaw = reader(&mut service).err();
        service
    }

    pub fn name(&self) -> &str {
        &self.handle.name
    }

    pub fn file(&self) -> &Path {
        &self.handle.file
    }

    pub fn kind(&self) -> Kind {
        self.handle.supervisor.kind()
    }

    /// The assignment that counts. To OpenClaw an empty one is unset.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().rfind(|variable| variable.name == name).filter(|variable| !variable.value.is_empty())
    }

    /// `OPENCLAW_NAME`, else the same under the product's earlier names.
    pub fn product_variable(&self, name: &str) -> Option<&Variable> {
        PRODUCTS.iter().find_map(|product| self.variable(&format!("{}_{name}", product.to_uppercase())))
    }

    /// Whether its gateway may get variables that we do not see: from a script, or from a file that we cannot read.
    pub fn may_hide_variables(&self) -> bool {
        self.has_unread_file || self.entry().is_none()
    }

    /// The directive that counts.
    pub fn setting(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().rfind(|setting| setting.key == key)
    }
}

/// What the guard's command is marked with, so that it is found again.
pub const GUARD: &str = "clawdoctor-guard";

/// The product's name, then its earlier names.
pub const PRODUCTS: [&str; 3] = ["openclaw", "clawdbot", "moltbot"];

/// Whether text has one of the product's names in it. Moltbot's launchd labels began `bot.molt`.
pub fn names_product(text: &str) -> bool {
    let text = text.to_lowercase();
    PRODUCTS.iter().chain(&["bot.molt."]).any(|product| text.contains(product))
}
