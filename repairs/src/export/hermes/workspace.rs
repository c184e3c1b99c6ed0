//! The agent's files and persona. Hermes works in a copy, so the OpenClaw workspace stays as it is.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use openclaw::sqlite::{self, Sidecar};
use openclaw::wording::count;
use openclaw::{files, paths};

use super::profile::Profile;
use super::receipt::Digest;
use crate::export::Error;
use crate::export::ledger::{Kind, Status};
use crate::export::source::tree::{self, Found, What, slashed};
use crate::export::source::{HEARTBEAT, Identity, Source};
use crate::{Action, Replaces};

pub const FOLDER: &str = "workspace";
/// The CRC-32 of the SOUL.md that Hermes puts into a new profile.
const STOCK_SOUL: u32 = 0x9442_0ba6;

/// Copies the workspace, and returns the folder that Hermes will work in.
pub fn carry(source: &Source, profile: &mut Profile) -> Result<PathBuf, Error> {
    let original = &source.agent.workspace;
    let is_whole_home = files::resolve(&source.install.paths.user_home).starts_with(files::resolve(original));
    let folder = if is_whole_home { original.clone() } else { profile.path(FOLDER) };
    if is_whole_home {
        profile
            .ledger
            .add(Kind::Files, "workspace", Status::Skipped)
            .because("it is the whole home folder, so Hermes works in it and nothing is copied");
    } else if original.is_dir() {
        let copied = copy_tree(source, profile, Kind::Files, original, Path::new(FOLDER), |_| true);
        let name = format!("workspace, {}", count(copied.files, "file"));
        profile.ledger.add(Kind::Files, name, copied.status).to(FOLDER);
    }
    if !folder.is_dir() {
        profile.actions.push(Action::CreateDir { path: folder.clone() });
    }
    let status = profile.set("terminal.cwd", folder.to_string_lossy());
    profile.ledger.add(Kind::Setting, "working folder", status).to("terminal.cwd");

    if original.join("tts").is_dir() {
        let is_asset = |found: &Found| !found.relative.starts_with("generated");
        let copied = copy_tree(source, profile, Kind::Files, &original.join("tts"), Path::new("tts"), is_asset);
        profile.ledger.add(Kind::Files, "speech assets", copied.status).to("tts");
    }
    let stored = profile.ledger.attempt(Kind::Task, HEARTBEAT, source.stored_heartbeat()).flatten();
    if stored.is_some() || source.has_written(HEARTBEAT) {
        let target = format!("{FOLDER}/{HEARTBEAT}");
        stored.filter(|_| !original.join(HEARTBEAT).exists()).map(|text| profile.write(&target, text)).transpose()?;
        let how =
            "Hermes has no heartbeat; schedule one with: hermes cron create \"every 30m\" \"Follow HEARTBEAT.md\"";
        profile.ledger.add(Kind::Task, HEARTBEAT, Status::Manual).to(target).because(how);
    }
    Ok(folder)
}

/// Hermes reads no IDENTITY.md, so the name and manner go below the soul.
pub fn carry_soul(source: &Source, profile: &mut Profile) -> Result<(), Error> {
    let mut soul = source.soul.clone().unwrap_or_default();
    if !source.identity.is_empty() {
        let Identity { name, vibe, emoji, creature } = &source.identity;
        soul = format!("{}\n\n## Identity\n\n", soul.trim_end()).trim_start().to_owned();
        for (label, value) in [("Name", name), ("Creature", creature), ("Vibe", vibe), ("Emoji", emoji)] {
            value.iter().for_each(|value| _ = writeln!(soul, "- {label}: {value}"));
        }
    }
    if !soul.is_empty() {
        let status = profile.write_over("SOUL.md", soul, |theirs| {
            let mut crc = flate2::Crc::new();
            crc.update(theirs.trim_ascii());
            crc.amount() == 0 || crc.sum() == STOCK_SOUL
        })?;
        profile.ledger.add(Kind::Persona, "soul and identity", status).to("SOUL.md");
    }
    Ok(())
}

pub struct Copied {
    pub files: usize,
    pub status: Status,
}

/// Copies what is `wanted` of the folder `from`. Whatever does not arrive gets an item of its own.
pub fn copy_tree(
    source: &Source,
    profile: &mut Profile,
    kind: Kind,
    from: &Path,
    to: &Path,
    wanted: impl Fn(&Found) -> bool,
) -> Copied {
    let all = tree::walk(from, |folder| source.is_foreign(folder) || folder == profile.root);
    let live = live_databases(&all);
    let mut copied = Copied { files: 0, status: Status::Unchanged };
    for found in all.into_iter().filter(wanted) {
        let target = found.below(to);
        let (status, reason) = match &found.what {
            What::File { .. } if found.holds_credentials() && !profile.request.include_secrets => {
                (Status::Withheld, None)
            }
            What::File { .. } if live.contains(&found.path) => {
                (Status::Waiting, Some("a program has this database open".into()))
            }
            What::File { size, mode } => match profile.copy(&found.path, &target, *size, *mode) {
                Ok(status) => (status, None),
                Err(error) => (Status::Failed, Some(error.to_string())),
            },
            What::Link(link) => (relink(profile, &found, link, &target), None),
            What::EmptyFolder => {
                let path = profile.path(&target);
                profile.actions.extend((!files::occupied(&path)).then_some(Action::CreateDir { path }));
                continue;
            }
            What::LeftOut(why) => (Status::Skipped, Some((*why).to_owned())),
            What::Unreadable(error) => (Status::Failed, Some(error.to_string())),
        };
        if status <= Status::Carried {
            copied = Copied { files: copied.files + 1, status: copied.status.max(status) };
        } else {
            profile.ledger.add(kind, slashed(&target), status).because_of(reason);
        }
    }
    copied
}

/// The files of the SQLite databases that are open. They would be copied at different moments.
fn live_databases(all: &[Found]) -> HashSet<PathBuf> {
    let paths: HashSet<&OsStr> = all.iter().map(|found| found.path.as_os_str()).collect();
    let has_sidecar = |path: &Path| Sidecar::ALL.iter().any(|sidecar| paths.contains(sidecar.of(path).as_os_str()));
    let is_live = |found: &&Found| has_sidecar(&found.path) && sqlite::holder(&found.path).is_some();
    all.iter().filter(is_live).flat_map(|found| sqlite::family_names(&found.path)).collect()
}

/// A link that stays inside the copied folder leads into the copy. Any other keeps its destination.
fn relink(profile: &mut Profile, found: &Found, link: &Path, relative: &Path) -> Status {
    let destination = paths::absolute(&found.path.with_file_name("").join(link));
    let depth = found.relative.components().count();
    let inside = found.path.ancestors().nth(depth).and_then(|root| destination.strip_prefix(root).ok());
    let target = inside.map_or(destination.clone(), |inside| {
        std::iter::repeat_n(Path::new(".."), depth.saturating_sub(1)).chain([inside]).collect()
    });
    let target = if target.as_os_str().is_empty() { PathBuf::from(".") } else { target };
    let path = profile.path(relative);
    let digest = |target: &Path| Digest::of(target.as_os_str().as_encoded_bytes());
    let theirs = files::occupied(&path).then(|| digest(&path.read_link().unwrap_or_default()));
    let status = profile.settle(format!("link:{}", slashed(relative)), digest(&target), theirs.clone());
    if status == Status::Carried {
        profile.actions.extend(theirs.map(|_| Action::Remove { path: path.clone(), was: Replaces::Anything }));
        profile.actions.push(Action::Symlink { path, target });
    }
    status
}
