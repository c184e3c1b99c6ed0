use serde_json::{Value, json};

use super::homes::*;
use crate::support::Home;

const SKILLS: &str = "workspace/skills";
const BUNDLED: &str = "lib/openclaw/skills";
const OWN: &str = ".openclaw/workspace/skills";

fn skill(home: &Home, folder: &str, name: &str, metadata: Value) {
    let text = format!(
        "---\nname: {name}\ndescription: Made up\nmetadata: {}\n---\nDo it.\n",
        json!({ "openclaw": metadata })
    );
    home.write(format!("{folder}/{name}/SKILL.md"), text);
}

fn needs(kind: &str, name: &str) -> Value {
    json!({ "requires": { kind: [name] } })
}

#[test]
fn skills_are_counted_by_status() {
    let entries = json!({ "off": { "enabled": false }, "keyed": { "apiKey": "made-up" } });
    let home = home(SQLITE_ERA, json!({ "skills": { "allowBundled": ["runs", "absent", "off"], "entries": entries } }));
    home.install_release(SQLITE_ERA, "");
    for (name, metadata) in [
        ("runs", needs("bins", "node")),
        ("absent", needs("bins", "nope")),
        ("off", json!({})),
        ("unlisted", json!({})),
    ] {
        skill(&home, BUNDLED, name, metadata);
    }
    skill(&home, OWN, "keyed", json!({ "primaryEnv": "KEY", "requires": { "env": ["KEY"] } }));
    skill(&home, OWN, "browses", needs("config", "browser.enabled"));
    skill(&home, &format!("{OWN}/grouped"), "elsewhere", json!({ "os": ["aix"] }));
    home.finds(
        SKILLS,
        &[&["3 eligible, 2 missing requirements, 1 blocked, 1 disabled"], &["elsewhere needs the system aix"]],
    );
    home.run("--deep --only workspace/skills").says("absent needs the program nope");
}

#[test]
fn each_source_wins_over_those_before_it() {
    let home = home(SQLITE_ERA, json!({ "skills": { "load": { "extraDirs": ["~/extra"] } } }));
    home.install_release(SQLITE_ERA, "");
    for folder in ["extra", BUNDLED, ".openclaw/skills", ".agents/skills", ".openclaw/workspace/.agents/skills", OWN] {
        skill(&home, folder, "same", needs("env", "UNSET"));
        home.run("--deep --only workspace/skills")
            .says("0 eligible, 1 missing")
            .says(&format!("~/{folder}/same/SKILL.md"));
    }
}

#[test]
fn a_skill_whose_program_is_not_on_this_path_is_never_disabled() {
    let home = home(SQLITE_ERA, json!({}));
    skill(&home, OWN, "mail", needs("bins", "himalaya"));
    let before = home.tree();
    home.run(&format!("--repair --force {OFFLINE}"))
        .exits(0)
        .says("mail needs the program himalaya")
        .never_says("warning");
    assert_eq!(home.tree(), before);
}

#[test]
fn a_link_loop_among_skills_ends() {
    let home = home(JSON_ERA, json!({}));
    skill(&home, OWN, "one", json!({}));
    home.link(format!("{OWN}/loop"), ".");
    home.finds(SKILLS, &[&["1 eligible"]]);
}

#[test]
fn an_unused_workspace_is_found_but_not_a_checkout_or_the_active_one() {
    let home = home(JSON_ERA, json!({ "agents": { "defaults": { "workspace": "~/clawd" } } }));
    for file in ["clawd/SOUL.md", "openclaw/AGENTS.md", "openclaw/package.json"] {
        home.write(file, "");
    }
    home.finds("workspace/extra-dirs", &[]);
    home.write("openclaw/SOUL.md", "");
    home.finds("workspace/extra-dirs", &[&["warning", "no agent uses", "/openclaw"]]);
}

#[test]
fn tips_go_away_when_followed_or_unwanted() {
    let home = home(JSON_ERA, json!({}));
    home.write(".openclaw/workspace/AGENTS.md", "Be kind.");
    home.finds("workspace/tips", &[&["info", "no memory system"], &["info", "not under git"]]);
    home.run("--no-workspace-suggestions --only workspace").never_says("workspace/tips");
    home.write(".openclaw/workspace/AGENTS.md", "Read MEMORY.md first.");
    home.mkdir(".openclaw/workspace/.git");
    home.finds("workspace/tips", &[]);
}
