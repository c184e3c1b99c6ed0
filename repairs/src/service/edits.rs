//! Changing single words and lines of a definition, each in the quoting of its own file.

use std::ops::Range;
use std::sync::Arc;

use openclaw::service::schtasks::Task;
use openclaw::service::{self, Encoding, Kind, Place, Service, Setting, Source, Syntax, Variable, Word};
use openclaw::{Install, config};
use service_templates::{launchd, schtasks as batch, systemd, xml_text};

use crate::{Action, Class, Content, Repair, Replaces};

#[derive(Debug, Clone, Default)]
pub struct Edits(Vec<(Place, String)>);

impl FromIterator<Self> for Edits {
    fn from_iter<T: IntoIterator<Item = Self>>(all: T) -> Self {
        Self(all.into_iter().flat_map(|edits| edits.0).collect())
    }
}

impl Edits {
    pub fn replace(place: &Place, text: impl Into<String>) -> Self {
        Self(vec![(place.clone(), text.into())])
    }

    /// Inserts `text`, whose line ends become those of the file.
    pub fn insert(source: &Arc<Source>, at: usize, text: &str) -> Self {
        let text = if source.text.contains("\r\n") { text.replace('\n', "\r\n") } else { text.to_owned() };
        Self::replace(&source.at(at..at), text)
    }

    /// Inserts lines above the one that `place` starts, at its indentation.
    pub fn insert_before(place: &Place, lines: &[String]) -> Self {
        let before = &place.source.text[line_around(place).start..place.range.start];
        let indent = if before.trim().is_empty() { before } else { "" };
        let text: String = lines.iter().map(|line| format!("{line}\n{indent}")).collect();
        Self::insert(&place.source, place.range.start, &text)
    }

    /// Removes what is at `place`, with its line if that has nothing else to say.
    pub fn remove(place: &Place) -> Self {
        let text = &place.source.text;
        let (before, end) = (&text[..place.range.start], line_around(place).end);
        // An `Environment=` that is left empty would clear all the variables above it, so it goes too.
        let opening = before.trim_end_matches([' ', '\t', '\\', '\r', '\n']).strip_suffix('=');
        let is_this_line = |opening: &&str| {
            before[opening.len()..].split('\n').rev().skip(1).all(|line| line.trim_end().ends_with('\\'))
        };
        let directive = opening.filter(is_this_line).and_then(|opening| opening.trim_end().strip_suffix("Environment"));
        let above = directive.unwrap_or(before).trim_end_matches([' ', '\t']);
        let starts_line = above.is_empty() || above.ends_with('\n');
        // Without this line, the one above would continue into the next directive.
        let is_continuation = above.trim_end_matches(['\r', '\n']).ends_with('\\');
        let range = match starts_line && !is_continuation && text[place.range.end..end].trim().is_empty() {
            true => above.len()..end,
            false => before.trim_end_matches([' ', '\t']).len()..place.range.end,
        };
        Self::replace(&place.source.at(range), "")
    }

    /// `None` if the word comes out of a variable or a shell script, or cannot be spelled in its file.
    pub fn set_word(word: &Word, value: &str) -> Option<Self> {
        let quoted = match word.syntax? {
            Syntax::UnitProgram => systemd::program(value),
            Syntax::Unit => systemd::argument(value),
            Syntax::Plist => launchd::string(value),
            Syntax::Batch if word.place.source.has_stray_bytes() && !value.is_ascii() => return None,
            Syntax::Batch => batch::word(value),
            Syntax::EnvironmentFile | Syntax::Shell => launchd::shell_word(value),
        };
        Some(Self::replace(&word.place, quoted))
    }

    pub fn set_variable(variable: &Variable, value: &str) -> Self {
        let (name, written) = (&variable.name, variable.place.text());
        // Where the change is only an addition or a number, the author's own spelling stays, `%h` and all.
        let is_plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "/:.-".contains(c));
        let (head, tail) = written.split_at(value_end(variable.syntax, written));
        let opens_a_quote = tail.starts_with(|quote| !head.contains(quote));
        let text = match (value.strip_prefix(&variable.value), head.strip_suffix(&variable.value)) {
            _ if opens_a_quote => assignment(variable.syntax, name, value),
            (Some(added), _) if is_plain(added) => [head, added, tail].concat(),
            (_, Some(start)) if is_plain(value) => [start, value, tail].concat(),
            _ => assignment(variable.syntax, name, value),
        };
        Self::replace(&variable.place, text)
    }

    pub fn add_variable(service: &Service, name: &str, value: &str) -> Option<Self> {
        match (service.kind(), service.variables.iter().rfind(|variable| variable.syntax == Syntax::Plist)) {
            (Kind::Systemd, _) => {
                Self::add_lines(service, "Service", &format!("Environment={}", systemd::assignment(name, value)))
            }
            (Kind::Launchd, Some(last)) => {
                Some(Self::insert_before(&last.place, &[assignment(Syntax::Plist, name, value)]))
            }
            (Kind::Launchd, None) => {
                let dict = format!("<dict>{}</dict>", assignment(Syntax::Plist, name, value));
                Self::set_key(service, "EnvironmentVariables", &dict)
            }
            (Kind::Schtasks, _) => None,
        }
    }

    /// Changes a unit's directive where it counts, be that a drop-in, or else adds it.
    pub fn set_directive(service: &Service, key: &str, value: &str) -> Option<Self> {
        match service.setting(key) {
            Some(setting) => Some(Self::replace(&setting.place, value)),
            None => key
                .split_once('.')
                .and_then(|(section, name)| Self::add_lines(service, section, &format!("{name}={value}"))),
        }
    }

    /// Adds lines to the end of a section in the unit's own file.
    pub fn add_lines(service: &Service, section: &str, lines: &str) -> Option<Self> {
        let unit = service.sources.first()?;
        let last_in = |section| {
            let own = service.settings.iter().filter(|setting| Arc::ptr_eq(&setting.place.source, unit));
            own.rev().find(|setting| setting.key.split('.').next() == Some(section))
        };
        let after = |last: &Setting, lines: &str| {
            let end = unit.text[..line_around(&last.place).end].trim_end_matches(['\r', '\n']).len();
            // A backslash would join the new line to this one. An empty line between them ends it.
            let gap = if unit.text[..end].ends_with('\\') { "\n\n" } else { "\n" };
            Self::insert(unit, end, &format!("{gap}{lines}"))
        };
        Some(match (last_in(section), last_in("")) {
            (Some(last), _) => after(last, lines),
            // systemd ignores a line above the first section. A new section must not bring it to life.
            (None, Some(stray)) => after(stray, &format!("[{section}]\n{lines}")),
            (None, None) => Self::insert(unit, 0, &format!("[{section}]\n{lines}\n\n")),
        })
    }

    /// Gives a key of a property list the value `xml`.
    pub fn set_key(service: &Service, key: &str, xml: &str) -> Option<Self> {
        if let Some(setting) = service.setting(key) {
            return Some(Self::replace(&setting.place, xml));
        }
        let last = &service.settings.last()?.place;
        let indent: String =
            last.source.text[line_around(last)].chars().take_while(|c| matches!(c, ' ' | '\t')).collect();
        Some(Self::insert(&last.source, last.range.end, &format!("\n{indent}<key>{key}</key>\n{indent}{xml}")))
    }

    /// Gives one of a task's `Settings` a value.
    pub fn set_task_setting(task: &Task, name: &str, value: &str) -> Option<Self> {
        let element = format!("<{name}>{value}</{name}>");
        match task.setting(&format!("Settings.{name}")) {
            Some(setting) => Some(Self::replace(&setting.place, element)),
            None => {
                let first = task.settings.iter().find(|setting| setting.key.starts_with("Settings."))?;
                Some(Self::insert_before(&first.place, &[element]))
            }
        }
    }

    /// The repair that makes these edits to the install's service; `None` if we have no right to.
    pub fn repair(&self, install: &Install, summary: impl Into<String>) -> Option<Repair> {
        let service = service::of(install).filter(|service| service.handle.is_ours_to_change())?;
        let is_reachable = matches!(service::status(install), Some(Ok(_)));
        Some(Repair::new(Class::Service, summary, super::reloading(&service.handle, is_reachable, self.writes())))
    }

    /// The new content of each file that is edited.
    pub fn writes(&self) -> Vec<Action> {
        let mut sources: Vec<_> = self.0.iter().map(|(place, _)| &place.source).collect();
        sources.sort_by_key(|source| &source.path);
        sources.dedup_by_key(|source| &source.path);
        let write = |source: &Arc<Source>| {
            let mut text = self.applied_to(source);
            if source.path.extension().is_some_and(|extension| extension == "cmd") && source.text.is_ascii() {
                text = text.replacen("@echo off", &format!("@echo off{}", batch::code_page(&text)), 1);
            }
            let content = match source.encoding {
                Encoding::Utf8 => Content::Text(config::Source::encode(&text)),
                Encoding::Utf8WithMark => Content::Text(config::Source::encode(&format!("\u{feff}{text}"))),
                Encoding::Utf16 => Content::Opaque(batch::utf16(&text)),
            };
            Action::write(&source.path, content, Replaces::Bytes(source.bytes.clone()))
        };
        sources.into_iter().map(write).collect()
    }

    pub(super) fn applied_to(&self, source: &Source) -> String {
        let mut edits: Vec<_> = self.0.iter().filter(|(place, _)| place.file() == source.path).collect();
        edits.sort_by_key(|(place, _)| place.range.start);
        let (mut text, mut done) = (String::new(), 0);
        for (place, replacement) in edits {
            // A line that is added after one that is removed finds its line end gone.
            let is_after_removal = place.range.start < done && place.range.is_empty();
            text += source.text.get(done..place.range.start).unwrap_or_default();
            if is_after_removal {
                let line = replacement.trim_start_matches(['\r', '\n']);
                text.extend([line, &replacement[..replacement.len() - line.len()]]);
            } else {
                text += replacement;
            }
            done = done.max(place.range.end);
        }
        text + &source.text[done..]
    }
}

/// The whole lines that `place` touches, with the last one's line end.
fn line_around(place: &Place) -> Range<usize> {
    let text = &place.source.text;
    let start = text[..place.range.start].rfind('\n').map_or(0, |at| at + 1);
    start..text[place.range.end..].find('\n').map_or(text.len(), |at| place.range.end + at + 1)
}

/// Where the value ends in an assignment as it is written.
fn value_end(syntax: Syntax, written: &str) -> usize {
    if syntax != Syntax::Batch {
        return written.trim_end_matches("</string>").trim_end_matches(['"', '\'']).len();
    }
    // In `set "A=b" more`, cmd.exe overlooks what follows the last quote.
    match (written.find('"'), written.find('='), written.rfind('"')) {
        (Some(open), Some(sign), Some(close)) if open < sign && sign < close => close,
        _ => written.len(),
    }
}

fn assignment(syntax: Syntax, name: &str, value: &str) -> String {
    match syntax {
        Syntax::Unit | Syntax::UnitProgram => systemd::assignment(name, value),
        Syntax::EnvironmentFile => format!("{name}={}", systemd::file_value(value)),
        Syntax::Shell => format!("export {name}={}", launchd::shell_word(value)),
        Syntax::Plist => format!("<key>{}</key>{}", xml_text(name), launchd::string(value)),
        Syntax::Batch => batch::assignment(name, value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(text: &str) -> Arc<Source> {
        Arc::new(Source { path: "env".into(), bytes: text.into(), text: text.into(), encoding: Encoding::Utf8 })
    }

    #[test]
    fn a_removal_takes_only_its_own_directive_along() {
        for (text, left) in [("Environment=\nA=1\n", "Environment=\n"), ("Environment= \\\r\n  A=1\r\n", "")] {
            let (source, start) = (file(text), text.find('A').unwrap());
            assert_eq!(Edits::remove(&source.at(start..start + 3)).applied_to(&source), left);
        }
    }

    #[test]
    fn a_quote_that_is_never_closed_does_not_end_up_in_the_new_value() {
        let source = file("PORT='");
        let variable = Variable {
            name: "PORT".into(),
            value: String::new(),
            place: source.at(0..6),
            syntax: Syntax::EnvironmentFile,
        };
        let edited = Edits::set_variable(&variable, "1").applied_to(&source);
        assert_eq!(edited, assignment(Syntax::EnvironmentFile, "PORT", "1"));
    }

    #[test]
    fn a_batch_value_ends_at_its_closing_quote() {
        for (written, tail) in
            [(r#"set "A=b" & rem why"#, r#"" & rem why"#), (r#"set "A=b" "#, r#"" "#), (r#"set A="b""#, "")]
        {
            assert_eq!(&written[value_end(Syntax::Batch, written)..], tail);
        }
    }
}
