//! Finding skill folders, and copying them so that OpenClaw lists them.

use std::path::{Path, PathBuf};

use openclaw::files;
use openclaw::skills::{Manifest, split_front_matter};
use serde_json::Value;

use super::change::{Body, Change, Role};
use super::item::{Item, Kind};
use super::tree::Tree;
use super::{Depth, Survey, names, notes};

pub const MANIFEST: &str = "SKILL.md";

const DEEPEST_CATEGORY: usize = 8;
const LONGEST_DESCRIPTION: usize = 180;
/// What these hold belongs to the skill around them, even if it looks like another.
const SUPPORT_FOLDERS: &[&str] =
    &["references", "templates", "assets", "scripts", "examples", "tests", "venv", "node_modules", "site-packages"];

impl Survey<'_> {
    /// Adds the skills anywhere below `root`, and lists what else stands directly in it.
    pub(super) fn skills(&mut self, root: &Path, is_active: &dyn Fn(&Path) -> bool) {
        let entries = files::list(root).unwrap_or_else(|error| {
            self.add(Item::new("skill:*", Kind::Skill, root).failed(error));
            Vec::new()
        });
        for entry in entries {
            if self.has_seen_enough() {
                return;
            }
            let mut found = Vec::new();
            find(&entry, is_active, &mut vec![files::resolve(root)], &mut found);
            let name = names::file_name(&entry);
            if found.is_empty() && !matches!(name.as_str(), ".DS_Store" | ".hub") {
                let reason = if name.starts_with('.') || !is_active(&entry) {
                    "it is hidden, retired or the source's own"
                } else {
                    "it holds no SKILL.md"
                };
                self.add(Item::manual(format_args!("skills:{name}"), &entry, reason));
            }
            found.iter().for_each(|folder| self.skill(folder));
        }
    }

    fn skill(&mut self, folder: &Path) {
        let wanted = names::slug(&names::file_name(folder));
        if let Some(earlier) = self.earlier(files::resolve(folder).display().to_string(), &format!("skill:{wanted}")) {
            return self.add(Item::manual(
                format_args!("skills:{wanted}"),
                folder,
                format!("it is the same folder as {earlier}"),
            ));
        }
        let name = self.skill_names.claim(&wanted);
        let mut item = Item::new(format!("skill:{name}"), Kind::Skill, folder).named(&name);
        if name != wanted {
            item = item.note(format_args!("Renamed, because another skill is called {wanted}."));
        }
        let to = self.agent.workspace.join("skills").join(&name);
        let read = read_skill(folder, &to, (name != wanted).then_some(&name), self.request.depth);
        self.add(match read {
            Ok((mut tree, listed_as)) => {
                let keys: Vec<_> = tree.files.extract_if(.., |(path, _)| holds_keys(path)).collect();
                let item = tree.copied_by(item.named(listed_as), to, Role::Skill);
                keys.into_iter().fold(item, |item, (path, body)| item.secret(Change::File { path, body }))
            }
            Err(error) => item.failed(error),
        });
    }
}

/// `.env` and `.env.local`, but not the blank forms that come with a skill.
pub fn holds_keys(path: &Path) -> bool {
    let name = names::file_name(path);
    name == ".env" || name.strip_prefix(".env.").is_some_and(|kind| !["example", "sample", "template"].contains(&kind))
}

fn find(folder: &Path, is_active: &dyn Fn(&Path) -> bool, above: &mut Vec<PathBuf>, found: &mut Vec<PathBuf>) {
    let is_hidden = names::file_name(folder).starts_with('.');
    if is_hidden || above.len() > DEEPEST_CATEGORY || !folder.is_dir() || !is_active(folder) {
        return;
    }
    let real = files::resolve(folder);
    if above.iter().any(|seen| seen.starts_with(&real)) {
        return;
    }
    let children = files::list(folder);
    // A folder that cannot be listed may be a skill: it is taken for one, and fails as one.
    let is_skill = children.is_err() || files::occupied(&folder.join(MANIFEST));
    found.extend(is_skill.then(|| folder.to_owned()));
    above.push(real);
    for child in children.unwrap_or_default() {
        if !(is_skill && (child.is_symlink() || SUPPORT_FOLDERS.iter().any(|name| child.ends_with(name)))) {
            find(&child, is_active, above, found);
        }
    }
    above.pop();
}

/// A skill's files, and the name that OpenClaw will list it by.
fn read_skill(
    folder: &Path,
    to: &Path,
    renamed: Option<&String>,
    depth: Depth,
) -> Result<(Tree, String), files::Error> {
    let manifest = files::resolve(&folder.join(MANIFEST));
    if manifest.extension().is_none_or(|extension| extension != "md") {
        let refusal = std::io::Error::other("it is a link to something that is not Markdown");
        return Err(files::Error::new(&folder.join(MANIFEST), refusal));
    }
    // Dotfile managers link each file on its own, all to the same other folder.
    let twin = manifest.parent().filter(|_| manifest.ends_with(MANIFEST));
    let mut tree = if depth == Depth::Glance { Tree::default() } else { Tree::read(folder, to, twin)? };
    let text = files::read_text(&manifest, notes::TEXT_LIMIT)?;
    // Front matter counts only on the very first line.
    let text = Some(text.trim_start()).filter(|text| text.starts_with("---")).unwrap_or(&text);
    let Manifest { name, description, .. } = Manifest::parse(text);

    // OpenClaw passes over a skill without a description, and lists only one of each name.
    let mut fields = Vec::from_iter(renamed.map(|name| ("name", Value::from(name.as_str()))));
    if description.is_none() {
        fields.push(("description", describe(text, &names::file_name(folder)).into()));
    }
    let path = to.join(MANIFEST);
    tree.left_out.retain(|link| *link != folder.join(MANIFEST));
    tree.files.retain(|(copy, _)| *copy != path);
    tree.files.push((path, Body::Text(with_fields(text, &fields))));
    Ok((tree, renamed.cloned().or(name).unwrap_or_else(|| names::file_name(to))))
}

/// A description from the first line of prose.
pub fn describe(text: &str, fallback: &str) -> String {
    let body = split_front_matter(text).map_or(text, |(_, body)| body);
    let lines = || body.lines().map(str::trim).filter(|line| !line.is_empty());
    let line = lines().find(|line| !line.starts_with('#')).or_else(|| lines().next()).unwrap_or(fallback);
    line.trim_start_matches(['#', ' ']).chars().take(LONGEST_DESCRIPTION).collect()
}

/// Sets fields of the front matter line by line, since much of it in the wild is not valid YAML.
pub fn with_fields(text: &str, fields: &[(&str, Value)]) -> String {
    if fields.is_empty() {
        return text.to_owned();
    }
    let (front, body) = split_front_matter(text).unwrap_or(("", text));
    let mut is_replaced = false;
    let kept = front.lines().filter(|line| {
        if !line.starts_with([' ', '\t']) && !line.is_empty() {
            is_replaced = fields.iter().any(|(key, _)| line.split(':').next() == Some(key));
        }
        !is_replaced
    });
    let lines: Vec<_> =
        fields.iter().map(|(key, value)| format!("{key}: {value}")).chain(kept.map(str::to_owned)).collect();
    format!("---\n{}\n---\n{body}", lines.join("\n"))
}
