//! The small readers. Input: a text, and two secrets that it may hold.
//! Words: `openclaw/src/secrets openclaw/src/dotenv.rs`
#![no_main]

use clawdoctor_fuzz::{parts, saved_on_windows, text};
use openclaw::config::{KeyPath, Source};
use openclaw::dotenv;
use openclaw::env::{self, Env};
use openclaw::release::Version;
use openclaw::secrets::{self, Known, Secrets};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [bytes, first, second] = parts(input);
    assert_eq!(Source::encode(&Source::new("".into(), Some(bytes.to_vec())).text), bytes);
    let text = &text(bytes);
    reads_dotenv(text);
    finds_references(text);
    reads_back(text);
    masks(text, [first, second].map(clawdoctor_fuzz::text).each_ref().map(|secret| secret.trim()));
});

fn reads_dotenv(text: &str) {
    let found = dotenv::parse(text);
    let Some(windows) = saved_on_windows(text) else { return };
    assert_eq!(dotenv::parse(&windows), found);
    let lines: Vec<_> = text.lines().collect();
    assert!(found.iter().all(|assignment| lines[assignment.line - 1].contains(&assignment.name)));
    assert!(found.is_sorted_by_key(|assignment| assignment.line));
}

fn finds_references(text: &str) {
    assert!(env::references(text).all(|name| env::is_name(name) && text.contains(&format!("${{{name}}}"))));
    let expanded = Env::default().expand(text);
    assert_eq!(expanded.replace('$', ""), text.replace('$', ""));
    assert!(expanded == text || text.contains("$${"));
}

fn reads_back(text: &str) {
    let literal = text.split(' ').fold(KeyPath::root(), |path, key| path.key(key));
    for path in [KeyPath::from(text), literal] {
        assert_eq!(KeyPath::from(path.to_string()), path);
    }
    if let Ok(version) = text.parse::<Version>() {
        assert_eq!(version.to_string().parse::<Version>().unwrap(), version);
    }
}

fn masks(text: &str, values: [&str; 2]) {
    let mut known = Known::default();
    values.iter().for_each(|value| known.add(value));
    let secrets = Secrets::from(known);
    let spans = secrets.find(text.as_bytes());
    for value in values.iter().filter(|value| value.len() >= 6 && !secrets::is_reference(value)) {
        for (start, _) in text.match_indices(value) {
            assert!(spans.iter().any(|span| span.start <= start && start + value.len() <= span.end), "{value:?} shows");
        }
    }
    // An `@` makes it try every pattern, so this holds only if the shortcut before them skips nothing.
    if !values.iter().any(|value| value.contains('\0')) {
        assert_eq!(secrets.find(format!("{text}\0 @").as_bytes()), spans);
    }
    assert!(secrets.find_in_source(text).is_sorted_by(|a, b| a.end < b.start));
    _ = (secrets.mask(text), secrets.mask_source(text));
}
