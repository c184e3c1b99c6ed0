//! A conversation as strictly alternating turns, which Anthropic and Bedrock insist on.

use super::receipt::Digest;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Speaker {
    User,
    Assistant,
}

#[derive(Debug)]
pub struct Turn {
    pub speaker: Speaker,
    pub text: String,
    /// Seconds since 1970.
    pub at: f64,
}

/// Merges what one speaker says in a row, and hands each finished turn to `emit`.
pub struct Merger<F> {
    emit: F,
    /// Past this many bytes a turn is ended, and a stand-in from the other side goes before the rest.
    longest: usize,
    open: Option<Turn>,
}

impl<F: FnMut(Turn)> Merger<F> {
    pub fn new(longest: usize, emit: F) -> Self {
        Self { emit, longest, open: None }
    }

    pub fn push(&mut self, speaker: Speaker, text: &str, at: f64) {
        if text.trim().is_empty() {
            return;
        }
        // Hermes may order messages by time, so time never runs backwards.
        let at = self.open.as_ref().map_or(at, |open| at.max(open.at));
        match self.open.as_mut().filter(|open| open.speaker == speaker) {
            Some(open) if open.text.len() + text.len() <= self.longest => return open.text.extend(["\n\n", text]),
            Some(_) => {
                self.push(if speaker == Speaker::User { Speaker::Assistant } else { Speaker::User }, "[continued]", at)
            }
            None => {}
        }
        self.open.replace(Turn { speaker, text: text.to_owned(), at }).map(&mut self.emit);
    }

    /// A chat that will go on must not end on the user, whose next message would be a second in a row.
    pub fn finish(mut self, goes_on: bool) {
        if let Some(at) = self.open.as_ref().filter(|open| goes_on && open.speaker == Speaker::User).map(|open| open.at)
        {
            self.push(Speaker::Assistant, "[no reply was recorded]", at);
        }
        self.open.take().map(&mut self.emit);
    }
}

/// Sums up a conversation in the same way whether it is read from OpenClaw or from Hermes.
#[derive(Default)]
pub struct Tally {
    hasher: blake3::Hasher,
    pub turns: usize,
    pub bytes: u64,
}

impl Tally {
    pub fn add(&mut self, role: &[u8], text: &[u8]) {
        self.hasher.update(role).update(&text.len().to_le_bytes()).update(text);
        self.turns += 1;
        self.bytes += text.len() as u64;
    }

    pub fn digest(&mut self) -> Digest {
        (&mut self.hasher).into()
    }
}

#[cfg(test)]
mod tests {
    use super::Speaker::{Assistant, User};
    use super::*;

    #[test]
    fn turns_alternate_however_long_one_side_goes_on() {
        let mut turns = Vec::new();
        let mut merger = Merger::new(12, |turn: Turn| turns.push((turn.speaker, turn.text)));
        for (speaker, text) in
            [(User, "one"), (Assistant, " "), (User, "two"), (User, "three"), (Assistant, "yes"), (User, "four")]
        {
            merger.push(speaker, text, 0.0);
        }
        merger.finish(true);
        let texts: Vec<_> = turns.iter().map(|(_, text)| text.as_str()).collect();
        assert_eq!(texts, ["one\n\ntwo", "[continued]", "three", "yes", "four", "[no reply was recorded]"]);
        assert!(turns.windows(2).all(|pair| pair[0].0 != pair[1].0));
    }
}
