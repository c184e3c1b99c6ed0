//! The installed OpenClaw package. It is found and read, never started.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::files::{self, MIB};
use crate::paths::Paths;
use crate::release::Version;
use crate::service::{self, Service};

/// No launcher script is larger, and a program that is cannot be one.
const LAUNCHER_LIMIT: u64 = 16 << 10;

#[derive(Debug, Clone)]
pub struct Package {
    /// The folder of its `package.json`.
    pub root: PathBuf,
    pub version: Version,
    /// The versions of Node that it runs on, as npm writes a range.
    pub node_range: String,
}

impl Package {
    /// The one that the service runs, else the one on PATH.
    pub fn find(paths: &Paths) -> Option<Self> {
        service::installed(paths).and_then(|service| Self::run_by(&service)).or_else(Self::on_path)
    }

    pub fn run_by(service: &Service) -> Option<Self> {
        Self::around(&service.path_of(service.entry()?)?)
    }

    pub fn on_path() -> Option<Self> {
        which::which_all("openclaw").ok()?.find_map(|program| Self::around(&program))
    }

    /// The package that holds `script`, or that the launcher `script` starts.
    pub fn around(script: &Path) -> Option<Self> {
        let holding = |script: &Path| files::resolve(script).ancestors().skip(1).take(3).find_map(Self::at);
        let folder = script.parent()?;
        // Where npm on Windows, and Volta, keep the package that a launcher in `folder` stands for.
        let beside = ["node_modules/openclaw", "../tools/image/packages/openclaw/lib/node_modules/openclaw"];
        holding(script)
            .or_else(|| holding(&launched_by(script)?))
            .or_else(|| beside.iter().find_map(|path| Self::at(&files::resolve(&folder.join(path)))))
    }

    fn at(root: &Path) -> Option<Self> {
        #[derive(Deserialize)]
        struct Manifest {
            name: String,
            version: String,
            #[serde(default)]
            engines: serde_json::Value,
        }
        let manifest: Manifest =
            serde_json::from_slice(&files::read(&root.join("package.json"), 4 * MIB).ok()?).ok()?;
        let version = manifest.version.parse().ok().filter(|_| manifest.name == "openclaw")?;
        Some(Self {
            root: root.to_owned(),
            version,
            node_range: manifest.engines["node"].as_str().unwrap_or("*").to_owned(),
        })
    }

    /// The script that a service runs, by a path that outlasts an upgrade.
    pub fn entry(&self) -> PathBuf {
        // pnpm's own folder has the version in its name; the link beside its store does not.
        let link = self
            .root
            .ancestors()
            .find(|folder| folder.ends_with(".pnpm"))
            .map(|store| store.with_file_name("openclaw"));
        let root = link.filter(|link| files::resolve(link) == self.root).unwrap_or_else(|| self.root.clone());
        let scripts = ["dist/index.js", "dist/index.mjs", "openclaw.mjs"].map(|name| root.join(name));
        scripts.iter().find(|script| script.is_file()).unwrap_or(&scripts[0]).clone()
    }

    pub fn is_checkout(&self) -> bool {
        self.root.join(".git").exists()
    }
}

/// The script that a shell launcher, such as pnpm's or the git installer's, hands to Node.
fn launched_by(launcher: &Path) -> Option<PathBuf> {
    let text = files::read_text(launcher, LAUNCHER_LIMIT).ok()?;
    let commands = text.lines().filter(|line| line.trim_start().starts_with("exec "));
    let script =
        commands.filter_map(shlex::split).flatten().find(|word| word.ends_with(".js") || word.ends_with(".mjs"))?;
    Some(launcher.parent()?.join(script.strip_prefix("$basedir/").unwrap_or(&script)))
}
