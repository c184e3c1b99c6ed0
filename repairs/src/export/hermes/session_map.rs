//! `sessions.json`, which tells Hermes the session that each chat goes on in.

use std::collections::BTreeMap;
use std::io::Write;

use openclaw::sqlite::json::without_bom;
use openclaw::wording::count;
use serde_json::value::RawValue;

use super::profile::Profile;
use super::receipt::Digest;
use super::routing::Chat;
use super::state_db::Contents;
use crate::export::ledger::{Kind, Status};
use crate::{Action, Content, TaskError};

pub const FILE: &str = "sessions/sessions.json";

/// The entries by key, each as Hermes wrote it.
type Entries = BTreeMap<String, Box<RawValue>>;

pub struct Update {
    pub write: Action,
    /// The keys that the database must let go of, because its own routes win over the file's.
    pub stale_routes: Vec<String>,
}

/// Points each chat at the session with the id beside it. `None` if nothing changes.
pub fn update(profile: &mut Profile, routes: Vec<(Chat, String)>, contents: &Contents) -> Option<Update> {
    if routes.is_empty() {
        return None;
    }
    let stored = read(profile);
    let (was, entries) = profile.ledger.attempt(Kind::History, "session map", stored)?;
    let shares_groups = routes.iter().any(|(chat, _)| chat.is_group) && share_groups(profile, &entries, contents);
    let (mut changed, mut arrived, mut overall) = (Vec::new(), 0, Status::Unchanged);
    for (chat, id) in routes {
        let in_file =
            || Some(Digest::of(serde_json::from_str::<Target>(entries.get(&chat.key)?.get()).ok()?.session_id));
        let theirs = contents.routes.get(&chat.key).map(Digest::of).or_else(in_file);
        let status = if chat.is_group && !shares_groups {
            Status::Conflict
        } else {
            profile.settle(receipt_key(&chat.key), Digest::of(&id), theirs)
        };
        if status <= Status::Carried {
            (arrived, overall) = (arrived + 1, overall.max(status));
        } else {
            profile.ledger.add(Kind::History, format!("chat {} continues", chat.key), status).to(FILE);
        }
        changed.extend((status == Status::Carried).then_some((chat, id)));
    }
    if arrived > 0 {
        profile.ledger.add(Kind::History, format!("session map, {}", count(arrived, "key")), overall).to(FILE);
    }
    if changed.is_empty() {
        return None;
    }
    let keys = changed.iter().map(|(chat, _)| &chat.key);
    let stale_routes = keys.filter(|key| contents.routes.contains_key(*key)).cloned().collect();
    changed.shrink_to_fit();
    // Spelled out only when its turn comes, as every agent's is held until then.
    let content = Content::produced(move |file, _| {
        let mut entries = entries.clone();
        for (chat, id) in &changed {
            entries.insert(chat.key.clone(), serde_json::value::to_raw_value(&chat.entry(id))?);
        }
        Ok(file.write_all(&serde_json::to_vec_pretty(&entries)?)?)
    });
    Some(Update { write: Action::write(profile.path(FILE), content, was), stale_routes })
}

#[derive(serde::Deserialize)]
struct Target {
    session_id: String,
}

fn read(profile: &Profile) -> Result<(Option<Vec<u8>>, Entries), TaskError> {
    let was = profile.read(FILE)?;
    let entries = match without_bom(was.as_deref().unwrap_or_default()).trim_ascii() {
        [] => Entries::new(),
        json => serde_json::from_slice(json).map_err(|_| format!("{FILE} is not a JSON object"))?,
    };
    Ok((was, entries))
}

/// OpenClaw keeps one session for a group, Hermes one for each member. This sets Hermes to do as OpenClaw does, unless
/// that would orphan its own group sessions, and says whether it now does.
fn share_groups(profile: &mut Profile, entries: &Entries, contents: &Contents) -> bool {
    const SETTING: &str = "group_sessions_per_user";
    let mut keys = entries.keys().chain(contents.routes.keys());
    let has_own = keys.any(|key| key.contains(":group:") && !profile.receipt.has(&receipt_key(key)));
    profile.config()[SETTING] == false || (!has_own && profile.set(SETTING, false) == Status::Carried)
}

fn receipt_key(key: &str) -> String {
    format!("route:{key}")
}
