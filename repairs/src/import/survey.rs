//! What a provider works with while it goes through its source.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use openclaw::agents::{self, Agent};
use openclaw::config::KeyPath;
use openclaw::release::{self, Version};
use openclaw::schema::Schema;
use openclaw::{Install, files};
use serde_json::Value;

use super::change::{self, Body, Change, Standing};
use super::item::{Item, Kind, Status};
use super::names::{self, Names};
use super::scratch::Scratch;
use super::vault::Vault;
use super::{About, Depth, Error, Request, fields, notes};

pub struct Survey<'a> {
    pub(super) install: &'a Install,
    pub(super) request: &'a Request,
    pub(super) about: About,
    pub(super) source: PathBuf,
    pub(super) agent: &'a Agent,
    pub(super) release: Version,
    pub(super) schema: Schema,
    pub(super) items: Vec<Item>,
    pub(super) warnings: Vec<String>,
    pub(super) vault: Vault,
    pub(super) skill_names: Names,
    pub(super) server_names: Names,
    /// Folders that planned copies are made from.
    pub(super) temporary: Vec<Scratch>,
    /// The skills, servers and files met so far, each with the id of its item.
    seen: HashMap<String, String>,
    ids: Names,
    has_seen_enough: bool,
}

impl<'a> Survey<'a> {
    pub(super) fn new(
        install: &'a Install,
        request: &'a Request,
        about: About,
        source: PathBuf,
    ) -> Result<Self, Error> {
        let target = install.target();
        // Someone who has not installed OpenClaw yet is about to get the newest.
        let release = if target.source == release::Source::Inferred { release::latest() } else { target.version };
        Ok(Self {
            agent: request.agent.as_deref().map_or(Ok(install.default_agent()), |id| agent_named(install, id))?,
            schema: Schema::of(release),
            install,
            request,
            about,
            source,
            release,
            items: Vec::new(),
            warnings: Vec::new(),
            vault: Vault::default(),
            skill_names: Names::default(),
            server_names: Names::default(),
            temporary: Vec::new(),
            seen: HashMap::new(),
            ids: Names::default(),
            has_seen_enough: false,
        })
    }

    pub(super) fn add(&mut self, mut item: Item) {
        item.id = self.ids.claim(&item.id);
        let rejected = item.changes.iter().find_map(|change| match change {
            Change::Setting { path, value, .. } => self.rejects(path, value),
            _ => None,
        });
        item.verdict = item.verdict.or(rejected.map(Status::Skipped));
        if self.request.depth == Depth::Glance && item.selected && item.verdict.is_none() {
            let standing = Standing::worst(item.changes.iter().map(|change| change.standing(self.install)));
            self.has_seen_enough |= matches!(standing, Ok(Standing::New));
        }
        self.items.push(item);
    }

    /// Whether a glance has found what it looks for. Every check takes one, so the rest of the source is left unread.
    pub(super) fn has_seen_enough(&self) -> bool {
        self.has_seen_enough
    }

    pub(super) fn add_all(&mut self, items: impl IntoIterator<Item = Item>) {
        items.into_iter().for_each(|item| self.add(item));
    }

    fn rejects(&self, path: &KeyPath, value: &Value) -> Option<String> {
        if path.segments().iter().any(|part| part.as_key() == Some("$include"))
            || value.to_string().contains("\"$include\":")
        {
            return Some("a key named $include would make OpenClaw read another file".to_owned());
        }
        if !self.schema.accepts(path) {
            return Some(format!("OpenClaw {} has no place for {path}", self.release));
        }
        (!self.schema.fits(path, value))
            .then(|| format!("OpenClaw {} would not accept this value at {path}", self.release))
    }

    /// The item that already stands for `thing`. If there is none, `id` does from now on.
    pub(super) fn earlier(&mut self, thing: String, id: &str) -> Option<String> {
        let earlier = self.seen.get(&thing).cloned();
        self.seen.entry(thing).or_insert_with(|| id.to_owned());
        earlier
    }

    /// Whether an item stands for this file or folder.
    pub(super) fn has_met(&self, path: &Path) -> bool {
        self.seen.contains_key(&files::resolve(path).display().to_string())
    }

    /// A JSON file of the source. One that cannot be read is a failed item, and null.
    pub(super) fn json(&mut self, path: &Path) -> Value {
        fields::read_json(path).unwrap_or_else(|error| {
            self.add(Item::new(format!("config:{}", names::file_name(path)), Kind::Config, path).failed(error));
            Value::Null
        })
    }

    /// Copies a text file, if it is there, to `to` in the workspace. It arrives as UTF-8, which is all that OpenClaw reads.
    pub(super) fn copy_text(&mut self, id: &str, kind: Kind, from: &Path, to: impl AsRef<Path>) {
        if !self.has_seen_enough && files::occupied(from) {
            let path = self.agent.workspace.join(to);
            let change =
                files::read_text(from, notes::TEXT_LIMIT).map(|text| Change::File { path, body: Body::Text(text) });
            self.add(Item::new(id, kind, from).try_change(change));
        }
    }

    /// Where the agent's own setting `key` is: in its entry if that has it or was asked for by name, else in the defaults.
    pub(super) fn agent_setting(&self, key: &str) -> KeyPath {
        let own = self.agent.entry.as_ref().map(|entry| entry.key(key));
        let is_meant = |path: &KeyPath| self.request.agent.is_some() || change::written(self.install, path).is_some();
        own.filter(is_meant).unwrap_or_else(|| KeyPath::from("agents.defaults").key(key))
    }

    /// Names a source file inside the text imported from it, without giving the account's name away.
    pub(super) fn label(&self, path: &Path) -> String {
        let short = path
            .strip_prefix(&self.install.paths.user_home)
            .map_or_else(|_| path.to_owned(), |rest| Path::new("~").join(rest));
        format!("{}: {}", self.about.label, short.display())
    }
}

fn agent_named<'a>(install: &'a Install, id: &str) -> Result<&'a Agent, Error> {
    let is_named =
        |agent: &&Agent| agent.id == agents::normalize_id(id) && id.contains(|c: char| c.is_ascii_alphanumeric());
    install.agents().iter().find(is_named).ok_or_else(|| {
        let known: Vec<_> = install.agents().iter().map(|agent| agent.id.as_str()).collect();
        Error::UnknownAgent(id.to_owned(), known.join(", "))
    })
}
