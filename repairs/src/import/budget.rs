//! OpenClaw cuts the workspace files that it always loads to a number of characters.

use std::collections::BTreeMap;
use std::path::Path;

use openclaw::release::Version;

use super::change::{Body, Change};
use super::{Survey, notes};

const ALWAYS_LOADED: [&str; 4] = ["AGENTS.md", "SOUL.md", "USER.md", "MEMORY.md"];
const USUAL: u64 = 20_000;
const FOR_USER: u64 = 4_000;
/// The first release known to give `USER.md` less than the others.
const FOR_USER_SINCE: Version = Version::new(2026, 9, 6);

/// A warning for each such file that is too long once `changes` are made.
pub fn overruns<'c>(survey: &Survey, changes: impl Iterator<Item = &'c Change>) -> Vec<String> {
    let is_loaded = |path: &Path| {
        path.parent() == Some(&survey.agent.workspace) && ALWAYS_LOADED.iter().any(|name| path.ends_with(name))
    };
    let mut texts = BTreeMap::new();
    for change in changes.filter(|change| change.path().is_some_and(is_loaded)) {
        match change {
            Change::File { path, body: Body::Text(text) } => _ = texts.insert(path, text.clone()),
            Change::Append { path, note } => {
                let text = texts.entry(path).or_insert_with(|| notes::read(path).unwrap_or_default());
                *text = note.added_to(text);
            }
            _ => {}
        }
    }
    let mut warnings = Vec::new();
    for (path, text) in texts {
        let (length, budget) = (text.trim_end().encode_utf16().count() as u64, budget(survey, path));
        if length > budget {
            warnings.push(format!(
                "{} comes to {length} characters, of which OpenClaw loads {budget}. Move what the agent need not \
                 always see into memory/.",
                path.display()
            ));
        }
    }
    warnings
}

fn budget(survey: &Survey, file: &Path) -> u64 {
    let sections = survey.agent.entry.iter().cloned().chain(["agents.defaults".into()]);
    let mut chosen = sections.filter_map(|section| survey.install.setting(section.key("bootstrapMaxChars"))?.as_u64());
    let budget = chosen.next().unwrap_or(USUAL);
    if file.ends_with("USER.md") && survey.release >= FOR_USER_SINCE { budget.min(FOR_USER) } else { budget }
}
