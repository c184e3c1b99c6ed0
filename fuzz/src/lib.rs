//! What the fuzz targets share. See `docs/fuzzing.md`.

pub mod contents;
mod home;
pub mod service;

use std::borrow::Cow;

pub use home::Home;

/// The parts of an input, which lines of `%%` divide. Missing ones are empty.
pub fn parts<const N: usize>(mut input: &[u8]) -> [&[u8]; N] {
    const DIVIDER: &[u8] = b"\n%%\n";
    std::array::from_fn(|_| {
        let end = input.windows(DIVIDER.len()).position(|window| window == DIVIDER).unwrap_or(input.len());
        let part = &input[..end];
        input = input.get(end + DIVIDER.len()..).unwrap_or_default();
        part
    })
}

pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// `text` as Notepad saves it; `None` if it has a mark or a carriage return already.
pub fn saved_on_windows(text: &str) -> Option<String> {
    (!text.contains(['\r', '\u{feff}'])).then(|| format!("\u{feff}{}", text.replace('\n', "\r\n")))
}

/// Whether an input may name a file outside the scratch home, whose content would make a finding unrepeatable.
pub fn names_outside(input: &[u8]) -> bool {
    ["..", "\"/", "'/", "@/", "\\/"].iter().any(|start| text(input).contains(start))
}
