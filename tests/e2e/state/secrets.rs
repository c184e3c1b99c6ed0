use serde_json::json;

use super::homes::*;
use crate::support::{CONFIG, Home, Ran};

const CHECK: &str = "security/secrets";

/// No pattern would recognise these, so only not printing them keeps them out.
fn planted(place: &str) -> String {
    format!("planted {place} value")
}

fn home_with_secrets_everywhere() -> Home {
    let sections = json!({
        "agents": two_agents()["agents"],
        "gateway": { "bind": "lan", "auth": { "token": "planted weak" } },
        "hooks": { "enabled": true, "token": "planted weak" },
        "channels": { "telegram": { "botToken": planted("bot"), "dmPolicy": "open", "allowFrom": ["*"] } },
    });
    // On one line, every excerpt of the config passes by its secrets.
    let home = Home::with_config(config(SQLITE_ERA, sections).replace('\n', ""));
    let login = |place| json!({ "chutes:me": oauth("chutes", &planted(place), in_hours(900)), "a:b": { "type": "token", "token": planted("token"), "expires": 1 } });
    home.state_database(login("state"));
    home.agent_database("agents/main/agent", login("state"));
    home.write(".openclaw/agents/work/agent/auth-profiles.json", store(login("file")));
    home.write(".openclaw/.env", format!("OPENCLAW_GATEWAY_TOKEN='{}'\n", planted("dotenv")));
    home.write(".openclaw/openclaw.json.bak", json!({ "token": planted("backup") }).to_string());
    home.write(".openclaw/credentials/creds.json", json!({ "noiseKey": planted("whatsapp") }).to_string());
    home.write(format!("{SESSIONS}/sessions.json"), json!({ "agent:main:main": planted("index") }).to_string());
    home.write(".openclaw/workspace/TOOLS.md", planted("bot"));
    let unit = format!(
        "[Service]\nExecStart=/bin/openclaw gateway\nEnvironment=\"OPENCLAW_GATEWAY_TOKEN={}\"\n",
        planted("unit")
    );
    home.write(".config/systemd/user/openclaw-gateway.service", unit);
    home.install_release(SQLITE_ERA, &format!("echo 'cannot import {}' >&2; exit 1", planted("file")));
    home.chmod(CONFIG, 0o644);
    home
}

#[test]
fn no_mode_prints_a_secret_from_any_store() {
    let home = home_with_secrets_everywhere();
    let doctor = [
        "",
        "--all --deep",
        "--lint",
        "--json",
        "--dry-run --repair --force --generate-gateway-token",
        "--dry-run --json",
        "--repair --json",
        "--repair --force --generate-gateway-token",
    ];
    let modes = doctor
        .map(|mode| format!("{mode} --skip gateway"))
        .into_iter()
        .chain(["history", "undo --dry-run", "undo --json"].map(String::from));
    let printed: String = modes.map(|mode| home.run(&mode).never_says("planted").stdout).collect();
    for expected in ["cannot import", "one refresh token", "differs from", "anyone can write"] {
        assert!(printed.contains(expected), "no {expected:?} in {printed}");
    }
}

/// Commits everything in `folder`; false where there is no git.
fn commit(home: &Home, folder: &str) -> bool {
    let git = ["/usr/bin/git", "/usr/local/bin/git"].into_iter().find(|git| std::path::Path::new(git).exists());
    let Some(git) = git else { return false };
    home.link("bin/git", git);
    for arguments in [["init", "-q"], ["add", "-A"]] {
        Ran::from(home.program(git).arg("-C").arg(home.path(folder)).args(arguments)).exits(0);
    }
    true
}

#[test]
fn a_tracked_secret_is_found_and_a_reference_is_not_one() {
    for (token, expected) in
        [(TOKEN, &[&["warning", "git tracks", "dotfiles/claw.json"][..]][..]), ("${MY_TOKEN}", &[])]
    {
        let home = Home::new();
        home.link(
            CONFIG,
            home.write("dotfiles/claw.json", config(JSON_ERA, json!({ "gateway": { "auth": { "token": token } } }))),
        );
        home.write(".openclaw/.env", format!("MY_TOKEN={TOKEN}\n"));
        if commit(&home, "dotfiles") {
            home.finds(CHECK, expected);
        }
    }
}

#[test]
fn a_secret_in_a_note_counts_once_git_or_others_can_see_it() {
    let home = home(JSON_ERA, json!({ "agents": { "defaults": { "workspace": "~/notes" } } }));
    home.chmod(home.write("notes/TOOLS.md", format!("The gateway's token is {TOKEN}.")), 0o644);
    home.write("notes/.gitignore", ".env\n");
    home.write("notes/.env", "MAIL_PASSWORD=made-up\n");
    home.finds(CHECK, &[]);
    if commit(&home, "notes") {
        home.finds(CHECK, &[&["git tracks", "TOOLS.md"]]);
        std::fs::remove_dir_all(home.path("notes/.git")).unwrap();
    }
    ["", "notes"].iter().for_each(|folder| home.chmod(folder, 0o755));
    if home.root().ancestors().all(|folder| home.mode(folder) & 1 == 1) {
        home.finds(CHECK, &[&["every account", "chmod 600", "TOOLS.md"]]);
    }
}
