use std::path::{Path, PathBuf};

use openclaw::paths::{CONFIG_NAMES, Paths, STATE_DIR};
use openclaw::process::quote;
use openclaw::{Install, files};
use repairs::state::old_name;

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "state/multiple-dirs",
    what: "There is one state folder, and neither it nor the config is under an earlier name such as `.clawdbot` or `.moltbot`.",
    why: "With two, a shell and a service may each use their own, and history and logins split between them.",
    repair: "Moves the old folder to `.openclaw` and leaves a link behind. It overwrites nothing, never merges two \
             installs that each have a config, and waits until the gateway is stopped.",
    run,
};

fn run(install: &Install) -> Outcome {
    let paths = &install.paths;
    let default = paths.home.join(STATE_DIR);
    let mut findings = Vec::new();
    if paths.profile.is_some() {
        // A profile is a second install on purpose.
    } else if !paths.state_overridden {
        findings.extend(old_name::old_folders(paths).iter().map(|old| old_folder(install, old)));
        findings.extend(old_config(install));
    } else if is_other_install(&default, paths) {
        findings.push(
            Finding::warning("OPENCLAW_STATE_DIR points elsewhere, but the default state folder is in use too")
                .in_file(default)
                .hint("set the variable for the service and for every shell, or for none of them"),
        );
    }
    findings.extend(in_other_homes(paths).into_iter().map(|folder| {
        Finding::info("another account has a state folder too")
            .in_file(folder)
            .hint("if OpenClaw was once run under that account by mistake, some of the history is there")
    }));
    Ok(findings)
}

fn old_folder(install: &Install, old: &Path) -> Finding {
    let paths = &install.paths;
    let is_ours = paths.state == old || paths.config.starts_with(old);
    let actions = if is_ours { old_name::adopt(paths, old) } else { Vec::new() };
    if actions.is_empty() {
        let archive = old.with_extension("archived");
        return Finding::warning(format!("an older state folder is still here, beside {}", paths.state.display()))
            .in_file(old)
            .hint(format!(
                "take what you still need; once nothing refers to it: mv {} {}",
                quote(old),
                quote(archive)
            ));
    }
    let finding = Finding::warning("the state is in a folder with one of OpenClaw's earlier names").in_file(old);
    let summary = format!("Move it to {}, and leave a link behind", paths.home.join(STATE_DIR).display());
    finding.once_idle(install, summary, actions)
}

fn old_config(install: &Install) -> Option<Finding> {
    let paths = &install.paths;
    let is_in_place = paths.config.parent() == Some(&paths.home.join(STATE_DIR)) && paths.config.is_file();
    let actions = Some(old_name::rename_config(&paths.config)).filter(|actions| is_in_place && !actions.is_empty())?;
    let finding = Finding::warning("the config has one of OpenClaw's earlier names").in_file(&paths.config);
    Some(finding.once_idle(install, format!("Rename it to {}, and leave a link behind", CONFIG_NAMES[0]), actions))
}

fn is_other_install(folder: &Path, paths: &Paths) -> bool {
    let has_state =
        folder.join("agents").is_dir() || (folder.join(CONFIG_NAMES[0]).is_file() && !paths.config.starts_with(folder));
    has_state && files::resolve(folder) != files::resolve(&paths.state)
}

fn in_other_homes(paths: &Paths) -> Vec<PathBuf> {
    let homes = paths.user_home.parent().filter(|homes| homes.ends_with("home") || homes.ends_with("Users"));
    let others = homes
        .and_then(|homes| files::list(homes).ok())
        .unwrap_or_default()
        .into_iter()
        .filter(|home| *home != paths.user_home);
    others.map(|home| home.join(STATE_DIR)).filter(|folder| is_other_install(folder, paths)).collect()
}
