//! What the readers of an install pass over without a word. In an export it must not pass for absent.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use openclaw::agents::Agent;
use openclaw::env::Env;
use openclaw::skills::Skill;
use openclaw::{Install, dotenv, files};

use super::TEXT_LIMIT;
use crate::export::ledger::{Kind, Ledger, Status};

/// A workspace that is missing or broken, and files of variables that cannot be read.
pub fn account(install: &Install, agent: &Agent, ledger: &mut Ledger) {
    let workspace = &agent.workspace;
    match fs::read_dir(workspace) {
        Err(error) if error.kind() == ErrorKind::NotFound && !workspace.is_symlink() => {
            let why = format!("{} does not exist", workspace.display());
            ledger.add(Kind::Files, "workspace", Status::Skipped).because(why);
        }
        listed => {
            _ = ledger.attempt(Kind::Files, "workspace", listed.map_err(|error| files::Error::new(workspace, error)))
        }
    }
    for file in Env::files(&install.paths) {
        ledger.attempt(Kind::Key, "variables", dotenv::read(&file));
    }
}

/// The folders among the user's skills that hold none of those `loaded`.
pub fn account_for_skills(install: &Install, agent: &Agent, loaded: &[Skill], ledger: &mut Ledger) {
    let in_use: HashSet<_> = loaded.iter().flat_map(|skill| skill.dir.ancestors().map(Path::as_os_str)).collect();
    let roots = [&install.paths.state, &agent.workspace].map(|folder| folder.join("skills"));
    for folder in roots.iter().flat_map(|root| files::list(root).unwrap_or_default()) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        if in_use.contains(folder.as_os_str()) || name.starts_with('.') || folder.is_file() {
            continue;
        }
        let why = match files::read_text(&folder.join("SKILL.md"), TEXT_LIMIT) {
            Ok(_) => "another skill has its name, or its SKILL.md has no description".to_owned(),
            Err(error) => error.to_string(),
        };
        ledger.add(Kind::Skill, name, Status::Skipped).because(format!("OpenClaw does not load it: {why}"));
    }
}
