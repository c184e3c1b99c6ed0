//! Where the paths of a plan really are, once links are followed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use openclaw::files;

use super::Error;
use super::reach::Reach;

/// It remembers folders, because a run may put thousands of files into the same few.
#[derive(Debug)]
pub struct Places {
    reach: Reach,
    folders: HashMap<PathBuf, PathBuf>,
}

impl Places {
    pub fn new(reach: Reach) -> Self {
        Self { reach, folders: HashMap::new() }
    }

    /// Where `path` leads.
    pub fn target(&mut self, path: &Path) -> Result<PathBuf, Error> {
        self.reach.through_links(path)?;
        let entry = self.unguarded_entry(path);
        Ok(if entry.is_symlink() { files::resolve(&entry) } else { entry })
    }

    /// Where the name `path` itself is, be it a link.
    pub fn entry(&mut self, path: &Path) -> Result<PathBuf, Error> {
        self.reach.through_links(path.parent().unwrap_or(path))?;
        Ok(self.unguarded_entry(path))
    }

    /// Due whenever a link or a folder may have come, gone or moved.
    pub fn forget(&mut self) {
        self.folders.clear();
    }

    fn unguarded_entry(&mut self, path: &Path) -> PathBuf {
        match path.parent().zip(path.file_name()) {
            Some((folder, name)) => self.folder(folder).join(name),
            None => files::resolve(path),
        }
    }

    fn folder(&mut self, path: &Path) -> &Path {
        if !self.folders.contains_key(path) {
            let real = if files::occupied(path) { files::resolve(path) } else { self.unguarded_entry(path) };
            self.folders.insert(path.to_owned(), real);
        }
        &self.folders[path]
    }
}
