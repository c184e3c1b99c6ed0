use std::collections::HashSet;
use std::path::{Path, PathBuf};

use openclaw::{Install, files};

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "workspace/extra-dirs",
    what: "No workspace that an earlier release made, such as `~/openclaw` or `~/clawd`, lies unused beside the active one.",
    why: "Its persona and memory are not loaded, and editing the wrong AGENTS.md changes nothing.",
    repair: "None.",
    run,
};

/// Where releases have put the workspace by default, below the home folder.
const EARLIER_DEFAULTS: [&str; 4] = ["openclaw", "clawd", "clawdbot", "moltbot"];

fn run(install: &Install) -> Outcome {
    install.config()?;
    let paths = &install.paths;
    // Another profile may be the one that uses it.
    let in_home = EARLIER_DEFAULTS.iter().map(|name| paths.home.join(name)).filter(|_| paths.profile.is_none());
    let found: Vec<PathBuf> = in_home.filter(|folder| is_workspace(folder)).collect();
    if found.is_empty() {
        return Ok(Vec::new());
    }
    let active: HashSet<_> = install.agents().iter().map(|agent| files::resolve(&agent.workspace)).collect();
    let is_unused = |folder: &PathBuf| !active.iter().any(|workspace| workspace.starts_with(files::resolve(folder)));
    let finding = |folder| {
        Finding::warning(format!(
            "no agent uses this workspace; the active one is {}",
            install.default_agent().workspace.display()
        ))
        .in_file(folder)
        .hint("point agents.defaults.workspace at it, or take what you need and archive it")
    };
    Ok(found.into_iter().filter(is_unused).map(finding).collect())
}

/// A checkout of OpenClaw's source is often `~/openclaw`, and has an AGENTS.md too.
fn is_workspace(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).is_file();
    ["SOUL.md", "USER.md", "IDENTITY.md", "MEMORY.md"].into_iter().any(has)
        || (has("AGENTS.md") && !has("package.json"))
}
