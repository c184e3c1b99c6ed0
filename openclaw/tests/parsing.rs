//! We read what the gateway's JSON5 parser reads, with the same result, and refuse what it refuses.

use openclaw::config::{Source, parse_value};
use serde_json::json;

#[test]
fn reads_all_of_json5() {
    for (text, expected) in [
        ("{ a: 'one\ttab' }", json!({ "a": "one\ttab" })),
        ("{ ชื่อ: 1, e\u{301}: 2, \\u0041b: 3, null: 4 }", json!({ "ชื่อ": 1, "e\u{301}": 2, "Ab": 3, "null": 4 })),
        (r#"["cut \ud83e", "\udd80\ud83e\udd80\\ud83e"]"#, json!(["cut \u{fffd}", "\u{fffd}🦀\\ud83e"])),
        ("['pasted\u{2028}text']", json!(["pasted\u{2028}text"])),
        ("114187440737011111955", json!("114187440737011111955".parse::<f64>().unwrap())),
        ("[1, // one\u{2028}2]", json!([1, 2])),
        ("['a\\\r\nb', '\\x41\\'', '']", json!(["ab", "A'", ""])),
        ("[+1, .5, 0xFF, 100000000000000000000, -Infinity,]", json!([1, 0.5, 255, 1e20, null])),
    ] {
        assert_eq!(parse_value(text).ok(), Some(expected), "{text}");
    }
}

#[test]
fn a_refusal_points_at_the_cause() {
    for (text, from, message) in [
        ("{ a: 1 b: 2 }", " b: 2 }", "expected comma"),
        ("[1,,2]", ",2]", "unexpected comma"),
        ("[,]", ",]", "unexpected comma"),
        ("{ a 1 }", "1 }", "expected colon"),
        ("{ a-b: 1 }", "a-b: 1 }", "needs quotes"),
        ("{ a: local }", "local }", "text needs quotes"),
        ("{ a: 'x\n' }", "\n' }", "control character in string"),
        ("{ a: '\\1' }", "\\1' }", "invalid escape"),
        ("{} /*/", "/*/", "never closed"),
        ("{} // a\u{2028}1", "1", "after the end"),
        ("{} }", "}", "after the end"),
        ("{ a: [1,\n", "\n", "ends before"),
        (" // nothing", " // nothing", "empty"),
    ] {
        let error = parse_value(text).unwrap_err();
        assert_eq!(&text[error.offset..], from, "{text}");
        assert!(error.to_string().contains(message), "{text}: {error}");
    }
}

#[test]
fn any_bytes_are_written_back_as_they_were() {
    let bytes = ["é\u{10ffe9}".as_bytes(), b"\xe9\xf4\x8f"].concat();
    assert_eq!(Source::encode(&Source::new("main".into(), Some(bytes.clone())).text), bytes);
}

#[test]
fn a_column_counts_characters_however_long_the_line() {
    let text = format!("é\n{}x", "日".repeat(2000));
    let at = Source::new("main".into(), Some(text.clone().into())).locate(text.len() - 1..text.len());
    assert_eq!((at.line(), at.column()), (2, 2001));
}
