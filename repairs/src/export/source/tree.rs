//! Walking a folder of the user's, and telling what in it can travel.

use std::fs;
use std::path::{Path, PathBuf};

use openclaw::access::Access;
use openclaw::files;
use walkdir::{DirEntry, WalkDir};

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
pub fn walk(root: &Path, foreign: &[PathBuf]) -> impl Iterator<Item = Found> + use<> {
    let (root, foreign) = (files::resolve(root), foreign.to_vec());
    let mut entries = WalkDir::new(&root).sort_by_file_name().into_iter();
    std::iter::from_fn(move || {
        loop {
            let (path, what) = match entries.next()? {
                Ok(entry) => {
                    let Some(what) = classify(&entry, &foreign) else { continue };
                    if entry.file_type().is_dir() {
                        entries.skip_current_dir();
                    }
                    (entry.into_path(), what)
                }
                Err(error) => {
                    let path = error.path().unwrap_or(&root).to_owned();
                    (path.clone(), unreadable(&path, error))
                }
            };
            return Some(Found { relative: path.strip_prefix(&root).unwrap_or(&path).to_owned(), path, what });
        }
    })
}

/// `None` for a folder that is to be entered.
fn classify(entry: &DirEntry, foreign: &[PathBuf]) -> Option<What> {
    let (path, kind) = (entry.path(), entry.file_type());
    Some(if kind.is_symlink() {
        fs::read_link(path).map_or_else(|error| What::Unreadable(files::Error::new(path, error)), What::Link)
    } else if kind.is_file() {
        let file =
            |metadata: fs::Metadata| What::File { size: metadata.len(), mode: Access::of(&metadata).mode & 0o777 };
        entry.metadata().map_or_else(|error| unreadable(path, error), file)
    } else if !kind.is_dir() {
        What::LeftOut("it is a pipe, socket or device")
    } else if foreign.iter().any(|folder| folder == path) {
        What::LeftOut("it belongs to another agent or program")
    } else if GENERATED.iter().any(|name| entry.file_name() == *name) || path.join("pyvenv.cfg").exists() {
        What::LeftOut("a package manager or interpreter makes it anew")
    } else {
        return fs::read_dir(path).is_ok_and(|mut inside| inside.next().is_none()).then_some(What::EmptyFolder);
    })
}

fn unreadable(path: &Path, error: walkdir::Error) -> What {
    What::Unreadable(files::Error::new(
        path,
        error.into_io_error().unwrap_or_else(|| std::io::Error::other("its links form a loop")),
    ))
}

impl Found {
    /// Where it is below `root`, the place of the walked file or folder.
    pub fn below(&self, root: &Path) -> PathBuf {
        root.components().chain(self.relative.components()).collect()
    }

    /// Whether its name says that it holds nothing but credentials.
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
        const FOLDERS: [&str; 5] = [".ssh", ".aws", ".gnupg", ".secrets", "secrets"];
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_sample = [".example", ".sample", ".template", ".pub"].iter().any(|ending| name.ends_with(ending));
        let by_name = NAMES.contains(&name.as_str())
            || EXTENSIONS.iter().any(|extension| name.ends_with(extension))
            || [".env.", "id_rsa", "id_ed25519", "id_ecdsa", "client_secret"]
                .iter()
                .any(|start| name.starts_with(start));
        (by_name && !is_sample) || self.relative.iter().any(|part| FOLDERS.iter().any(|folder| part == *folder))
    }
}

/// A relative path with `/` between its parts, as archives and records spell it on every system.
pub fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
