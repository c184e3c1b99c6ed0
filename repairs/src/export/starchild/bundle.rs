//! The members of a bundle, and the tar.gz that they are streamed into.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use flate2::{Compression, GzBuilder, GzHeader};
use jiff::Timestamp;
use openclaw::files::{self, MIB, Optional};
use openclaw::secrets::Secrets;
use serde_json::{Value, json};
use tar::{EntryType, Header};

use super::scrub::{self, Scrubber, Style};
use crate::TaskError;
use crate::export::{Error, Progress};

pub const MANIFEST: &str = "manifest.json";
pub const VERSION: &str = "1.0";

pub struct Bundle {
    agent: String,
    secrets: Secrets,
    progress: Progress,
    members: BTreeMap<String, Member>,
}

enum Member {
    Made(String),
    File(Inspected),
}

/// A file that has been searched for secrets.
pub struct Inspected {
    path: PathBuf,
    size: u64,
    mode: u32,
    /// Of the bytes as they will be packed.
    hash: blake3::Hash,
    pub secrets: usize,
    pub is_binary: bool,
}

impl Bundle {
    pub fn new(agent: &str, secrets: &Secrets, progress: &Progress) -> Self {
        Self { agent: agent.to_owned(), secrets: secrets.clone(), progress: progress.clone(), members: BTreeMap::new() }
    }

    /// Adds a JSON member without its absent fields.
    pub fn add_json(&mut self, name: &str, mut value: Value) {
        self.clean(&mut value);
        self.members.insert(name.to_owned(), Member::Made(format!("{value:#}\n")));
    }

    fn clean(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = scrub::mask(&self.secrets, text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.clean(item)),
            Value::Object(fields) => {
                fields.retain(|_, field| !field.is_null());
                fields.values_mut().for_each(|field| self.clean(field));
            }
            _ => {}
        }
    }

    pub fn add_text(&mut self, name: &str, text: &str) {
        self.members.insert(name.to_owned(), Member::Made(scrub::mask(&self.secrets, text)));
    }

    pub fn inspect(&self, path: &Path, name: &str, size: u64, mode: u32) -> Result<Inspected, files::Error> {
        let mut scrubber =
            Scrubber::new(self.progress.watch(files::open(path)?).take(size), &self.secrets, Style::of_file(name));
        let hash = blake3::Hasher::new()
            .update_reader(&mut scrubber)
            .map_err(|error| files::Error::new(path, error))?
            .finalize();
        Ok(Inspected {
            path: path.to_owned(),
            size,
            mode,
            hash,
            secrets: scrubber.found,
            is_binary: scrubber.is_binary,
        })
    }

    pub fn add_file(&mut self, name: String, file: Inspected) {
        self.members.insert(name, Member::File(file));
    }

    /// The file that has this name in the bundle. A made member has an empty path.
    pub fn source_of(&self, name: &str) -> Option<&Path> {
        self.members
            .get(name)
            .map(|member| if let Member::File(file) = member { file.path.as_path() } else { Path::new("") })
    }

    /// The bytes of its files.
    pub fn size(&self) -> u64 {
        self.members.values().map(|member| if let Member::File(file) = member { file.size } else { 0 }).sum()
    }

    /// Stands for all members. It goes into the gzip header, so that a second run can tell that nothing changed.
    pub fn fingerprint(&self) -> Vec<u8> {
        let mut hasher = blake3::Hasher::new();
        for (name, member) in &self.members {
            let hash = match member {
                Member::Made(text) => blake3::hash(text.as_bytes()),
                Member::File(file) => file.hash,
            };
            hasher.update(name.as_bytes()).update(hash.as_bytes());
        }
        format!("{} {}", self.agent, hasher.finalize()).into()
    }

    pub fn pack(&self, file: &mut File) -> Result<(), TaskError> {
        let now = Timestamp::now();
        let level = if self.size() > 256 * MIB { Compression::fast() } else { Compression::default() };
        let gzip = GzBuilder::new().comment(self.fingerprint()).write(BufWriter::new(file), level);
        let mut archive =
            Archive { tar: tar::Builder::new(gzip), folders: BTreeSet::new(), time: now.as_second().unsigned_abs() };
        let manifest = json!({
            "version": VERSION,
            "source": "openclaw",
            "created_at": now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
            "description": format!("Migration from the OpenClaw agent {}", self.agent),
        });
        let manifest = Member::Made(format!("{manifest:#}\n"));
        for (name, member) in
            [(MANIFEST, &manifest)].into_iter().chain(self.members.iter().map(|(name, member)| (name.as_str(), member)))
        {
            match member {
                Member::Made(text) => archive.add(name, 0o644, text.len() as u64, text.as_bytes())?,
                Member::File(file) => self.pack_file(&mut archive, name, file)?,
            }
        }
        Ok(archive.tar.into_inner()?.finish()?.flush()?)
    }

    fn pack_file(&self, archive: &mut Archive<impl Write>, name: &str, file: &Inspected) -> Result<(), TaskError> {
        let plain = self.progress.watch(files::open(&file.path)?).take(file.size);
        let source: Box<dyn Read> = match file.secrets {
            0 => Box::new(plain),
            _ => Box::new(Scrubber::new(plain, &self.secrets, Style::of_file(name))),
        };
        let mut hashed = Hashed(source, blake3::Hasher::new());
        archive.add(name, if file.mode & 0o100 == 0 { 0o644 } else { 0o755 }, file.size, &mut hashed)?;
        // Bytes that were not inspected must not get in.
        if hashed.1.finalize() == file.hash {
            Ok(())
        } else {
            Err(format!("{} changed during the export; run it again", file.path.display()).into())
        }
    }
}

/// The fingerprint of the bundle at `path`, which is empty for another's. Any other file is not ours to replace.
pub fn fingerprint_of(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    let Some(file) = files::open(path).optional()? else { return Ok(None) };
    if file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
        return Ok(Some(Vec::new()));
    }
    let gzip = GzDecoder::new(file);
    let comment = gzip.header().and_then(GzHeader::comment).unwrap_or_default().to_vec();
    let mut archive = tar::Archive::new(gzip);
    let is_manifest = |entry: tar::Entry<_>| {
        entry.path().is_ok_and(|name| Path::new(".").join(name) == Path::new(".").join(MANIFEST))
    };
    if !archive.entries().is_ok_and(|entries| entries.map_while(Result::ok).any(is_manifest)) {
        return Err(Error::refused(path, "exists and is not a bundle; choose another name with --output"));
    }
    let is_whole = io::copy(&mut archive.into_inner(), &mut io::sink()).is_ok();
    Ok(Some(if is_whole { comment } else { Vec::new() }))
}

struct Hashed<R>(R, blake3::Hasher);

impl<R: Read> Read for Hashed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|length| _ = self.1.update(&buffer[..*length]))
    }
}

/// Lays members out as `tar czf FILE .` does: every name starts with `./`, and folders come before what is in them.
struct Archive<W: Write> {
    tar: tar::Builder<W>,
    folders: BTreeSet<String>,
    time: u64,
}

impl<W: Write> Archive<W> {
    fn add(&mut self, name: &str, mode: u32, size: u64, content: impl Read) -> io::Result<()> {
        let name = format!("./{name}");
        for folder in name.match_indices('/').filter_map(|(at, _)| name.get(..=at)) {
            if self.folders.insert(folder.to_owned()) {
                self.append(folder, EntryType::Directory, 0o755, 0, io::empty())?;
            }
        }
        self.append(&name, EntryType::Regular, mode, size, content)
    }

    /// The name is set by hand, because the library drops a leading `./`.
    fn append(&mut self, name: &str, kind: EntryType, mode: u32, size: u64, content: impl Read) -> io::Result<()> {
        let mut header = Header::new_ustar();
        let field = &mut header.as_old_mut().name;
        if name.len() > field.len() || !name.is_ascii() {
            self.tar.append_pax_extensions([("path", name.as_bytes())])?;
        }
        field.iter_mut().zip(name.bytes()).for_each(|(place, byte)| *place = byte);
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_size(size);
        header.set_mtime(self.time);
        header.set_uid(0);
        header.set_gid(0);
        header.set_cksum();
        self.tar.append(&header, content)
    }
}
