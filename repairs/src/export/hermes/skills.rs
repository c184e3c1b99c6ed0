//! The agent's skills, in the category that `hermes claw migrate` uses too.

use std::collections::HashSet;
use std::path::Path;

use openclaw::skills::Skill;
use openclaw::{files, parallel};

use super::copy::Folder;
use super::profile::Profile;
use crate::export::Error;
use crate::export::ledger::{Kind, Status};
use crate::export::source::{Source, TEXT_LIMIT};

const CATEGORY: &str = "skills/openclaw-imports";
const MANIFEST: &str = "SKILL.md";

pub fn carry(source: &Source, profile: &mut Profile) -> Result<(), Error> {
    let mut taken = HashSet::new();
    let placed: Vec<_> = source.skills.iter().map(|skill| (skill, free_folder(skill, &mut taken))).collect();
    let read = parallel::map(&placed, |(skill, folder)| {
        let rest = Folder::read(source, profile, &skill.dir, Path::new(folder), |path| path != Path::new(MANIFEST));
        (files::read_text(&skill.dir.join(MANIFEST), TEXT_LIMIT), rest)
    });
    for ((skill, folder), (manifest, rest)) in placed.into_iter().zip(read) {
        let Some(manifest) = profile.ledger.attempt(Kind::Skill, &skill.name, manifest) else { continue };
        let manifest = manifest.replace("{baseDir}", "${HERMES_SKILL_DIR}");
        let mut status = profile.write(&format!("{folder}/{MANIFEST}"), manifest)?;
        // Another skill of this name is left whole.
        if status != Status::Conflict {
            status = status.max(rest.copy(profile, Kind::Skill).status);
        }
        let is_off = status != Status::Conflict && !source.is_enabled(skill);
        if is_off {
            status = status.max(profile.append("skills.disabled", skill.name.as_str().into()));
        }
        profile
            .ledger
            .add(Kind::Skill, &skill.name, status)
            .to(folder)
            .because_of(is_off.then_some("switched off, as in OpenClaw"));
    }
    Ok(())
}

/// Two skills may have folders of one name, and some disks do not tell upper from lower case.
fn free_folder(skill: &Skill, taken: &mut HashSet<String>) -> String {
    let mut folder = format!("{CATEGORY}/{}", skill.dir.file_name().unwrap_or_default().to_string_lossy());
    while !taken.insert(folder.to_lowercase()) {
        folder.push('_');
    }
    folder
}
