//! The key by which Hermes knows a chat. Under one of any other shape, Hermes starts an empty session without a word.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use openclaw::hermes::Home;
use openclaw::sessions::Session;
use serde_json::{Value, json};

use super::channels::chat_id;
use crate::export::source::Source;
use crate::export::source::channels::DEFAULT_ACCOUNT;
use crate::export::source::platforms::{Platform, TELEGRAM, WHATSAPP};

/// A chat as Hermes will see its next message.
#[derive(Debug, Clone)]
pub struct Chat {
    pub key: String,
    pub platform: &'static Platform,
    pub is_group: bool,
    id: String,
    thread: Option<String>,
    updated_at: Timestamp,
}

/// What every key of a profile starts with. It is `agent:main` in every profile, unless one gateway serves them all.
pub fn namespace(home: &Home) -> String {
    let root = home.root().config().map(|config| config.value).unwrap_or_default();
    let is_shared = root["multiplex_profiles"] == true || root["gateway"]["multiplex_profiles"] == true;
    format!("agent:{}", home.profile_name().filter(|_| is_shared).unwrap_or("main"))
}

impl Chat {
    /// `None` for a session that has ended, or whose chat Hermes would not recognise.
    pub fn of(source: &Source, session: &Session, namespace: &str) -> Option<Self> {
        let (route, key) = (&session.route, session.key.as_deref().filter(|_| session.current)?);
        let parts: Vec<&str> =
            key.split(':').skip_while(|part| *part == "agent").skip(usize::from(key.starts_with("agent:"))).collect();
        if matches!(parts.first(), Some(&("cron" | "subagent" | "hook" | "acp"))) {
            return None;
        }
        let platform = Platform::of_channel(route.channel.as_deref().or(parts.first().copied())?)?;
        // Only the account that the profile gets can bring the chat's next message.
        let account = source
            .channels
            .iter()
            .find(|channel| channel.platform.name == platform.name)
            .map(|channel| channel.account_id.as_str());
        if route.account_id.as_deref().is_some_and(|id| id != account.unwrap_or(DEFAULT_ACCOUNT)) {
            return None;
        }
        let after = |marks: &[&str]| {
            parts.windows(2).find(|pair| pair.first().is_some_and(|part| marks.contains(part)))?.last().copied()
        };
        let is_group =
            after(&["group", "channel"]).is_some() || matches!(route.chat_type.as_deref(), Some("group" | "channel"));
        let in_key = || after(&["group", "channel"]).or(after(&["direct", "dm"]).filter(|_| platform.user_is_chat));
        let id = chat_id(platform, route.to.as_deref().or_else(in_key)?)?;
        let thread = after(&["topic", "thread"]).map(|thread| {
            if platform.channel == TELEGRAM { route.thread_id.as_deref().unwrap_or(thread) } else { thread }
        });
        let peer = if platform.channel == WHATSAPP && !is_group { id.split(['@', ':']).next()? } else { &id };
        let key = [namespace, platform.name, chat_type(is_group), peer]
            .into_iter()
            .chain(thread)
            .collect::<Vec<_>>()
            .join(":");
        Some(Self {
            key,
            platform,
            is_group,
            id,
            thread: thread.map(str::to_owned),
            updated_at: session.updated_at.unwrap_or_default(),
        })
    }

    /// Its entry in `sessions.json`. Hermes compares these times with its machine's clock, so they carry no zone.
    pub fn entry(&self, session_id: &str) -> Value {
        let at = self.updated_at.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%dT%H:%M:%S").to_string();
        let (platform, chat_type) = (self.platform.name, chat_type(self.is_group));
        json!({
            "session_key": self.key,
            "session_id": session_id,
            "created_at": at,
            "updated_at": at,
            "platform": platform,
            "chat_type": chat_type,
            "origin": { "platform": platform, "chat_id": self.id, "chat_type": chat_type, "thread_id": self.thread },
        })
    }
}

fn chat_type(is_group: bool) -> &'static str {
    if is_group { "group" } else { "dm" }
}
