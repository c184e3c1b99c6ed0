//! An edit changes only the bytes it must, and loses no value and no comment.
#![allow(clippy::unwrap_used)]

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use openclaw::config::{Document, Draft, Edit, KeyPath};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn draft_of(files: &[(&str, &str)]) -> Draft {
    let files: HashMap<_, _> =
        files.iter().map(|(name, text)| (Path::new("/c").join(name), text.as_bytes().to_vec())).collect();
    Draft::new(&Arc::new(Document::load_with(Path::new("/c/main"), &files).unwrap()))
}

/// The new text of each file that changed.
fn rewritten(draft: &Draft) -> HashMap<PathBuf, String> {
    let rewrites = draft.document().rewrites().unwrap().into_iter();
    rewrites.map(|rewrite| (rewrite.source.path.clone(), String::from_utf8(rewrite.bytes).unwrap())).collect()
}

fn moved(draft: &mut Draft, from: &str, to: &str) {
    let from = KeyPath::from(from);
    draft.move_to(&from, &to.into());
    for parent in from.ancestors().skip(1) {
        if draft.get(&parent) == Some(&json!({})) {
            draft.discard(&parent);
        }
    }
}

#[track_caller]
fn check(before: &str, edit: impl FnOnce(&mut Draft), after: &str) {
    let mut draft = draft_of(&[("main", before)]);
    edit(&mut draft);
    assert_eq!(rewritten(&draft)[Path::new("/c/main")], after);
}

#[test]
fn a_key_moves_with_its_comments_and_takes_the_new_indentation() {
    check(
        "\u{feff}{\r\n\t// section\r\n\told: {\r\n\t\t// mine\r\n\t\tlist: [\r\n\t\t\t0x1, // one\r\n\t\t], // why\r\n\t},\r\n\tkeep: 'x',\r\n}\r\n",
        |draft| moved(draft, "old.list", "a.b.list"),
        "\u{feff}{\r\n\t// section\r\n\tkeep: 'x',\r\n\ta: {\r\n\t\tb: {\r\n\t\t\t// mine\r\n\t\t\tlist: [\r\n\t\t\t\t0x1, // one\r\n\t\t\t], // why\r\n\t\t},\r\n\t},\r\n}\r\n",
    );
}

#[test]
fn strict_json_stays_strict() {
    check(
        "{\n  \"a\": {\n    \"x\": 1\n  },\n  \"b\": 2\n}",
        |draft| moved(draft, "b", "a.*.y"),
        "{\n  \"a\": {\n    \"x\": 1,\n    \"*\": {\n      \"y\": 2\n    }\n  }\n}",
    );
}

#[test]
fn a_rename_and_a_new_value_stay_in_place() {
    check(
        "{ a: 1, chanels: { t: 1 }, z: 2 }",
        |draft| moved(draft, "chanels", "channels"),
        "{ a: 1, channels: { t: 1 }, z: 2 }",
    );
    check("{ port: '1' /* p */, z: 2 }", |draft| draft.set(&"port".into(), 1), "{ port: 1 /* p */, z: 2 }");
}

#[test]
fn a_value_can_be_wrapped_and_unwrapped() {
    check("{ m: 'x', z: 1 }", |draft| moved(draft, "m", "m.primary"), "{ m: { primary: 'x' }, z: 1 }");
    check("{ m: { primary: 'x' }, z: 1 }", |draft| moved(draft, "m.primary", "m"), "{ m: 'x', z: 1 }");
}

#[test]
fn a_line_comment_never_swallows_what_follows_it() {
    check(
        "{\n  a: 1, // note\n  b: { c: 2 }\n}",
        |draft| moved(draft, "a", "b.a"),
        "{\n  b: {\n    c: 2,\n    a: 1 // note\n  }\n}",
    );
}

#[test]
fn a_comment_that_stays_behind_does_not_run_into_the_next() {
    check(
        "{\n  // section\n\n  a: 1, /* two\n  lines */ b: 2\n}",
        |draft| draft.park(&"a".into(), "why"),
        "{\n  // section\n /* two\n  lines */ b: 2\n}",
    );
    check("{ a: // own\n 1, /* next */ b: 2 }", |draft| draft.discard(&"a".into()), "{\n// own\n /* next */ b: 2 }");
}

#[test]
fn the_new_key_wins_and_the_old_value_is_parked() {
    let mut draft = draft_of(&[("main", "{ old: 1, new: 2 }")]);
    moved(&mut draft, "old", "new");
    assert_eq!((draft.value(), &draft.parked()[0].value), (&json!({ "new": 2 }), &json!(1)));
}

#[test]
fn an_edit_goes_to_the_included_file_that_holds_the_key() {
    let mut draft =
        draft_of(&[("main", "{ $include: ['./a', './b'] }"), ("a", "{ new: { y: 2 } }"), ("b", "{ old: { x: 1 } }")]);
    moved(&mut draft, "old.x", "new.x");
    assert_eq!(rewritten(&draft), HashMap::from([("/c/b".into(), "{ new: { x: 1 } }".to_owned())]));
}

#[test]
fn an_include_that_moves_to_another_folder_still_names_its_file() {
    let files =
        [("main", "{ old: { $include: 'sub/a' } }"), ("sub/a", "{ q: { $include: 'q' } }"), ("sub/q", "{ n: 1 }")];
    let mut draft = draft_of(&files);
    moved(&mut draft, "old.q", "queue");
    assert_eq!(rewritten(&draft)[Path::new("/c/main")], "{ queue: { $include: ['/c/sub/q'] } }");
}

#[test]
fn a_file_that_serves_two_places_is_only_edited_for_both() {
    let mut draft = draft_of(&[("main", "{ a: { $include: 's' }, b: { $include: 's' } }"), ("s", "{ old: 1 }")]);
    moved(&mut draft, "a.old", "a.new");
    assert!(draft.document().rewrites().is_err());
    moved(&mut draft, "b.old", "b.new");
    assert_eq!(rewritten(&draft)[Path::new("/c/s")], "{ new: 1 }");
}

#[test]
fn bytes_that_are_not_utf8_are_written_back_as_they_were() {
    let files = HashMap::from([("/c/main".into(), b"// caf\xe9\n{ a: 1 }".to_vec())]);
    let mut draft = Draft::new(&Arc::new(Document::load_with(Path::new("/c/main"), &files).unwrap()));
    moved(&mut draft, "a", "b");
    assert_eq!(draft.document().rewrites().unwrap()[0].bytes, b"// caf\xe9\n{ b: 1 }");
}

#[test]
fn a_wide_object_keeps_its_order_through_any_edits() {
    let object = |keys: Vec<String>| format!("{{ {} }}", keys.join(", "));
    let before = (0..400).map(|n| format!("k{n}: {n}")).chain(["k1: 1".to_owned()]);
    let after = (2..400).filter(|n| n % 3 != 0).map(|n| format!("{}{n}: {n}", if n % 3 == 1 { "k" } else { "r" }));
    let edit = |draft: &mut Draft| {
        for n in (0..400).step_by(3).chain([1]) {
            draft.park(&format!("k{n}").into(), "why");
        }
        for n in (2..400).step_by(3) {
            moved(draft, &format!("k{n}"), &format!("x{n}"));
            moved(draft, &format!("x{n}"), &format!("r{n}"));
        }
        draft.set(&"k0".into(), 1);
        draft.set(&"k0".into(), 2);
    };
    check(&object(before.collect()), edit, &object(after.chain(["k0: 2".to_owned()]).collect()));
}

/// JSON5 with `#` for each number and in each comment, and few enough keys that they collide.
fn object_text(include: Option<&'static str>) -> impl Strategy<Value = String> {
    let space = || {
        prop::sample::select(vec![
            "",
            " ",
            "\n  ",
            "\r\n\t",
            " /*c#.*/ ",
            " /*c#.\n*/ ",
            "\n  //c#.\n\n  ",
            " //c#.\n",
            "\n\n  //c#.\n  ",
        ])
    };
    let join = move |open: &'static str, close: &'static str, item: BoxedStrategy<String>| {
        let items = prop::collection::vec((space(), item, space()).prop_map(|(a, b, c)| format!("{a}{b}{c}")), 0..4);
        (items, any::<bool>(), space()).prop_map(move |(items, comma, end)| {
            format!("{open}{}{}{end}{close}", items.join(","), if comma && !items.is_empty() { "," } else { "" })
        })
    };
    let object = move |open, value: BoxedStrategy<String>| {
        let key = prop::sample::select(vec!["a", "'b'", "\"c\"", "é"]);
        join(open, "}", (key, space(), value).prop_map(|(key, space, value)| format!("{key}:{space}{value}")).boxed())
    };
    let value = Just("#".to_owned()).prop_recursive(
        3,
        20,
        4,
        move |inner| prop_oneof![3 => object("{", inner.clone()), 1 => join("[", "]", inner)],
    );
    object(include.unwrap_or("{"), value.boxed())
}

/// Gives every number and comment a value of its own.
fn numbered(text: &str, first: usize) -> String {
    text.split_inclusive('#').zip(first..).map(|(part, number)| part.replace('#', &number.to_string())).collect()
}

fn paths(value: &Value, at: KeyPath, all: &mut Vec<KeyPath>) {
    at.children(value).into_iter().for_each(|(path, child)| paths(child, path, all));
    all.push(at);
}

fn pick(draft: &Draft, index: Index) -> KeyPath {
    let mut all = Vec::new();
    paths(draft.value(), KeyPath::root(), &mut all);
    index.get(&all).clone()
}

fn numbers(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn setting_a_number_changes_only_that_number(text in object_text(None), index: Index) {
        let text = numbered(&text, 1000);
        let mut draft = draft_of(&[("main", &text)]);
        let path = pick(&draft, index);
        if let Some(old) = draft.get(&path).and_then(Value::as_u64) {
            draft.set(&path, 7);
            prop_assert_eq!(&rewritten(&draft)[Path::new("/c/main")], &text.replace(&old.to_string(), "7"));
        }
    }

    #[test]
    fn no_run_of_edits_loses_a_value_or_a_comment(
        main in prop_oneof![object_text(None), object_text(Some("{$include:['x','y'],"))],
        x in object_text(None),
        y in object_text(None),
        edits in prop::collection::vec((0..5, any::<Index>(), any::<Index>(), "[abn]"), 1..5),
    ) {
        let files = [("main", numbered(&main, 1000)), ("x", numbered(&x, 2000)), ("y", numbered(&y, 3000))];
        let mut draft = draft_of(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
        let mut replayed = draft.clone();
        for (kind, from, to, key) in edits {
            let (from, to) = (pick(&draft, from), pick(&draft, to));
            match kind {
                0 => draft.move_to(&from, &to.key(&key)),
                1 => draft.merge_into(&from, &to),
                2 => draft.move_to(&from, &to.key(&key).index(9)),
                3 => draft.apply(Edit::ParkDuplicates { path: from }),
                _ => draft.park(&from, "why"),
            }
        }
        let mut parked = draft_of(&[("main", "{\n}")]);
        draft.parked().iter().for_each(|value| parked.adopt(&KeyPath::from("parked").index(usize::MAX).key("value"), value));

        prop_assert!(draft.document().rewrites().is_ok(), "{:?} does not read back as edited by {:?}", files, draft.edits());
        let changed = rewritten(&draft);
        let now = |(name, text): &(&str, String)| changed.get(&Path::new("/c").join(name)).unwrap_or(text).clone();
        let everything: String = files.iter().map(now).chain(rewritten(&parked).into_values()).collect();
        for number in files.iter().flat_map(|(_, text)| numbers(text)) {
            prop_assert!(everything.contains(number), "{} is lost from {:?} by {:?}: {}", number, files, draft.edits(), everything);
        }
        draft.edits().iter().for_each(|edit| replayed.apply(edit.clone()));
        prop_assert_eq!(rewritten(&replayed), changed);
    }
}
