//! `parked.json5`, which keeps what a repair took out of the config.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use openclaw::config::{self, Document, Draft, KeyPath, Parked, Source};
use openclaw::paths::Paths;
use serde::Deserialize;
use serde_json::{Value, json};

pub(crate) const NAME: &str = "parked.json5";

const EMPTY: &str = "\
// Settings that clawdoctor took out of the OpenClaw config. OpenClaw does not read this file.
// To bring one back, copy its `value` to its `path`.
{
  format: 1,
  parked: [],
}
";

#[derive(Debug, Clone, Deserialize)]
pub struct Entry {
    pub path: KeyPath,
    pub reason: String,
    pub value: Value,
    /// It has been put back into the config.
    #[serde(default)]
    pub restored: bool,
}

pub fn file(paths: &Paths) -> PathBuf {
    paths.clawdoctor().join(NAME)
}

/// What has been parked, oldest first. An entry that was edited beyond recognition is passed over.
pub fn entries(paths: &Paths) -> Result<Vec<Entry>, config::Error> {
    let document = Document::load(&file(paths))?;
    let entries = document.value()["parked"].as_array().into_iter().flatten();
    Ok(entries.filter_map(|entry| Entry::deserialize(entry).ok()).collect())
}

/// The parked file as it is on disk, and its bytes with `values` added.
pub(crate) fn with(paths: &Paths, values: &[Parked], now: Timestamp) -> Result<(Arc<Source>, Vec<u8>), config::Error> {
    let path = file(paths);
    let mut document = Document::load(&path)?;
    let source = document.main().clone();
    if !document.exists() {
        document = Document::load_with(&path, &[(path.clone(), EMPTY.into())].into())?;
    }
    let mut draft = Draft::new(&Arc::new(document));
    let list = KeyPath::from("parked");
    for value in values {
        let entry = list.index(draft.get(&list).and_then(Value::as_array).map_or(0, Vec::len));
        let (file, at) = (value.file.to_string_lossy(), format!("{now:.0}"));
        draft.set(&entry, json!({ "path": value.path, "reason": value.reason, "file": file, "at": at }));
        draft.adopt(&entry.key("value"), value);
    }
    let rewrite = draft.document().rewrites()?.into_iter().next();
    Ok((source.clone(), rewrite.map_or_else(|| Source::encode(&source.text), |rewrite| rewrite.bytes)))
}
