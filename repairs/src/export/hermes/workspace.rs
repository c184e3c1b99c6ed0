//! The agent's files and persona. Hermes works in a copy, so the OpenClaw workspace stays as it is.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use openclaw::files;
use openclaw::wording::count;

use super::copy::{Folder, copy_tree};
use super::profile::Profile;
use crate::Action;
use crate::export::Error;
use crate::export::ledger::{Kind, Status};
use crate::export::source::{HEARTBEAT, Identity, Source};

const FOLDER: &str = "workspace";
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
        let copied = copy_tree(source, profile, Kind::Files, original, Path::new(FOLDER));
        let name = format!("workspace, {}", count(copied.files, "file"));
        profile.ledger.add(Kind::Files, name, copied.status).to(FOLDER);
    }
    if !folder.is_dir() {
        profile.actions.push(Action::CreateDir { path: folder.clone() });
    }
    let status = profile.set("terminal.cwd", folder.to_string_lossy());
    profile.ledger.add(Kind::Setting, "working folder", status).to("terminal.cwd");

    if original.join("tts").is_dir() {
        let is_asset = |path: &Path| !path.starts_with("generated");
        let copied =
            Folder::read(source, profile, &original.join("tts"), Path::new("tts"), is_asset).copy(profile, Kind::Files);
        profile.ledger.add(Kind::Files, "speech assets", copied.status).to("tts");
    }
    let stored = profile.ledger.attempt(Kind::Task, HEARTBEAT, source.stored_heartbeat()).flatten();
    if stored.is_some() || source.has_written(HEARTBEAT) {
        let target = format!("{FOLDER}/{HEARTBEAT}");
        if let Some(text) = stored.filter(|_| !original.join(HEARTBEAT).exists()) {
            profile.write(&target, text)?;
        }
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
