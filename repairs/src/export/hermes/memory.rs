//! MEMORY.md and USER.md, which Hermes puts into every prompt and therefore limits.

use std::collections::HashSet;

use openclaw::wording::count;
use serde_json::Value;

use super::profile::{Profile, text_of};
use super::receipt::Digest;
use crate::export::Error;
use crate::export::ledger::{Kind, Status};
use crate::export::source::entries::{Entry, comparable};
use crate::export::source::{Source, with_line_feeds};
use crate::{Action, Content};

const SEPARATOR: &str = "\n§\n";
const POINTER: &str =
    "Older notes and chats from OpenClaw: find them with session_search, or in memory/ in the workspace.";

pub struct Store {
    pub file: &'static str,
    setting: &'static str,
    usual_limit: usize,
}

pub const AGENT: Store = Store { file: "memories/MEMORY.md", setting: "memory_char_limit", usual_limit: 2200 };
pub const USER: Store = Store { file: "memories/USER.md", setting: "user_char_limit", usual_limit: 1375 };

impl Store {
    /// In characters.
    pub fn limit(&self, config: &Value) -> usize {
        config["memory"][self.setting].as_u64().map_or(self.usual_limit, |limit| limit as usize)
    }
}

pub fn split(text: &str) -> Vec<String> {
    with_line_feeds(text).split(SEPARATOR).map(str::trim).filter(|entry| !entry.is_empty()).map(str::to_owned).collect()
}

pub fn length(entries: &[String]) -> usize {
    entries.join(SEPARATOR).chars().count()
}

/// Entries that did not fit, to be kept where Hermes searches.
pub struct Overflow {
    pub name: &'static str,
    pub entries: Vec<String>,
}

pub fn carry(source: &Source, profile: &mut Profile) -> Result<Vec<Overflow>, Error> {
    let texts = |entries: &[Entry]| {
        entries.iter().map(|entry| entry.titled(&entry.text).replace(SEPARATOR, "\n")).collect::<Vec<_>>()
    };
    let (memory, user) = (texts(&source.memory), texts(&source.user));
    let has_more = !source.notes.is_empty()
        || length(&memory) > AGENT.limit(profile.config())
        || length(&user) > USER.limit(profile.config());
    let pointer = has_more.then(|| POINTER.to_owned());
    let mut overflows = Vec::new();
    for (name, store, entries) in
        [("MEMORY.md", AGENT, pointer.into_iter().chain(memory).collect()), ("USER.md", USER, user)]
    {
        let entries = fill(profile, name, &store, entries)?;
        overflows.extend((!entries.is_empty()).then_some(Overflow { name, entries }));
    }
    Ok(overflows)
}

/// Adds the entries that fit after those that Hermes has, and returns the others.
fn fill(profile: &mut Profile, name: &str, store: &Store, ours: Vec<String>) -> Result<Vec<String>, Error> {
    if ours.is_empty() {
        return Ok(ours);
    }
    let was = profile.read(store.file)?;
    let mut entries = split(&text_of(&profile.path(store.file), was.as_deref())?);
    let present: HashSet<String> = entries.iter().map(|entry| comparable(entry)).collect();
    let (limit, total) = (store.limit(profile.config()), ours.len());
    let (mut used, mut status, mut overflow) = (length(&entries), Status::Unchanged, Vec::new());
    for entry in ours {
        let digest = Digest::of(&entry);
        let (key, is_present) = (format!("memory:{name}:{}", digest.as_str()), present.contains(&comparable(&entry)));
        let needed = used + entry.chars().count() + if entries.is_empty() { 0 } else { SEPARATOR.chars().count() };
        if needed > limit && !is_present && (!profile.receipt.has(&key) || profile.request.overwrite) {
            overflow.push(entry);
            continue;
        }
        // An entry that the agent has since removed is not put back.
        let outcome = profile.settle(key, digest.clone(), is_present.then_some(digest));
        if outcome == Status::Carried {
            entries.push(entry);
            used = needed;
        }
        status = status.max(outcome);
    }
    if status == Status::Carried {
        profile.actions.push(Action::write(
            profile.path(store.file),
            Content::Opaque(entries.join(SEPARATOR).into()),
            was,
        ));
    }
    let name = format!("{name}, {}", count(total - overflow.len(), "entry"));
    profile.ledger.add(Kind::Memory, name, status).to(store.file);
    Ok(overflow)
}
