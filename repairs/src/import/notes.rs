//! Adding imported text to a Markdown file, once.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use openclaw::files::{self, MIB, Optional};

use super::change::Standing;

/// The largest note, command or settings file that is read as text.
pub const TEXT_LIMIT: u64 = 64 * MIB;

#[derive(Debug, Clone)]
pub enum Note {
    /// A document between two comments that name it, so that a later import finds it again.
    Section { label: String, text: String },
    /// Separate memories. Each is added unless the file has it.
    Entries { label: String, entries: Vec<String> },
}

/// A text file, with LF line ends.
pub fn read(path: &Path) -> Result<String, files::Error> {
    files::read_text(path, TEXT_LIMIT).map(|text| plain(&text))
}

/// A file that we add to, if it exists. It must be UTF-8, or its bytes could not stay as they are.
pub fn read_exactly(path: &Path) -> Result<Option<String>, files::Error> {
    let text = files::read(path, TEXT_LIMIT).optional()?.map(String::from_utf8).transpose();
    text.map_err(|_| files::Error::new(path, files::Cause::NotUtf8))
}

fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Whether `path` leads to prose. A link named `notes.md` may lead to a private key.
pub fn is_document(path: &Path) -> bool {
    let real = files::resolve(path);
    let extension = real.extension().unwrap_or_default().to_ascii_lowercase();
    real.ends_with("README") || ["md", "mdc", "mdx", "markdown", "rst", "txt"].iter().any(|known| extension == *known)
}

impl Note {
    pub fn standing(&self, file: &str) -> Standing {
        let file = &plain(file);
        match self {
            Self::Section { text, .. } if has_lines(file, text) => Standing::Present,
            Self::Section { label, .. } if section(file, label).is_some() => Standing::Differs,
            Self::Entries { entries, .. } if missing(file, entries).is_empty() => Standing::Present,
            _ => Standing::New,
        }
    }

    /// `file` with this note in it. The rest of the file keeps its bytes.
    pub fn added_to(&self, file: &str) -> String {
        if self.standing(file) == Standing::Present {
            return file.to_owned();
        }
        let plain = plain(file);
        let (block, earlier) = match self {
            Self::Section { label, text } => {
                (format!("{}\n\n{}\n\n{}", opening(label), text.trim(), closing(label)), section(file, label))
            }
            Self::Entries { label, entries } => {
                (format!("{}\n\n{}", opening(label), missing(&plain, entries).join("\n\n")), None)
            }
        };
        let styled = |text: &str| if file.contains("\r\n") { text.replace('\n', "\r\n") } else { text.to_owned() };
        if let Some(earlier) = earlier {
            return [&file[..earlier.start], &styled(&block), &file[earlier.end..]].concat();
        }
        let breaks = plain.chars().rev().take(2).take_while(|c| *c == '\n').count();
        let gap = if plain.is_empty() { 0 } else { 2 - breaks };
        file.to_owned() + &styled(&format!("{}{block}\n", "\n".repeat(gap)))
    }
}

pub fn opening(label: &str) -> String {
    format!("<!-- Imported from {} -->", label.replace("-->", ""))
}

fn closing(label: &str) -> String {
    format!("<!-- End of {} -->", label.replace("-->", ""))
}

fn section(file: &str, label: &str) -> Option<Range<usize>> {
    let (start, closing) = (file.find(&opening(label))?, closing(label));
    Some(start..start + file[start..].find(&closing)? + closing.len())
}

/// The entries that `file` lacks. Most are one line, and are looked up rather than searched for.
fn missing<'e>(file: &str, entries: &'e [String]) -> Vec<&'e str> {
    let lines: HashSet<_> = file.lines().map(str::trim).chain([""]).collect();
    let is_there = |entry: &str| {
        entry.lines().all(|line| lines.contains(line.trim())) && (!entry.contains('\n') || has_lines(file, entry))
    };
    entries.iter().map(|entry| entry.trim()).filter(|entry| !is_there(entry)).collect()
}

/// Whether `text` stands in `file` as whole lines: "Never use npm" does not hold "use npm".
fn has_lines(file: &str, text: &str) -> bool {
    let text = text.trim();
    let is_edge = |rest: Option<&str>| rest.is_none_or(|rest| rest.trim().is_empty());
    text.is_empty()
        || file.match_indices(text).any(|(at, _)| {
            is_edge(file[..at].rsplit('\n').next()) && is_edge(file[at + text.len()..].split('\n').next())
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn section(text: &str) -> Note {
        Note::Section { label: "X".into(), text: text.into() }
    }

    #[test]
    fn a_changed_section_is_replaced_in_place() {
        let file = section("one").added_to("mine\r\n") + "later\r\n";
        assert_eq!(section("two").standing(&file), Standing::Differs);
        assert_eq!(
            section("two").added_to(&file),
            "mine\r\n\r\n<!-- Imported from X -->\r\n\r\ntwo\r\n\r\n<!-- End of X -->\r\nlater\r\n"
        );
    }

    #[test]
    fn only_missing_entries_are_added() {
        let note = Note::Entries { label: "X".into(), entries: vec!["use npm".into(), "Mondays".into()] };
        let file = note.added_to("Never use npm\nMondays");
        assert_eq!(file, "Never use npm\nMondays\n\n<!-- Imported from X -->\n\nuse npm\n");
        assert_eq!(note.standing(&file), Standing::Present);
        assert!(!note.added_to("\u{feff}use npm\r\n").contains("\nuse npm"));
    }
}
