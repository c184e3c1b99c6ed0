use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{FOR_OLD, old_home};
use crate::support::{CONFIG, Home};

fn repair(home: &Home) -> String {
    home.run(&format!("--non-interactive --json {FOR_OLD}")).exits(0).json()["run"].as_str().unwrap().to_owned()
}

#[test]
fn a_second_run_writes_nothing_and_undo_gives_back_the_tree() {
    let home = old_home();
    let before = home.users_tree();
    let run = repair(&home);
    assert!(home.path(CONFIG).is_symlink());
    assert_eq!(home.mode(format!(".openclaw/clawdoctor/runs/{run}")), 0o700);

    let repaired = home.tree();
    home.run(&format!("--non-interactive {FOR_OLD}")).exits(0).never_says("undo");
    home.run("undo --dry-run").exits(0).says("restore ~/dotfiles/openclaw.json");
    assert_eq!(home.tree(), repaired);

    home.run(&format!("undo {run}")).exits(0);
    assert_eq!(home.users_tree(), before);
    assert_eq!(home.run("history --json").json()["runs"][0]["state"], "undone");
    home.run("undo").exits(2).says("no run to undo");
}

#[test]
fn the_advised_undo_is_for_the_same_profile() {
    let home = Home::new();
    home.write(".openclaw-work/openclaw.json", "{ identity: { name: 'x' } }");
    let before = home.users_tree();
    let ran = home.run(&format!("--non-interactive --only config --profile work {FOR_OLD}")).exits(0);
    home.run(ran.stdout.rsplit_once("To take it back: clawdoctor ").unwrap().1).exits(0);
    assert_eq!(home.users_tree(), before);
}

#[test]
fn undo_keeps_a_later_edit() {
    let home = Home::from_fixture("old-home");
    let before = home.users_tree();
    let run = repair(&home);
    let edited = home.read(CONFIG) + "// mine\n";
    home.write(CONFIG, &edited);
    let after_edit = home.users_tree();

    home.run("undo").exits(1).says("~/.openclaw/openclaw.json").says("--force");
    assert_eq!(home.users_tree(), after_edit);
    home.run("undo --force").exits(0).says("later edits are kept");
    assert_eq!(home.users_tree(), before);
    assert_eq!(home.read(format!(".openclaw/clawdoctor/runs/{run}/displaced/1-openclaw.json")), edited);
}

#[test]
fn undo_in_a_copy_of_the_home_leaves_the_original_alone() {
    let (home, copy) = (Home::from_fixture("old-home"), Home::new());
    let before = home.users_tree();
    repair(&home);
    let repaired = home.tree();
    assert!(home.program("/bin/cp").arg("-a").arg(".openclaw").arg(copy.root()).status().unwrap().success());
    copy.run("undo").exits(0);
    assert_eq!((copy.users_tree(), home.tree()), (before, repaired));
}

#[test]
fn the_last_twenty_runs_are_kept_and_undone_newest_first() {
    let home = Home::from_fixture("healthy");
    for mode in (0o601..0o630).take(22) {
        home.chmod(CONFIG, mode);
        home.run("--repair --only state/permissions").exits(0);
    }
    assert_eq!(home.run("history --json").json()["runs"].as_array().unwrap().len(), 20);
    home.run("undo").exits(0);
    assert_eq!(home.mode(CONFIG), 0o601 + 21);
}

/// Stored by the first release. It must stay readable.
#[test]
fn a_journal_of_format_1_is_undone() {
    let home = Home::from_fixture("journal-format-1");
    home.run("history").exits(0).says("Rename the misspelt section");
    home.run("undo").exits(0);
    assert_eq!(home.read(CONFIG), "{ chanels: {} }\n");
    assert!(home.path(".openclaw/agent/models.json").exists() && !home.path(".openclaw/agents").exists());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn apply_then_undo_is_the_identity(
        keys in prop::sample::subsequence(vec![
            "routing: { queue: { mode: 'collect' } } /* q */", "identity: { name: 'x' }", "messages: { queue: {} }", "myNotes: [1]",
            "logging: {}, logging: {}", "agent: { model: 'a/b' }", "$include: './more.json5'",
        ], 0..7),
        separator in prop::sample::select(vec![", ", ",\r\n", "\n"]),
        files in prop::collection::btree_map(
            "(sessions/[ab]\\.jsonl|agent/[ab]|agents/main/(agent/[ab]|sessions/[ab]\\.jsonl)|credentials/(whatsapp/default/)?(creds|pre-key-1)\\.json)",
            ("[xy]", prop::sample::select(vec![0o600, 0o644, 0o400]), prop::bool::weighted(0.2)),
            0..10,
        ),
    ) {
        let home = Home::with_config(format!("{{ {} }}", keys.join(separator)));
        home.write(".openclaw/more.json5", "{ routing: { agentToAgent: { enabled: true } } }");
        for (path, (content, mode, is_link)) in files {
            let file = if is_link { format!("elsewhere/{path}") } else { format!(".openclaw/{path}") };
            home.chmod(home.write(&file, content), mode);
            if is_link {
                home.link(format!(".openclaw/{path}"), "../".repeat(path.matches('/').count() + 1) + &file);
            }
        }
        let before = home.users_tree();
        let repair = format!("--repair --force --json {FOR_OLD}");
        let changed = home.run(&repair).exits(0).json().get("run").is_some();
        let repaired = home.tree();
        home.run(&repair).exits(0);
        prop_assert_eq!(home.tree(), repaired);
        home.run("undo").exits(if changed { 0 } else { 2 });
        prop_assert_eq!(home.users_tree(), before);
    }
}
