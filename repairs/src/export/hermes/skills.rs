//! The agent's skills, in the category that `hermes claw migrate` uses too.

use std::collections::HashSet;
use std::path::Path;

use openclaw::files;

use super::profile::Profile;
use super::workspace::copy_tree;
use crate::export::Error;
use crate::export::ledger::{Kind, Status};
use crate::export::source::{Source, TEXT_LIMIT};

const CATEGORY: &str = "skills/openclaw-imports";
const MANIFEST: &str = "SKILL.md";

pub fn carry(source: &Source, profile: &mut Profile) -> Result<(), Error> {
    let mut taken = HashSet::new();
    for skill in &source.skills {
        let mut folder = format!("{CATEGORY}/{}", skill.dir.file_name().unwrap_or_default().to_string_lossy());
        while !taken.insert(folder.to_lowercase()) {
            folder.push('_');
        }
        let text = files::read_text(&skill.dir.join(MANIFEST), TEXT_LIMIT);
        let Some(text) = profile.ledger.attempt(Kind::Skill, &skill.name, text) else { continue };
        let mut status =
            profile.write(&format!("{folder}/{MANIFEST}"), text.replace("{baseDir}", "${HERMES_SKILL_DIR}"))?;
        // Another skill of this name is left whole.
        if status != Status::Conflict {
            let rest = copy_tree(source, profile, Kind::Skill, &skill.dir, Path::new(&folder), |found| {
                found.relative != Path::new(MANIFEST)
            });
            status = status.max(rest.status);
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
