//! The lines, words and time spans of systemd.syntax(7).

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use crate::service::{Setting, Source};

/// Stands in a value for each byte that joining its lines left out, so that offsets stay true.
const GAP: char = '\0';

/// To systemd, a no-break space that came with a paste is a letter like any other.
fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n' | GAP)
}

/// The directives of a file. Their values still have a [`GAP`] where lines were joined.
pub fn directives(source: &Arc<Source>) -> Vec<Setting> {
    let mut directives = Vec::new();
    let mut section = String::new();
    for (start, line) in logical_lines(source) {
        if let Some(name) = line.trim_matches(is_blank).strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            section = name.to_owned();
        } else if let Some((key, rest)) = line.split_once('=') {
            let at = start + line.len() - rest.trim_start_matches(is_blank).len();
            let value = rest.trim_matches(is_blank).to_owned();
            let place = source.at(at..at + value.len());
            directives.push(Setting { key: format!("{section}.{}", key.trim_matches(is_blank)), value, place });
        }
    }
    directives
}

fn logical_lines(source: &Source) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    let mut continues = false;
    for (start, line) in source.lines().filter(|(_, line)| !line.trim_start_matches(is_blank).starts_with(['#', ';'])) {
        let backslashes = line.len() - line.trim_end_matches('\\').len();
        let text = if backslashes % 2 == 1 { format!("{} ", &line[..line.len() - 1]) } else { line.to_owned() };
        match lines.last_mut().filter(|_| continues) {
            Some((first, joined)) => {
                joined.extend(std::iter::repeat_n(GAP, start - *first - joined.len()));
                joined.push_str(&text);
            }
            None => lines.push((start, text)),
        }
        continues = backslashes % 2 == 1;
    }
    lines
}

pub fn without_gaps(value: &str) -> String {
    value.replace(GAP, "")
}

/// The unquoted words of a value, each with the range that it takes there.
pub fn words(value: &str) -> Vec<(String, Range<usize>)> {
    let mut words = Vec::new();
    let mut chars = value.char_indices().filter(|(_, c)| *c != GAP).peekable();
    loop {
        while chars.next_if(|(_, c)| is_blank(*c)).is_some() {}
        let Some(&(start, _)) = chars.peek() else { return words };
        let (mut word, mut quote) = (Vec::new(), None);
        while let Some((_, c)) = chars.next_if(|(_, c)| quote.is_some() || !is_blank(*c)) {
            match c {
                '\\' => unescape(&mut chars.by_ref().map(|(_, c)| c), &mut word),
                '"' | '\'' if quote.is_none() => quote = Some(c),
                c if quote == Some(c) => quote = None,
                c => word.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
        let end = chars.peek().map_or(value.len(), |(at, _)| *at);
        words.push((String::from_utf8_lossy(&word).into_owned(), start..end));
    }
}

fn unescape(chars: &mut impl Iterator<Item = char>, word: &mut Vec<u8>) {
    let Some(escaped) = chars.next() else { return };
    let mut number = |first: &str, digits, radix| {
        u32::from_str_radix(&first.chars().chain(chars.take(digits)).collect::<String>(), radix).unwrap_or_default()
    };
    let plain = match escaped {
        'x' => return word.push(number("", 2, 16) as u8),
        '0'..='3' => return word.push(number(&escaped.to_string(), 2, 8) as u8),
        'u' => char::from_u32(number("", 4, 16)).unwrap_or_default(),
        'U' => char::from_u32(number("", 8, 16)).unwrap_or_default(),
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        's' => ' ',
        other => other,
    };
    word.extend(plain.encode_utf8(&mut [0; 4]).bytes());
}

/// A span of systemd.time(7), such as `5`, `500ms` or `1min 30s`.
pub fn time_span(text: &str) -> Option<Duration> {
    let (mut rest, mut seconds) = (Some(text.trim()).filter(|text| !text.is_empty())?, 0.0);
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len()));
        let after = after.trim_start();
        let (unit, after) = after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
        let scale = match unit {
            "us" | "usec" | "µs" => 1e-6,
            "ms" | "msec" => 1e-3,
            "" | "s" | "sec" | "second" | "seconds" => 1.0,
            "m" | "min" | "minute" | "minutes" => 60.0,
            "h" | "hr" | "hour" | "hours" => 3600.0,
            "d" | "day" | "days" => 86400.0,
            _ => return None,
        };
        seconds += number.parse::<f64>().ok()? * scale;
        rest = after.trim_start();
    }
    Duration::try_from_secs_f64(seconds).ok()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> Vec<Setting> {
        directives(&Source::decode(Path::new("a.service"), text.into()).unwrap())
    }

    #[test]
    fn a_continued_line_keeps_the_places_of_its_words() {
        let text = "\u{feff}[Service]\r\nExecStart = /bin/a \\\r\n# why\r\n  \"b c\"\\\r\n'd\\x41'\r\n; Restart=no\r\n";
        let [command] = &read(text)[..] else { panic!() };
        let found: Vec<_> =
            words(&command.value).into_iter().map(|(word, at)| (word, &command.place.text()[at])).collect();
        assert_eq!(command.key, "Service.ExecStart");
        assert_eq!(found, [("/bin/a".into(), "/bin/a"), ("b c".into(), "\"b c\""), ("dA".into(), "'d\\x41'")]);
    }

    #[test]
    fn only_spaces_and_tabs_are_blank() {
        let [setting] = &read("[Service]\n \u{a0}Restart =\t\u{b}no \n")[..] else { panic!() };
        assert_eq!((&*setting.key, &*setting.value), ("Service.\u{a0}Restart", "\u{b}no"));
    }

    #[test]
    fn reads_time_spans() {
        for (text, millis) in [("5", 5000), ("5s", 5000), ("500ms", 500), ("1min 30s", 90_000), ("0.5 h", 1_800_000)] {
            assert_eq!(time_span(text), Some(Duration::from_millis(millis)), "{text}");
        }
        assert_eq!(["", "soon", "5 parsecs", "-1"].map(time_span), [None; 4]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), ..Default::default() })]

        #[test]
        fn every_word_has_a_place_in_its_file(text in r#"([a=é"' \\\n\r#x0\[\]]|\\\n){0,40}"#) {
            for setting in read(&text) {
                for (_, range) in words(&setting.value) {
                    prop_assert!(setting.place.text().get(range).is_some());
                }
            }
        }
    }
}
