//! The installed OpenClaw package. It is found and read, never started.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::files::{self, MIB};
use crate::paths::Paths;
use crate::release::Version;

#[derive(Debug, Clone)]
pub struct Package {
    /// The folder of its `package.json`.
    pub root: PathBuf,
    pub version: Version,
}

impl Package {
    pub fn find(_paths: &Paths) -> Option<Self> {
        which::which_all("openclaw").ok()?.find_map(|program| Self::around(&program))
    }

    /// The package that holds `script`, or that npm's launcher `script` stands beside.
    pub fn around(script: &Path) -> Option<Self> {
        let script = files::resolve(script);
        let beside = script.parent().map(|folder| folder.join("node_modules/openclaw"));
        script.ancestors().skip(1).take(3).chain(beside.as_deref()).find_map(Self::at)
    }

    fn at(root: &Path) -> Option<Self> {
        #[derive(Deserialize)]
        struct Manifest {
            name: String,
            version: String,
        }
        let manifest: Manifest =
            serde_json::from_slice(&files::read(&root.join("package.json"), 4 * MIB).ok()?).ok()?;
        let version = manifest.version.parse().ok().filter(|_| manifest.name == "openclaw")?;
        Some(Self { root: root.to_owned(), version })
    }
}
