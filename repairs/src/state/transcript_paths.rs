//! Pointing a session index at transcripts that have moved along with it.

use std::collections::HashMap;
use std::path::Path;

use openclaw::files;
use openclaw::sqlite::{Cause, StoreError, json};
use serde_json::Value;

use crate::{Action, Content};

/// Gives these session keys these file names. A bare name holds wherever the folder goes next.
pub fn relink(index: &Path, names: &HashMap<&str, String>) -> Result<Action, StoreError> {
    let before = files::read(index, json::SIZE_LIMIT)?;
    let mut entries: Value =
        serde_json::from_slice(json::without_bom(&before)).map_err(|error| Cause::from(error).at(index))?;
    for (key, name) in names {
        if let Some(file) = entries.get_mut(key).and_then(|entry| entry.get_mut("sessionFile")) {
            *file = name.as_str().into();
        }
    }
    Ok(Action::write(index, Content::Opaque(format!("{entries:#}\n").into_bytes()), Some(before)))
}
