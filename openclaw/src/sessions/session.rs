//! One conversation, and where its replies go.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::sqlite::json::{text, time};

#[derive(Debug, Clone)]
pub struct Session {
    pub id: String,
    /// Such as `agent:main:telegram:group:-100123`; `None` for a transcript that no index names.
    pub key: Option<String>,
    /// Whether the next message under its key continues it.
    pub current: bool,
    pub updated_at: Option<Timestamp>,
    pub label: Option<String>,
    pub route: Route,
    pub(super) transcript: Transcript,
}

#[derive(Debug, Clone)]
pub(super) enum Transcript {
    File(PathBuf),
    Rows,
    Missing,
}

/// The chat that a session last spoke in.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Route {
    /// `direct`, `group` or `channel`.
    pub chat_type: Option<String>,
    pub channel: Option<String>,
    pub to: Option<String>,
    pub account_id: Option<String>,
    pub thread_id: Option<String>,
}

/// The agent that a key of the form `agent:ID:...` names.
pub fn agent_of_key(key: &str) -> Option<&str> {
    Some(key.strip_prefix("agent:")?.split_once(':')?.0)
}

/// What we use of a session's entry. The rest, mostly a copy of the skills prompt, is skipped unread.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Details {
    pub session_id: Option<String>,
    pub session_file: Option<String>,
    updated_at: Value,
    label: Value,
    display_name: Value,
    chat_type: Value,
    delivery: Value,
    delivery_context: Value,
    origin: Value,
    channel: Value,
    last_channel: Value,
    last_to: Value,
    last_account_id: Value,
    last_thread_id: Value,
}

impl Details {
    pub fn into_session(self, id: String, key: String, transcript: Transcript) -> Session {
        let context = self.delivery.get("context").unwrap_or(&self.delivery_context);
        let origin = self.delivery.get("origin").unwrap_or(&self.origin);
        let field = |name, last: &Value| text(&context[name]).or_else(|| text(last)).or_else(|| text(&origin[name]));
        let route = Route {
            chat_type: field("chatType", &self.chat_type),
            channel: field("channel", &self.last_channel)
                .or_else(|| text(&self.channel))
                .or_else(|| text(&origin["provider"])),
            to: field("to", &self.last_to),
            account_id: field("accountId", &self.last_account_id),
            thread_id: field("threadId", &self.last_thread_id),
        };
        let label = text(&self.label).or_else(|| text(&self.display_name));
        Session { id, key: Some(key), current: true, updated_at: time(&self.updated_at), label, route, transcript }
    }
}
