//! The old home's files, moved by us and by OpenClaw 2026.2.12's own doctor.

use std::collections::BTreeMap;

use crate::peer::Peer;
use crate::support::Home;

/// Each session key with its id, as the release lists them.
fn listed(peer: &Peer, home: &Home) -> BTreeMap<String, String> {
    let store = home.path(".openclaw/agents/home/sessions/sessions.json");
    let listing = peer.run(home, &format!("sessions --json --store {}", store.display())).exits(0).stdout;
    // It prints its own hints before the JSON.
    let listing: serde_json::Value = serde_json::from_str(&listing[listing.find('{').unwrap()..]).unwrap();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    listing["sessions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|session| (text(&session["key"]), text(&session["sessionId"])))
        .collect()
}

#[test]
#[ignore = "needs the real programs"]
fn files_and_sessions_land_where_the_releases_own_doctor_puts_them() {
    let peer = Peer::openclaw("2026.2.12");
    let (ours, theirs) = (Home::from_fixture("old-home"), Home::from_fixture("old-home"));
    ours.run("--non-interactive --release 2026.2.12").exits(0);
    // Its doctor garbles this config, so it is given the migrated one and judged on the files alone.
    theirs.run("--non-interactive --release 2026.2.12 --only config").exits(0);
    peer.run(&theirs, "doctor --non-interactive").exits(0);

    let files = |home: &Home| {
        let moved = |path: &std::path::PathBuf| {
            [".openclaw/agents/home", ".openclaw/credentials"].iter().any(|root| path.starts_with(root))
        };
        home.tree().into_keys().filter(moved).collect::<Vec<_>>()
    };
    assert_eq!(files(&ours), files(&theirs));
    assert_eq!(listed(&peer, &ours), listed(&peer, &theirs));
    assert_eq!(listed(&peer, &ours).len(), 3);
}
