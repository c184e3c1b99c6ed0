//! A surveyed source, and the user's choices about it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use openclaw::release::Rule;
use openclaw::secrets::Known;
use openclaw::{Install, files};

use super::change::{Change, Standing};
use super::item::{Item, Kind, Status};
use super::{About, Error, Provider, Request, Survey, variables};

#[derive(Debug, Clone, Copy, Default)]
pub struct Choices {
    pub include_secrets: bool,
    pub overwrite: bool,
}

/// `--skill`, `--plugin` and `--item`. An empty list leaves the choice as it is.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub skills: Vec<String>,
    pub plugins: Vec<String>,
    pub items: Vec<String>,
}

pub struct Import<'a> {
    pub(super) survey: Survey<'a>,
    pub(super) choices: Choices,
}

impl<'a> Import<'a> {
    /// Reads the source. No item has a status until [`Import::review`].
    pub fn plan(install: &'a Install, provider: &dyn Provider, request: &'a Request) -> Result<Self, Error> {
        install.config().map_err(|error| Error::Config(error.to_string()))?;
        let from = request.from.as_deref().map(|from| install.paths.expand_user(from));
        let source = provider.detect(install, from.as_deref())?;
        let mut survey = Survey::new(install, request, provider.about(), source)?;
        provider.plan(&mut survey)?;
        Ok(Self { survey, choices: Choices::default() })
    }

    pub fn about(&self) -> &About {
        &self.survey.about
    }

    pub fn source(&self) -> &Path {
        &self.survey.source
    }

    pub fn items(&self) -> &[Item] {
        &self.survey.items
    }

    pub fn items_mut(&mut self) -> &mut [Item] {
        &mut self.survey.items
    }

    pub fn planned(&self) -> impl Iterator<Item = &Item> {
        self.items().iter().filter(|item| item.status == Status::Planned)
    }

    /// Adds what a new install needs before its gateway will start.
    pub fn set_up_gateway(&mut self) {
        let item = Item::new("config:gateway-mode", Kind::Config, &self.survey.install.paths.config);
        self.survey.add(Item { source: None, ..item }.change(Change::unless_set("gateway.mode", "local")));
    }

    /// The secret values of the source, for masking.
    pub fn known_secrets(&self) -> Known {
        let mut known = Known::default();
        for change in self.items().iter().flat_map(|item| &item.secrets) {
            // No item holds one, so this is a second line of defence. A header such as `default` would garble the report.
            if let Change::Variable { value, .. } = change
                && (value.len() >= 12 || !value.chars().all(|c| c.is_ascii_lowercase()))
            {
                known.add(value);
            }
        }
        known
    }

    /// Whether consent would add anything to the selected items.
    pub fn has_secrets_to_offer(&self) -> bool {
        let is_new = |change: &Change| !matches!(change.standing(self.survey.install), Ok(Standing::Present));
        self.items().iter().any(|item| item.selected && item.verdict.is_none() && item.secrets.iter().any(is_new))
    }

    pub fn select(&mut self, selection: &Selection) -> Result<(), Error> {
        self.narrow("--item", &selection.items, |_| true)?;
        self.narrow("--skill", &selection.skills, |item| item.kind == Kind::Skill)?;
        self.narrow("--plugin", &selection.plugins, |item| item.kind == Kind::Plugin)?;
        // What `--item` names stays selected, whatever the other two leave out.
        self.items_mut().iter_mut().for_each(|item| item.selected |= selection.items.contains(&item.id));
        Ok(())
    }

    /// Of the items that `is_concerned`, selects just those named.
    fn narrow(&mut self, flag: &'static str, names: &[String], is_concerned: fn(&Item) -> bool) -> Result<(), Error> {
        let answers_to = |item: &Item, name: &String| {
            item.id == *name
                || item.id.strip_prefix("skill:") == Some(name)
                || item.name.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(name))
        };
        // One that stays behind may be named too: the plan then says why.
        let may_be_named = |item: &&Item| is_concerned(item) || item.kind == Kind::Manual;
        let is_known = |name: &String| self.items().iter().filter(may_be_named).any(|item| answers_to(item, name));
        if let Some(name) = names.iter().find(|name| !is_known(name)) {
            let choices = self.items().iter().filter(|item| is_concerned(item) && item.verdict.is_none());
            let choices: Vec<_> = choices.map(|item| item.id.as_str()).collect();
            let mut choices = if choices.is_empty() { "(there are none)".to_owned() } else { choices.join(", ") };
            // What is missing may be in a file that could not be read.
            for item in self.items() {
                if let Some(Status::Error(error)) = &item.verdict {
                    choices += &format!("\n{error}");
                }
            }
            return Err(Error::UnknownItem { flag, name: name.clone(), choices });
        }
        for item in self.items_mut().iter_mut().filter(|item| !names.is_empty() && is_concerned(item)) {
            item.selected = names.iter().any(|name| answers_to(item, name));
        }
        Ok(())
    }

    /// Holds every item against the install, and gives it its status.
    pub fn review(&mut self, choices: Choices) {
        self.choices = choices;
        let mut arrives = HashMap::new();
        for position in 0..self.items().len() {
            let item = &self.items()[position];
            let lacking = item.needs.as_ref().filter(|needed| arrives.get(*needed) == Some(&false));
            let status = match (self.status_of(item), lacking) {
                (Status::Planned | Status::Conflict(_), Some(needed)) => {
                    Status::Skipped(format!("it needs {needed}, which is not imported"))
                }
                (status, _) => status,
            };
            let is_there =
                status == Status::Unselected && self.standing(item).is_ok_and(|standing| standing == Standing::Present);
            let item = &mut self.items_mut()[position];
            item.overwrites = choices.overwrite && matches!(status, Status::Conflict(_));
            item.status = if item.overwrites { Status::Planned } else { status };
            arrives.insert(item.id.clone(), is_there || matches!(item.status, Status::Planned | Status::Present));
        }
    }

    fn status_of(&self, item: &Item) -> Status {
        match &item.verdict {
            Some(Status::Error(_)) | None if !item.selected => return Status::Unselected,
            Some(verdict) => return verdict.clone(),
            None if item.changes.is_empty() && !self.choices.include_secrets => return Status::Withheld,
            None => {}
        }
        // A target that is a link to its source has it already, and writing there would change the source.
        let is_source =
            |path: &Path| path.exists() && Some(files::resolve(path)) == item.source.as_deref().map(files::resolve);
        if item.changes.iter().filter_map(Change::path).any(is_source) {
            return Status::Present;
        }
        let standing = match self.standing(item) {
            Ok(Standing::Present) => return Status::Present,
            Ok(standing) => standing,
            Err(error) => return Status::Error(error.to_string()),
        };
        if let Some(link) = item.consented(self.choices.include_secrets).find_map(|change| self.way_out(change)) {
            return Status::Error(format!(
                "{} is reached by a link that leads out of the workspace; remove the link first",
                link.display()
            ));
        }
        let unset = self.unset_variables(item);
        if !unset.is_empty() && self.survey.schema.pack.enforces(Rule::VariablesAreSet) {
            let (release, names) = (self.survey.release, unset.join(", "));
            return Status::Skipped(format!(
                "OpenClaw {release} would not start while {names} is unset; set it in .env, or add --include-secrets"
            ));
        }
        match standing {
            Standing::Differs if item.kind == Kind::Plugin => Status::Conflict("plugin exists".to_owned()),
            Standing::Differs => Status::Conflict("target exists".to_owned()),
            _ => Status::Planned,
        }
    }

    fn standing(&self, item: &Item) -> Result<Standing, Arc<files::Error>> {
        Standing::worst(item.consented(self.choices.include_secrets).map(|change| change.standing(self.survey.install)))
    }

    /// A file of the workspace that a link would put elsewhere. The user's own top files may be links into dotfiles.
    fn way_out<'c>(&self, change: &'c Change) -> Option<&'c PathBuf> {
        let workspace = &self.survey.agent.workspace;
        let paths = match change {
            Change::File { path, .. } if path.parent() != Some(workspace) => vec![path],
            Change::Folder { files, .. } => files.iter().map(|(path, _)| path).collect(),
            _ => return None,
        };
        let real = files::resolve(workspace);
        let leads_nowhere = |path: &PathBuf| path.ancestors().any(|part| part.is_symlink() && !part.exists());
        paths.into_iter().find(|path| {
            path.starts_with(workspace) && (!files::resolve(path).starts_with(&real) || leads_nowhere(path))
        })
    }

    /// The variables that an item refers to and that nothing will set.
    fn unset_variables<'i>(&self, item: &'i Item) -> Vec<&'i str> {
        let is_set = |name: &str| {
            let stores = |change: &Change| matches!(change, Change::Variable { name: stored, .. } if stored == name);
            item.consented(self.choices.include_secrets).any(stores)
                || matches!(variables::stored(self.survey.install, name), Ok(Some(_)))
                || matches!(name, "HOME" | "PATH" | "USER")
        };
        item.variables.iter().map(String::as_str).filter(|name| !is_set(name)).collect()
    }

    /// What the user has to put in `.env` for the imported settings to work.
    pub fn variables_to_set(&self) -> BTreeSet<&str> {
        let arrived = |item: &&Item| matches!(item.status, Status::Planned | Status::Migrated | Status::Present);
        self.items().iter().filter(arrived).flat_map(|item| self.unset_variables(item)).collect()
    }
}
