//! Recognises the lines that OpenClaw itself puts into a new workspace, which say nothing about the user.
//!
//! `template-lines.txt` holds a checksum of each such line. `template-lines.py` beside it adds those of a new release.

use std::collections::HashSet;
use std::sync::LazyLock;

static CHECKSUMS: LazyLock<HashSet<u32>> = LazyLock::new(|| {
    include_str!("template-lines.txt").split_whitespace().filter_map(|hex| u32::from_str_radix(hex, 16).ok()).collect()
});

/// Whether `text` has nothing but template lines and blank ones.
pub fn covers(text: &str) -> bool {
    text.lines().map(words).all(|words| words.is_empty() || CHECKSUMS.contains(&checksum(&words)))
}

/// A line without its markup, numbering and spacing.
fn words(line: &str) -> String {
    let unnumbered =
        line.trim().split_once(". ").filter(|(number, _)| number.parse::<u8>().is_ok()).map_or(line, |(_, rest)| rest);
    unnumbered.chars().filter(|c| !c.is_ascii() || c.is_ascii_alphanumeric()).collect()
}

fn checksum(words: &str) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(words.as_bytes());
    crc.sum()
}
