//! `CLAUDE.md`, with the files that it pulls in by `@path`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use openclaw::{Install, files};
use pulldown_cmark::{Event, Parser, Tag};

use crate::import::Survey;
use crate::import::change::Change;
use crate::import::item::{Item, Kind};
use crate::import::notes::{self, Note};

/// How many imports deep Claude goes.
const DEEPEST_IMPORT: usize = 5;

/// Appends `file`, if it is there, to the workspace's file `to`.
pub fn add(survey: &mut Survey, id: &str, file: &Path, to: &str) {
    if !files::occupied(file) {
        return;
    }
    let item = Item::new(id, Kind::Workspace, file);
    if !notes::is_document(file) {
        return survey.add(item.skipped("it is a link to something that is not Markdown"));
    }
    let (path, label) = (survey.agent.workspace.join(to), survey.label(file));
    // A project that is also the workspace may import the very file that it is added to.
    let seen = HashSet::from([files::resolve(file), files::resolve(&path)]);
    let mut expansion = Expansion { install: survey.install, seen, left: Vec::new() };
    let change = expansion.of(file, 0).map(|text| Change::Append { path, note: Note::Section { label, text } });
    survey.add(item.try_change(change));
    expansion.seen.iter().for_each(|file| _ = survey.earlier(file.display().to_string(), id));
    survey.add_all(expansion.left);
}

struct Expansion<'a> {
    install: &'a Install,
    seen: HashSet<PathBuf>,
    /// The imports that were not followed.
    left: Vec<Item>,
}

impl Expansion<'_> {
    /// The text of `file`, followed by that of each import. The mention stays, so its sentence still reads.
    fn of(&mut self, file: &Path, depth: usize) -> Result<String, files::Error> {
        let own = notes::read(file)?;
        let mut text = own.trim().to_owned();
        for mention in mentions(&own) {
            let Some(path) = self.locate(file, &mention).filter(|path| self.seen.insert(files::resolve(path))) else {
                continue;
            };
            let id = format!("import:{mention}");
            if !notes::is_document(&path) {
                let reason = "only prose is copied into the agent's instructions; other files may hold keys";
                self.left.push(Item::manual(id, &path, reason));
            } else if depth == DEEPEST_IMPORT {
                self.left.push(Item::manual(id, &path, "it lies deeper than Claude follows imports"));
            } else {
                match self.of(&path, depth + 1) {
                    Ok(imported) => text += &format!("\n\n<!-- @{} -->\n\n{imported}", mention.replace("-->", "")),
                    Err(error) => self.left.push(Item::new(id, Kind::Workspace, &path).failed(error)),
                }
            }
        }
        Ok(text)
    }

    /// The file that a mention names. Most words after an `@` name none.
    fn locate(&self, from: &Path, mention: &str) -> Option<PathBuf> {
        let real = files::resolve(from);
        let spellings = [mention, mention.trim_end_matches(['.', ',', ';', ':', ')', '!', '?', '。', '，'])];
        let places = |name: &str| {
            [from, &real].map(|file| {
                if name.starts_with('~') {
                    self.install.paths.expand_user(name)
                } else {
                    file.with_file_name("").join(name)
                }
            })
        };
        spellings.into_iter().flat_map(places).find(|path| path.is_file())
    }
}

/// The words that start with `@`, outside code. A space in a path is written `\ `.
fn mentions(markdown: &str) -> Vec<String> {
    let code = Parser::new(markdown)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))));
    let (mut prose, mut done) = (String::new(), 0);
    for (_, span) in code {
        prose.extend([markdown.get(done..span.start).unwrap_or_default(), " "]);
        done = span.end;
    }
    prose += &markdown[done..];
    let joined = prose.replace("\\ ", "\0");
    joined.split_whitespace().filter_map(|word| word.strip_prefix('@')).map(|path| path.replace('\0', " ")).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn code_and_addresses_import_nothing() {
        let text = "See @a.md and @my\\ notes.md, not `x @b.md` or me@c.md\n\n```\n@d.md\n```\n- @~/e.md\n";
        assert_eq!(super::mentions(text), ["a.md", "my notes.md,", "~/e.md"]);
    }
}
