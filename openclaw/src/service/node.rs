//! The Node installs of this machine, and which of them a service can rely on.

use std::path::{Path, PathBuf};

use crate::files;
use crate::process::Command;

/// Parts of the paths that a tool replaces or removes when it upgrades Node.
const MANAGERS: [(&str, &str); 15] = [
    ("/.nvm/", "nvm"),
    ("/nvm/", "nvm"),
    ("/.fnm/", "fnm"),
    ("/fnm/", "fnm"),
    ("/fnm_multishells/", "fnm"),
    ("/.volta/", "Volta"),
    ("/volta/", "Volta"),
    ("/.asdf/", "asdf"),
    ("/mise/", "mise"),
    ("/.n/", "n"),
    ("/.nodenv/", "nodenv"),
    ("/.nodebrew/", "nodebrew"),
    ("/.nvs/", "nvs"),
    ("/nvs/", "nvs"),
    ("/.proto/", "proto"),
];

/// The tool that takes this path away when it upgrades Node.
pub fn manager(path: &Path) -> Option<&'static str> {
    let plain = |path: &Path| path.to_string_lossy().replace('\\', "/").to_lowercase();
    let (written, real) = (plain(path), plain(&files::resolve(path)));
    let managed = MANAGERS.iter().find(|(part, _)| written.contains(part) || real.contains(part));
    // Homebrew's links into its Cellar outlast an upgrade; a path that names the Cellar does not.
    managed.map(|(_, name)| *name).or_else(|| written.contains("/cellar/").then_some("Homebrew"))
}

/// A Node or Bun that runs.
#[derive(Debug, Clone)]
pub struct Node {
    pub path: PathBuf,
    pub version: node_semver::Version,
}

impl Node {
    pub fn at(path: &Path) -> Option<Self> {
        let said = Command::new(path, ["--version"]).within(super::supervisor::PATIENCE).run().ok()?;
        Some(Self { path: path.to_owned(), version: said.trim().parse().ok()? })
    }

    /// `range` is written as in the `engines` of a `package.json`. One that cannot be read rules nothing out.
    pub fn satisfies(&self, range: &str) -> bool {
        node_semver::Range::parse(range).map_or(true, |range| range.satisfies(&self.version))
    }

    /// The first Node on PATH that is in `range`, one that no version manager owns if there is one.
    pub fn best(range: &str) -> Option<Self> {
        let mut paths: Vec<_> = which::which_all("node").ok()?.filter(|path| path.is_absolute()).collect();
        paths.sort_by_key(|path| manager(path).is_some());
        // A manager's link may last only as long as this shell does.
        let lasting = |path: PathBuf| if manager(&path) == Some("fnm") { files::resolve(&path) } else { path };
        paths.into_iter().filter_map(|path| Self::at(&lasting(path))).find(|node| node.satisfies(range))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_paths_of_version_managers() {
        for (path, expected) in [
            ("/home/a/.nvm/versions/node/v24.1.0/bin/node", Some("nvm")),
            ("/Users/a/Library/Application Support/fnm/aliases/default/bin/node", Some("fnm")),
            ("/home/a/.volta/bin/node", Some("Volta")),
            ("/home/a/.asdf/shims/node", Some("asdf")),
            ("/home/a/.local/share/mise/installs/node/24/bin/node", Some("mise")),
            (r"C:\Users\a\AppData\Roaming\nvm\v24.1.0\node.exe", Some("nvm")),
            ("/opt/homebrew/Cellar/node/24.1.0/bin/node", Some("Homebrew")),
            ("/opt/node-24/bin/node", None),
            (r"C:\Program Files\nodejs\node.exe", None),
        ] {
            assert_eq!(manager(Path::new(path)), expected, "{path}");
        }
    }
}
