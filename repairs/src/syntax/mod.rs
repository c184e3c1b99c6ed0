//! Mending a config's text where there is only one thing that its author can have meant.

mod scanner;
mod strings;
mod surroundings;

use std::ops::Range;
use std::sync::Arc;

use openclaw::config::{Location, Source, parse_value};
use openclaw::files;

use crate::Action;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Slip {
    #[strum(to_string = "a comma is missing")]
    MissingComma,
    #[strum(to_string = "there is a comma too many")]
    ExtraComma,
    #[strum(to_string = "curly quotes stand where straight ones belong")]
    CurlyQuotes,
    #[strum(to_string = "a Windows path needs each backslash doubled")]
    Backslashes,
    #[strum(to_string = "this text is not part of the config")]
    StrayText,
    #[strum(to_string = "an invisible or full-width character stands outside a string")]
    OddCharacter,
    #[strum(to_string = "a comment starts with //, not #")]
    HashComment,
    #[strum(to_string = "true, false and null are written in lower case")]
    Keyword,
    #[strum(to_string = "a key with such characters needs quotes")]
    BareKey,
    #[strum(to_string = "the file is saved as UTF-16, and OpenClaw only reads UTF-8")]
    Utf16,
}

#[derive(Debug)]
struct Fix {
    slip: Slip,
    span: Range<usize>,
    text: String,
}

/// The slips in one file, and the action that mends them all.
#[derive(Debug)]
pub struct Mending {
    pub slips: Vec<(Slip, Option<Location>)>,
    pub action: Action,
}

/// `None` if the text has no slip, or would still not parse without them. A file that was cut off is never closed.
pub fn mend(source: &Arc<Source>) -> Option<Mending> {
    let action = |text: &str| Action::RewriteConfig { source: source.clone(), bytes: Source::encode(text) };
    if let Some(text) = source.bytes.as_deref().and_then(from_utf16) {
        return Some(Mending { slips: vec![(Slip::Utf16, None)], action: action(&text) });
    }
    let (fixes, mended) = mended(&source.text)?;
    let slips = fixes.into_iter().map(|fix| (fix.slip, Some(source.locate(fix.span)))).collect();
    Some(Mending { slips, action: action(&mended) })
}

/// The text of a file that is saved as UTF-16, as PowerShell's `>` saves it; `None` for any other.
pub fn from_utf16(bytes: &[u8]) -> Option<String> {
    matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]).then(|| files::decode(bytes)).flatten()
}

fn mended(text: &str) -> Option<(Vec<Fix>, String)> {
    let (start, mut fixes) = surroundings::before(text)?;
    let end = scanner::scan(text, start, &mut fixes)?;
    fixes.extend(surroundings::after(text, end)?);
    if fixes.iter().any(|fix| fix.slip != Slip::Backslashes) && parse_value(text).is_ok() {
        // Lost backslashes are the only slip that OpenClaw reads without complaint.
        fixes.retain(|fix| fix.slip == Slip::Backslashes);
    }
    fixes.sort_by_key(|fix| (fix.span.start, fix.span.end));
    let (mut mended, mut done) = (String::new(), 0);
    for fix in &fixes {
        mended.extend([text.get(done..fix.span.start)?, &fix.text]);
        done = fix.span.end;
    }
    mended += &text[done..];
    (!fixes.is_empty() && parse_value(&mended).is_ok()).then_some((fixes, mended))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn mends_what_has_one_reading() {
        for (broken, expected) in [
            ("{ a: 1 b: 2 }", "{ a: 1, b: 2 }"),
            ("{ a: [1 'x'] // c\r\n b: {} c: 3,, }", "{ a: [1, 'x'], // c\r\n b: {}, c: 3, }"),
            (
                "{ “a”: “it’s”, b: \"say “hi”\", c: \"x”, d: ‘y’ }",
                "{ \"a\": \"it’s\", b: \"say “hi”\", c: \"x\", d: \"y\" }",
            ),
            (
                "Here is your config:\n```json5\n{ a: 1 }\n```\nEnjoy!\n",
                "// Here is your config:\n{ a: 1 }\n// Enjoy!\n",
            ),
            ("\u{feff}```\n// mine\n{ a: 1 };\n```", "\u{feff}// mine\n{ a: 1 }\n"),
            (
                r#"{ a: "C:\Users\me\new", b: "D:\dir\", c: "\\nas\share" }"#,
                r#"{ a: "C:\\Users\\me\\new", b: "D:\\dir\\", c: "\\\\nas\\share" }"#,
            ),
            (r#"{ workspace: "C:\temp" }"#, r#"{ workspace: "C:\\temp" }"#),
            ("{ voice-call: {}, -100: 1, 7: 2, *: 3 }", r#"{ "voice-call": {}, "-100": 1, "7": 2, "*": 3 }"#),
            ("{ a: 1 // one\u{2028}b: 2 }", "{ a: 1, // one\u{2028}b: 2 }"),
            ("{ a：True，\u{200b}b: None # why\n}", "{ a:true,b: null // why\n}"),
        ] {
            assert_eq!(mended(broken).map(|(_, text)| text).as_deref(), Some(expected), "{broken}");
        }
    }

    #[test]
    fn leaves_what_is_right_or_open_to_doubt() {
        for text in [
            r#"{ a: "say “hi”, then go", b: "C:\\fine\n", prompt: "Q:\nWhy?" }"#,
            r#"{ a: "Q:\nCaf\u00e9?", b: "Q:\nIs it in C:\\Users?", c: "Q:\nIt\'s late" }"#,
            "{ \u{647}\u{200c}\u{627}: 'a\\n' }",
            "{ a: { b: 1,",
            r#"{ a: "say "hi" there" }"#,
            r#"{ a: ["x""y"] }"#,
            "{ a: { b: 1 } }, c: 2 }",
            "gateway:\n{ port: 1 }",
            "{ a: 1 }\n{ b: 2 }",
            "{ a: [1,,2] }",
        ] {
            assert!(mended(text).is_none(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn never_changes_what_parses_without_a_backslash(text in r#"\{(a:|"|'|“|”|’|,|，| |\n|1|//|/\*|\*/|#|\[|\]|\{|\}|C:|\\|é){0,14}\}"#) {
            let mended = mended(&text);
            prop_assert!(mended.is_none() || parse_value(&text).is_err() || text.contains('\\'));
        }
    }
}
