//! Turning planned items into repairs, and the engine's outcomes back into statuses.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use openclaw::access::{PRIVATE_DIR, PRIVATE_FILE};
use openclaw::config::Draft;
use openclaw::files::{self, Optional};
use openclaw::{Install, dotenv, sqlite};
use walkdir::WalkDir;

use super::change::{Body, Change, Standing};
use super::item::{Item, Status};
use super::{Import, notes};
use crate::engine::Outcome;
use crate::{Action, Class, Content, Plan, Repair, Replaces, TaskError, Write};

/// Repairs, each with the positions of the items that it serves.
#[derive(Default)]
pub struct Work(Vec<(Arc<Repair>, Vec<usize>)>);

impl Work {
    fn push(&mut self, summary: String, actions: Vec<Action>, items: Vec<usize>) {
        if !actions.is_empty() {
            self.0.push((Repair::new(Class::Import, summary, actions).shared(), items));
        }
    }

    pub fn plan(&self, install: &Install) -> Plan {
        let mut plan = Plan::new(install);
        self.0.iter().for_each(|(repair, _)| plan.add(repair.clone()));
        plan
    }

    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.0.iter().flat_map(|(repair, _)| &repair.actions)
    }
}

impl Import<'_> {
    /// Everything but the config: a repair for each item, and one for `.env`. An item that cannot be prepared fails.
    pub fn file_work(&mut self) -> Work {
        let (mut work, mut pending, mut failures) = (Work::default(), Pending::default(), Vec::new());
        let (mut variables, mut with_variables) = (BTreeMap::new(), Vec::new());
        for (position, item) in self.numbered() {
            let changes = || item.consented(self.choices.include_secrets);
            match changes().map(|change| pending.actions(change)).collect::<Result<Vec<_>, _>>() {
                Ok(actions) => work.push(self.summary(item), actions.concat(), vec![position]),
                Err(error) => failures.push((position, error.to_string())),
            }
            for change in changes() {
                if let Change::Variable { name, value } = change {
                    variables.insert(name.as_str(), value.as_str());
                    with_variables.push(position);
                }
            }
        }
        match store_variables(&self.survey.install.paths.dotenv(), &variables) {
            Ok(actions) => work.push("Store the imported credentials in .env".to_owned(), actions, with_variables),
            Err(error) => failures.extend(with_variables.into_iter().map(|position| (position, error.to_string()))),
        }
        failures.into_iter().for_each(|(position, error)| self.fail(position, error));
        work
    }

    /// The edits of the config. They come last, so that it never refers to something that failed to arrive.
    pub fn config_work(&self) -> Work {
        let (install, mut work) = (self.survey.install, Work::default());
        let Ok(config) = install.config() else { return work };
        for (position, item) in self.numbered() {
            let mut draft = Draft::new(config);
            for change in item.consented(self.choices.include_secrets) {
                if let Change::Setting { path, value, .. } = change
                    && !matches!(change.standing(install), Ok(Standing::Present))
                {
                    draft.set(path, value.clone());
                }
            }
            let actions = if draft.edits().is_empty() { Vec::new() } else { vec![Action::edit(&draft)] };
            work.push(self.summary(item), actions, vec![position]);
        }
        work
    }

    /// Fails the items of every repair that failed, and the items that need them.
    pub fn record(&mut self, work: &Work, outcomes: &[Outcome]) {
        for Outcome { unit, result } in outcomes {
            let Err(error) = result else { continue };
            let in_unit = |repair: &Arc<Repair>| unit.repairs.iter().any(|failed| Arc::ptr_eq(failed, repair));
            for (_, items) in work.0.iter().filter(|(repair, _)| in_unit(repair)) {
                items.iter().for_each(|position| self.fail(*position, error.to_string()));
            }
        }
    }

    /// Whatever is still planned has arrived.
    pub fn conclude(&mut self) {
        for item in self.items_mut().iter_mut().filter(|item| item.status == Status::Planned) {
            item.status = item.unfinished.take().map_or(Status::Migrated, Status::Skipped);
        }
    }

    pub(super) fn fail(&mut self, position: usize, error: String) {
        let id = self.items()[position].id.clone();
        self.items_mut()[position].status = Status::Error(error);
        for item in self
            .items_mut()
            .iter_mut()
            .filter(|item| item.needs.as_ref() == Some(&id) && item.status == Status::Planned)
        {
            item.status = Status::Skipped(format!("it needs {id}, which failed"));
        }
    }

    /// The planned items, with their positions.
    pub(super) fn numbered(&self) -> impl Iterator<Item = (usize, &Item)> {
        self.items().iter().enumerate().filter(|(_, item)| item.status == Status::Planned)
    }

    fn summary(&self, item: &Item) -> String {
        format!("Import {} from {}", item.id, self.about().label)
    }
}

/// The files that earlier items append to, as they will be by then.
#[derive(Default)]
struct Pending(HashMap<PathBuf, Vec<u8>>);

impl Pending {
    fn actions(&mut self, change: &Change) -> Result<Vec<Action>, TaskError> {
        Ok(match change {
            Change::File { path, body } => body.write_if_needed(path)?.into_iter().collect(),
            Change::Folder { path, files } => replace_folder(path, files)?,
            Change::Mirror { files, .. } => {
                let stale = files.iter().filter(|(path, body)| !body.is_mirrored(path));
                stale.map(|(path, body)| body.write(path, Replaces::Anything)).collect()
            }
            Change::Append { path, note } => {
                let was = self.0.get(path).cloned().map_or_else(|| read(path), |bytes| Ok(Some(bytes)))?;
                let before = utf8(path, was.as_deref())?;
                if note.standing(&before.replace("\r\n", "\n")) == Standing::Present {
                    return Ok(Vec::new());
                }
                let after = note.added_to(before);
                self.0.insert(path.clone(), after.clone().into_bytes());
                vec![Action::write(path, Content::text(after), was)]
            }
            Change::Steps { actions, .. } => actions.clone(),
            Change::Setting { .. } | Change::Variable { .. } => Vec::new(),
        })
    }
}

fn replace_folder(folder: &Path, files: &[(PathBuf, Body)]) -> Result<Vec<Action>, files::Error> {
    let mut actions: Vec<_> =
        files.iter().filter_map(|(path, body)| body.write_if_needed(path).transpose()).collect::<Result<_, _>>()?;
    if actions.iter().any(|action| matches!(action, Action::Write(write) if write.was != Replaces::Nothing)) {
        let kept: HashSet<_> = files.iter().map(|(path, _)| path.as_path()).collect();
        // The user's own history and keys are no part of what is replaced.
        let is_theirs = |entry: &walkdir::DirEntry| entry.file_name() == ".git" || entry.file_name() == ".env";
        let present = WalkDir::new(folder).into_iter().filter_entry(|entry| !is_theirs(entry)).flatten();
        let extra = present.filter(|entry| entry.file_type().is_file() && !kept.contains(entry.path()));
        actions.extend(extra.map(|entry| Action::Remove { path: entry.into_path(), was: Replaces::Anything }));
    }
    Ok(actions)
}

impl Body {
    fn write_if_needed(&self, path: &Path) -> Result<Option<Action>, files::Error> {
        Ok(match self.standing(path)? {
            Standing::Present => None,
            Standing::New => Some(self.write(path, Replaces::Nothing)),
            Standing::Differs => Some(self.write(path, read(path).map_or(Replaces::Anything, Replaces::from))),
        })
    }

    fn write(&self, path: &Path, was: Replaces) -> Action {
        let content = match self.clone() {
            Self::Text(text) => Content::text(text),
            Self::Copy { from, .. } => Content::CopyOf(from),
            Self::Database(from) => Content::produced(move |_, staging| Ok(sqlite::snapshot(&from, staging)?)),
        };
        let mode = if matches!(self, Self::Copy { executable: true, .. }) { PRIVATE_DIR } else { PRIVATE_FILE };
        Action::Write(Write { path: path.to_owned(), content, was, mode })
    }
}

fn read(path: &Path) -> Result<Option<Vec<u8>>, files::Error> {
    files::read(path, notes::TEXT_LIMIT).optional()
}

/// Text that can be added to without changing its bytes.
fn utf8<'a>(path: &Path, bytes: Option<&'a [u8]>) -> Result<&'a str, files::Error> {
    str::from_utf8(bytes.unwrap_or_default()).map_err(|_| files::Error::new(path, files::Cause::NotUtf8))
}

fn store_variables(path: &Path, variables: &BTreeMap<&str, &str>) -> Result<Vec<Action>, TaskError> {
    if variables.is_empty() {
        return Ok(Vec::new());
    }
    let was = read(path)?;
    let mut text = utf8(path, was.as_deref())?.to_owned();
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    for (name, value) in variables {
        let line = assignment(name, value)
            .ok_or_else(|| format!("the value of {name} cannot be written in a .env file"))?
            + ending;
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        let now = dotenv::parse(&text).into_iter().rfind(|now| now.name == *name);
        let own_line = now.as_ref().filter(|now| !now.value.contains('\n')).and_then(|now| lines.get_mut(now.line - 1));
        match own_line {
            _ if now.is_some_and(|now| now.value == *value) => continue,
            Some(own_line) => *own_line = &line,
            None if text.is_empty() || text.ends_with('\n') => lines.push(&line),
            None => lines.extend([ending, &line]),
        }
        text = lines.concat();
    }
    let is_shared = openclaw::access::Access::at(path).is_some_and(|access| access.is_shared());
    let protect = is_shared.then(|| Action::Chmod { path: path.to_owned(), mode: PRIVATE_FILE });
    Ok(protect.into_iter().chain([Action::write(path, Content::Opaque(text.into_bytes()), was)]).collect())
}

/// The plainest spelling that reads back as `value`. A shell or systemd may read the file too, hence the quotes.
fn assignment(name: &str, value: &str) -> Option<String> {
    let is_plain = value.chars().all(|c| c.is_ascii_alphanumeric() || "_-.:/+=@,".contains(c));
    let mut spellings = ["", "'", "\"", "`"]
        .into_iter()
        .skip(usize::from(!is_plain))
        .map(|quote| format!("{name}={quote}{value}{quote}"));
    spellings.find(|line| matches!(&dotenv::parse(line)[..], [only] if only.value == value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_values_read_back_unchanged() {
        assert_eq!(assignment("A", "sk-1").unwrap(), "A=sk-1");
        for value in ["a b#c", "it's", "$HOME", "two\nlines", r#"{"a":"b'c\n"}"#] {
            assert_eq!(dotenv::parse(&assignment("A", value).unwrap())[0].value, value);
        }
    }
}
