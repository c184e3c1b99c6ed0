use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use crate::support::Home;

const MOVE: &str = "--non-interactive --only state/legacy-layout --release 2026.2.12";
const SESSIONS: &str = ".openclaw/agents/main/sessions";

#[test]
fn sessions_logins_and_whatsapp_keys_reach_the_default_agent() {
    let home = Home::from_fixture("old-home");
    let odd = std::ffi::OsStr::from_bytes(b"caf\xe9.jsonl");
    home.write(home.path(".openclaw/sessions").join(odd), "{}\n");
    let before = home.users_tree();
    home.run(MOVE).exits(0);

    let index = home.read_json(".openclaw/agents/home/sessions/sessions.json");
    let transcript = index["agent:home:main"]["sessionFile"].as_str().unwrap();
    assert!(home.read(format!(".openclaw/agents/home/sessions/{transcript}")).contains("water the plants"));
    assert_eq!(index["agent:home:whatsapp:group:120363000000000001@g.us"]["groupChannel"], "Family");
    for path in [
        "agents/home/agent/auth-profiles.json",
        "credentials/whatsapp/default/pre-key-1.json",
        "credentials/oauth.json",
        "credentials/telegram-allowFrom.json",
    ] {
        assert!(home.path(".openclaw").join(path).exists(), "{path}");
    }
    assert!(home.path(".openclaw/agents/home/sessions").join(odd).exists());
    home.run("undo").exits(0);
    assert_eq!(home.users_tree(), before);
}

#[test]
fn a_collision_overwrites_nothing_and_converges() {
    let home = Home::with_config("{}");
    let old =
        json!({ "main": { "sessionId": "lost", "updatedAt": 1 }, "group:7": { "sessionId": "s", "updatedAt": 1 } });
    home.write(".openclaw/sessions/sessions.json", format!("\u{feff}{old:#}"));
    home.write(
        format!("{SESSIONS}/sessions.json"),
        json!({ "agent:main:main": { "sessionId": "s", "updatedAt": 2 } }).to_string(),
    );
    for (old, new) in [
        ("sessions/s.jsonl", "agents/main/sessions/s.jsonl"),
        ("agent/models.json", "agents/main/agent/models.json"),
        ("credentials/creds.json", "credentials/whatsapp/default/creds.json"),
    ] {
        home.write(format!(".openclaw/{old}"), "old");
        home.write(format!(".openclaw/{new}"), "new");
    }
    home.run(MOVE).exits(0);

    let index = home.read_json(format!("{SESSIONS}/sessions.json"));
    assert_eq!(index["agent:main:main"], json!({ "sessionId": "s", "updatedAt": 2 }));
    assert_eq!(index["agent:main:unknown:group:7"]["sessionFile"], "s.legacy.jsonl");
    assert_eq!(home.read_json(format!("{SESSIONS}/sessions.legacy.json"))["main"]["sessionId"], "lost");
    for (new, old) in [
        ("agents/main/sessions/s.jsonl", "agents/main/sessions/s.legacy.jsonl"),
        ("agents/main/agent/models.json", "agents/main/agent/models.legacy.json"),
        ("credentials/whatsapp/default/creds.json", "credentials/whatsapp.legacy/creds.json"),
    ] {
        assert_eq!([new, old].map(|path| home.read(format!(".openclaw/{path}"))), ["new", "old"]);
    }
    assert!(home.run(&format!("{MOVE} --json")).findings("state/").is_empty());
}

#[test]
fn a_broken_index_holds_back_only_the_sessions() {
    let home = Home::from_fixture("old-home");
    home.write(".openclaw/sessions/sessions.json", "{ \"main\": ");
    home.run(MOVE).says("is not a session index");
    assert!(home.path(".openclaw/sessions/sessions.json").exists() && !home.path(".openclaw/agent").exists());
}

#[test]
fn a_folder_that_the_config_still_uses_stays() {
    let home = Home::from_fixture("old-home");
    let config = "{ session: { store: '~/.openclaw/sessions/sessions.json' }, agents: { list: [{ id: 'a', agentDir: '~/.openclaw/agent' }] } }";
    home.write(crate::support::CONFIG, config);
    home.run(MOVE).exits(0);
    assert!(home.path(".openclaw/sessions/sessions.json").exists() && home.path(".openclaw/agent").exists());
}
