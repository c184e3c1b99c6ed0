//! The part of `config/syntax` that depends on the release: which files it is willing to include.

use std::path::PathBuf;

use openclaw::Install;
use openclaw::config::{Document, Source};
use openclaw::files::{self, MIB};
use openclaw::release::Version;

use crate::Finding;

const CONFINED_SINCE: Version = Version::new(2026, 2, 17);
const SIZE_LIMITED_SINCE: Version = Version::new(2026, 2, 26);
const MORE_ROOTS_SINCE: Version = Version::new(2026, 5, 2);
const MORE_ROOTS: &str = "OPENCLAW_INCLUDE_ROOTS";

pub fn refused(install: &Install, config: &Document) -> Vec<Finding> {
    let release = install.release();
    let more = install
        .env()
        .get(MORE_ROOTS)
        .filter(|_| release >= MORE_ROOTS_SINCE)
        .into_iter()
        .flat_map(std::env::split_paths);
    let more = more.map(|root| install.paths.expand(&root.to_string_lossy()));
    let roots: Vec<PathBuf> = [config.main().path.with_file_name("")].into_iter().chain(more).collect();
    // Both its name and, if that is a link, its target must be inside.
    let is_inside = |source: &Source| {
        roots.iter().any(|root| source.path.starts_with(root))
            && roots.iter().any(|root| files::resolve(&source.path).starts_with(files::resolve(root)))
    };
    let refusal = |source: &Source| {
        let finding = if release >= CONFINED_SINCE && !is_inside(source) {
            let or_allow = if release >= MORE_ROOTS_SINCE {
                format!(", or name its folder in {MORE_ROOTS}")
            } else {
                String::new()
            };
            Finding::error(format!(
                "OpenClaw {release} includes nothing from outside the config's folder, not even through a link"
            ))
            .hint(format!("move the file into that folder{or_allow}"))
        } else if release >= SIZE_LIMITED_SINCE && source.text.len() as u64 > 2 * MIB {
            Finding::error(format!("OpenClaw {release} includes no file over 2 MiB")).hint("split it in two")
        } else {
            return None;
        };
        Some(finding.in_file(&source.path))
    };
    config.sources().skip(1).filter_map(|source| refusal(source)).collect()
}
