//! Merging an old `sessions.json` into an agent's, so that every chat finds its history again.

use std::collections::HashMap;
use std::ffi::OsString;

use serde_json::{Map, Value};

pub type Index = Map<String, Value>;

/// How an agent's session keys are spelled.
pub struct Keys<'a> {
    pub agent: &'a str,
    /// `session.mainKey`.
    pub main: &'a str,
    /// `session.scope` is `global`.
    pub global: bool,
}

impl Keys<'_> {
    fn of(&self, rest: &str) -> String {
        format!("agent:{}:{rest}", self.agent).to_lowercase()
    }

    /// The key under which the gateway now looks for a chat that it used to file under `old`.
    fn current(&self, old: &str) -> String {
        let old = old.trim().to_lowercase();
        let main = self.of(self.main);
        if old == "main" || old == self.main.to_lowercase() || old == main || old == self.of("main") {
            return if self.global { "global".to_owned() } else { main };
        }
        if matches!(old.as_str(), "global" | "unknown") || old.starts_with("agent:") {
            return old;
        }
        let is_whatsapp_group = old.contains("@g.us");
        match old.split_once(':') {
            Some(("group", id)) => {
                self.of(&format!("{}:group:{id}", if is_whatsapp_group { "whatsapp" } else { "unknown" }))
            }
            Some(("whatsapp", id)) if is_whatsapp_group && !old.contains(":group:") => {
                self.of(&format!("whatsapp:group:{id}"))
            }
            None if is_whatsapp_group => self.of(&format!("whatsapp:group:{old}")),
            _ => self.of(&old),
        }
    }
}

/// The entries of `old` that lost their key to a newer session. Their transcripts stay.
pub type Superseded = Index;

/// Adds `old` to `index`. `renamed` holds the transcripts that had to take another name.
pub fn merge(index: &mut Index, old: Index, keys: &Keys, renamed: &HashMap<OsString, OsString>) -> Superseded {
    let (mut superseded, mut newest_direct) = (Index::new(), None::<Value>);
    for (old_key, mut entry) in old {
        modernize(&mut entry, renamed);
        let key = keys.current(&old_key);
        let is_direct =
            key == keys.of(&old_key) && ![":group:", ":channel:", ":subagent:"].iter().any(|kind| key.contains(kind));
        if is_direct && newest_direct.as_ref().is_none_or(|newest| updated(newest) < updated(&entry)) {
            newest_direct = Some(entry.clone());
        }
        let loser = match index.get(&key) {
            _ if !entry["sessionId"].is_string() => Some(entry),
            Some(existing) if updated(existing) >= updated(&entry) => Some(entry).filter(|entry| entry != existing),
            _ => index.insert(key, entry),
        };
        superseded.extend(loser.map(|entry| (old_key, entry)));
    }
    // Direct chats now share the main session, so the latest of them carries on there.
    if let Some(entry) = newest_direct.filter(|entry| entry["sessionId"].is_string()) {
        index.entry(keys.of(keys.main)).or_insert(entry);
    }
    superseded
}

fn updated(entry: &Value) -> f64 {
    entry["updatedAt"].as_f64().unwrap_or(0.0)
}

fn modernize(entry: &mut Value, renamed: &HashMap<OsString, OsString>) {
    let Some(fields) = entry.as_object_mut() else { return };
    if !fields.contains_key("groupChannel")
        && let Some(room) = fields.shift_remove("room")
    {
        fields.insert("groupChannel".to_owned(), room);
    }
    // The gateway refuses a transcript outside the agent's folder. A bare name is inside it, wherever the home is mounted.
    let stated = fields
        .get("sessionFile")
        .and_then(Value::as_str)
        .and_then(|path| path.rsplit(['/', '\\']).next())
        .map(str::to_owned);
    let implied = fields.get("sessionId").and_then(Value::as_str).map(|id| format!("{id}.jsonl"));
    let new_name = stated.as_ref().or(implied.as_ref()).and_then(|name| renamed.get(&OsString::from(name)));
    if let Some(name) = new_name.map(|name| name.to_string_lossy().into_owned()).or(stated) {
        fields.insert("sessionFile".to_owned(), name.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_keys_become_the_ones_that_the_gateway_asks_for() {
        let keys = Keys { agent: "ops", main: "home", global: false };
        for (old, current) in [
            ("main", "agent:ops:home"),
            ("Global", "global"),
            ("+15555550100", "agent:ops:+15555550100"),
            ("group:1@g.us", "agent:ops:whatsapp:group:1@g.us"),
            ("1@g.us", "agent:ops:whatsapp:group:1@g.us"),
            ("whatsapp:1@g.us", "agent:ops:whatsapp:group:1@g.us"),
            ("group:-100", "agent:ops:unknown:group:-100"),
            ("slack:channel:C1", "agent:ops:slack:channel:c1"),
            ("agent:other:main", "agent:other:main"),
        ] {
            assert_eq!(keys.current(old), current);
        }
    }
}
