//! The configs in `cases/`, each with what it becomes. The suite with the real programs judges the same files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use openclaw::config::KeyPath;
use serde_json::Value;

use crate::support::Home;

const MIGRATE: &str = "--non-interactive --only config/legacy-keys --only config/legacy-values";

pub struct Case {
    pub name: String,
    /// Has `release`, `before` and `after`. For the real programs it may name a `judge`, and where that one's
    /// `doctorDiffers`.
    pub file: Value,
}

impl Case {
    pub fn all() -> Vec<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/migrations/cases");
        let read = |path: &Path| Self {
            name: path.file_stem().unwrap().to_string_lossy().into_owned(),
            file: json5::from_str(&fs::read_to_string(path).unwrap()).unwrap(),
        };
        let mut cases: Vec<Self> = folder.read_dir().unwrap().map(|entry| read(&entry.unwrap().path())).collect();
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        cases
    }

    pub fn release(&self) -> &str {
        self.file["release"].as_str().unwrap()
    }

    /// With retired models replaced too.
    pub fn migrated(&self, release: &str) -> Value {
        let home = Home::with_config(format!("{:#}", self.file["before"]));
        migrate(&home, &format!("{release} --repair --force")).exits(0);
        home.config()
    }
}

pub fn migrate(home: &Home, release_and_flags: &str) -> crate::support::Ran {
    home.run(&format!("{MIGRATE} --release {release_and_flags}"))
}

/// Every value that is neither an object nor a list.
pub fn leaves(root: &Value) -> BTreeMap<KeyPath, &Value> {
    let (mut leaves, mut pending) = (BTreeMap::new(), vec![(KeyPath::root(), root)]);
    while let Some((path, value)) = pending.pop() {
        if value.is_object() || value.is_array() {
            pending.extend(path.children(value));
        } else {
            leaves.insert(path, value);
        }
    }
    leaves
}

/// Whether `value` stands somewhere in `root`, as a value or as a key.
pub fn holds(root: &Value, value: &Value) -> bool {
    match root {
        Value::Object(map) => map.iter().any(|(key, child)| value == key || holds(child, value)),
        Value::Array(items) => items.iter().any(|item| holds(item, value)),
        leaf => leaf == value,
    }
}
