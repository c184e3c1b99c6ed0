//! Finding secrets in what leaves the machine, and blanking them byte for byte, so that a file keeps its size.

use std::io::{self, Read};
use std::ops::Range;

use openclaw::env;
use openclaw::secrets::{self, Secrets};

const CHUNK: usize = 1 << 20;
/// Each chunk is searched again with this much of the one before, which is more than a private key takes.
const OVERLAP: usize = 16 * 1024;

/// How readily the words after `password:` are taken for a password.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Prose,
    /// There, `password = args.password` is no secret, and blanking it would break the program.
    Code,
}

impl Style {
    pub fn of_file(name: &str) -> Self {
        if [".md", ".txt"].iter().any(|extension| name.ends_with(extension)) { Self::Prose } else { Self::Code }
    }
}

/// Known and recognisable secrets, and literal values that stand after a secret's name.
pub fn find(secrets: &Secrets, bytes: &[u8], style: Style) -> Vec<Range<usize>> {
    let mut spans = secrets.find(bytes);
    let mut offset = 0;
    for chunk in bytes.utf8_chunks().filter(|_| !bytes.iter().take(1024).any(|byte| *byte == 0)) {
        let text = chunk.valid();
        let literals = secrets.find_in_source(text).into_iter().filter_map(|span| literal(text, span, style));
        let in_sentences = (style == Style::Prose).then(|| stated(text)).into_iter().flatten();
        spans.extend(literals.chain(in_sentences).map(|span| offset + span.start..offset + span.end));
        offset += text.len() + chunk.invalid().len();
    }
    let is_real = |value: &[u8]| !is_placeholder(value) && !value.iter().all(|byte| b"*\r\n".contains(byte));
    spans.retain(|span| bytes.get(span.clone()).is_some_and(is_real));
    spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    spans.dedup_by(|next, kept| next.end <= kept.end);
    spans
}

/// Whether a program fills it in, as it does `{password}` or `${USER}-${ID}`. A real secret may have a brace in it too.
fn is_placeholder(value: &[u8]) -> bool {
    let is_json = value.starts_with(b"{") && value.contains(&b'"');
    (value.starts_with(b"{") || value.starts_with(b"${")) && value.contains(&b'}') && !is_json
}

/// The part of an assigned value that is a secret, if any.
fn literal(text: &str, span: Range<usize>, style: Style) -> Option<Range<usize>> {
    let (before, value) = (text.get(..span.start)?, text.get(span.clone())?);
    let is_quoted = before.ends_with(['"', '\'', '`', '“']);
    let value = if is_quoted { value } else { value.trim_start_matches(['*', ' ']) };
    let start = span.end - value.len();
    let word = value.split_whitespace().next()?.trim_end_matches(['.', ';']);
    if style == Style::Code && value.contains('{') && value.contains('}') {
        return None;
    }
    let name = last_word(before).to_lowercase();
    let is_password = (name.contains("pass") || name == "pin") && (is_quoted || style == Style::Prose);
    match (is_password, is_made_up(word) && (is_quoted || !word.contains('.'))) {
        (true, _) if !value.starts_with(['$', '<']) => Some(start..span.end),
        (_, true) => Some(start..start + word.len()),
        _ => None,
    }
}

fn last_word(text: &str) -> &str {
    let tail = text.get(text.ceil_char_boundary(text.len().saturating_sub(64))..).unwrap_or_default();
    tail.rsplit(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty()).unwrap_or_default()
}

/// The values in sentences such as "the token is q8Zr2LmWx91".
fn stated(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(" is ").filter_map(|(at, verb)| {
        let start = at + verb.len();
        let rest = text
            .get(start..)
            .filter(|_| text.get(..at).is_some_and(|before| secrets::is_secret_name(last_word(before))))?;
        let word = rest.split(char::is_whitespace).next()?.trim_end_matches(['.', ',', ';']);
        is_made_up(word).then_some(start..start + word.len())
    })
}

fn is_made_up(word: &str) -> bool {
    let is_expression = word.contains(['(', '[', '$', '<', '/']) || (env::is_name(word) && word.contains('_'));
    word.len() >= 8
        && word.contains(|c: char| c.is_ascii_digit())
        && word.contains(|c: char| c.is_ascii_alphabetic())
        && !is_expression
}

/// `text` with a mask in place of each secret.
pub fn mask(secrets: &Secrets, text: &str) -> String {
    secrets::mask_spans(text, &find(secrets, text.as_bytes(), Style::Prose)).into_owned()
}

/// Reads `source` with its secrets blanked.
pub struct Scrubber<'a, R> {
    source: R,
    secrets: &'a Secrets,
    style: Style,
    buffer: Vec<u8>,
    /// The part of the buffer that is searched and not yet read.
    ready: Range<usize>,
    pub found: usize,
    pub is_binary: bool,
}

impl<'a, R: Read> Scrubber<'a, R> {
    pub fn new(source: R, secrets: &'a Secrets, style: Style) -> Self {
        Self { source, secrets, style, buffer: Vec::new(), ready: 0..0, found: 0, is_binary: false }
    }

    fn refill(&mut self) -> io::Result<()> {
        self.buffer.drain(..self.ready.end);
        let is_last = (&mut self.source).take(CHUNK as u64).read_to_end(&mut self.buffer)? < CHUNK;
        let end = if is_last { self.buffer.len() } else { self.buffer.len() - OVERLAP };
        self.is_binary |= self.buffer.contains(&0);
        for span in find(self.secrets, &self.buffer, self.style) {
            // One that runs into the end of the buffer is seen whole in the next.
            if span.start < end || span.end < self.buffer.len() {
                self.found += 1;
                self.buffer
                    .get_mut(span)
                    .into_iter()
                    .flatten()
                    .filter(|byte| !b"\r\n".contains(byte))
                    .for_each(|byte| *byte = b'*');
            }
        }
        self.ready = 0..end;
        Ok(())
    }
}

impl<R: Read> Read for Scrubber<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.ready.is_empty() {
            self.refill()?;
        }
        let length = self.buffer.get(self.ready.clone()).unwrap_or_default().read(out)?;
        self.ready.start += length;
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use openclaw::secrets::Known;

    use super::*;

    fn scrub(text: &str, style: Style) -> String {
        let mut known = Known::default();
        known.add("plain words");
        known.add("br{ace}s in it");
        io::read_to_string(Scrubber::new(text.as_bytes(), &known.into(), style)).unwrap()
    }

    #[test]
    fn literals_go_and_code_stays() {
        for (text, expected) in [
            ("API_KEY = \"q8Zr2LmWx91\"  # mine", "API_KEY = \"***********\"  # mine"),
            ("export TOKEN=q8Zr2LmWx91 && run", "export TOKEN=*********** && run"),
            ("connect(password='open sesame')", "connect(password='***********')"),
            ("say plain words", "say ***********"),
            ("say br{ace}s in it", "say **************"),
            ("password = 'a{b'", "password = '***'"),
        ] {
            assert_eq!(scrub(text, Style::Code), expected);
        }
        for code in [
            "token = os.environ['S3_TOKEN']",
            "password = args.password",
            "password = f'pre-{suffix}'",
            "mapping_key = 'name'",
            "key=lambda row: row[1]",
            "url = f'https://me:{pw}@host'",
            "password: \"${DB_PASS}\"",
        ] {
            assert_eq!(scrub(code, Style::Code), code);
        }
    }

    #[test]
    fn prose_loses_a_password_and_keeps_its_points() {
        assert_eq!(
            scrub("Wifi password: open sesame\nKey: ask first", Style::Prose),
            "Wifi password: ***********\nKey: ask first"
        );
        assert_eq!(
            scrub("The key is q8Zr2LmWx91. The key is patience.", Style::Prose),
            "The key is ***********. The key is patience."
        );
        assert_eq!(scrub("- **Password:** open", Style::Prose), "- **Password:** ****");
    }

    #[test]
    fn a_secret_across_two_chunks_is_found() {
        for edge in [CHUNK, CHUNK - OVERLAP] {
            let text = format!("{} sk-ant-0123456789abcdefghij {}", "\n".repeat(edge - 24), "\n".repeat(OVERLAP));
            let scrubbed = scrub(&text, Style::Code);
            assert_eq!((scrubbed.len(), scrubbed.trim()), (text.len(), "*".repeat(27).as_str()));
        }
    }
}
