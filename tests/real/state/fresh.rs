use openclaw::paths::Paths;
use openclaw::{Install, Options, logins};
use serde_json::{Value, json};

use super::{clawdoctor, edit_config};
use crate::peer::{Peer, RELEASES};
use crate::support::Home;

#[test]
#[ignore = "needs the real programs"]
fn a_fresh_home_raises_no_alarm_and_is_read_as_its_release_reads_it() {
    for release in RELEASES {
        let peer = Peer::openclaw(release);
        let home = peer.onboarded();
        peer.install_in(&home);

        let before = home.tree();
        let findings = clawdoctor(&peer, &home, "--repair --force --deep --json").exits(0).findings("");
        let alarms: Vec<_> = findings.iter().filter(|finding| finding["severity"] != "info").collect();
        assert!(alarms.is_empty(), "{release}: {alarms:#?}");
        assert!(home.tree() == before, "{release}: something was written");

        let install = Install::open(Paths::in_home(home.root()), Options::default());
        let found = logins::of_agent(&install, install.default_agent()).unwrap();
        let keys: Vec<_> = found
            .iter()
            .map(|login| (login.id.as_str(), login.credential.secrets().next().unwrap().expose()))
            .collect();
        assert_eq!(keys, [("anthropic:default", "sk-ant-made-up")], "{release}");

        add_skills(&home);
        let ours = clawdoctor(&peer, &home, "--json --only workspace/skills").findings("workspace/skills");
        let theirs = peer.run(&home, "skills list --json").exits(0).json();
        assert_eq!(ours[0]["message"], format!("skills of agent main: {}", counts(&theirs)), "{release}");
    }
}

/// Skills as people write them, in every place that a release may look.
fn add_skills(home: &Home) {
    let needs = |program: &str| format!("metadata: {}", json!({ "openclaw": { "requires": { "bins": [program] } } }));
    for (folder, fields) in [
        (".openclaw/workspace/skills/weather", format!("description: Shadows a bundled one\n{}", needs("absent"))),
        (".openclaw/workspace/skills/group/nested", "description: >\n  Folded\n  text".to_owned()),
        (".openclaw/workspace/skills/colon", "description: Use when: asked".to_owned()),
        (".openclaw/workspace/skills/undescribed", "homepage: none".to_owned()),
        (".openclaw/workspace/skills/.hidden", "description: Hidden".to_owned()),
        (".openclaw/workspace/.agents/skills/project", format!("description: Project\n{}", needs("sh"))),
        (
            ".openclaw/skills/yaml",
            "description: Managed\nmetadata:\n  openclaw:\n    requires:\n      env: [UNSET]".to_owned(),
        ),
        (".agents/skills/personal", "description: \"Personal\"".to_owned()),
        ("extra/more", "description: Extra".to_owned()),
        ("outside/linked", "description: Behind a link".to_owned()),
    ] {
        let name = folder.rsplit('/').next().unwrap();
        home.write(
            format!("{folder}/SKILL.md"),
            format!("---\nname: {name}\n{fields}\n---\nDo it.\n").replace('\n', "\r\n"),
        );
    }
    home.link(".openclaw/workspace/skills/linked", home.path("outside/linked"));
    edit_config(home, |config| {
        config["skills"] = json!({
            "load": { "extraDirs": ["~/extra"] },
            "allowBundled": ["github", "healthcheck", "skill-creator", "tmux", "notion"],
            "entries": { "more": { "enabled": false }, "notion": { "apiKey": "made-up" } },
        });
    });
}

fn counts(listing: &Value) -> String {
    let status =
        |skill: &Value| ["disabled", "blockedByAllowlist", "eligible"].into_iter().find(|flag| skill[flag] == true);
    let count = |wanted| listing["skills"].as_array().unwrap().iter().filter(|skill| status(skill) == wanted).count();
    let [eligible, missing, blocked, disabled] =
        [Some("eligible"), None, Some("blockedByAllowlist"), Some("disabled")].map(count);
    format!("{eligible} eligible, {missing} missing requirements, {blocked} blocked, {disabled} disabled")
}
