//! Bringing back what was parked, once the release or its plugins have a place for it.

use std::sync::Arc;

use openclaw::Install;
use openclaw::config::{Document, Draft, KeyPath, Segment};
use openclaw::release::Version;
use openclaw::schema::Schema;
use serde_json::Value;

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
    entries.retain(|entry| !entry.restored && [REJECTED, ABSENT].iter().any(|mark| entry.reason.starts_with(mark)));
    // The newest copy of a setting is the one to bring back.
    entries.reverse();
    entries.sort_by_key(|entry| entry.reason.starts_with(ABSENT).then(|| entry.reason.clone()));
    let mut claimed = Vec::new();
    let mut restorations = Vec::new();
    for group in entries.chunk_by(|a, b| a.reason == b.reason && a.reason.starts_with(ABSENT)) {
        let homeless: Vec<_> = group
            .iter()
            .filter(|entry| has_room(entry, document.value(), schema) && !claimed.contains(&entry.path))
            .collect();
        let is_installed = |name: &str| {
            schema.has_plugin(name)
                || schema.accepts(KeyPath::from("channels").key(name))
                || schema.search_providers().iter().any(|id| id == name)
        };
        let is_awaited = group[0]
            .reason
            .strip_prefix(ABSENT)
            .is_some_and(|name| !is_installed(name.trim()) && !std::path::Path::new(name.trim()).exists());
        if homeless.is_empty() || is_awaited {
            continue;
        }
        let mut draft = Draft::new(document);
        for entry in &homeless {
            // An item goes to the end of its list, whose other items may have moved since.
            let is_item = matches!(entry.path.segments().last(), Some(Segment::Index(_)));
            let end = entry.path.parent().filter(|_| is_item).map(|list| list.index(usize::MAX));
            draft.set(&end.unwrap_or_else(|| entry.path.clone()), entry.value.clone());
        }
        let known = schema.validate(install.settings());
        if schema.validate(&install.env().expand_all(draft.value())).iter().all(|problem| known.contains(problem)) {
            let paths: Vec<_> = homeless.iter().map(|entry| entry.path.clone()).collect();
            let summary = format!("Restore {}", paths.iter().map(KeyPath::to_string).collect::<Vec<_>>().join(", "));
            claimed.extend(paths.clone());
            restorations.push(Restoration {
                repair: Repair::new(Class::Recommended, summary, [Action::edit(&draft), tick_off(install, &paths)]),
                paths,
            });
        }
    }
    restorations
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
fn tick_off(install: &Install, restored: &[KeyPath]) -> Action {
    let (file, restored) = (parked::file(&install.paths), restored.to_vec());
    Action::task("note in the parked file that it was restored", move || {
        let mut draft = Draft::new(&Arc::new(Document::load(&file)?));
        for entry in draft.find("parked.*") {
            if draft.get(&entry.key("path")).and_then(Value::as_str).is_some_and(|path| restored.contains(&path.into()))
            {
                draft.set(&entry.key("restored"), true);
            }
        }
        let rewrites = draft.document().rewrites()?.into_iter();
        Ok(rewrites
            .map(|rewrite| Action::write(&file, Content::Text(rewrite.bytes), rewrite.source.bytes.clone()))
            .collect())
    })
}
