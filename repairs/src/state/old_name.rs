//! Moving a state folder from one of the product's earlier names to `.openclaw`.
//!
//! Links stay behind, because configs, units and scripts name the old folder by its full path.

use std::path::{Path, PathBuf};

use openclaw::files;
use openclaw::paths::{CONFIG_NAMES, LEGACY_STATE_DIRS, Paths, STATE_DIR};

use crate::Action;

/// The folders under earlier names that hold anything of their own.
pub fn old_folders(paths: &Paths) -> Vec<PathBuf> {
    let is_used = |folder: &PathBuf| !folder.is_symlink() && !own_entries(folder).is_empty();
    LEGACY_STATE_DIRS.iter().map(|name| paths.home.join(name)).filter(is_used).collect()
}

/// What is in a folder, apart from the links that lead into `.openclaw`.
fn own_entries(folder: &Path) -> Vec<PathBuf> {
    let current = folder.with_file_name(STATE_DIR);
    let was_moved = |entry: &PathBuf| {
        entry.read_link().is_ok_and(|target| openclaw::paths::absolute(&folder.join(target)).starts_with(&current))
    };
    files::list(folder).unwrap_or_default().into_iter().filter(|entry| !was_moved(entry)).collect()
}

fn move_and_link(from: &Path, to: PathBuf, link: PathBuf) -> [Action; 2] {
    [Action::Move { from: from.to_owned(), to }, Action::Symlink { path: from.to_owned(), target: link }]
}

/// Moves `old` whole or, into a `.openclaw` that exists, each entry whose name is free there.
pub fn adopt(paths: &Paths, old: &Path) -> Vec<Action> {
    let current = paths.home.join(STATE_DIR);
    let mut actions = Vec::new();
    if files::occupied(&current) {
        for entry in own_entries(old) {
            let name = entry.file_name().unwrap_or_default();
            if !files::occupied(&current.join(name)) && !current.join(name).eq(&paths.clawdoctor()) {
                actions.extend(move_and_link(&entry, current.join(name), Path::new("..").join(STATE_DIR).join(name)));
            }
        }
    } else {
        actions.extend(move_and_link(old, current.clone(), STATE_DIR.into()));
    }
    // The newest releases no longer look for the config under its earlier names.
    let old_name =
        paths.config.strip_prefix(old).ok().filter(|name| CONFIG_NAMES[1..].iter().any(|old| *name == Path::new(old)));
    if let Some(name) = old_name.filter(|_| !actions.is_empty()) {
        actions.extend(move_and_link(&current.join(name), current.join(CONFIG_NAMES[0]), CONFIG_NAMES[0].into()));
    }
    actions
}
