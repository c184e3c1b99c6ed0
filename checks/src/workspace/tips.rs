use std::collections::BTreeSet;
use std::path::Path;

use openclaw::Install;
use openclaw::files::{self, MIB};

use crate::{Check, Finding, Outcome, Skip};

pub const CHECK: Check = Check {
    id: "workspace/tips",
    what: "Each workspace has a memory, and is under git. `--no-workspace-suggestions` leaves this out.",
    why: "Without notes the agent forgets everything between sessions, and without a backup its persona and memory are on one disk only.",
    repair: "None.",
    run,
};

fn run(install: &Install) -> Outcome {
    if install.options.no_workspace_suggestions {
        return Err(Skip::NotApplicable("--no-workspace-suggestions"));
    }
    install.config()?;
    let workspaces: BTreeSet<_> =
        install.agents().iter().map(|agent| agent.workspace.as_path()).filter(|folder| folder.is_dir()).collect();
    let forgetful = workspaces.iter().filter(|folder| !has_memory(folder)).map(|folder| {
        Finding::info("this workspace has no memory system").in_file(folder).hint(
            "in AGENTS.md, tell the agent to keep daily notes in memory/YYYY-MM-DD.md and lasting facts in MEMORY.md",
        )
    });
    let unsaved = workspaces.iter().filter(|folder| !folder.ancestors().any(|above| above.join(".git").exists())).map(|folder| {
        Finding::info("this workspace is not under git")
            .in_file(folder)
            .hint("run `git init` there and push to a private repository; keep the rest of the state folder out, since it holds credentials")
    });
    Ok(forgetful.chain(unsaved).collect())
}

fn has_memory(workspace: &Path) -> bool {
    let is_described = || {
        files::read_text(&workspace.join("AGENTS.md"), 4 * MIB)
            .is_ok_and(|text| text.to_ascii_lowercase().contains("memory.md"))
    };
    ["MEMORY.md", "memory.md", "memory"].iter().any(|name| workspace.join(name).exists()) || is_described()
}
