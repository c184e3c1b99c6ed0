//! How a channel streams a reply: flat keys, then one word, then the `streaming` object.

use openclaw::config::KeyPath;
use serde_json::{Value, json};

use crate::migrations::rule::{Migration, since};
use crate::migrations::scope::channels;
use crate::migrations::site::Site;

const NESTED: &[(&str, &str)] = &[
    ("chunkMode", "streaming.chunkMode"),
    ("blockStreaming", "streaming.block.enabled"),
    ("blockStreamingCoalesce", "streaming.block.coalesce"),
    ("draftChunk", "streaming.preview.chunk"),
    ("nativeStreaming", "streaming.nativeTransport"),
];
const FLAT: &[&str] = &[
    "streamMode",
    "streaming",
    "chunkMode",
    "blockStreaming",
    "blockStreamingCoalesce",
    "draftChunk",
    "nativeStreaming",
];
const OBJECT: &str = "part of the `streaming` object";

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    since(2026, 4, 5).within(channels!(["googlechat"])).retires(&["streamMode"], "it was never read"),
    since(2026, 8, 1).within(channels!(["matrix"])).retires(&["streamMode"], "it was never read"),
    since(2026, 2, 22).until(2026, 4, 7).within(channels!(["telegram", "discord"])).runs(&["streamMode", "streaming"], "one word in `streaming`", |entry| one_word(entry, false)),
    since(2026, 2, 22).until(2026, 4, 7).within(channels!(["slack"])).runs(&["streamMode", "streaming"], "one word in `streaming`", |entry| one_word(entry, true)),
    since(2026, 4, 7).within(channels!(["telegram", "discord", "slack"])).runs(FLAT, OBJECT, nest),
    since(2026, 8, 1).within(channels!([
        "feishu", "googlechat", "imessage", "irc", "matrix", "mattermost", "msteams", "nextcloud-talk", "signal", "whatsapp"
    ])).runs(FLAT, OBJECT, nest),
    since(2026, 8, 1).within(channels!(["feishu"])).retires(&[
        "streaming.block.coalesce.enabled", "streaming.block.coalesce.minDelayMs", "streaming.block.coalesce.maxDelayMs",
    ], "it was never read"),
    since(2026, 8, 1).within(channels!(["*"])).retires(&["streaming.progress.render"], "each channel draws progress its own way"),
];

/// Leaves the mode as one word in `streaming`. A word there beats `streamMode`, which beats a switch there.
fn one_word(entry: &mut Site, slack: bool) {
    if entry.is_object("streaming") {
        return;
    }
    if let Some(on) = entry.flag("streaming") {
        if slack {
            entry.fill("nativeStreaming", on);
        }
        if entry.has("streamMode") {
            entry.retire("streaming", "`streamMode` names the mode");
        } else {
            entry.rewrite("streaming", if on { "partial" } else { "off" });
        }
    }
    entry.convert("streamMode", "streaming", mode_word);
}

fn mode_word(old: &Value) -> Option<Value> {
    Some(match old.as_str()? {
        "replace" => json!("partial"),
        "append" => json!("block"),
        "status_final" => json!("progress"),
        _ => old.clone(),
    })
}

/// In these channels an account's `streaming` object hides the channel's, where the flat keys were inherited one by one.
fn hides_channel_settings(channel: &str) -> bool {
    !matches!(channel, "telegram" | "slack" | "imessage" | "msteams")
}

fn nest(entry: &mut Site) {
    let id = entry.owner_keys().into_iter().nth(1).unwrap_or_default();
    let was_object = entry.is_object("streaming");
    one_word(entry, id == "slack");
    if entry.text("streaming").is_some() {
        entry.shift("streaming", "streaming.mode");
    }
    entry.convert("streamMode", "streaming.mode", mode_word);
    for (flat, nested) in NESTED {
        if entry.shift(*flat, *nested) && hides_channel_settings(&id) {
            hand_down(entry, flat, nested);
        }
    }
    if !was_object && entry.is_object("streaming") && hides_channel_settings(&id) {
        entry.copy(&KeyPath::from("channels").key(&id).key("streaming"), "streaming");
    }
}

fn hand_down(channel: &mut Site, flat: &str, nested: &str) {
    for account in channel.children("accounts") {
        if channel.is_object(&account.key("streaming")) && !channel.has(&account.key(flat)) {
            channel.copy(nested, &account.join(nested));
        }
    }
}
