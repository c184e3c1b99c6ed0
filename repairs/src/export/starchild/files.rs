//! What goes under `files/`: the agent's notes, instructions and skills, and whatever the user names.

use std::io::Read;
use std::path::{Path, PathBuf};

use openclaw::wording::count;
use openclaw::{files, paths};

use super::Request;
use super::bundle::Bundle;
use crate::export::Error;
use crate::export::ledger::{Kind, Ledger, Status};
use crate::export::source::tree::{self, Found, What, slashed};
use crate::export::source::{HEARTBEAT, Source};

/// They go unasked, unless they are still OpenClaw's template.
const INSTRUCTIONS: [&str; 3] = ["AGENTS.md", "TOOLS.md", HEARTBEAT];
/// What other members are made from, and what is OpenClaw's own.
const ACCOUNTED_FOR: [&str; 11] = [
    "SOUL.md",
    "IDENTITY.md",
    "USER.md",
    "MEMORY.md",
    "memory.md",
    "BOOTSTRAP.md",
    "skills",
    ".agents",
    ".git",
    ".openclaw",
    "openclaw-workspace-state.json",
];
/// How zip, gzip, bzip2, xz, zstd, 7z, rar and UTF-16 files begin.
const UNSEARCHABLE: [&[u8]; 9] = [
    b"PK\x03\x04",
    b"\x1f\x8b",
    b"BZh9",
    b"\xfd7zXZ",
    b"\x28\xb5\x2f\xfd",
    b"7z\xbc\xaf",
    b"Rar!",
    b"\xff\xfe",
    b"\xfe\xff",
];

pub fn add(source: &Source, request: &Request, bundle: &mut Bundle, ledger: &mut Ledger) -> Result<(), Error> {
    let workspace = &source.agent.workspace;
    if let Some(checklist) = ledger.attempt(Kind::Files, HEARTBEAT, source.stored_heartbeat()).flatten() {
        bundle.add_text(&format!("files/{HEARTBEAT}"), &checklist);
        ledger.add(Kind::Files, HEARTBEAT, Status::Carried).to(format!("files/{HEARTBEAT}"));
    }
    let [output, credentials] = [&request.output, &source.install.paths.credentials].map(|path| files::resolve(path));
    let mut packer = Packer { source, output, credentials, bundle, ledger };
    let mut covered = Vec::new();
    for given in &request.files {
        let path =
            [paths::absolute(given), paths::absolute(&workspace.join(given))].into_iter().find(|path| path.exists());
        let path =
            path.ok_or_else(|| Error::refused(given, "is neither in this folder nor in the agent's workspace"))?;
        let real = files::resolve(&path);
        let inside = path.strip_prefix(workspace).or(real.strip_prefix(files::resolve(workspace))).ok();
        let name = inside.or(path.file_name().map(Path::new)).unwrap_or(Path::new("root"));
        packer.tree(Kind::Files, &path, name);
        covered.extend(inside.map(|inside| workspace.join(inside)));
    }
    let written = INSTRUCTIONS.into_iter().filter(|name| source.has_written(name)).map(|name| (Kind::Files, name));
    for (kind, name) in written.chain([(Kind::Notes, "memory")]) {
        let path = workspace.join(name);
        if files::occupied(&path) && !covered.iter().any(|folder| path.starts_with(folder)) {
            packer.tree(kind, &path, Path::new(name));
        }
    }
    for skill in &source.skills {
        if source.is_enabled(skill) {
            packer.tree(Kind::Skill, &skill.dir, &Path::new("skills").join(skill.dir.file_name().unwrap_or_default()));
        } else {
            packer.ledger.add(Kind::Skill, &skill.name, Status::Skipped).because("it is switched off in OpenClaw");
        }
    }
    let is_left = |path: &PathBuf| {
        let mut known = ACCOUNTED_FOR.iter().chain(&INSTRUCTIONS).chain(&["memory"]);
        !known.any(|name| path.ends_with(name))
            && !covered.iter().any(|folder| path.starts_with(folder))
            && *path != request.output
    };
    for path in files::list(workspace).unwrap_or_default().into_iter().filter(is_left) {
        let rest = if covered.iter().any(|named| named.starts_with(&path)) { "the rest of " } else { "" };
        let name = format!("{rest}{}", source.in_workspace(&path).display());
        ledger.add(Kind::Files, name, Status::Skipped).because("other workspace files go only when named with --file");
    }
    Ok(())
}

struct Packer<'p> {
    source: &'p Source<'p>,
    output: PathBuf,
    /// OpenClaw's folder of channel logins.
    credentials: PathBuf,
    bundle: &'p mut Bundle,
    ledger: &'p mut Ledger,
}

impl Packer<'_> {
    /// Adds a file or folder as `files/NAME`. Whatever does not arrive whole gets an item of its own.
    fn tree(&mut self, kind: Kind, root: &Path, name: &Path) {
        let mut packed = 0;
        for found in tree::walk(root, |folder| self.source.is_foreign(folder)) {
            let member = slashed(&Path::new("files").join(found.below(name)));
            let (status, reason) = match self.file(&found, &member) {
                Ok(None) => continue,
                Ok(Some(secrets)) => {
                    packed += 1;
                    if secrets == 0 {
                        continue;
                    }
                    (Status::Carried, format!("{} blanked out", count(secrets, "secret")))
                }
                Err(left_out) => left_out,
            };
            self.ledger.add(kind, member, status).because(reason);
        }
        if packed > 0 {
            let label = if name.as_os_str().is_empty() { "the workspace".into() } else { slashed(name) };
            let label = if root.is_dir() { format!("{label}, {}", count(packed, "file")) } else { label };
            self.ledger.add(kind, label, Status::Carried).to(slashed(&Path::new("files").join(name)));
        }
    }

    /// How many secrets were blanked out of a file, or `None` for something that needs no mention.
    fn file(&mut self, found: &Found, member: &str) -> Result<Option<usize>, (Status, String)> {
        let skipped = |why: &str| Err((Status::Skipped, why.to_owned()));
        let withheld = |why: &str| Err((Status::Withheld, why.to_owned()));
        let in_git = found.relative.iter().position(|part| part == ".git");
        let (size, mode) = match &found.what {
            _ if in_git.is_some() && found.relative.ends_with(".git/HEAD") => {
                return skipped("git's compressed history cannot be searched for secrets, so .git stays");
            }
            _ if in_git.is_some() || found.path == self.output => return Ok(None),
            What::File { size, mode } => (*size, *mode),
            What::EmptyFolder => return Ok(None),
            What::Link(_) => return skipped("it is a link; name what it leads to with --file"),
            What::LeftOut(why) => return skipped(why),
            What::Unreadable(error) => return Err((Status::Failed, error.to_string())),
        };
        match self.bundle.source_of(member) {
            Some(taken) if taken == found.path => return Ok(Some(0)),
            Some(_) => {
                return Err((
                    Status::Conflict,
                    format!("another file has this name in the bundle, so {} stays", found.path.display()),
                ));
            }
            None if found.holds_credentials() || found.path.starts_with(&self.credentials) => {
                return withheld("it is a file of credentials");
            }
            None if member.contains("..") => {
                return skipped("Starchild rejects a bundle with `..` in a name; rename it");
            }
            None if !self.source.secrets.find(member.as_bytes()).is_empty() => {
                return withheld("its name holds a secret");
            }
            None if is_unsearchable(&found.path) => {
                return withheld("it is compressed or UTF-16, and cannot be searched for secrets");
            }
            None => {}
        }
        let file = self
            .bundle
            .inspect(&found.path, member, size, mode)
            .map_err(|error| (Status::Failed, error.to_string()))?;
        let secrets = file.secrets;
        if secrets > 0 && file.is_binary {
            return withheld("it holds a secret, and blanking that would damage it");
        }
        self.bundle.add_file(member.to_owned(), file);
        Ok(Some(secrets))
    }
}

fn is_unsearchable(path: &Path) -> bool {
    let mut start = Vec::new();
    _ = files::open(path).map(|file| file.take(8).read_to_end(&mut start));
    UNSEARCHABLE.iter().any(|magic| start.starts_with(magic))
}
