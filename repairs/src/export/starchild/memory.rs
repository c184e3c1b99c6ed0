//! Memory as Starchild wants it: entries of one to three sentences, each about one thing.

use std::collections::HashSet;

use openclaw::wording::count;
use serde_json::json;
use unicode_segmentation::UnicodeSegmentation;

use super::bundle::Bundle;
use super::{SETTINGS, scrub};
use crate::export::ledger::{Kind, Ledger, Status};
use crate::export::source::entries::{Entry, comparable};
use crate::export::source::{Source, zone};

const MOST_SENTENCES: usize = 3;
const SNIPPETS: &str = "files/openclaw/memory-snippets.md";

pub fn add(source: &Source, bundle: &mut Bundle, ledger: &mut Ledger) {
    // Only the first name is the user's, and a time zone that cannot be read stays a memory.
    let settings = SETTINGS.map(|labels| {
        let (at, value) = source.user.iter().enumerate().find_map(|(at, entry)| Some((at, entry.field(labels)?)))?;
        (labels != zone::LABELS || zone::parse(value).is_some()).then_some(at)
    });
    let user = source.user.iter().enumerate().filter(|(at, _)| !settings.contains(&Some(*at)));
    let user: Vec<&Entry> = user.map(|(_, entry)| entry).collect();
    let mut seen = HashSet::new();
    let mut snippets = Vec::new();
    // Starchild's importer chooses among the entries past these numbers of characters.
    for (file, member, entries, room) in [
        ("USER.md", "memory/user.json", user, 3000),
        ("MEMORY.md", "memory/agent.json", source.memory.iter().collect(), 5000),
    ] {
        let (code, prose): (Vec<&Entry>, Vec<&Entry>) = entries.into_iter().partition(|entry| entry.is_code);
        snippets.extend(code.iter().map(|entry| {
            format!("## {}\n\n````\n{}\n````\n", if entry.topic.is_empty() { file } else { &entry.topic }, entry.text)
        }));
        // Masked before it is cut, as a secret may have a full stop in it.
        let pieces = prose.iter().flat_map(|entry| {
            short_pieces(&scrub::mask(source.secrets, &entry.text)).into_iter().map(|piece| entry.titled(&piece))
        });
        let pieces: Vec<String> = pieces.filter(|piece| seen.insert(comparable(piece))).collect();
        if !pieces.is_empty() {
            let is_over = pieces.iter().map(|piece| piece.chars().count()).sum::<usize>() > room;
            let remark = is_over.then(|| {
                format!("Starchild keeps {room} characters of them; the whole text is in files/openclaw/{file}")
            });
            ledger
                .add(Kind::Memory, format!("{file}, {}", count(pieces.len(), "entry")), Status::Carried)
                .to(member)
                .because_of(remark);
            if is_over {
                bundle.add_text(
                    &format!("files/openclaw/{file}"),
                    &pieces.iter().flat_map(|piece| ["- ", piece, "\n"]).collect::<String>(),
                );
            }
            bundle.add_json(member, json!({ "entries": pieces }));
        }
    }
    if !snippets.is_empty() {
        ledger.add(Kind::Memory, count(snippets.len(), "code block"), Status::Carried).to(SNIPPETS);
        bundle.add_text(SNIPPETS, &snippets.join("\n"));
    }
}

/// `text` in runs of at most three sentences, of about equal number so that none is left without context.
fn short_pieces(text: &str) -> Vec<String> {
    // Unicode sees no end of a sentence before a small letter, and people do write that way.
    let sentences = text.split_sentence_bounds().flat_map(|sentence| {
        let is_abbreviated = |part: &str| {
            ["e.g. ", "i.e. ", "etc. ", "vs. ", "approx. ", ".. "].iter().any(|short| part.ends_with(short))
        };
        let parts: Vec<&str> = sentence.split_inclusive(". ").collect();
        parts.chunk_by(|part, _| is_abbreviated(part)).map(<[&str]>::concat).collect::<Vec<_>>()
    });
    let sentences: Vec<String> = sentences.collect();
    let pieces = sentences.len().div_ceil(MOST_SENTENCES).max(1);
    sentences.chunks(sentences.len().div_ceil(pieces).max(1)).map(|run| run.concat().trim().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::short_pieces;

    #[test]
    fn long_entries_are_cut_between_sentences_in_any_script() {
        assert_eq!(short_pieces("Use v1.2, e.g. for tests. Ask first."), ["Use v1.2, e.g. for tests. Ask first."]);
        assert_eq!(short_pieces("one. two. three. Four."), ["one. two.", "three. Four."]);
        assert_eq!(short_pieces("一。二。三。四。五。"), ["一。二。三。", "四。五。"]);
    }
}
