//! Splits the Markdown of a memory file into entries that each stand alone.

use std::collections::HashSet;
use std::ops::Range;

use openclaw::skills::split_front_matter;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::template;

/// A list item this short reads as the title of the items below it.
const LONGEST_TITLE: usize = 60;
/// In characters. Every entry below a title repeats it, so it is cut off here.
const LONGEST_TOPIC: usize = 200;
/// In characters, of the `Name` in `Name: Alice`.
const LONGEST_LABEL: usize = 24;
const COLONS: [char; 2] = [':', '：'];

/// One paragraph, list item, table row or code block.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The headings and list items above it, without which "Port 8080" would mean nothing.
    pub topic: String,
    pub text: String,
    pub is_code: bool,
}

impl Entry {
    /// `text` under this entry's topic.
    pub fn titled(&self, text: &str) -> String {
        if self.topic.is_empty() { text.to_owned() } else { format!("{}: {text}", self.topic) }
    }

    /// The value, if this is a line such as `- **Name:** Alice` with one of `labels`.
    pub fn field(&self, labels: &[&str]) -> Option<&str> {
        let (label, value) = self.text.split_once(COLONS)?;
        let is_wanted = labels.iter().any(|wanted| label.trim().eq_ignore_ascii_case(wanted));
        Some(value.trim()).filter(|value| is_wanted && !value.is_empty())
    }
}

/// The entries of `markdown` in order, without duplicates, superseded directives or OpenClaw's template text.
pub fn entries(markdown: &str) -> Vec<Entry> {
    // Text pasted from a web page has no-break spaces, after which Markdown sees no bullet or heading.
    let markdown = &without_front_matter(markdown).replace('\u{a0}', " ");
    let mut reader = Reader { markdown, ..Reader::default() };
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        reader.read(&event, range);
    }
    let mut seen = HashSet::new();
    reader.entries.retain(|entry| seen.insert(comparable(&entry.titled(&entry.text))));
    reader.entries
}

/// Rules around anything but `key: value` lines are only rules.
pub fn without_front_matter(markdown: &str) -> &str {
    let is_real = |(front, _): &(&str, &str)| front.lines().next().is_some_and(has_label);
    split_front_matter(markdown).filter(is_real).map_or(markdown, |(_, body)| body)
}

/// What two entries have in common if they differ only in case, spacing or a final stop.
pub fn comparable(text: &str) -> String {
    text.trim_end_matches(['.', '。']).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

#[derive(Default)]
struct Reader<'a> {
    markdown: &'a str,
    entries: Vec<Entry>,
    /// Where the inline text of the current block is.
    block: Option<Range<usize>>,
    headings: Vec<(usize, String)>,
    /// The title of each open list or table, which may be empty.
    containers: Vec<String>,
    /// The block just before, which may be the title of the next: "Never do this:".
    lead_in: String,
    columns: Vec<String>,
    cells: Vec<String>,
    superseded: bool,
}

impl Reader<'_> {
    fn read(&mut self, event: &Event<'_>, range: Range<usize>) {
        match event {
            Event::End(TagEnd::Heading(level)) => {
                let (level, title) = (*level as usize, self.take_lines().join(" "));
                self.headings.retain(|(above, _)| *above < level);
                self.headings.push((level, clipped(&title)));
                self.lead_in.clear();
            }
            Event::Start(Tag::List(_) | Tag::Table(_)) => {
                self.end_block();
                let title = std::mem::take(&mut self.lead_in);
                let is_short_item = !self.containers.is_empty() && title.len() <= LONGEST_TITLE;
                self.containers.push(if title.ends_with(COLONS) || is_short_item { title } else { String::new() });
            }
            Event::End(TagEnd::List(_) | TagEnd::Table) => _ = self.containers.pop(),
            Event::End(TagEnd::Item) => {
                self.end_block();
                self.lead_in.clear();
            }
            Event::End(TagEnd::TableCell) => {
                let cell = self.take_lines().join(" ");
                self.cells.push(cell);
            }
            Event::End(TagEnd::TableHead) => self.columns = self.cells.drain(..).map(|cell| clipped(&cell)).collect(),
            Event::End(TagEnd::TableRow) => {
                let cells = self.columns.iter().zip(self.cells.drain(..)).filter(|(_, cell)| !cell.is_empty());
                let row: Vec<String> = cells.map(|(column, cell)| format!("{column}: {cell}")).collect();
                self.push(row.join("; "), false);
            }
            Event::End(TagEnd::CodeBlock) => {
                let code = self.block.take().and_then(|block| self.markdown.get(block)).unwrap_or_default();
                if !template::covers(code) {
                    self.push(code.trim().lines().collect::<Vec<_>>().join("\n"), true);
                }
                self.lead_in.clear();
            }
            Event::Start(Tag::HtmlBlock) => {
                self.end_block();
                match self
                    .markdown
                    .get(range.clone())
                    .map(str::trim)
                    .filter(|html| html.starts_with("<!--") && html.ends_with("-->"))
                {
                    Some(comment) => self.superseded = comment.contains("status: superseded"),
                    None => self.block = Some(range),
                }
            }
            Event::Start(Tag::Paragraph | Tag::CodeBlock(_) | Tag::Heading { .. } | Tag::BlockQuote(_))
            | Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock) => {
                self.end_block();
            }
            Event::Text(_)
            | Event::Code(_)
            | Event::InlineHtml(_)
            | Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. }) => {
                let block = self.block.get_or_insert(range.clone());
                block.end = block.end.max(range.end);
            }
            _ => {}
        }
    }

    /// The lines of the current block, less the template's. A label stays, as its value may follow on the next line.
    fn take_lines(&mut self) -> Vec<String> {
        let source = self.block.take().and_then(|block| self.markdown.get(block)).unwrap_or_default();
        let lines = source.lines().map(|line| without_bold(line.trim_start_matches([' ', '\t', '>']).trim()));
        lines.filter(|line| line.ends_with(':') || !template::covers(line)).collect()
    }

    /// A block is one entry, unless it is a form with a field on each line.
    fn end_block(&mut self) {
        let lines = self.take_lines();
        let is_form = lines.first().is_some_and(|line| has_label(line));
        let mut last = None;
        for text in lines.chunk_by(|_, next| !(is_form && has_label(next))).map(|field| field.join(" ")) {
            last = Some(clipped(&text));
            if is_bare_label(&text) {
                self.lead_in = clipped(&text);
            } else {
                self.push(text, false);
            }
        }
        if let Some(last) = last {
            self.lead_in = last;
        }
    }

    fn push(&mut self, text: String, is_code: bool) {
        if text.is_empty() || std::mem::take(&mut self.superseded) {
            return;
        }
        // The top heading names the file and not a subject.
        let is_file_title = |level: usize, title: &str| {
            level == 1 && (title.contains(".md") || title.to_lowercase().contains("memory"))
        };
        let headings =
            self.headings.iter().filter(|(level, title)| !is_file_title(*level, title)).map(|(_, title)| title);
        let titles = headings
            .chain(&self.containers)
            .chain(Some(&self.lead_in).filter(|title| is_bare_label(title)))
            .map(|title| title.trim_end_matches([':', '：', '.', '?', '!']))
            .filter(|title| !title.is_empty());
        self.entries.push(Entry { topic: titles.collect::<Vec<_>>().join(" > "), text, is_code });
    }
}

/// Whether a line starts as `Name: Alice` does.
fn has_label(line: &str) -> bool {
    let label = line.split_once(": ").or(line.split_once('：')).map(|(label, _)| label).or(line.strip_suffix(':'));
    label.is_some_and(|label| label.starts_with(char::is_alphabetic) && label.chars().count() <= LONGEST_LABEL)
}

/// Whether `text` says nothing by itself, and only announces what follows.
fn is_bare_label(text: &str) -> bool {
    text.ends_with(COLONS) && (text.len() <= LONGEST_TITLE || template::covers(text))
}

/// The start of a title, with its closing colon.
fn clipped(title: &str) -> String {
    let mut chars = title.chars();
    let start: String = chars.by_ref().take(LONGEST_TOPIC).collect();
    start.chars().chain(chars.next_back().filter(|last| COLONS.contains(last))).collect()
}

/// Drops bold markers, but not the stars of a glob or of inline code.
fn without_bold(line: &str) -> String {
    const MARKER: &str = "**";
    if !line.contains(MARKER) {
        return line.to_owned();
    }
    let bold = Parser::new(line).into_offset_iter().filter(|(event, _)| matches!(event, Event::Start(Tag::Strong)));
    let starts = bold.flat_map(|(_, range)| [range.start, range.end - MARKER.len()]);
    let markers = starts.filter(|at| line.get(*at..at + MARKER.len()) == Some(MARKER));
    let dropped: HashSet<usize> = markers.flat_map(|at| at..at + MARKER.len()).collect();
    line.char_indices().filter(|(at, _)| !dropped.contains(at)).map(|(_, c)| c).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(markdown: &str) -> Vec<String> {
        entries(markdown).iter().map(|entry| entry.titled(&entry.text)).collect()
    }

    #[test]
    fn entries_keep_their_topic() {
        let markdown = "# MEMORY.md\n\n## Shop\n\n- **Servers:**\n  - web is on\n    port 8080\n- Run `ls **/*.rs`\n\nA paragraph.\n\n## Home\n\n| Room | Lamp |\n|--|--|\n| Hall | hue-3 |\n\n```sh\nmake\nmake test\n```\n";
        let expected = [
            "Shop > Servers: web is on port 8080",
            "Shop: Run `ls **/*.rs`",
            "Shop: A paragraph.",
            "Home: Room: Hall; Lamp: hue-3",
            "Home: make\nmake test",
        ];
        assert_eq!(read(markdown), expected);
        assert_eq!(read(&markdown.replace('\n', "\r\n")), expected);
        assert_eq!(read(&markdown.replace(' ', "\u{a0}")), expected);
    }

    #[test]
    fn a_lead_in_stays_with_what_it_announces() {
        for (markdown, expected) in [
            (
                "Never do these:\n\n- Deploy on Friday\n\nBe kind.\n",
                &["Never do these: Deploy on Friday", "Be kind."][..],
            ),
            ("- Avoid:\n\n  - Nuts\n\n- Tea\n", &["Avoid: Nuts", "Tea"]),
            ("Do not run:\n```\nmake wipe\n```\nAsk.\n", &["Do not run: make wipe", "Ask."]),
            ("Old address:\n\n> 1 Elm Street\n\nAsk.\n", &["Old address: 1 Elm Street", "Ask."]),
            ("禁止：\n- 周五发布\n", &["禁止: 周五发布"]),
        ] {
            assert_eq!(read(markdown), expected);
        }
    }

    #[test]
    fn a_form_without_bullets_has_one_field_on_each_line() {
        let form = entries("**Name:** Alice\n**Timezone:** Asia/Tokyo,\nmostly\n");
        assert_eq!(form[0].field(&["name"]), Some("Alice"));
        assert_eq!(form[1].field(&["timezone"]), Some("Asia/Tokyo, mostly"));
    }

    #[test]
    fn text_between_two_rules_is_no_front_matter() {
        assert_eq!(read("---\ntitle: x\n---\n- Apples\n\n---\n- Pears\n---\n"), ["Apples", "Pears"]);
        assert_eq!(read("---\n- Apples\n---\n- Pears\n"), ["Apples", "Pears"]);
    }

    #[test]
    fn duplicates_and_superseded_directives_are_left_out() {
        let markdown = "- Use pnpm.\n- use  pnpm\n\n<!-- observed: 2026-01-01 | status: superseded -->\n\n- Use npm.\n\n<!-- status: active -->\n\n- Be brief.\n";
        assert_eq!(read(markdown), ["Use pnpm.", "Be brief."]);
    }

    #[test]
    fn a_filled_in_form_keeps_only_its_answers() {
        let form = entries("- **Name:**\n  Clawd\n- **Pronouns:** _(optional)_\n- **Timezone:**\n- **Emoji:** 🦀\n");
        assert_eq!(form.iter().map(|entry| entry.text.as_str()).collect::<Vec<_>>(), ["Name: Clawd", "Emoji: 🦀"]);
        assert_eq!(form[0].field(&["name"]), Some("Clawd"));
    }
}
