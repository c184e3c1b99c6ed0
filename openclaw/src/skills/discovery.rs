//! Finding the SKILL.md files below one folder.

use std::path::Path;

use walkdir::WalkDir;

use super::manifest::has_bare_colon;
use super::{Manifest, Skill, Source, listed_paths};
use crate::release::Version;
use crate::{Install, files};

/// OpenClaw skips a larger SKILL.md, and looks no deeper.
const SIZE_LIMIT: u64 = 256_000;
const DEPTH_LIMIT: usize = 6;
/// Bounds the walk when a root, or a link in it, leads to a whole disk.
const ENTRY_LIMIT: usize = 20_000;

/// From this release on, a link may not lead out of a root that the agent can write to.
const CONTAINED_SINCE: Version = Version::new(2026, 3, 7);
/// Earlier releases skip a skill whose front matter is not strictly YAML.
const LENIENT_SINCE: Version = Version::new(2026, 3, 31);

pub(super) fn skills_in(install: &Install, source: Source, root: &Path) -> Vec<Skill> {
    let is_candidate = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        let ignored = entry.depth() > 0 && (name.starts_with(b".") || name == b"node_modules");
        !ignored && (!entry.path_is_symlink() || entry.depth() == 0 || may_follow(install, source, root, entry.path()))
    };
    let mut walk = WalkDir::new(root).follow_links(true).max_depth(DEPTH_LIMIT).into_iter().filter_entry(is_candidate);
    let mut skills = Vec::new();
    for _ in 0..ENTRY_LIMIT {
        let Some(entry) = walk.next() else { break };
        let Some(folder) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
        match files::read_text(&folder.path().join("SKILL.md"), SIZE_LIMIT) {
            Err(error) if error.is(std::io::ErrorKind::NotFound) => continue,
            Ok(text) if install.release() < LENIENT_SINCE && has_bare_colon(&text) => {}
            text => skills.extend(text.ok().and_then(|text| skill(source, folder.path(), &text))),
        }
        walk.skip_current_dir();
    }
    skills.sort_by(|a, b| a.dir.cmp(&b.dir));
    skills
}

/// Without a description the model could not choose it, so OpenClaw does not load it.
fn skill(source: Source, dir: &Path, text: &str) -> Option<Skill> {
    let Manifest { name, description, metadata } = Manifest::parse(text);
    let name = name.or_else(|| Some(dir.file_name()?.to_string_lossy().into_owned()))?;
    Some(Skill { name, description: description?, dir: dir.to_owned(), source, metadata })
}

fn may_follow(install: &Install, source: Source, root: &Path, link: &Path) -> bool {
    if install.release() < CONTAINED_SINCE || matches!(source, Source::Managed | Source::Personal) {
        return true;
    }
    let target = files::resolve(link);
    let mut allowed = listed_paths(install, "skills.load.allowSymlinkTargets").chain([root.to_owned()]);
    allowed.any(|folder| target.starts_with(files::resolve(&folder)))
}
