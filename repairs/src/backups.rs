//! Earlier copies of a config file: OpenClaw's own, and those in our journal.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use openclaw::config::{SIZE_LIMIT, Source, parse_value};
use openclaw::files;
use openclaw::paths::Paths;
use serde_json::Value;

use crate::{Action, Class, Content, Repair, Replaces, engine};

/// What OpenClaw, and people, put after the name of a good copy. Its `.rejected` and `.clobbered` copies are bad ones.
const SUFFIXES: [&str; 4] = [".bak", ".last-good", ".pre-update", ".backup"];

#[derive(Debug)]
pub struct Backup {
    pub path: PathBuf,
    pub saved: Timestamp,
    pub bytes: Vec<u8>,
    pub value: Value,
}

/// The copies of `file` that parse and are not empty, newest first. Each is read when it is reached.
pub fn of(paths: &Paths, file: &Path) -> impl Iterator<Item = Backup> + use<> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_copy = |path: &PathBuf| {
        let other = path.file_name().unwrap_or_default().to_string_lossy();
        other.strip_prefix(&*name).is_some_and(|rest| SUFFIXES.iter().any(|suffix| rest.starts_with(suffix)))
    };
    let beside = files::list(&file.with_file_name("")).unwrap_or_default().into_iter().filter(is_copy);
    let dated = |path: PathBuf| Some((Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok()?, path));
    let mut copies: Vec<_> = beside.chain(engine::originals(paths, file)).filter_map(dated).collect();
    copies.sort_by_key(|(saved, _)| std::cmp::Reverse(*saved));
    copies.into_iter().filter_map(|(saved, path)| {
        let bytes = files::read(&path, SIZE_LIMIT).ok()?;
        let value = parse_value(&String::from_utf8_lossy(&bytes)).ok()?;
        let holds_settings = value.as_object().map(|keys| keys.len()).or(value.as_array().map(Vec::len)) > Some(0);
        holds_settings.then_some(Backup { path, saved, bytes, value })
    })
}

impl Backup {
    /// Puts this copy in place of `broken`, which is kept beside it.
    pub fn restore(self, broken: &Arc<Source>) -> Repair {
        let mut kept = broken.path.clone().into_os_string();
        kept.push(format!(".broken-{}", Timestamp::now().strftime("%Y%m%d-%H%M%S")));
        let keep = broken.bytes.clone().map(|bytes| Action::write(kept, Content::Opaque(bytes), Replaces::Nothing));
        let summary = format!("Restore the copy of {} from {}", self.saved.strftime("%F %R UTC"), self.path.display());
        let restore = Action::RewriteConfig { source: broken.clone(), bytes: self.bytes };
        Repair::new(Class::Aggressive, summary, keep.into_iter().chain([restore]))
    }
}
