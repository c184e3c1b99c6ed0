//! Walking a folder of the user's, and telling what in it can travel.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use openclaw::access::Access;
use openclaw::files;

const GENERATED: [&str; 5] = ["node_modules", "__pycache__", ".venv", ".mypy_cache", ".pytest_cache"];

#[derive(Debug)]
pub struct Found {
    pub path: PathBuf,
    /// Empty for the root itself.
    pub relative: PathBuf,
    pub what: What,
}

#[derive(Debug)]
pub enum What {
    File {
        size: u64,
        mode: u32,
    },
    Link(PathBuf),
    EmptyFolder,
    /// It does not travel, for this reason.
    LeftOut(&'static str),
    Unreadable(files::Error),
}

/// Everything at or below `root`, in order. `root` may be a link; links below it are not followed.
pub fn walk(root: &Path, is_foreign: impl Fn(&Path) -> bool) -> Vec<Found> {
    let root = files::resolve(root);
    let (metadata, mut all) = (fs::symlink_metadata(&root), Vec::new());
    let mut pending = vec![(root, PathBuf::new(), metadata)];
    while let Some((path, relative, metadata)) = pending.pop() {
        let what = match metadata.and_then(|metadata| look(&path, &metadata, &is_foreign)) {
            Ok(Node::Leaf(what)) => what,
            Ok(Node::Folder(entries)) => {
                let inside = entries.into_iter().rev();
                pending.extend(inside.map(|(name, metadata)| (path.join(&name), relative.join(name), metadata)));
                continue;
            }
            Err(error) => What::Unreadable(files::Error::new(&path, error)),
        };
        all.push(Found { path, relative, what });
    }
    all
}

enum Node {
    Leaf(What),
    /// What is in it, by name.
    Folder(BTreeMap<OsString, io::Result<Metadata>>),
}

fn look(path: &Path, metadata: &Metadata, is_foreign: impl Fn(&Path) -> bool) -> io::Result<Node> {
    const MADE_ANEW: What = What::LeftOut("a package manager or interpreter makes it anew");
    Ok(Node::Leaf(if metadata.is_symlink() {
        What::Link(fs::read_link(path)?)
    } else if metadata.is_file() {
        What::File { size: metadata.len(), mode: Access::of(metadata).mode & 0o777 }
    } else if !metadata.is_dir() {
        What::LeftOut("it is a pipe, socket or device")
    } else if is_foreign(path) {
        What::LeftOut("it belongs to another agent or program")
    } else if GENERATED.iter().any(|name| path.ends_with(name)) {
        MADE_ANEW
    } else {
        let entries = fs::read_dir(path)?.map(|entry| entry.map(|entry| (entry.file_name(), entry.metadata())));
        match entries.collect::<io::Result<BTreeMap<_, _>>>()? {
            entries if entries.is_empty() => What::EmptyFolder,
            entries if entries.contains_key(OsStr::new("pyvenv.cfg")) => MADE_ANEW,
            entries => return Ok(Node::Folder(entries)),
        }
    }))
}

impl Found {
    /// Where it is below `root`, the place of the walked file or folder.
    pub fn below(&self, root: &Path) -> PathBuf {
        if self.relative.as_os_str().is_empty() { root.to_owned() } else { root.join(&self.relative) }
    }

    /// Whether its name says that it holds credentials.
    pub fn holds_credentials(&self) -> bool {
        const NAMES: [&str; 12] = [
            ".env",
            ".envrc",
            ".netrc",
            ".npmrc",
            ".pypirc",
            ".git-credentials",
            "credentials",
            "credentials.json",
            "creds.json",
            "secrets.json",
            "token.json",
            "auth-profiles.json",
        ];
        const EXTENSIONS: [&str; 6] = [".env", ".pem", ".p12", ".pfx", ".key", ".kdbx"];
        const STARTS: [&str; 6] = [".env.", "id_rsa", "id_ed25519", "id_ecdsa", "client_secret", "openclaw.json"];
        const FOLDERS: [&str; 5] = [".ssh", ".aws", ".gnupg", ".secrets", "secrets"];
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_sample = [".example", ".sample", ".template", ".pub"].iter().any(|ending| name.ends_with(ending));
        let by_name = NAMES.contains(&name.as_str())
            || EXTENSIONS.iter().any(|extension| name.ends_with(extension))
            || STARTS.iter().any(|start| name.starts_with(start));
        (by_name && !is_sample) || self.relative.iter().any(|part| FOLDERS.iter().any(|folder| part == *folder))
    }
}

/// A relative path with `/` between its parts, as archives and records spell it on every system.
pub fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
