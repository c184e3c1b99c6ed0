//! Imports and exports under the same kills and disk errors as a repair.

use crate::support::Home;
use crate::support::faults::{Fault, at_each_step};

fn home() -> Home {
    let home = Home::from_fixture("healthy");
    home.write(".openclaw/workspace/USER.md", "- Likes short answers.\n");
    home.write(".claude/CLAUDE.md", "Answer briefly.\n");
    home.write(".claude/skills/pdf/SKILL.md", "---\nname: pdf\ndescription: Reads PDFs\n---\n");
    home.write(".claude.json", r#"{ "mcpServers": { "notes": { "command": "true" } } }"#);
    home
}

/// After a fault at any step the command can be run again, and undoing gives back the home.
fn survives(command: &str) {
    let (args, before) = (format!("{command} --json --release 2026.9.6"), home().users_tree());
    for fault in [Fault::Kill, Fault::FullDisk, Fault::Denied] {
        let mut again = false;
        at_each_step(fault, &args, home, |home, step| {
            again = !again;
            if again {
                let ran = home.run(&args);
                assert_eq!(ran.code, Some(0), "{step}: {}", ran.stdout);
            }
            while home.run("undo").code == Some(0) {}
            assert_eq!(home.users_tree(), before, "{step}");
        });
    }
}

#[test]
fn an_import_loses_nothing() {
    survives("migrate apply claude --yes");
}

#[test]
fn an_export_to_hermes_loses_nothing() {
    survives("export hermes --yes");
}

#[test]
fn an_export_to_starchild_loses_nothing() {
    survives("export starchild");
}
