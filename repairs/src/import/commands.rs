//! Slash commands and saved prompts, as skills that only a person can start.

use std::path::Path;

use openclaw::files;
use openclaw::skills::{Manifest, split_front_matter};
use walkdir::WalkDir;

use super::change::{Body, Change, Role};
use super::item::{Item, Kind};
use super::skills::{self, MANIFEST};
use super::{Survey, names, notes};

const DEEPEST_FOLDER: usize = 8;

impl Survey<'_> {
    /// An item for each file below `root`. `git/tag.md` becomes the skill `PREFIX-git-tag`.
    pub(super) fn commands(&mut self, root: &Path, prefix: &str) -> Vec<Item> {
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().min_depth(1).max_depth(DEEPEST_FOLDER);
        let mut items = Vec::new();
        for entry in walk.into_iter().filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
            let path = match &entry {
                Ok(folder) if folder.file_type().is_dir() && folder.depth() < DEEPEST_FOLDER => None,
                Ok(entry) => Some(entry.path()),
                Err(error) => error.path().filter(|path| files::occupied(path) && error.loop_ancestor().is_none()),
            };
            items.extend(path.map(|path| self.command(path, path.strip_prefix(root).unwrap_or(path), prefix)));
        }
        items
    }

    fn command(&mut self, path: &Path, relative: &Path, prefix: &str) -> Item {
        if !notes::is_document(path) {
            let reason =
                if path.is_dir() { "the folder is too deep, or cannot be read" } else { "it is not a Markdown file" };
            return Item::manual(format_args!("commands:{}", relative.display()), path, reason);
        }
        let name = self.skill_names.claim(&names::slug(&format!("{prefix} {}", relative.with_extension("").display())));
        let item = Item::new(format!("skill:{name}"), Kind::Skill, path).named(&name);
        let folder = self.agent.workspace.join("skills").join(&name);
        item.try_change(notes::read(path).map(|text| {
            let files =
                vec![(folder.join(MANIFEST), Body::Text(as_skill(&name, text.trim_start(), &self.label(path))))];
            Change::Folder { path: folder, files, role: Role::Skill }
        }))
    }
}

/// The command's own front matter goes: `allowed-tools` and `model` must not come to life in another program.
fn as_skill(name: &str, command: &str, label: &str) -> String {
    let (front, body) = split_front_matter(command).unwrap_or(("", command));
    let description = Manifest::parse(command).description.unwrap_or_else(|| skills::describe(command, name));
    let mut text = format!("\n{}\n\n", notes::opening(label));
    if let Some(hint) = front.lines().find_map(|line| line.strip_prefix("argument-hint:")) {
        text += &format!("Arguments: {}\n\n", hint.trim());
    }
    if body.contains("$ARGUMENTS") || body.contains("$1") {
        text += "`$ARGUMENTS` stands for what the user wrote after the command, and `$1`, `$2` for its words.\n\n";
    }
    let fields =
        [("name", name.into()), ("description", description.into()), ("disable-model-invocation", true.into())];
    skills::with_fields(&format!("{text}{}\n", body.trim()), &fields)
}
