//! The pieces of a definition. Each knows where it is written, so that a repair can change just that.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Flaw;
use crate::config;
use crate::files::{self, Cause, MIB};

/// The largest definition or environment file that is read.
pub(super) const SIZE_LIMIT: u64 = MIB;

/// One file of a definition.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    /// What is on disk.
    pub bytes: Vec<u8>,
    /// Without a byte order mark. A binary property list is shown as XML.
    pub text: String,
    pub encoding: Encoding,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16,
}

impl Source {
    pub(super) fn read(path: &Path) -> Result<Arc<Self>, files::Error> {
        Self::decode(path, files::read(path, SIZE_LIMIT)?)
    }

    pub(super) fn decode(path: &Path, bytes: Vec<u8>) -> Result<Arc<Self>, files::Error> {
        let encoding = match encoding_rs::Encoding::for_bom(&bytes) {
            None => Encoding::Utf8,
            Some((encoding, _)) if encoding == encoding_rs::UTF_8 => Encoding::Utf8WithMark,
            Some(_) => Encoding::Utf16,
        };
        let text = match encoding {
            Encoding::Utf16 => files::decode(&bytes).ok_or_else(|| files::Error::new(path, Cause::NotUtf8))?,
            // Bytes of another code page, as in a comment, are carried through an edit as they are in a config.
            _ => {
                config::Source::new(path.to_owned(), Some(bytes.clone())).text.trim_start_matches('\u{feff}').to_owned()
            }
        };
        Ok(Arc::new(Self { path: path.to_owned(), bytes, text, encoding }))
    }

    /// Whether it has bytes of a code page that we do not know.
    pub fn has_stray_bytes(&self) -> bool {
        self.encoding != Encoding::Utf16 && !self.bytes.starts_with(b"bplist") && str::from_utf8(&self.bytes).is_err()
    }

    /// For a file that its reader takes one byte at a time.
    pub(super) fn read_narrow(path: &Path) -> Result<Arc<Self>, Flaw> {
        let source = Self::read(path)?;
        match source.encoding {
            Encoding::Utf16 => Err(Flaw::Malformed(format!("{} is saved as UTF-16; save it as UTF-8", path.display()))),
            _ if source.lines().any(|(_, line)| line.contains('\r')) => {
                Err(Flaw::Unreadable(format!("{} ends lines with CR alone; save it with LF or CRLF", path.display())))
            }
            _ if source.text.contains('\0') => {
                Err(Flaw::Unreadable(format!("{} holds zero bytes, as after a power cut; remove them", path.display())))
            }
            _ => Ok(source),
        }
    }

    pub fn at(self: &Arc<Self>, range: Range<usize>) -> Place {
        Place { source: self.clone(), range }
    }

    /// Each line without its line end, and where it starts.
    pub(super) fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.text.split_inclusive('\n').scan(0, |next, line| {
            let start = std::mem::replace(next, *next + line.len());
            Some((start, line.trim_end_matches(['\r', '\n'])))
        })
    }
}

#[derive(Debug, Clone)]
pub struct Place {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Place {
    pub fn file(&self) -> &Path {
        &self.source.path
    }

    /// For a report to show its line.
    pub fn location(&self) -> config::Location {
        let Source { path, text, .. } = &*self.source;
        config::Source::new(path.clone(), Some(text.clone().into_bytes())).locate(self.range.clone())
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }
}

/// The quoting rules that hold at a place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    UnitProgram,
    Unit,
    EnvironmentFile,
    Shell,
    Plist,
    Batch,
}

/// One word of a command.
#[derive(Debug, Clone)]
pub struct Word {
    pub value: String,
    pub place: Place,
    /// `None` if the place holds more than this word, as a shell script or a variable does.
    pub syntax: Option<Syntax>,
    /// False if it holds something that is only filled in at the start.
    pub is_known: bool,
}

#[derive(Debug, Clone)]
pub struct Variable {
    pub name: String,
    pub value: String,
    /// The whole assignment, name included.
    pub place: Place,
    pub syntax: Syntax,
}

impl Variable {
    /// Whether it stands in the definition itself, and not in a file that the definition names.
    pub fn is_inline(&self) -> bool {
        !matches!(self.syntax, Syntax::EnvironmentFile | Syntax::Shell)
    }
}

/// A unit's directive, a key of a property list, or an element of a task.
#[derive(Debug, Clone)]
pub struct Setting {
    /// With its section, where there are sections: `Service.Restart`.
    pub key: String,
    pub value: String,
    /// Of the value alone.
    pub place: Place,
}
