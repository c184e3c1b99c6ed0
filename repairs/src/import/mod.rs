//! Moving in from another agent.
//!
//! A [`Provider`] finds a source and describes it as items, each a list of changes. Everything else is shared: which
//! items are new, in conflict or there already, what is selected, the repairs they become, and the report.

mod archive;
mod backup;
mod budget;
mod change;
mod claude;
mod codex;
mod commands;
mod external;
mod fields;
mod hermes;
mod item;
mod logins;
mod mcp;
mod names;
mod notes;
mod plan;
mod report;
mod scratch;
mod secrecy;
mod skills;
mod survey;
mod tree;
mod variables;
mod vault;
mod work;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use backup::backup;
pub use item::{Item, Kind, Status};
use openclaw::Install;
pub use plan::{Choices, Import, Selection};
pub use report::{Report, was_imported};
use serde::Serialize;
pub use survey::Survey;
pub use work::Work;

/// What to import, and into which agent.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// Where the source is, if not in its usual place.
    pub from: Option<PathBuf>,
    pub agent: Option<String>,
    pub verify_plugin_apps: bool,
    pub depth: Depth,
}

/// How much a provider may do to learn about its source.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Depth {
    /// For a plan that is only mentioned, never applied: it may end at the first new item, and opens no large folder.
    Glance,
    /// For a check: no program is started.
    Files,
    #[default]
    Full,
}

#[derive(Debug, Clone, Serialize)]
pub struct About {
    pub id: String,
    pub label: String,
    pub description: String,
}

impl About {
    fn new(id: &str, label: &str, description: &str) -> Self {
        Self { id: id.to_owned(), label: label.to_owned(), description: description.to_owned() }
    }
}

/// One kind of source. It reads; it never writes.
pub trait Provider {
    fn about(&self) -> About;

    /// The source's folder: `from`, or else its usual place. [`Error::NotFound`] if nothing is there.
    fn detect(&self, install: &Install, from: Option<&Path>) -> Result<PathBuf, Error>;

    /// Adds an item for everything in the source.
    fn plan(&self, survey: &mut Survey) -> Result<(), Error>;

    /// Runs once the user has agreed, before anything is written. It may complete or fail the selected items.
    fn prepare(&self, _import: &mut Import) -> Result<(), Error> {
        Ok(())
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no provider {0:?}; choose one of: {1}")]
    UnknownProvider(String, String),
    #[error("found nothing of {0} in {path}; name its folder with --from", path = .1.display())]
    NotFound(String, PathBuf),
    #[error("there is no agent {0:?}; choose one of: {1}")]
    UnknownAgent(String, String),
    #[error("{flag} {name:?} matches nothing in the plan; choose from: {choices}")]
    UnknownItem { flag: &'static str, name: String, choices: String },
    #[error("{0}; run `clawdoctor` to repair the config first")]
    Config(String),
    #[error("the provider {0} failed: {1}")]
    Provider(String, String),
}

/// The providers that are part of this program.
pub fn bundled() -> Vec<Box<dyn Provider>> {
    vec![Box::new(claude::Claude), Box::new(codex::Codex), Box::new(hermes::Hermes)]
}

/// The bundled providers, then those that plugins declare. No plugin is run to find them.
pub fn providers(install: &Install) -> Vec<Box<dyn Provider>> {
    let (mut all, mut ids) = (bundled(), HashSet::new());
    all.extend(external::declared(install));
    all.retain(|provider| ids.insert(provider.about().id));
    all
}

pub fn provider(install: &Install, id: &str) -> Result<Box<dyn Provider>, Error> {
    let named =
        |providers: Vec<Box<dyn Provider>>| providers.into_iter().find(|one| one.about().id.eq_ignore_ascii_case(id));
    named(bundled()).or_else(|| named(providers(install))).ok_or_else(|| {
        let known: Vec<_> = providers(install).iter().map(|provider| provider.about().id).collect();
        Error::UnknownProvider(id.to_owned(), known.join(", "))
    })
}
