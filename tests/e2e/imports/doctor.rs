//! `import/available`.

use serde_json::json;

use super::{ENV, moving_in, workspace};
use crate::support::Home;

fn offers(home: &Home) -> Vec<String> {
    let findings = home.run("--json --only import").findings("import/available");
    assert!(findings.iter().all(|finding| finding["repair"] == json!({ "class": "import", "status": "available" })));
    findings.iter().map(|finding| finding["message"].as_str().unwrap().split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn nothing_flows_in_unless_it_is_named_and_repair_is_given() {
    let home = moving_in();
    home.stand_in("codex", "touch $HOME/started");
    let before = home.tree();
    for flags in ["--repair --force", "--non-interactive --import-from codex", "--dry-run --import-from hermes"] {
        home.run(&format!("--only import {flags}")).exits(0).says("has items to import").never_says(super::SECRET);
    }
    home.run("--only import --repair --import-from cursor").exits(1).says("claude, codex or hermes");
    assert_eq!(home.tree(), before);
}

#[test]
fn it_goes_quiet_once_a_source_is_imported_and_speaks_again_after_an_undo() {
    let home = moving_in();
    assert_eq!(offers(&home), ["Claude", "Codex", "Hermes"]);
    home.run("migrate apply claude --yes").exits(0);
    home.run("--only import --repair --import-from hermes").exits(0).says("Import from Hermes");
    assert!(home.path(workspace("SOUL.md")).exists() && !home.path(ENV).exists());
    assert_eq!(offers(&home), ["Codex"]);
    home.run("undo").exits(0);
    assert_eq!(offers(&home), ["Codex", "Hermes"]);
}

#[test]
fn only_force_goes_over_a_conflict() {
    let home = moving_in();
    home.write(workspace("SOUL.md"), "Mine.");
    let import = "--only import --repair --import-from hermes --import-source .hermes/profiles/work";
    home.run(import).exits(0).says("workspace:SOUL.md is not imported");
    assert_eq!(home.read(workspace("SOUL.md")), "Mine.");
    home.run(&format!("{import} --force")).exits(0);
    assert_eq!(home.read(workspace("SOUL.md")), "Be formal.\n");
}

#[test]
fn an_unattended_check_looks_only_as_far_as_the_first_new_item() {
    let home = moving_in();
    let claude = || home.run("--json --only import").findings("import/available")[0]["message"].clone();
    assert_eq!(claude(), "Claude has items to import, such as memory:user-CLAUDE.md");
    home.write(workspace("USER.md"), "Mine.");
    home.write(".claude/CLAUDE.md", "Mine.");
    assert_eq!(claude(), "Claude has items to import, such as skill:bare");
}
