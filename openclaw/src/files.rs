//! Reading files that may be huge, special or missing, without hanging or guessing.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// A mebibyte, for stating limits.
pub const MIB: u64 = 1 << 20;

/// A file or folder that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("it is a directory, not a file")]
    Directory,
    #[error("it is a pipe, socket or device, not a file")]
    Special,
    #[error("it is too large ({} MiB; the limit is {} MiB)", size.div_ceil(MIB), limit.div_ceil(MIB))]
    TooLarge { size: u64, limit: u64 },
    #[error("it is not UTF-8 text; save it as UTF-8")]
    NotUtf8,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    pub fn new(path: &Path, cause: impl Into<Cause>) -> Self {
        Self { path: path.to_owned(), cause: cause.into() }
    }

    pub fn is(&self, kind: io::ErrorKind) -> bool {
        matches!(&self.cause, Cause::Io(error) if error.kind() == kind)
    }
}

/// Turns "there is no such file" into `None`. Unreadable stays an error: it is not the same as empty.
pub trait Optional<T> {
    fn optional(self) -> Result<Option<T>, Error>;
}

impl<T> Optional<T> for Result<T, Error> {
    fn optional(self) -> Result<Option<T>, Error> {
        match self {
            Err(error) if error.is(io::ErrorKind::NotFound) => Ok(None),
            other => other.map(Some),
        }
    }
}

/// Opens a regular file. A FIFO is refused first, because opening one waits for a writer.
pub fn open(path: &Path) -> Result<File, Error> {
    let kind = fs::metadata(path).map_err(|error| Error::new(path, error))?.file_type();
    if !kind.is_file() {
        return Err(Error::new(path, if kind.is_dir() { Cause::Directory } else { Cause::Special }));
    }
    File::open(path).map_err(|error| Error::new(path, error))
}

/// Reads a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let file = open(path)?;
    let size = file.metadata().map_err(|error| Error::new(path, error))?.len();
    if size > limit {
        return Err(Error::new(path, Cause::TooLarge { size, limit }));
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit).read_to_end(&mut bytes).map_err(|error| Error::new(path, error))?;
    Ok(bytes)
}

/// Reads text as editors save it: UTF-8, or UTF-16 with a byte order mark. The mark is dropped.
pub fn read_text(path: &Path, limit: u64) -> Result<String, Error> {
    decode(&read(path, limit)?).ok_or_else(|| Error::new(path, Cause::NotUtf8))
}

/// The text of [`read_text`], for bytes that are already in memory.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed).then(|| text.into_owned())
}

/// How the lines end in a text that we add to.
pub fn line_end(text: &str) -> &'static str {
    ["\r\n", "\r"].into_iter().find(|end| text.contains(end)).unwrap_or("\n")
}

/// The paths in a folder, sorted. A missing folder has none.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = entries.map_err(|error| Error::new(folder, error)).optional()?.unwrap_or_default();
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(paths)
}

/// Whether anything has this name, even a link to nowhere.
pub fn occupied(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Where a path leads once links are followed. Its last parts need not exist.
pub fn resolve(path: &Path) -> PathBuf {
    path.ancestors()
        .find_map(|existing| {
            let mut real = dunce::canonicalize(existing).ok()?;
            real.extend(path.strip_prefix(existing).ok()?);
            Some(real)
        })
        .unwrap_or_else(|| path.to_owned())
}
