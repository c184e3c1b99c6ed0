//! A chat, a note or the memory that did not fit, read as the turns of one Hermes session.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use openclaw::files;
use openclaw::sessions::{Role, Session, Store};

use super::memory::Overflow;
use super::receipt::Digest;
use super::state_db::PREFIX;
use super::turns::{Merger, Speaker, Turn};
use crate::TaskError;
use crate::export::ledger::Kind;
use crate::export::source::platforms::Platform;
use crate::export::source::tree::slashed;
use crate::export::source::{Source, TEXT_LIMIT, with_line_feeds};

const LONGEST_CHAT_TURN: usize = 1 << 20;
/// A search hands the agent whole messages, so those of a note are kept short.
const LONGEST_NOTE_TURN: usize = 6000;
const LONGEST_TITLE: usize = 80;

pub struct Conversation {
    /// Of its session in Hermes.
    pub id: String,
    /// What the user knows it by.
    pub name: String,
    /// Seconds since 1970.
    pub at: f64,
    pub origin: Origin,
}

pub enum Origin {
    Transcript(Box<Session>, Extent),
    Note(PathBuf),
    Overflow(Vec<String>),
}

/// What the plan has settled about a chat, which a running gateway may add to before it is written.
#[derive(Clone, Copy)]
pub struct Extent {
    /// How many of its messages count.
    pub messages: usize,
    /// Where it goes on in Hermes, if it does.
    pub platform: Option<&'static Platform>,
}

impl Conversation {
    fn new(agent: &str, identity: &str, name: String, at: Timestamp, origin: Origin) -> Self {
        let id = format!("{PREFIX}{:.16}", Digest::of(format!("{agent}:{identity}")).as_str());
        Self { id, name, at: at.as_second() as f64, origin }
    }

    pub fn of_chat(agent: &str, session: Session, extent: Extent) -> Self {
        let name = session.label.as_deref().or(session.key.as_deref()).unwrap_or("chat").to_owned();
        let (identity, at) = (session.id.clone(), session.updated_at.unwrap_or_default());
        Self::new(agent, &identity, name, at, Origin::Transcript(session.into(), extent))
    }

    pub fn of_note(source: &Source, path: &Path) -> Self {
        let name = slashed(source.in_workspace(path));
        let day = path.file_name().and_then(|name| name.to_str()?.get(..10)?.parse::<Date>().ok());
        let dated = day.and_then(|day| TimeZone::UTC.to_timestamp(day.at(12, 0, 0, 0)).ok());
        let at = dated.or_else(|| path.metadata().ok()?.modified().ok()?.try_into().ok()).unwrap_or_default();
        Self::new(&source.agent.id, &name, name.clone(), at, Origin::Note(path.to_owned()))
    }

    pub fn of_overflow(agent: &str, Overflow { name, entries }: Overflow) -> Self {
        Self::new(agent, name, format!("the rest of {name}"), Timestamp::now(), Origin::Overflow(entries))
    }

    pub fn kind(&self) -> Kind {
        match self.origin {
            Origin::Transcript(..) => Kind::History,
            Origin::Note(_) => Kind::Notes,
            Origin::Overflow(_) => Kind::Memory,
        }
    }

    /// What Hermes calls the place that it was held in.
    pub fn platform(&self) -> &'static str {
        match self.origin {
            Origin::Transcript(_, Extent { platform: Some(platform), .. }) => platform.name,
            _ => "openclaw",
        }
    }

    /// Its name with a part of its id, because titles are unique in Hermes.
    pub fn title(&self) -> String {
        let name: String = self.name.chars().filter(|c| !c.is_control()).take(LONGEST_TITLE).collect();
        format!("{name} ({:.6})", self.id.trim_start_matches(PREFIX))
    }

    /// Streams its turns, and returns how many messages of a transcript they were made of.
    pub fn turns(&self, store: &Store, each: impl FnMut(Turn)) -> Result<usize, TaskError> {
        let text = match &self.origin {
            Origin::Transcript(session, extent) => return self.chat_turns(store, session, *extent, each),
            Origin::Note(path) => {
                let bytes = files::read(path, TEXT_LIMIT)?;
                files::decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes).into_owned())
            }
            Origin::Overflow(entries) => entries.join("\n\n"),
        };
        if !text.trim().is_empty() {
            let mut merger = Merger::new(LONGEST_NOTE_TURN, each);
            merger.push(Speaker::User, &format!("[The agent's own notes from OpenClaw: {}]", self.name), self.at);
            for paragraph in with_line_feeds(&text).split("\n\n") {
                merger.push(Speaker::User, paragraph, self.at);
            }
            merger.finish(false);
        }
        Ok(0)
    }

    fn chat_turns(
        &self,
        store: &Store,
        session: &Session,
        extent: Extent,
        each: impl FnMut(Turn),
    ) -> Result<usize, TaskError> {
        let (mut merger, mut read) = (Merger::new(LONGEST_CHAT_TURN, each), 0);
        store.read(session, |message| {
            read += 1;
            let speaker = match message.role {
                _ if read > extent.messages => return,
                Role::User => Speaker::User,
                Role::Assistant => Speaker::Assistant,
                Role::Tool | Role::Other => return,
            };
            merger.push(speaker, &message.text, message.at.map_or(self.at, |at| at.as_millisecond() as f64 / 1000.0));
        })?;
        merger.finish(extent.platform.is_some());
        Ok(read)
    }
}
