//! Chats, daily notes and the memory that did not fit. All become sessions, which Hermes searches on this machine.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use openclaw::sessions::{Role, Session, Store};
use openclaw::wording::count;
use openclaw::{files, sqlite};
use serde_json::{Map, Value};

use super::memory::Overflow;
use super::profile::Profile;
use super::receipt::Digest;
use super::routing::{self, Chat};
use super::state_db::{self, Contents, PREFIX, Staging};
use super::turns::{Merger, Speaker, Tally, Turn};
use crate::export::Progress;
use crate::export::ledger::{Kind, Status};
use crate::export::source::tree::slashed;
use crate::export::source::{Source, TEXT_LIMIT};
use crate::{Action, Content, Replaces, TaskError};

const LONGEST_CHAT_TURN: usize = 1 << 20;
/// A search hands the agent whole messages, so those of a note are kept short.
const LONGEST_NOTE_TURN: usize = 6000;
const LONGEST_TITLE: usize = 80;

struct Conversation {
    id: String,
    /// What the user knows it by.
    name: String,
    at: f64,
    origin: Origin,
    chat: Option<Chat>,
}

enum Origin {
    /// `messages` is how many it had when the plan was made. A running gateway may add more.
    Transcript {
        store: Arc<Store>,
        session: Box<Session>,
        messages: usize,
    },
    Note(PathBuf),
    Overflow(Vec<String>),
}

pub fn carry(source: &Source, profile: &mut Profile, overflows: Vec<Overflow>) {
    let conversations = gather(source, profile, overflows);
    let database = profile.home.state_db();
    if conversations.is_empty() {
        return;
    }
    let Some(contents) = profile.ledger.attempt(Kind::History, "chats and notes", state_db::contents(&database)) else {
        return;
    };
    let holder = sqlite::holder(&database);
    let mut groups: BTreeMap<(Kind, Status), usize> = BTreeMap::new();
    let (mut writes, mut chats) = (Vec::new(), BTreeMap::new());
    for mut conversation in conversations {
        let (kind, mut tally) = (conversation.kind(), Tally::default());
        let read = conversation.turns(|turn| {
            profile.progress.advance(turn.text.len());
            tally.add(<&str>::from(turn.speaker).as_bytes(), turn.text.as_bytes());
        });
        let Some(read) = profile.ledger.attempt(kind, &conversation.name, read).filter(|_| tally.turns > 0) else {
            continue;
        };
        if let Origin::Transcript { messages, .. } = &mut conversation.origin {
            *messages = read;
        }
        let (key, theirs) = (format!("session:{}", conversation.id), contents.sessions.get(&conversation.id));
        // What was said in Hermes since is in no other place, so even --overwrite leaves it.
        let status =
            match profile.receipt.compare(&key, &tally.digest(), theirs, profile.request.overwrite && theirs.is_none())
            {
                Status::Carried if holder.is_some() => Status::Waiting,
                Status::Carried | Status::Unchanged => {
                    profile.receipt.settle(key, tally.digest(), theirs.cloned(), true)
                }
                kept => kept,
            };
        *groups.entry((kind, status)).or_default() +=
            if let Origin::Overflow(entries) = &conversation.origin { entries.len() } else { 1 };
        // Of two sessions in one chat the later wins.
        chats.extend(
            conversation
                .chat
                .clone()
                .filter(|_| status == Status::Carried || theirs.is_some())
                .map(|chat| (chat.key.clone(), (chat, conversation.id.clone()))),
        );
        if status == Status::Carried {
            profile.bytes += tally.bytes;
            writes.push(conversation);
        }
    }
    report(profile, groups, holder);
    let rerouted = if holder.is_none() { route(profile, chats.into_values().collect(), &contents) } else { Vec::new() };
    if !writes.is_empty() || !rerouted.is_empty() {
        write(profile, writes, rerouted);
    }
}

fn gather(source: &Source, profile: &mut Profile, overflows: Vec<Overflow>) -> Vec<Conversation> {
    let conversation = |identity: &str, name, at: Timestamp, origin, chat| {
        let id = format!("{PREFIX}{:.16}", Digest::of(format!("{}:{identity}", source.agent.id)).as_str());
        Conversation { id, name, at: at.as_second() as f64, origin, chat }
    };
    let store = Arc::new(Store::of(source.install, source.agent));
    let namespace = routing::namespace(&profile.home);
    let chats = profile.ledger.attempt(Kind::History, "chats", store.sessions()).unwrap_or_default().into_iter().map(
        |session| {
            let (identity, at) = (session.id.clone(), session.updated_at.unwrap_or_default());
            let name = session.label.clone().or(session.key.clone()).unwrap_or_else(|| "chat".into());
            let chat = Chat::of(source, &session, &namespace);
            conversation(
                &identity,
                name,
                at,
                Origin::Transcript { store: store.clone(), session: session.into(), messages: usize::MAX },
                chat,
            )
        },
    );
    let notes = source.notes().into_iter().map(|path| {
        let name = slashed(source.in_workspace(&path));
        let day = path.file_name().and_then(|name| name.to_str()?.get(..10)?.parse::<Date>().ok());
        let dated = day.and_then(|day| TimeZone::UTC.to_timestamp(day.at(12, 0, 0, 0)).ok());
        let at = dated.or_else(|| path.metadata().ok()?.modified().ok()?.try_into().ok()).unwrap_or_default();
        conversation(&name.clone(), name, at, Origin::Note(path), None)
    });
    let overflows = overflows.into_iter().map(|Overflow { name, entries }| {
        conversation(name, format!("the rest of {name}"), Timestamp::now(), Origin::Overflow(entries), None)
    });
    notes.chain(overflows).chain(chats).collect()
}

impl Conversation {
    fn kind(&self) -> Kind {
        match self.origin {
            Origin::Transcript { .. } => Kind::History,
            Origin::Note(_) => Kind::Notes,
            Origin::Overflow(_) => Kind::Memory,
        }
    }

    /// Streams its turns, and returns how many messages they were made of.
    fn turns(&self, each: impl FnMut(Turn)) -> Result<usize, TaskError> {
        let mut merger =
            Merger::new(if self.kind() == Kind::History { LONGEST_CHAT_TURN } else { LONGEST_NOTE_TURN }, each);
        let mut read = 0;
        let note = match &self.origin {
            Origin::Transcript { store, session, messages } => {
                store.read(session, |message| {
                    read += 1;
                    let speaker = match message.role {
                        Role::User if read <= *messages => Speaker::User,
                        Role::Assistant if read <= *messages => Speaker::Assistant,
                        _ => return,
                    };
                    merger.push(
                        speaker,
                        &message.text,
                        message.at.map_or(self.at, |at| at.as_millisecond() as f64 / 1000.0),
                    );
                })?;
                String::new()
            }
            Origin::Note(path) => {
                let bytes = files::read(path, TEXT_LIMIT)?;
                files::decode(&bytes)
                    .unwrap_or_else(|| String::from_utf8_lossy(&bytes).into_owned())
                    .replace("\r\n", "\n")
            }
            Origin::Overflow(entries) => entries.join("\n\n"),
        };
        if !note.trim().is_empty() {
            let heading = format!("[The agent's own notes from OpenClaw: {}]", self.name);
            [heading.as_str()]
                .into_iter()
                .chain(note.split("\n\n"))
                .for_each(|paragraph| merger.push(Speaker::User, paragraph, self.at));
        }
        merger.finish(self.chat.is_some());
        Ok(read)
    }
}

fn report(profile: &mut Profile, groups: BTreeMap<(Kind, Status), usize>, holder: Option<sqlite::Holder>) {
    let mut arrived: BTreeMap<Kind, (usize, Status)> = BTreeMap::new();
    let mut lines = Vec::new();
    for ((kind, status), number) in groups {
        if status <= Status::Carried {
            let (total, greatest) = arrived.entry(kind).or_insert((0, status));
            (*total, *greatest) = (*total + number, status);
        } else {
            lines.push((kind, (number, status)));
        }
    }
    for (kind, (number, status)) in arrived.into_iter().chain(lines) {
        let (name, remark) = match kind {
            Kind::History => (count(number, "chat"), "what was said, without tool calls and their output"),
            Kind::Notes => (count(number, "note"), "searchable, and in no prompt"),
            _ => (format!("{} over the limit", count(number, "entry")), "searchable, and in no prompt"),
        };
        let remark = match (status, holder) {
            (Status::Waiting, Some(holder)) => format!("{holder} has the database open; stop this profile's Hermes"),
            (Status::Conflict, _) => {
                "continued both here and in Hermes; what was said here since stays in OpenClaw".into()
            }
            _ => remark.into(),
        };
        profile.ledger.add(kind, name, status).to("state.db").because(remark);
    }
}

/// Points each chat at its session, and returns the keys that the database must let go of.
fn route(profile: &mut Profile, chats: Vec<(Chat, String)>, contents: &Contents) -> Vec<String> {
    let read = || -> Result<_, TaskError> {
        let was = profile.read(routing::FILE)?;
        let map: Map<String, Value> = was
            .as_deref()
            .map_or(Ok(Map::new()), serde_json::from_slice)
            .map_err(|_| format!("{} is not valid JSON", routing::FILE))?;
        Ok((was, map))
    };
    let read = (!chats.is_empty()).then(read);
    let Some((was, mut map)) = read.and_then(|read| profile.ledger.attempt(Kind::History, "session map", read)) else {
        return Vec::new();
    };
    // OpenClaw keeps one session for a group, Hermes one for each member. Changing that would orphan Hermes's own.
    let has_own_groups = map
        .keys()
        .chain(contents.routes.keys())
        .any(|key| key.contains(":group:") && !profile.receipt.has(&format!("route:{key}")));
    let shares_groups = chats.iter().any(|(chat, _)| chat.is_group) && {
        let is_shared = profile.config()["group_sessions_per_user"] == false;
        is_shared || (!has_own_groups && profile.set("group_sessions_per_user", false) == Status::Carried)
    };
    let mut rerouted = Vec::new();
    for (chat, id) in chats {
        let theirs = contents
            .routes
            .get(&chat.key)
            .map(String::as_str)
            .or_else(|| map.get(&chat.key)?["session_id"].as_str())
            .map(Digest::of);
        let status = if chat.is_group && !shares_groups {
            Status::Conflict
        } else {
            profile.settle(format!("route:{}", chat.key), Digest::of(&id), theirs)
        };
        profile.ledger.add(Kind::History, format!("chat {} continues", chat.key), status).to(routing::FILE);
        if status == Status::Carried {
            map.insert(chat.key.clone(), chat.entry(&id));
            rerouted.push(chat.key);
        }
    }
    if !rerouted.is_empty() {
        let text = format!("{:#}\n", Value::from(map));
        profile.actions.push(Action::write(profile.path(routing::FILE), Content::Opaque(text.into()), was));
    }
    rerouted
}

fn write(profile: &mut Profile, conversations: Vec<Conversation>, rerouted: Vec<String>) {
    let (database, progress) = (profile.home.state_db(), profile.progress.clone());
    let current = database.clone();
    let content = Content::produced(move |_, scratch| {
        let staging = Staging::open(&current, scratch)?;
        conversations.iter().try_for_each(|conversation| insert(&staging, conversation, &progress))?;
        rerouted.iter().try_for_each(|key| staging.forget_route(key))?;
        Ok(staging.finish()?)
    });
    let family = sqlite::family(&database);
    let was = if family.contains(&database) { Replaces::Anything } else { Replaces::Nothing };
    profile.actions.push(Action::write(&database, content, was));
    // The copy holds what they held, and SQLite would replay them over it.
    let sidecars = family.into_iter().filter(|file| *file != database);
    profile.actions.extend(sidecars.map(|path| Action::Remove { path, was: Replaces::Anything }));
}

fn insert(staging: &Staging, conversation: &Conversation, progress: &Progress) -> Result<(), TaskError> {
    let Conversation { id, name, at, chat, .. } = conversation;
    let name: String = name.chars().filter(|c| !c.is_control()).take(LONGEST_TITLE).collect();
    let title = format!("{name} ({})", id.rsplit('_').next().and_then(|digits| digits.get(..6)).unwrap_or_default());
    staging.start(id, chat.as_ref().map_or("openclaw", |chat| chat.platform.name), &title, *at)?;
    let mut result = Ok(());
    conversation.turns(|turn| {
        progress.advance(turn.text.len());
        if result.is_ok() {
            result = staging.add(id, &turn);
        }
    })?;
    Ok(result.and_then(|()| staging.end(id))?)
}
