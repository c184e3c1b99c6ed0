//! What a provider program answers, and the limits on it. See `docs/importing.md`.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use openclaw::config::KeyPath;
use openclaw::{env, files};
use serde::Deserialize;
use serde_json::Value;

use crate::import::Survey;
use crate::import::change::{Body, Change, Role};
use crate::import::item::{Item, Kind};
use crate::import::notes::Note;
use crate::import::secrecy::Secrecy;
use crate::import::tree::Tree;

pub const VERSION: u32 = 1;

#[derive(Deserialize)]
pub struct Detected {
    /// Absent if nothing was found.
    pub source: Option<PathBuf>,
}

#[derive(Deserialize)]
pub struct Planned {
    pub items: Vec<PlannedItem>,
    #[serde(default)]
    pub warnings: Vec<String>,
}

#[derive(Deserialize)]
pub struct PlannedItem {
    id: String,
    kind: Kind,
    source: Option<PathBuf>,
    message: Option<String>,
    /// Why it stays behind.
    skip: Option<String>,
    /// Why it could not be read.
    error: Option<String>,
    /// Read one by one, so that a mistake fails its item only.
    #[serde(default)]
    actions: Vec<Value>,
}

#[derive(Deserialize)]
pub struct Applied {
    /// By item id.
    #[serde(default)]
    pub errors: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "lowercase", deny_unknown_fields)]
enum Step {
    Write { to: PathBuf, text: String },
    Append { to: PathBuf, text: String },
    Copy { from: PathBuf, to: PathBuf },
    Archive { from: PathBuf, to: PathBuf },
    Set { path: Vec<String>, value: Value },
    Secret { name: String, value: String },
}

impl PlannedItem {
    pub fn into_item(self, survey: &mut Survey) -> Item {
        let mut item = Item::new(&self.id, self.kind, self.source.as_ref().unwrap_or(&survey.source));
        item.message = self.message;
        item.name = self.id.strip_prefix("skill:").map(str::to_owned);
        match (self.error, self.skip) {
            (Some(error), _) => item.failed(error),
            (_, Some(reason)) => item.skipped(reason),
            _ if self.actions.is_empty() => item.skipped("the provider gave it no actions"),
            _ => {
                let take = |item, action| {
                    serde_json::from_value::<Step>(action)
                        .map_err(|error| format!("the provider gave a bad action: {error}"))?
                        .add_to(item, survey)
                };
                self.actions.into_iter().try_fold(item.clone(), take).unwrap_or_else(|error| item.failed(error))
            }
        }
    }
}

impl Step {
    fn add_to(self, item: Item, survey: &mut Survey) -> Result<Item, String> {
        let workspace = &survey.agent.workspace;
        let read = |from: &Path, to: &Path| {
            Tree::read(&within(&survey.source, from)?, to, None).map_err(|error| error.to_string())
        };
        Ok(match self {
            Self::Write { to, text } => {
                item.change(Change::File { path: within(workspace, &to)?, body: Body::Text(text) })
            }
            Self::Append { to, text } => {
                let note = Note::Section { label: format!("{}: {}", survey.about.label, item.id), text };
                item.change(Change::Append { path: within(workspace, &to)?, note })
            }
            Self::Copy { from, to } => {
                let path = within(workspace, &to)?;
                let role = if to.parent() == Some(Path::new("skills")) { Role::Skill } else { Role::Shared };
                read(&from, &path)?.copied_by(item, path, role)
            }
            Self::Archive { from, to } => {
                let path = within(&survey.archive_dir(), &to)?;
                read(&from, &path)?.copied_by(item, path, Role::Mirror)
            }
            Self::Set { path, value } => {
                let last = path.last().ok_or("a provider may not set the whole config")?;
                let mut scope = survey.vault.scope(&format!("{} {last}", survey.about.id));
                let value = scope.tree(last, &value);
                scope
                    .attach(item)
                    .change(Change::setting(path.iter().fold(KeyPath::root(), |path, key| path.key(key)), value))
            }
            Self::Secret { name, value } => {
                // Other variables, such as NODE_OPTIONS or OPENCLAW_STATE_DIR, steer the gateway itself.
                if !env::is_name(&name) || Secrecy::of_name(&name) != Secrecy::Secret {
                    return Err(format!("{name:?} is not the name of a credential, such as ACME_API_KEY"));
                }
                item.secret(Change::Variable { name, value })
            }
        })
    }
}

/// `relative` below `root`, provided that neither its words nor a link take it elsewhere.
fn within(root: &Path, relative: &Path) -> Result<PathBuf, String> {
    let path = root.join(relative);
    let is_plain = relative.components().next().is_some()
        && relative.components().all(|part| matches!(part, Component::Normal(_)));
    if is_plain && files::resolve(&path).starts_with(files::resolve(root)) {
        Ok(path)
    } else {
        Err(format!("the provider's path {} is not inside {}", relative.display(), root.display()))
    }
}
