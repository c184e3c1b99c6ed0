//! What a check has to say: what is wrong, where, and what to do next.

use std::path::PathBuf;
use std::sync::Arc;

use openclaw::config::{Document, KeyPath, Location};
use repairs::{Repair, Severity};

#[derive(Debug, Clone)]
pub struct Finding {
    pub severity: Severity,
    /// What is wrong. It never holds a secret's value.
    pub message: String,
    /// The next step for a person. Neighbouring findings with the same hint and repair are shown as one group.
    pub hint: Option<String>,
    pub path: Option<KeyPath>,
    pub file: Option<PathBuf>,
    pub location: Option<Location>,
    /// Several findings may share one.
    pub repair: Option<Arc<Repair>>,
}

impl Finding {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), hint: None, path: None, file: None, location: None, repair: None }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message)
    }

    pub fn info(message: impl Into<String>) -> Self {
        Self::new(Severity::Info, message)
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// About a setting: the report shows its line.
    pub fn at(self, config: &Document, path: impl Into<KeyPath>) -> Self {
        let path = path.into();
        let location = config.locate(&path);
        Self { path: Some(path), ..self }.in_file(&config.main().path).on(location)
    }

    /// About a place in a file: the report shows its line.
    pub fn on(self, location: impl Into<Option<Location>>) -> Self {
        match location.into() {
            Some(location) => Self { file: Some(location.source.path.clone()), location: Some(location), ..self },
            None => self,
        }
    }

    /// About a file or folder as a whole.
    pub fn in_file(self, file: impl Into<PathBuf>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub fn repair(self, repair: impl Into<Arc<Repair>>) -> Self {
        Self { repair: Some(repair.into()), ..self }
    }
}
