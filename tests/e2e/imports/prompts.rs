//! The questions, in a pseudo-terminal.

use rexpect::session::{PtySession, spawn_command};

use super::codex::with_server;
use super::{ENV, moving_in, workspace};
use crate::support::{CONFIG, Home};

const UP: &str = "k";
const DOWN: &str = "j";

fn at_a_terminal(home: &Home, args: &str, dialogue: &[(&str, &str)]) -> String {
    let mut command = home.command(args);
    command.stdin(std::process::Stdio::inherit()).env("NO_COLOR", "1").env("TERM", "xterm");
    let mut session: PtySession = spawn_command(command, Some(20_000)).unwrap();
    let mut seen = String::new();
    for (awaited, keys) in dialogue {
        seen += &session.exp_string(awaited).unwrap();
        session.send(keys).unwrap();
        session.flush().unwrap();
    }
    seen + &session.exp_eof().unwrap()
}

#[test]
fn credentials_default_to_yes_and_the_import_to_no() {
    let home = moving_in();
    let before = home.tree();
    let seen = at_a_terminal(&home, "migrate hermes", &[("logins too? [Y/n]", "\n"), ("items? [y/N]", "\n")]);
    assert!(seen.contains("secret:openrouter -> .env#OPENROUTER_API_KEY") && !seen.contains(super::SECRET), "{seen}");
    assert_eq!(home.tree(), before);

    at_a_terminal(&home, "migrate hermes", &[("logins too? [Y/n]", "n\n"), ("items? [y/N]", "y\n")]);
    assert!(home.path(workspace("SOUL.md")).exists() && !home.path(ENV).exists());
    at_a_terminal(&home, "migrate apply hermes", &[("logins too? [Y/n]", "y\n"), ("items? [y/N]", "y\n")]);
    assert!(home.path(ENV).exists());
}

#[test]
fn codex_asks_for_skills_then_plugins_then_the_rest() {
    let home = with_server(&[]);
    home.write(workspace("skills/travel/SKILL.md"), "Mine.");
    let dialogue = [
        ("[x] changelog", ""),
        ("[ ] travel (conflict: target exists)", "\n"),
        ("[x] notes", &format!("{DOWN} \n")),
        ("[ ] config:mcp-server:remote", &format!("{DOWN}\n")),
        ("items? [y/N]", "y\n"),
    ];
    at_a_terminal(&home, "migrate codex --no-auth-credentials", &dialogue);
    assert!(home.path(workspace("skills/changelog")).exists() && home.path(workspace("AGENTS.md")).exists());
    assert_eq!(home.read(workspace("skills/travel/SKILL.md")), "Mine.");
    assert!(home.read(CONFIG).contains("notes") && !home.read(CONFIG).contains("calendar"));
}

#[test]
fn skipping_the_skills_goes_on_and_skipping_the_plugins_stops() {
    let home = with_server(&[]);
    let (skip, all_off) = (format!("{UP}\n"), format!("{UP}{UP}\n"));
    at_a_terminal(&home, "migrate codex", &[("Select the skills", &skip), ("Select the Codex plugins", &skip)]);
    assert!(!home.path(workspace("")).exists());

    let rest = [("Select anything else", "\n"), ("items? [y/N]", "y\n")];
    at_a_terminal(
        &home,
        "migrate codex",
        &[[("Select the skills", skip.as_str()), ("Select the Codex plugins", &all_off)], rest].concat(),
    );
    assert!(home.path(workspace("memory")).exists() && !home.path(workspace("skills")).exists());
    assert!(home.config()["plugins"].is_null());
}

#[test]
fn onboarding_offers_the_sources_that_it_finds() {
    let home = Home::from_fixture("moving-in");
    let dialogue = [("hermes in ~/.hermes", "jj\n"), ("logins too? [Y/n]", "n\n"), ("items? [y/N]", "y\n")];
    at_a_terminal(&home, "onboard --flow import", &dialogue);
    assert_eq!(home.read(workspace("SOUL.md")), "Be direct.\n");
}

#[test]
fn the_doctor_asks_about_each_source() {
    let home = moving_in();
    let dialogue = [("from Claude? [y/N]", "y\n"), ("from Codex? [y/N]", "\n"), ("from Hermes? [y/N]", "y\n")];
    // Both add to USER.md, so the second is planned and shown again once the first has written it.
    at_a_terminal(&home, "--only import", &[&dialogue[..], &[("from Hermes? [y/N]", "y\n")]].concat());
    let user = home.read(workspace("USER.md"));
    assert!(user.contains("Answer briefly.") && user.contains("Likes short answers."), "{user}");
    assert!(!home.path(workspace("skills/changelog")).exists());
}
