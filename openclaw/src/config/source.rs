//! A file's text as it was read, and places in it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// Node reads a config whose comment is in Latin-1, so we must too, and write those bytes back unchanged.
/// Each one is carried as a character at this offset in Unicode's last private plane.
const STRAY_BYTES: u32 = 0x10_FF00;

/// A minified config is one long line, so a column is counted from the nearest multiple of this many bytes.
const STRETCH: usize = 1024;

#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    /// The file's bytes; `None` if it does not exist yet.
    pub bytes: Option<Vec<u8>>,
    line_starts: OnceLock<Vec<usize>>,
    /// How many characters come before each [`STRETCH`] of the text.
    counts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(path: PathBuf, bytes: Option<Vec<u8>>) -> Arc<Self> {
        let mut text = String::new();
        let stray = |byte: &u8| char::from_u32(STRAY_BYTES + u32::from(*byte));
        for chunk in bytes.as_deref().unwrap_or(b"{}\n").utf8_chunks() {
            // A file that really has one of those characters gets it back, because it is carried as its four bytes.
            let (mut rest, is_reserved) = (chunk.valid(), |c| u32::from(c) >= STRAY_BYTES);
            while let Some(at) = rest.find(is_reserved) {
                text += &rest[..at];
                text.extend(rest.as_bytes()[at..at + 4].iter().filter_map(stray));
                rest = &rest[at + 4..];
            }
            text += rest;
            text.extend(chunk.invalid().iter().filter_map(stray));
        }
        Arc::new(Self { path, text, bytes, line_starts: OnceLock::new(), counts: OnceLock::new() })
    }

    /// The bytes to write for an edited version of a source's text.
    pub fn encode(text: &str) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(text.len());
        for c in text.chars() {
            match u32::from(c).checked_sub(STRAY_BYTES) {
                Some(byte @ 0x80..) => bytes.push(byte as u8),
                _ => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
        bytes
    }

    pub fn locate(self: &Arc<Self>, span: Range<usize>) -> Location {
        let [start, end] = [span.start, span.end].map(|at| self.text.floor_char_boundary(at));
        Location { source: self.clone(), span: start..end.max(start) }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }

    fn characters_before(&self, at: usize) -> usize {
        let count = |bytes: &[u8]| bytes.iter().filter(|byte| !matches!(byte, 0x80..0xC0)).count();
        let counts = self.counts.get_or_init(|| {
            let totals = self.text.as_bytes().chunks(STRETCH).scan(0, |total, stretch| {
                *total += count(stretch);
                Some(*total)
            });
            [0].into_iter().chain(totals).collect()
        });
        counts[at / STRETCH] + count(&self.text.as_bytes()[at - at % STRETCH..at])
    }

    fn line_end(&self, from: usize) -> usize {
        self.text[from..].find(['\r', '\n']).map_or(self.text.len(), |end| from + end)
    }
}

/// A stretch of a source file.
#[derive(Debug, Clone)]
pub struct Location {
    pub source: Arc<Source>,
    pub span: Range<usize>,
}

impl Location {
    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.source.line_starts().partition_point(|&start| start <= self.span.start)
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> usize {
        self.source.characters_before(self.span.start) - self.source.characters_before(self.line_start()) + 1
    }

    /// The text of its first line, and its span within that.
    pub fn excerpt(&self) -> (&str, Range<usize>) {
        let (start, end) = (self.line_start(), self.source.line_end(self.span.start));
        (&self.source.text[start..end], self.span.start - start..self.span.end.min(end) - start)
    }

    fn line_start(&self) -> usize {
        let start = self.source.line_starts()[self.line() - 1];
        let mark = if start == 0 && self.source.text.starts_with('\u{feff}') { 3 } else { 0 };
        (start + mark).min(self.span.start)
    }
}
