//! The real releases judge what the migrations make of a config.

#[allow(dead_code, reason = "the other suite uses the rest")]
#[path = "../../e2e/migrations/cases.rs"]
mod cases;
mod examples;

use std::path::Path;

use openclaw::config::KeyPath;
use serde_json::Value;

use crate::peer::{Peer, RELEASES};
use crate::schema::judge::complaints;
use crate::support::{CONFIG, Home, Ran};
use cases::{Case, leaves, migrate};

/// What a release's own migrations make of each config.
fn doctored<'a>(peer: &Peer, configs: impl Iterator<Item = &'a Value>) -> Vec<Value> {
    let (home, script) = (Home::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/real/migrations/doctor.mjs"));
    let files: Vec<_> =
        configs.enumerate().map(|(number, config)| home.write(format!("{number}.json"), config.to_string())).collect();
    let ran = Ran::from(peer.jail(&home, peer.node()).arg(script).arg(peer.package()).args(&files)).exits(0);
    let results: Vec<Value> = ran.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    assert_eq!(results.len(), files.len(), "{}", ran.stderr);
    results
}

/// The places where `one` has a value that `other` does not.
fn surplus(one: &Value, other: &Value) -> Vec<KeyPath> {
    leaves(one).into_iter().filter(|(path, value)| path.get(other) != Some(value)).map(|(path, _)| path).collect()
}

#[test]
#[ignore = "needs the real programs"]
fn the_oldest_config_lands_where_its_own_doctor_puts_it() {
    let (peer, ours) = (Peer::openclaw("2026.2.12"), Home::from_fixture("old-home"));
    // That doctor writes nothing at all if it meets this key among the others, so it gets the new spelling.
    let theirs = Home::with_config(ours.read(CONFIG).replace("accountID", "accountId"));
    let original = theirs.config();
    peer.run(&theirs, "doctor --fix --non-interactive").exits(0);
    ours.run("--non-interactive --release 2026.2.12").exits(0);

    assert_eq!(complaints(&peer, &ours, &[ours.read(CONFIG)]), [Vec::<String>::new()]);
    // It also expands `~`, so only its migrations, without the rest of the run, can be compared both ways.
    let misplaced = surplus(&ours.config(), &theirs.config());
    assert!(
        misplaced.iter().all(|path| path.get(&theirs.config()).is_some() && path.name() == Some("workspace")),
        "{misplaced:?}"
    );
    let missing = surplus(&doctored(&peer, [&original].into_iter())[0], &ours.config());
    assert_eq!(
        missing,
        [KeyPath::from("channels.imessage.groups.*.requireMention")],
        "only the channel that it makes up"
    );
}

#[test]
#[ignore = "needs the real programs"]
fn each_case_lands_where_the_doctor_of_its_release_puts_it() {
    let (all, mut differences) = (Case::all(), Vec::new());
    for release in RELEASES {
        let cases: Vec<&Case> =
            all.iter().filter(|case| case.file["judge"].as_str().unwrap_or(case.release()) == release).collect();
        for (case, mut theirs) in
            cases.iter().zip(doctored(&Peer::openclaw(release), cases.iter().map(|case| &case.file["before"])))
        {
            theirs.as_object_mut().unwrap().shift_remove("wizard");
            let ours = case.migrated(release);
            let known: Vec<KeyPath> = case.file["doctorDiffers"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(path, _)| path.as_str().into())
                .collect();
            let mut paths = [surplus(&ours, &theirs), surplus(&theirs, &ours)].concat();
            paths.retain(|path| !known.iter().any(|known| path.starts_with(known)));
            differences.extend(
                paths
                    .iter()
                    .map(|path| format!("{}: {path} is {:?}, not {:?}", case.name, path.get(&ours), path.get(&theirs))),
            );
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
#[ignore = "needs the real programs"]
fn each_case_is_accepted_by_the_releases_from_its_own_on() {
    let all = Case::all();
    for release in RELEASES {
        let version = |text: &str| text.parse::<openclaw::release::Version>().unwrap();
        // QQ Bot's plugin is not part of the package.
        let cases: Vec<&Case> =
            all.iter().filter(|case| version(case.release()) <= version(release) && case.name != "qqbot").collect();
        let configs: Vec<String> = cases.iter().map(|case| case.migrated(release).to_string()).collect();
        for (case, complaints) in cases.iter().zip(complaints(&Peer::openclaw(release), &Home::new(), &configs)) {
            assert!(complaints.is_empty(), "{} on {release}: {complaints:?}", case.name);
        }
    }
}

#[test]
#[ignore = "needs the real programs"]
fn a_fresh_install_has_nothing_to_migrate() {
    for release in RELEASES {
        let findings =
            migrate(&Peer::openclaw(release).onboarded(), &format!("{release} --json --dry-run")).findings("config/");
        assert_eq!(findings, [Value::Null; 0], "{release}");
    }
}
