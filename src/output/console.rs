//! The terminal or pipe that we write to.

use std::cell::{Ref, RefCell};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anstream::AutoStream;
use openclaw::Install;
use openclaw::paths::Paths;
use openclaw::secrets::{Known, Secrets};
use owo_colors::OwoColorize;
use serde::Serialize;
use serde_json::{Value, json};

/// How many entries of a long list are shown.
const LIST_LENGTH: usize = 20;

pub struct Console {
    json: bool,
    /// `None` for a pipe, whose lines are not wrapped.
    width: Option<usize>,
    known: RefCell<Known>,
    secrets: RefCell<Secrets>,
    /// Those of the install that the command is about.
    paths: RefCell<Option<Paths>>,
    /// A secret that the command exists to hand out.
    revealed: RefCell<Option<String>>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        let width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0).clamp(20, 120));
        Self {
            json,
            width,
            known: RefCell::default(),
            secrets: RefCell::new(Known::default().into()),
            paths: RefCell::default(),
            revealed: RefCell::default(),
        }
    }

    pub fn learn(&self, install: &Install) {
        self.hide(install.known_secrets());
        self.paths.replace(Some(install.paths.clone()));
    }

    /// Masks these values from now on.
    pub fn hide(&self, more: Known) {
        let mut known = self.known.borrow_mut();
        known.extend(more);
        self.secrets.replace(known.clone().into());
    }

    /// Leaves a JSON string of exactly this value unmasked.
    pub fn reveal(&self, value: &str) {
        self.revealed.replace(Some(value.to_owned()));
    }

    pub fn secrets(&self) -> Ref<'_, Secrets> {
        self.secrets.borrow()
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    pub fn width(&self) -> Option<usize> {
        self.width
    }

    pub fn can_ask(&self) -> bool {
        !self.json && io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal()
    }

    /// A question that cannot be answered counts as refused.
    pub fn confirm(&self, question: &str, default: bool) -> bool {
        let prompt =
            dialoguer::Confirm::new().with_prompt(self.clean(question)).default(default).wait_for_newline(true);
        let answer = prompt.interact().unwrap_or(false);
        self.line("");
        answer
    }

    /// Makes text that came from a file, a name or another program safe to show on one line.
    pub fn clean(&self, text: &str) -> String {
        let text = disarm(&self.secrets().mask(text));
        match self.paths.borrow().as_ref().and_then(|paths| paths.user_home.to_str()) {
            // People post this output. Only at the start of a word: inside quotes, a shell would not expand it.
            Some(home) if home.len() > 1 => format!(" {text}").replace(&format!(" {home}/"), " ~/").split_off(1),
            _ => text,
        }
    }

    /// One of our own commands, as it is typed for the same install.
    pub fn command(&self, words: &str) -> String {
        let paths = self.paths.borrow();
        let profile = paths.iter().flat_map(Paths::profile_arguments);
        ["clawdoctor", words].into_iter().chain(profile).collect::<Vec<_>>().join(" ")
    }

    /// Prints a line as it is, colours and all. Text that is not ours must have been through [`Console::clean`].
    pub fn line(&self, line: impl Display) {
        if !self.json {
            // A reader that has gone away, such as `head`, is no reason to stop halfway through a repair.
            _ = writeln!(AutoStream::auto(io::stdout().lock()), "{line}");
        }
    }

    /// Prints `text`, cleaned and wrapped, after a label of ours. Paths are never broken.
    pub fn paragraph(&self, label: impl Display, text: &str) {
        let (label, text) = (label.to_string(), self.clean(text));
        let Some(width) = self.width else { return self.line(format_args!("{label}{text}")) };
        let label_width = textwrap::core::display_width(&label);
        let indent = " ".repeat(if label_width * 3 <= width { label_width } else { 4 });
        let options = textwrap::Options::new(width).initial_indent(&label).subsequent_indent(&indent);
        self.line(textwrap::fill(
            &text,
            options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation),
        ));
    }

    /// Prints the first entries of a list, and how many more there are.
    pub fn list(&self, label: impl Display, entries: impl IntoIterator<Item: Display>) {
        let mut entries = entries.into_iter();
        entries.by_ref().take(LIST_LENGTH).for_each(|entry| self.paragraph(&label, &entry.to_string()));
        if let more @ 1.. = entries.count() {
            self.line(format_args!("{label}and {more} more"));
        }
    }

    /// Prints the one object of `--json`: `schemaVersion` first, secrets masked, absent fields left out.
    pub fn json(&self, object: &impl Serialize) {
        let mut whole = json!({ "schemaVersion": 1 });
        if let (Some(whole), Ok(Value::Object(fields))) = (whole.as_object_mut(), serde_json::to_value(object)) {
            whole.extend(fields);
        }
        self.tidy(&mut whole);
        let escape =
            |c: char| if c != '\n' && is_dangerous(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
        let text = format!("{whole:#}\n");
        let text = if text.is_ascii() && !text.contains('\x7f') { text } else { text.chars().map(escape).collect() };
        _ = io::stdout().write_all(text.as_bytes());
    }

    fn tidy(&self, value: &mut Value) {
        match value {
            Value::String(text) if self.revealed.borrow().as_ref() == Some(text) => {}
            Value::String(text) => *text = self.secrets().mask(text).into_owned(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.tidy(item)),
            Value::Object(fields) => {
                fields.retain(|_, field| !field.is_null());
                fields.values_mut().for_each(|field| self.tidy(field));
            }
            _ => {}
        }
    }

    /// Says why the command could not do its job.
    pub fn fatal(&self, error: &anyhow::Error) {
        let message = format!("{error:#}");
        if self.json {
            self.json(&json!({ "ok": false, "error": message }));
        }
        let lines: Vec<_> = self.secrets().mask(&message).lines().map(|line| self.clean(line)).collect();
        _ = writeln!(anstream::stderr(), "{} {}", "error:".red().bold(), lines.join("\n"));
    }
}

/// Control characters, and the marks that reorder a line.
fn is_dangerous(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out whatever a terminal would act on.
pub fn disarm(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => safe += "    ",
            '\u{feff}' => {}
            c if is_dangerous(c) => safe.extend(c.escape_default()),
            c => safe.push(c),
        }
    }
    safe
}
