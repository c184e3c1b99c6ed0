//! Turning planned items into repairs, and the engine's outcomes back into statuses.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use openclaw::access::PRIVATE_FILE;
use openclaw::config::Draft;
use openclaw::files::{self, Optional};
use openclaw::{Install, sqlite};
use walkdir::WalkDir;

use super::change::{Body, Change, Role, Standing};
use super::item::{Item, Status};
use super::notes::{self, Note};
use super::{Import, skills, variables};
use crate::engine::Outcome;
use crate::{Action, Class, Content, Plan, Repair, Replaces, Write};

const PRIVATE_PROGRAM: u32 = 0o700;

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
                Ok(actions) => work.push(self.title(item), actions.concat(), vec![position]),
                Err(error) => failures.push((position, error.to_string())),
            }
            for change in changes() {
                if let Change::Variable { name, value } = change {
                    variables.insert(name.as_str(), value.as_str());
                    with_variables.push(position);
                }
            }
        }
        match variables::store(&self.survey.install.paths.dotenv(), &variables) {
            Ok(actions) => work.push("Store the imported credentials in .env".to_owned(), actions, with_variables),
            Err(error) => failures.extend(with_variables.into_iter().map(|position| (position, error.to_string()))),
        }
        self.fail(failures);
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
            work.push(self.title(item), actions, vec![position]);
        }
        work
    }

    /// Fails the items of every repair that failed, and the items that need them.
    pub fn record(&mut self, work: &Work, outcomes: &[Outcome]) {
        let served: HashMap<_, _> = work.0.iter().map(|(repair, items)| (Arc::as_ptr(repair), items)).collect();
        let mut failures = Vec::new();
        for Outcome { unit, result } in outcomes {
            let Err(error) = result else { continue };
            let items = unit.repairs.iter().filter_map(|repair| served.get(&Arc::as_ptr(repair)).copied()).flatten();
            failures.extend(items.map(|position| (*position, error.to_string())));
        }
        self.fail(failures);
    }

    /// Whatever is still planned has arrived.
    pub fn conclude(&mut self) {
        for item in self.items_mut().iter_mut().filter(|item| item.status == Status::Planned) {
            item.status = item.unfinished.take().map_or(Status::Migrated, Status::Skipped);
        }
    }

    /// Fails the items at these positions, and skips those that need them.
    pub(super) fn fail(&mut self, failures: impl IntoIterator<Item = (usize, String)>) {
        let (items, mut failed) = (self.items_mut(), HashSet::new());
        for (position, error) in failures {
            items[position].status = Status::Error(error);
            failed.insert(items[position].id.clone());
        }
        for item in items.iter_mut().filter(|item| item.status == Status::Planned) {
            if let Some(needed) = item.needs.as_ref().filter(|needed| failed.contains(*needed)) {
                item.status = Status::Skipped(format!("it needs {needed}, which failed"));
            }
        }
    }

    /// Adds one change that the items at `positions` all depend on. The first makes it, and the others need that one.
    pub(super) fn share(&mut self, positions: &[usize], change: Change) {
        let ([first, others @ ..], items) = (positions, self.items_mut()) else { return };
        items[*first].changes.push(change);
        for other in others {
            items[*other].needs = Some(items[*first].id.clone());
        }
    }

    /// The planned items, with their positions.
    pub(super) fn numbered(&self) -> impl Iterator<Item = (usize, &Item)> {
        self.items().iter().enumerate().filter(|(_, item)| item.status == Status::Planned)
    }

    fn title(&self, item: &Item) -> String {
        format!("Import {} from {}", item.id, self.about().label)
    }
}

/// The files that earlier items append to, as they will be by then.
#[derive(Default)]
struct Pending(HashMap<PathBuf, String>);

impl Pending {
    fn actions(&mut self, change: &Change) -> Result<Vec<Action>, files::Error> {
        Ok(match change {
            Change::File { path, body } => Vec::from_iter(body.write_if_needed(path)?),
            Change::Folder { files, role: Role::Mirror, .. } => {
                let stale = files.iter().filter(|(path, body)| !body.is_mirrored(path));
                stale.map(|(path, body)| body.write(path, Replaces::Anything)).collect()
            }
            Change::Folder { path, files, role } => {
                let writes = files.iter().filter_map(|(path, body)| body.write_if_needed(path).transpose());
                let mut actions = writes.collect::<Result<Vec<_>, _>>()?;
                let overwrites =
                    |action: &Action| matches!(action, Action::Write(write) if write.was != Replaces::Nothing);
                if *role == Role::Skill && actions.iter().any(overwrites) {
                    // These go first: once all is written, an import that was cut short looks finished.
                    actions.splice(..0, remove_others(path, files));
                }
                actions
            }
            Change::Append { path, note } => Vec::from_iter(self.append(path, note)?),
            Change::Steps { actions, .. } => actions.clone(),
            Change::Setting { .. } | Change::Variable { .. } => Vec::new(),
        })
    }

    fn append(&mut self, path: &Path, note: &Note) -> Result<Option<Action>, files::Error> {
        let was = match self.0.get(path) {
            Some(pending) => Some(pending.clone()),
            None => notes::read_exactly(path)?,
        };
        let before = was.as_deref().unwrap_or_default();
        let after = note.added_to(before);
        if after == before {
            return Ok(None);
        }
        self.0.insert(path.to_owned(), after.clone());
        Ok(Some(Action::write(path, Content::text(after), was.map(String::into_bytes))))
    }
}

/// Removes the files of `folder` that are not among `files`. The user's own history and keys stay.
fn remove_others(folder: &Path, files: &[(PathBuf, Body)]) -> impl Iterator<Item = Action> {
    let kept: HashSet<_> = files.iter().map(|(path, _)| path.as_path()).collect();
    let is_theirs = |entry: &walkdir::DirEntry| entry.file_name() == ".git" || skills::holds_keys(entry.path());
    let present = WalkDir::new(folder).into_iter().filter_entry(move |entry| !is_theirs(entry)).flatten();
    let others = present.filter(move |entry| entry.file_type().is_file() && !kept.contains(entry.path()));
    others.map(|entry| Action::Remove { path: entry.into_path(), was: Replaces::Anything })
}

impl Body {
    fn write_if_needed(&self, path: &Path) -> Result<Option<Action>, files::Error> {
        Ok(match self.standing(path)? {
            Standing::Present => None,
            Standing::New => Some(self.write(path, Replaces::Nothing)),
            Standing::Differs => {
                let was = files::read(path, notes::TEXT_LIMIT).optional();
                Some(self.write(path, was.map_or(Replaces::Anything, Replaces::from)))
            }
        })
    }

    fn write(&self, path: &Path, was: Replaces) -> Action {
        let content = match self.clone() {
            Self::Text(text) => Content::text(text),
            Self::Copy { from, .. } => Content::CopyOf(from),
            Self::Database(from) => Content::produced(move |_, staging| Ok(sqlite::snapshot(&from, staging)?)),
        };
        let mode = if matches!(self, Self::Copy { executable: true, .. }) { PRIVATE_PROGRAM } else { PRIVATE_FILE };
        Action::Write(Write { path: path.to_owned(), content, was, mode })
    }
}
