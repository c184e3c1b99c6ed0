//! What an export reads and edits. Input: a letter that says what the text is, the text, and a value to write into it.
//! Words: `repairs/src/export/schedule repairs/src/export/source/entries.rs`
#![no_main]

use clawdoctor_fuzz::{parts, text};
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use openclaw::hermes::EnvFile;
use repairs::export::entries::entries;
use repairs::export::hermes::yaml_edit;
use repairs::export::schedule::Recurrence;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, source, value] = parts(input).map(text);
    match kind.as_bytes() {
        [b's', zone, ..] => fires_at_the_same_times(&source, *zone),
        [b'm', ..] => reads_memories(&source),
        [b'y', ..] => edits_yaml(&source, &value),
        [b'e', ..] => edits_variables(&source, &value),
        _ => {}
    }
});

fn fires_at_the_same_times(expression: &str, zone: u8) {
    let Ok(original) = Recurrence::parse(expression, Some("UTC")) else { return };
    let target = TimeZone::fixed(Offset::from_seconds((i32::from(zone % 105) - 48) * 15 * 60).unwrap());
    let now: Timestamp = "2027-12-30T12:00:59Z".parse().unwrap();
    let shifted = original.in_zone(&target, now);
    let read_back = |pattern: String| {
        let mut moved = Recurrence::parse(&pattern, Some("UTC")).unwrap();
        moved.zone = target.clone();
        moved
    };
    let moved: Vec<_> = shifted.patterns.iter().map(|pattern| read_back(pattern.to_string())).collect();
    let mut at = now;
    for _ in (0..4).filter(|_| shifted.exact) {
        // A fixed second is dropped.
        let minute = |time: Timestamp| time.as_second() / 60;
        let next = original.next_after(at).map(minute);
        assert_eq!(moved.iter().filter_map(|moved| moved.next_after(at)).min().map(minute), next, "{shifted:?}");
        let Some(next) = next else { return };
        at = Timestamp::from_second(next * 60 + 59).unwrap();
    }
}

fn reads_memories(markdown: &str) {
    let found = entries(markdown);
    for entry in &found {
        assert!(!entry.text.is_empty());
        assert!(entry.text.chars().all(|c| markdown.contains(c) || ":; \n".contains(c)), "{entry:?} is made up");
    }
    if !markdown.contains('\r') {
        assert_eq!(entries(&markdown.replace('\n', "\r\n")), found);
    }
}

/// The edit reads its own result back. Doing it again must change nothing.
fn edits_yaml(yaml: &str, value: &str) {
    let settings = [(vec!["a".to_owned(), "b".to_owned()], value.into())];
    if let Ok(edited) = yaml_edit::apply(yaml, &settings) {
        assert!(yaml_edit::apply(&edited, &settings).is_ok_and(|again| again == edited), "{edited}");
    }
}

/// The edit reads its own result back. It may give up only over a quote.
fn edits_variables(text: &str, value: &str) {
    let mut file = EnvFile::new(text.to_owned());
    file.set("A", value);
    match file.edited() {
        Ok(edited) => assert_eq!(EnvFile::new(edited.unwrap()).variables(), file.variables()),
        Err(_) => assert!(text.contains(['\'', '"']), "{text:?} {value:?}"),
    }
}
