//! Made-up homes of any size.

use rusqlite::{Connection, MAIN_DB};
use serde_json::{Map, Value, json};

use crate::peer::Peer;
use crate::support::{BINARY, CONFIG, Home, Ran};

#[derive(Debug, Clone, Copy)]
pub struct Size {
    pub name: &'static str,
    pub agents: usize,
    /// Of all agents together.
    pub sessions: usize,
    /// Skills, and as many tool servers and daily notes.
    pub items: usize,
}

pub const SMALL: Size = Size { name: "small", agents: 1, sessions: 5, items: 5 };
pub const SIZES: [Size; 3] = [
    SMALL,
    Size { name: "large", agents: 20, sessions: 10_000, items: 100 },
    Size { name: "10 x large", agents: 200, sessions: 100_000, items: 1000 },
];

fn id(number: usize) -> String {
    if number == 0 { "main".to_owned() } else { format!("agent-{number}") }
}

fn sessions(home: &Home, folder: &str, count: usize, key: impl Fn(usize) -> String) {
    let (folder, mut index) = (home.mkdir(folder), Map::new());
    for number in 0..count {
        let id = format!("00000000-0000-4000-8000-{number:012}");
        let say = |role, text| json!({ "type": "message", "timestamp": "2026-03-01T08:00:00Z", "message": { "role": role, "content": text } });
        let head = json!({ "type": "session", "version": 3, "id": id });
        std::fs::write(
            folder.join(format!("{id}.jsonl")),
            format!("{head}\n{}\n{}\n", say("user", "Hello."), say("assistant", "Yes?")),
        )
        .unwrap();
        index.insert(
            key(number),
            json!({ "sessionId": id, "updatedAt": 1_772_352_000_000 + number, "chatType": "direct" }),
        );
    }
    home.write(folder.join("sessions.json"), format!("{:#}", Value::Object(index)));
}

fn skills(home: &Home, folder: &str, size: Size) {
    for number in 0..size.items {
        let text = format!("---\nname: skill-{number}\ndescription: Does job {number}\n---\n\nDo the work.\n");
        home.write(format!("{folder}/skill-{number}/SKILL.md"), text);
    }
}

fn servers(size: Size) -> Value {
    (0..size.items)
        .map(|number| (format!("server-{number}"), json!({ "command": "true", "args": [number.to_string()] })))
        .collect()
}

/// A sound install in the layout of early 2026.
pub fn openclaw(size: Size) -> Home {
    let home = Home::from_fixture("healthy");
    let mut config = home.config();
    config["agents"]["list"] =
        (0..size.agents).map(|number| json!({ "id": id(number), "model": "anthropic/claude-haiku-4-5" })).collect();
    home.write(CONFIG, format!("{config:#}"));
    for agent in (0..size.agents).map(id) {
        let key = |number| format!("agent:{agent}:telegram:dm:{number}");
        sessions(&home, &format!(".openclaw/agents/{agent}/sessions"), size.sessions / size.agents, key);
    }
    for file in ["SOUL", "AGENTS", "USER", "MEMORY"] {
        home.write(format!(".openclaw/workspace/{file}.md"), format!("# {file}\n\n- Invoices are due on the fifth.\n"));
    }
    for number in 0..size.items {
        let day = jiff::civil::date(2024, 1, 1) + jiff::Span::new().days(number as i64);
        home.write(
            format!(".openclaw/workspace/memory/{day}.md"),
            format!("# {day}\n\n- We settled point {number} of the contract.\n"),
        );
    }
    skills(&home, ".openclaw/workspace/skills", size);
    home
}

/// The same in SQLite. The release imports one agent's sessions, and every other agent gets a copy of that database.
pub fn in_sqlite(size: Size, release: &Peer) -> Home {
    let home = openclaw(Size { agents: 1, sessions: size.sessions / size.agents, ..size });
    release.install_in(&home);
    Ran::from(release.jail(&home, BINARY).args(["--repair", "--non-interactive"])).exits(0);
    let database = |agent: &str| format!(".openclaw/agents/{agent}/agent/openclaw-agent.sqlite");
    let (mut config, first) = (home.config(), Connection::open(home.path(database("main"))).unwrap());
    config["agents"]["entries"]["main"]["default"] = true.into();
    for agent in (1..size.agents).map(id) {
        config["agents"]["entries"][&agent] = json!({ "model": "anthropic/claude-haiku-4-5" });
        let copy = home.write(database(&agent), "");
        first.backup(MAIN_DB, &copy, None::<fn(_)>).unwrap();
        let rekey = format!("SET session_key = replace(session_key, 'agent:main:', 'agent:{agent}:')");
        let statements = format!(
            "PRAGMA synchronous = off; PRAGMA foreign_keys = off; UPDATE schema_meta SET agent_id = '{agent}';
             UPDATE session_nodes {rekey}; UPDATE session_windows {rekey};"
        );
        Connection::open(copy).unwrap().execute_batch(&statements).unwrap();
    }
    home.write(CONFIG, format!("{config:#}"));
    home
}

/// An install of the first releases, with old keys for every agent and its sessions in the old place.
pub fn old(size: Size) -> Home {
    let home = Home::from_fixture("old-home");
    let agents: String =
        (1..size.agents).map(|number| format!("\n      agent{number}: {{ workspace: '~/w{number}' }},")).collect();
    home.write(CONFIG, home.read(CONFIG).replace("    agents: {", &format!("    agents: {{{agents}")));
    sessions(&home, ".openclaw/sessions", size.sessions / 10 + 1, |number| format!("+1555{number:07}"));
    home
}

/// A new install beside another agent's home.
pub fn with_source(provider: &str, size: Size) -> Home {
    let home = Home::from_fixture("healthy");
    skills(&home, &format!(".{provider}/skills"), size);
    match provider {
        "claude" => {
            home.write(".claude/CLAUDE.md", "Answer briefly.\n");
            home.write(".claude.json", json!({ "mcpServers": servers(size) }).to_string());
        }
        "hermes" => {
            home.write(".hermes/SOUL.md", "Be direct.\n");
            home.write(".hermes/memories/MEMORY.md", "Deploys go out on Monday.\n");
            let config = json!({ "model": { "default": "anthropic/claude-sonnet-4.6", "provider": "openrouter" }, "mcp_servers": servers(size) });
            home.write(".hermes/config.yaml", serde_saphyr::to_string(&config).unwrap());
        }
        _ => _ = home.write(".codex/config.toml", "model = \"gpt-5.5\"\n"),
    }
    home
}
