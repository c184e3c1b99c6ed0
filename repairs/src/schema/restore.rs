//! Bringing back what was parked, once the release or its plugins have a place for it.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use openclaw::Install;
use openclaw::config::{Document, Draft, KeyPath, Segment};
use openclaw::release::Version;
use openclaw::schema::Schema;
use serde::Deserialize;
use serde_json::Value;

use super::{MOST_SEPARATE_REPAIRS, some_of};
use crate::parked::{self, Entry};
use crate::{Action, Class, Content, Repair};

// These reasons are stored in users' parked files, and mark what may come back. They must not change.
const REJECTED: &str = "not accepted by OpenClaw";
const ABSENT: &str = "not installed:";

pub(super) fn rejected_by(release: Version) -> String {
    format!("{REJECTED} {release}")
}

pub(super) fn absent(name: &str) -> String {
    format!("{ABSENT} {name}")
}

/// Parked settings that belong together, and the repair that puts them back.
pub struct Restoration {
    pub paths: Vec<KeyPath>,
    pub repair: Repair,
}

pub fn restorations(install: &Install, schema: &Schema) -> Vec<Restoration> {
    let (Ok(document), Ok(mut entries)) = (install.config(), parked::entries(&install.paths)) else {
        return Vec::new();
    };
    // The newest copy of a setting is the one to bring back.
    entries.reverse();
    let (mut rejected, mut of_absent, mut seen) = (Vec::new(), BTreeMap::<_, Vec<_>>::new(), HashSet::new());
    for entry in entries.iter().filter(|entry| !entry.restored && has_room(entry, document.value(), schema)) {
        let absent = entry.reason.strip_prefix(ABSENT).map(str::trim);
        let is_due = match absent {
            Some(name) => is_installed(name, schema),
            None => {
                entry.reason.starts_with(REJECTED) && schema.fits(&entry.path, &install.env().expand_all(&entry.value))
            }
        };
        if is_due && seen.insert(Setting::of(entry)) {
            absent.map_or(&mut rejected, |name| of_absent.entry(name).or_default()).push(entry);
        }
    }

    let known = LazyCell::new(|| schema.validate(install.settings()).into_iter().collect::<HashSet<_>>());
    let restoration = |group: &[&Entry]| {
        let mut draft = Draft::new(document);
        for entry in group {
            // An item goes to the end of its list, whose other items may have moved since.
            let end = list_of(&entry.path).map(|list| list.index(usize::MAX));
            draft.set(end.as_ref().unwrap_or(&entry.path), entry.value.clone());
        }
        let problems = schema.validate(&install.env().expand_all(draft.value()));
        problems.iter().all(|problem| known.contains(problem)).then(|| {
            let paths: Vec<_> = group.iter().map(|entry| entry.path.clone()).collect();
            let actions = [Action::edit(&draft), tick_off(install, group)];
            Restoration {
                repair: Repair::new(Class::Recommended, format!("Restore {}", some_of(&paths)), actions),
                paths,
            }
        })
    };
    let together = rejected.len().div_ceil(MOST_SEPARATE_REPAIRS).max(1);
    rejected.chunks(together).chain(of_absent.values().map(Vec::as_slice)).filter_map(restoration).collect()
}

/// What tells one parked setting from another. Different items of a list may have stood at one position.
#[derive(PartialEq, Eq, Hash)]
enum Setting {
    Key(KeyPath),
    Item { list: KeyPath, value: Value },
}

impl Setting {
    fn of(entry: &Entry) -> Self {
        match list_of(&entry.path) {
            Some(list) => Self::Item { list, value: entry.value.clone() },
            None => Self::Key(entry.path.clone()),
        }
    }
}

fn list_of(item: &KeyPath) -> Option<KeyPath> {
    item.parent().filter(|_| item.name().is_none())
}

/// Whether the plugin, channel, search provider or plugin folder of this name is there now.
fn is_installed(name: &str, schema: &Schema) -> bool {
    schema.has_plugin(name)
        || schema.accepts(KeyPath::from("channels").key(name))
        || schema.search_providers().iter().any(|id| id == name)
        || Path::new(name).exists()
}

fn has_room(entry: &Entry, config: &Value, schema: &Schema) -> bool {
    let Some((parent, last)) = entry.path.split_last() else { return false };
    // The items of a list may have moved, so a position no longer says whose setting it was.
    let is_addressed_by_name = parent.segments().iter().all(|segment| segment.as_key().is_some());
    let is_free = match (parent.get(config), last) {
        (Some(Value::Object(section)), Segment::Key(key)) => !section.contains_key(key),
        (Some(Value::Array(items)), Segment::Index(_)) => !items.contains(&entry.value),
        _ => false,
    };
    is_addressed_by_name && is_free && schema.accepts(&entry.path)
}

/// Marks entries as restored, so that a setting which its owner then removes stays removed.
fn tick_off(install: &Install, restored: &[&Entry]) -> Action {
    let file = parked::file(&install.paths);
    let restored: HashSet<_> = restored.iter().map(|entry| Setting::of(entry)).collect();
    Action::task("note in the parked file that it was restored", move || {
        let document = Arc::new(Document::load(&file)?);
        let mut draft = Draft::new(&document);
        for (path, entry) in KeyPath::find_values(document.value(), "parked.*") {
            if Entry::deserialize(entry).is_ok_and(|entry| restored.contains(&Setting::of(&entry))) {
                draft.set(&path.key("restored"), true);
            }
        }
        let rewrites = draft.document().rewrites()?.into_iter();
        Ok(rewrites
            .map(|rewrite| Action::write(&file, Content::Text(rewrite.bytes), rewrite.source.bytes.clone()))
            .collect())
    })
}
