//! Chats, daily notes and the memory that did not fit. All become sessions, which Hermes searches on this machine.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use openclaw::files;
use openclaw::sessions::Store;
use openclaw::sqlite::{self, Holder, Sidecar};
use openclaw::wording::count;

use super::conversation::{Conversation, Extent, Origin};
use super::memory::Overflow;
use super::profile::Profile;
use super::routing::{self, Chat};
use super::session_map;
use super::state_db::{self, Contents, Staging};
use super::turns::Tally;
use crate::export::Progress;
use crate::export::ledger::{Kind, Status};
use crate::export::source::Source;
use crate::{Action, Content, Replaces, TaskError};

pub fn carry(source: &Source, profile: &mut Profile, overflows: Vec<Overflow>) {
    let (agent, store) = (&source.agent.id, Store::of(source.install, source.agent));
    let sessions = profile.ledger.attempt(Kind::History, "chats", store.sessions()).unwrap_or_default();
    if sessions.is_empty() && source.notes.is_empty() && overflows.is_empty() {
        return;
    }
    // SQLite keeps the sidecars beside the file itself, and not beside a link to it.
    let database = files::resolve(&profile.home.state_db());
    let Some(contents) = profile.ledger.attempt(Kind::History, "chats and notes", state_db::contents(&database)) else {
        return;
    };
    let holder = sqlite::holder(&database);
    let mut survey = Survey { store: &store, contents: &contents, holder, counts: BTreeMap::new() };
    let mut additions = Additions::new(agent, store.clone(), profile.progress.clone());

    let notes = source.notes.iter().map(|path| Conversation::of_note(source, path));
    for mut note in notes.chain(overflows.into_iter().map(|overflow| Conversation::of_overflow(agent, overflow))) {
        if survey.settle(profile, &mut note) == Some(Status::Carried) {
            additions.add(note);
        }
    }
    let (namespace, mut routes) = (routing::namespace(&profile.home), BTreeMap::new());
    for session in sessions {
        let chat = Chat::of(source, &session, &namespace);
        let extent = Extent { messages: usize::MAX, platform: chat.as_ref().map(|chat| chat.platform) };
        let mut conversation = Conversation::of_chat(agent, session, extent);
        let is_written = survey.settle(profile, &mut conversation) == Some(Status::Carried);
        if let Some(chat) = chat.filter(|_| is_written || contents.sessions.contains_key(&conversation.id)) {
            // Of two sessions in one chat the later wins.
            routes.insert(chat.key.clone(), (chat, conversation.id.clone()));
        }
        if is_written {
            additions.add(conversation);
        }
    }
    survey.report(profile);

    let routes = if holder.is_none() { routes.into_values().collect() } else { Vec::new() };
    let map = session_map::update(profile, routes, &contents).map(|update| {
        additions.stale_routes = update.stale_routes;
        update.write
    });
    if !additions.is_empty() {
        profile.actions.extend(replace(database, additions));
    }
    // Only now do the sessions exist that it names.
    profile.actions.extend(map);
}

/// Compares conversations with what the database has, and counts the outcomes.
struct Survey<'a> {
    store: &'a Store,
    contents: &'a Contents,
    holder: Option<Holder>,
    counts: BTreeMap<(Kind, Status), usize>,
}

impl Survey<'_> {
    /// `None` for one that is empty or cannot be read.
    fn settle(&mut self, profile: &mut Profile, conversation: &mut Conversation) -> Option<Status> {
        let (kind, mut tally) = (conversation.kind(), Tally::default());
        let read = conversation.turns(self.store, |turn| {
            profile.progress.advance(turn.text.len());
            tally.add(<&str>::from(turn.speaker).as_bytes(), turn.text.as_bytes());
        });
        let cause = read.as_ref().err().and_then(|error| error.downcast_ref::<files::Error>());
        if let Some(files::Error { cause: cause @ files::Cause::TooLarge { .. }, .. }) = cause {
            let why = format!("it is copied with the workspace, and not made searchable: {cause}");
            profile.ledger.add(kind, &conversation.name, Status::Archived).because(why);
            return None;
        }
        let read = profile.ledger.attempt(kind, &conversation.name, read).filter(|_| tally.turns > 0)?;
        let (key, ours) = (format!("session:{}", conversation.id), tally.digest());
        let theirs = self.contents.sessions.get(&conversation.id);
        // What was said in Hermes since is in no other place, so even --overwrite leaves it.
        let overwrite = profile.request.overwrite && theirs.is_none();
        let status = match profile.receipt.compare(&key, &ours, theirs, overwrite) {
            Status::Carried if self.holder.is_some() => Status::Waiting,
            other => other,
        };
        profile.receipt.note(key, ours, status);
        if status == Status::Carried {
            profile.bytes += tally.bytes;
        }
        if let Origin::Transcript(_, extent) = &mut conversation.origin {
            extent.messages = read;
        }
        let number = if let Origin::Overflow(entries) = &conversation.origin { entries.len() } else { 1 };
        *self.counts.entry((kind, status)).or_default() += number;
        Some(status)
    }

    /// One item for all of a kind that Hermes has or gets, and one for each other status.
    fn report(self, profile: &mut Profile) {
        let mut lines: BTreeMap<_, (usize, Status)> = BTreeMap::new();
        for ((kind, status), number) in self.counts {
            let (total, greatest) = lines.entry((kind, status.max(Status::Carried))).or_insert((0, status));
            (*total, *greatest) = (*total + number, status);
        }
        for ((kind, _), (number, status)) in lines {
            let (name, remark) = match kind {
                Kind::History => (count(number, "chat"), "what was said, without tool calls and their output"),
                Kind::Notes => (count(number, "note"), "searchable, and in no prompt"),
                _ => (format!("{} over the limit", count(number, "entry")), "searchable, and in no prompt"),
            };
            let item = profile.ledger.add(kind, name, status).to("state.db");
            match (status, self.holder) {
                (Status::Waiting, Some(holder)) => {
                    item.because(format!("{holder} has the database open; stop this profile's Hermes"))
                }
                (Status::Conflict, _) => {
                    item.because("continued both here and in Hermes; what was said here since stays in OpenClaw")
                }
                _ => item.because(remark),
            };
        }
    }
}

/// What is to go into the database. Every agent's are held at once, so of a chat this keeps little more than its id.
struct Additions {
    agent: String,
    store: Store,
    progress: Progress,
    notes: Vec<Conversation>,
    /// By the session's id in OpenClaw.
    chats: HashMap<String, Extent>,
    stale_routes: Vec<String>,
}

impl Additions {
    fn new(agent: &str, store: Store, progress: Progress) -> Self {
        let (notes, chats, stale_routes) = Default::default();
        Self { agent: agent.to_owned(), store, progress, notes, chats, stale_routes }
    }

    fn add(&mut self, conversation: Conversation) {
        match conversation.origin {
            Origin::Transcript(session, extent) => _ = self.chats.insert(session.id, extent),
            Origin::Note(_) | Origin::Overflow(_) => self.notes.push(conversation),
        }
    }

    fn is_empty(&self) -> bool {
        self.notes.is_empty() && self.chats.is_empty() && self.stale_routes.is_empty()
    }

    fn write(&self, staging: &Staging) -> Result<(), TaskError> {
        // A copy, so that its connection is closed before the next agent's is opened.
        let store = self.store.clone();
        let insert = |conversation: &Conversation| self.insert(staging, &store, conversation);
        self.notes.iter().try_for_each(insert)?;
        let mut missing = self.chats.len();
        for session in if missing > 0 { store.sessions()? } else { Vec::new() } {
            if let Some(extent) = self.chats.get(&session.id) {
                insert(&Conversation::of_chat(&self.agent, session, *extent))?;
                missing -= 1;
            }
        }
        if missing > 0 {
            return Err(format!("{} disappeared during the export; run it again", count(missing, "chat")).into());
        }
        Ok(staging.forget_routes(&self.stale_routes)?)
    }

    fn insert(&self, staging: &Staging, store: &Store, conversation: &Conversation) -> Result<(), TaskError> {
        let id = &conversation.id;
        staging.start(id, conversation.platform(), &conversation.title(), conversation.at)?;
        let mut result = Ok(());
        conversation.turns(store, |turn| {
            self.progress.advance(turn.text.len());
            if result.is_ok() {
                result = staging.add(id, &turn);
            }
        })?;
        Ok(result.and_then(|()| staging.end(id))?)
    }
}

/// The actions that put a copy with `additions` in place of the database. Hermes can open it after each of them.
fn replace(database: PathBuf, additions: Additions) -> Vec<Action> {
    let was = if database.exists() { Replaces::Anything } else { Replaces::Nothing };
    let mut actions = absorb_sidecars(&database);
    let current = database.clone();
    let content = Content::produced(move |file, scratch| {
        let staging = Staging::open(&current, file, scratch)?;
        additions.write(&staging)?;
        Ok(staging.finish()?)
    });
    actions.push(Action::write(database, content, was));
    actions
}

/// SQLite would replay a log over whatever has its database's name. That is harmless only for a copy that holds what the
/// log holds and nothing more, so the log goes before anything is added.
fn absorb_sidecars(database: &Path) -> Vec<Action> {
    let (log, mut actions) = (Sidecar::Wal.of(database), Vec::new());
    if database.exists() && log.exists() {
        // This puts the log into the journal, or undoing an interrupted run would take it for a newer one.
        let current = database.to_owned();
        let same = Content::produced(move |file, _| state_db::copy_log(&current, file));
        actions.push(Action::write(log, same, Replaces::Anything));
        let current = database.to_owned();
        let whole = Content::produced(move |_, scratch| state_db::copy(&current, scratch));
        actions.push(Action::write(database, whole, Replaces::Anything));
    }
    let sidecars = sqlite::family(database).into_iter().filter(|file| file != database);
    actions.extend(sidecars.map(|path| Action::Remove { path, was: Replaces::Anything }));
    actions
}
