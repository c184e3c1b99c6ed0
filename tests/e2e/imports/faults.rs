//! A kill, a full disk or a denial at each step of an import.

use std::path::Path;

use super::{ENV, SECRET, codex, workspace};
use crate::support::faults::{Fault, at_each_step};
use crate::support::{CONFIG, Home, Tree};

const NEWEST: &str = "{ meta: { lastTouchedVersion: '2026.9.6' } }";

/// The install and its source, without what a stand-in program notes down.
fn whole(home: &Home) -> Tree {
    home.users_tree().into_iter().filter(|(path, _)| path.to_string_lossy().starts_with('.')).collect()
}

/// The same without reports, and with the archive's files under their bare names: its folder is named for the home.
fn imported(home: &Home) -> Tree {
    let comparable = |(path, content): (std::path::PathBuf, String)| match path.strip_prefix(".openclaw/migration") {
        Ok(below) if below.iter().any(|part| part == "archive") && below.extension().is_some() => {
            Some((Path::new("archive").join(below.file_name()?), content))
        }
        Ok(_) => None,
        Err(_) => Some((path, content)),
    };
    let mut tree: Tree = whole(home).into_iter().filter_map(comparable).collect();
    // What failed at first is added last.
    let mut config = home.config();
    config.sort_all_objects();
    tree.insert(CONFIG.into(), config.to_string());
    tree
}

#[track_caller]
fn assert_same(found: &Tree, expected: &Tree, step: &str) {
    for path in found.keys().chain(expected.keys()) {
        assert_eq!(found.get(path), expected.get(path), "{step}: {}", path.display());
    }
}

/// After any fault, running `args` again ends as a run without one does, and undoing gives back the home.
fn survives(fault: Fault, args: &str, prepare: fn() -> Home) {
    let (args, undisturbed) = (format!("migrate apply {args} --yes --json"), prepare());
    let before = whole(&undisturbed);
    undisturbed.run(&args).exits(0);
    let after = imported(&undisturbed);
    let mut steps = 0;
    at_each_step(fault, &args, prepare, |home, step| {
        steps += 1;
        // Every third is undone as the fault left it.
        if steps % 3 != 0 {
            let ran = home.run(&args).never_says(SECRET);
            assert_eq!(ran.code, Some(0), "{step}: {}", ran.stdout);
            assert_same(&imported(home), &after, step);
        }
        while home.run("undo").code == Some(0) {}
        assert_same(&whole(home), &before, step);
    });
}

/// A key, a model, a persona and a skill, each in conflict, and a memory to add.
fn hermes_over_conflicts() -> Home {
    let home = Home::with_config(NEWEST.replace("meta", "agents: { defaults: { model: 'mine/old' } }, meta"));
    home.write(".hermes/config.yaml", "model: {provider: openrouter, default: new}\n");
    home.write(".hermes/.env", format!("OPENROUTER_API_KEY={SECRET}\n"));
    home.write(".hermes/SOUL.md", "Be direct.\n");
    home.write(".hermes/memories/USER.md", "Likes tea.\n");
    home.write(".hermes/skills/pdf/SKILL.md", "New.\n");
    home.chmod(home.write(ENV, "OPENROUTER_API_KEY=earlier\nMINE=1\n"), 0o644);
    for file in ["SOUL.md", "USER.md", "skills/pdf/SKILL.md", "skills/pdf/old.txt"] {
        home.write(workspace(file), "Mine.\n");
    }
    home
}

/// Two plugins, a skill, a key and a file to archive.
fn codex_with_plugins() -> Home {
    let home = codex::serve(Home::with_config(NEWEST), &[]);
    home.write(".codex/config.toml", "model = 'gpt-5.5'\n");
    home.write(".codex/auth.json", format!(r#"{{ "OPENAI_API_KEY": "{SECRET}" }}"#));
    home.write(".codex/skills/pdf/SKILL.md", "New.\n");
    home
}

#[test]
fn an_import_from_hermes_over_conflicts_loses_nothing() {
    for fault in [Fault::Kill, Fault::FullDisk, Fault::Denied] {
        survives(fault, "hermes --include-secrets --overwrite", hermes_over_conflicts);
    }
}

#[test]
fn an_import_from_codex_loses_nothing() {
    for fault in [Fault::Kill, Fault::FullDisk, Fault::Denied] {
        survives(fault, "codex --include-secrets", codex_with_plugins);
    }
}
