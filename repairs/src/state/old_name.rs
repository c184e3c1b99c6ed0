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
        let mut entries = own_entries(old);
        // While the config is there, a run that was cut short is taken up again.
        entries.sort_by_key(|entry| *entry == paths.config);
        for entry in entries {
            let name = entry.file_name().unwrap_or_default();
            let new = current.join(name);
            if !files::occupied(&new) && new != paths.clawdoctor() {
                actions.extend(move_and_link(&entry, new, Path::new("..").join(STATE_DIR).join(name)));
            }
        }
    } else {
        actions.extend(move_and_link(old, current.clone(), STATE_DIR.into()));
    }
    if !actions.is_empty() && paths.config.parent() == Some(old) {
        actions.extend(rename_config(&current.join(paths.config.file_name().unwrap_or_default())));
    }
    actions
}

/// Gives a config its current name, if it has an earlier one: the newest releases no longer look for those.
pub fn rename_config(config: &Path) -> Vec<Action> {
    let [name, earlier @ ..] = CONFIG_NAMES;
    let new = config.with_file_name(name);
    let is_due = earlier.iter().any(|earlier| config.ends_with(earlier)) && !files::occupied(&new);
    if is_due { move_and_link(config, new, name.into()).into() } else { Vec::new() }
}
