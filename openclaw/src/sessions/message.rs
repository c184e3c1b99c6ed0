//! The messages among a transcript's events.

use std::io::{BufRead, BufReader, Read};

use jiff::Timestamp;
use ruzstd::decoding::StreamingDecoder;
use serde_json::Value;

use crate::files::{self, MIB};
use crate::sqlite::{Cause, json};

/// The longest event. Pictures are stored inline, so it is generous.
const EVENT_LIMIT: u64 = 256 * MIB;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
    Tool,
    Other,
}

#[derive(Debug, Clone)]
pub struct Message {
    pub role: Role,
    /// Its text parts. Empty for a message of only tool calls, thoughts or pictures.
    pub text: String,
    pub at: Option<Timestamp>,
}

impl Message {
    /// `None` for an event that is no message, and for a line that a crash cut short: OpenClaw skips those too.
    pub(super) fn of_event(event: &[u8]) -> Option<Self> {
        let mut event: Value = serde_json::from_slice(json::without_bom(event)).ok()?;
        let written = json::time(&event["timestamp"]);
        let raw = event.get_mut("message").map(Value::take).unwrap_or(event);
        let role = match raw["role"].as_str()? {
            "user" => Role::User,
            "assistant" => Role::Assistant,
            "toolResult" | "tool" => Role::Tool,
            _ => Role::Other,
        };
        let text = match &raw["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n"),
            content => content.as_str().unwrap_or_default().to_owned(),
        };
        Some(Self { role, text, at: written.or_else(|| json::time(&raw["timestamp"])) })
    }
}

/// The content of a Zstandard frame, decoded as it is read.
pub(super) fn decompress(frame: impl Read) -> Result<impl Read, Cause> {
    StreamingDecoder::new(frame).map_err(|_| Cause::Damaged("a compressed transcript cannot be decoded".into()))
}

/// Hands over each line of `source`, holding only one in memory.
pub(super) fn each_line(source: impl Read, mut each: impl FnMut(&[u8])) -> Result<(), Cause> {
    let (mut source, mut line) = (BufReader::with_capacity(1 << 16, source), Vec::new());
    loop {
        line.clear();
        match source.by_ref().take(EVENT_LIMIT + 1).read_until(b'\n', &mut line)? as u64 {
            0 => return Ok(()),
            size if size > EVENT_LIMIT => return Err(files::Cause::TooLarge { size, limit: EVENT_LIMIT }.into()),
            _ => each(&line),
        }
    }
}
