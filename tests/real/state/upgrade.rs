use super::{clawdoctor, with_gateway};
use crate::peer::Peer;
use crate::support::{CONFIG, Home};

#[test]
#[ignore = "needs the real programs"]
fn the_old_home_starts_on_the_newest_release_with_its_sessions() {
    let (peer, home) = (Peer::openclaw("2026.9.6"), Home::from_fixture("old-home"));
    peer.install_in(&home);
    let before = home.users_tree();
    let comments: Vec<_> =
        home.read(CONFIG).lines().filter_map(|line| Some(line.split_once("// ")?.1.to_owned())).collect();

    clawdoctor(&peer, &home, "--repair --non-interactive").says("Have OpenClaw import").never_says("failed");
    assert!(comments.iter().all(|comment| home.read(CONFIG).contains(comment)));
    let repaired = home.tree();
    clawdoctor(&peer, &home, "--repair --non-interactive").never_says("state/legacy-layout");
    assert!(home.tree() == repaired, "the second run wrote something");
    let kept = Home::new();
    assert!(kept.program("/bin/cp").arg("-a").arg(home.path(".openclaw")).arg(kept.root()).status().unwrap().success());

    clawdoctor(&peer, &home, "undo").exits(0);
    let is_cache = |path: &std::path::Path| path.starts_with(".cache") || path.starts_with(".npm");
    assert!(
        home.users_tree().into_iter().filter(|(path, _)| !is_cache(path)).eq(before),
        "undo did not give the tree back"
    );

    std::fs::remove_dir_all(home.path(".openclaw")).unwrap();
    std::fs::rename(kept.path(".openclaw"), home.path(".openclaw")).unwrap();
    with_gateway(&peer, &home, r#""$oc" gateway call sessions.list --json"#)
        .says("11111111-1111-4111-8111-111111111111")
        .says("22222222-2222-4222-8222-222222222222");
    assert!(comments.iter().all(|comment| home.read(CONFIG).contains(comment)), "the gateway replaced our config");
}
