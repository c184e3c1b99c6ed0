//! What OpenClaw cannot use: it is kept beside the reports, or at least listed.

use std::path::{Path, PathBuf};

use openclaw::files;
use serde_json::Value;

use super::change::{Body, Change, Role};
use super::item::{Item, Kind};
use super::tree::{self, Tree};
use super::vault::Vault;
use super::{Depth, Survey, names, report};

impl Survey<'_> {
    /// One place for each source, so that a second import does not make a second copy.
    pub(super) fn archive_dir(&self) -> PathBuf {
        report::folder(self.install, &self.about.id).join("archive").join(names::label_of(&self.source))
    }

    /// Archives the file or folder `path` as `name`, if there is anything in it.
    pub(super) fn archive(&mut self, id: &str, path: &Path, name: &str) {
        if self.request.depth == Depth::Glance || !files::occupied(path) {
            return;
        }
        let to = self.archive_dir().join(name);
        let item = Item::new(format!("archive:{id}"), Kind::Archive, path).detail("archiveRelativePath", name);
        match Tree::read(path, &to, None) {
            Ok(tree) if tree.files.is_empty() && tree.left_out.is_empty() => {}
            Ok(tree) if tree.files.is_empty() => self.add(tree.account_in(item).skipped("it holds only links")),
            Ok(tree) => self.add(tree.copied_by(item, to, Role::Mirror)),
            Err(error) => self.add(item.failed(error)),
        }
    }

    /// Archives a part of the settings in `file` as JSON, with references in place of its secrets.
    pub(super) fn archive_settings(&mut self, name: &str, file: &Path, settings: &Value) {
        if self.request.depth == Depth::Glance {
            return;
        }
        let path = self.archive_dir().join(name);
        let text = format!("{:#}\n", Vault::default().scope("").tree("", settings));
        let change = Change::Folder { files: vec![(path.clone(), Body::Text(text))], path, role: Role::Mirror };
        self.add(Item::new(format!("archive:{name}"), Kind::Archive, file).change(change));
    }

    /// Archives those of `names` that `folder` has.
    pub(super) fn archive_all(&mut self, id_prefix: &str, folder: &Path, names: &[&str]) {
        names.iter().for_each(|name| self.archive(&format!("{id_prefix}{name}"), &folder.join(name), name));
    }

    /// Lists whatever else `folder` holds, so that nothing stays behind unmentioned.
    pub(super) fn list_rest(&mut self, folder: &Path, handled: &[&[&str]]) {
        let entries = match files::list(folder) {
            Ok(entries) => entries,
            Err(error) => return self.add(Item::new("manual:other-files", Kind::Manual, folder).failed(error)),
        };
        let is_empty = |path: &Path| path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        let rest = entries
            .iter()
            .filter(|path| !is_empty(path) && !tree::is_database_part(path) && !self.has_met(path))
            .map(|path| names::file_name(path));
        let rest: Vec<_> = rest.filter(|name| !handled.iter().any(|names| names.contains(&name.as_str()))).collect();
        if !rest.is_empty() {
            let reason = format!("OpenClaw has no use for: {}", rest.join(", "));
            self.add(Item::manual("other-files", folder, reason).detail("names", rest));
        }
    }
}
