//! Splits the Markdown of a memory file into entries that each stand alone.

use std::collections::HashSet;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::template;

/// A list item this short reads as the title of the items below it.
const LONGEST_TITLE: usize = 60;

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
        let (label, value) = self.text.split_once([':', '：'])?;
        let is_wanted = labels.iter().any(|wanted| label.trim().eq_ignore_ascii_case(wanted));
        Some(value.trim()).filter(|value| is_wanted && !value.is_empty())
    }
}

/// The entries of `markdown` in order, without duplicates, superseded directives or OpenClaw's template text.
pub fn entries(markdown: &str) -> Vec<Entry> {
    let mut reader = Reader { markdown, ..Reader::default() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let front_matter_is_real = markdown.starts_with("---");
    let options = if front_matter_is_real { options } else { Options::ENABLE_TABLES };
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        reader.read(&event, range);
    }
    let mut seen = HashSet::new();
    reader.entries.retain(|entry| seen.insert(comparable(&entry.titled(&entry.text))));
    reader.entries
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
    /// The title that each open list item gives to its children.
    items: Vec<String>,
    columns: Vec<String>,
    cells: Vec<String>,
    superseded: bool,
}

impl Reader<'_> {
    fn read(&mut self, event: &Event<'_>, range: Range<usize>) {
        match event {
            Event::End(TagEnd::Heading(level)) => {
                let (level, title) = (*level as usize, self.take_text());
                self.headings.retain(|(above, _)| *above < level);
                self.headings.push((level, title));
            }
            Event::Start(Tag::Item) => self.items.push(String::new()),
            Event::End(TagEnd::Item) => {
                self.end_block();
                self.items.pop();
            }
            Event::Start(Tag::List(_)) => {
                let title = self.end_block();
                if let Some(item) =
                    self.items.last_mut().filter(|_| title.ends_with(':') || title.len() <= LONGEST_TITLE)
                {
                    *item = title;
                }
            }
            Event::End(TagEnd::TableCell) => {
                let cell = self.take_text();
                self.cells.push(cell);
            }
            Event::End(TagEnd::TableHead) => self.columns = std::mem::take(&mut self.cells),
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
            Event::End(TagEnd::MetadataBlock(_)) => self.block = None,
            Event::Start(
                Tag::Paragraph | Tag::CodeBlock(_) | Tag::Heading { .. } | Tag::BlockQuote(_) | Tag::Table(_),
            )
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

    /// The current block on one line, less its template lines. A label stays, as its value may follow on the next line.
    fn take_text(&mut self) -> String {
        let source = self.block.take().and_then(|block| self.markdown.get(block)).unwrap_or_default();
        let lines = source.lines().map(|line| without_bold(line.trim_start_matches([' ', '\t', '>']).trim()));
        lines.filter(|line| line.ends_with(':') || !template::covers(line)).collect::<Vec<_>>().join(" ")
    }

    fn end_block(&mut self) -> String {
        let text = self.take_text();
        let is_bare_label = text.ends_with(':') && (text.len() <= LONGEST_TITLE || template::covers(&text));
        if !is_bare_label {
            self.push(text.clone(), false);
        }
        text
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
            .chain(&self.items)
            .map(|title| title.trim_end_matches([':', '.', '?', '!']))
            .filter(|title| !title.is_empty());
        self.entries.push(Entry { topic: titles.collect::<Vec<_>>().join(" > "), text, is_code });
    }
}

/// Drops bold markers, but not the stars of a glob or of inline code.
fn without_bold(line: &str) -> String {
    let mut plain = line.to_owned();
    let bold = Parser::new(line).into_offset_iter().filter(|(event, _)| matches!(event, Event::Start(Tag::Strong)));
    let mut markers: Vec<usize> = bold
        .flat_map(|(_, range)| [range.start, range.end - 2])
        .filter(|at| line.get(*at..at + 2) == Some("**"))
        .collect();
    markers.sort_unstable();
    for at in markers.into_iter().rev() {
        plain.replace_range(at..at + 2, "");
    }
    plain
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
