use std::os::unix::process::CommandExt;

use super::{FOR_OLD, old_home};
use crate::support::faults::{Fault, at_each_step};
use crate::support::{BINARY, CONFIG, Home, Ran, Tree, is_root};

/// The tree with the time of the run and the name of the scratch home taken out.
fn comparable(home: &Home) -> Tree {
    let timeless = |text: &str| {
        text.split("\\n").filter(|line| !line.contains("lastRunAt") && !line.contains("at: ")).collect::<String>()
    };
    let root = home.root().to_str().unwrap();
    home.users_tree().into_iter().map(|(path, text)| (path, timeless(&text).replace(root, "~"))).collect()
}

/// The old home with a value to park and a mode to mend, so that a repair takes every kind of step.
fn broken_home() -> Home {
    let home = old_home();
    home.write(CONFIG, home.read(CONFIG).replace("messages: {", "messages: { queue: { mode: 'steer' },"));
    home.chmod(CONFIG, 0o644);
    home
}

fn undo_everything(home: &Home) {
    while home.run("undo").code == Some(0) {}
}

fn survives(fault: Fault) {
    let (repair, model) = (format!("--repair --json {FOR_OLD}"), broken_home());
    let (old_tree, old_config) = (comparable(&model), model.config());
    model.run(&repair).exits(0);
    let (new_tree, new_config) = (comparable(&model), model.config());

    let mut then_undo = false;
    let struck = at_each_step(fault, &repair, broken_home, |home, step| {
        assert!([&old_config, &new_config].contains(&&home.config()), "{step}");
        then_undo = !then_undo;
        if !then_undo {
            home.run(&repair).exits(0);
            assert_eq!(comparable(home), new_tree, "{step}");
        }
        undo_everything(home);
        assert_eq!(comparable(home), old_tree, "{step}");
    });
    assert!(struck == 0 || struck > 50, "only {struck} steps");
}

#[test]
fn a_kill_at_any_step_of_a_repair_loses_nothing() {
    survives(Fault::Kill);
}

#[test]
fn a_full_disk_at_any_step_of_a_repair_loses_nothing() {
    survives(Fault::FullDisk);
}

#[test]
fn a_refusal_at_any_step_of_a_repair_loses_nothing() {
    survives(Fault::Denied);
}

#[test]
fn an_undo_that_is_cut_short_at_any_step_is_completed_by_the_next() {
    let old_tree = comparable(&broken_home());
    let repaired = || {
        let home = broken_home();
        home.run(&format!("--repair {FOR_OLD}")).exits(0);
        home
    };
    for fault in [Fault::Kill, Fault::FullDisk] {
        at_each_step(fault, "undo --json", repaired, |home, step| {
            undo_everything(home);
            assert_eq!(comparable(home), old_tree, "{step}");
        });
    }
}

#[test]
fn doctors_at_once_do_not_interleave() {
    let (model, home) = (broken_home(), broken_home());
    let (repair, before) = (format!("--repair {FOR_OLD}"), home.users_tree());
    model.run(&repair).exits(0);
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| home.run(&repair).exits(0))));
    assert_eq!(comparable(&home), comparable(&model));
    undo_everything(&home);
    assert_eq!(home.users_tree(), before);
}

#[test]
fn an_edit_made_while_the_question_is_open_is_not_overwritten() {
    let home = Home::with_config("{ identity: { name: 'x' } }");
    let mut command = home.command(&format!("--only config/legacy-keys {FOR_OLD}"));
    command.stdin(std::process::Stdio::inherit());
    let mut terminal = rexpect::session::spawn_command(command, Some(20_000)).unwrap();
    terminal.exp_string("[Y/n]").unwrap();
    home.write(CONFIG, "{ identity: { name: 'edited meanwhile' } }");
    terminal.send_line("y").unwrap();
    terminal.exp_string("edited meanwhile").unwrap();
    terminal.exp_string("[Y/n]").unwrap();
    terminal.send_line("y").unwrap();
    terminal.exp_eof().unwrap();
    assert_eq!(home.config()["agents"]["list"][0]["identity"]["name"], "edited meanwhile");
}

#[test]
fn a_config_that_cannot_be_read_is_named_and_nothing_is_written() {
    type Spoil = fn(&Home);
    let cases: [(Spoil, &str); 8] = [
        (|home| _ = home.mkdir(CONFIG), "it is a directory"),
        (|home| _ = home.write(CONFIG, "[".repeat(10_000)), "nested more than 100 deep"),
        (
            |home| _ = home.write(CONFIG, format!("{}1{}", "{a:".repeat(200), "}".repeat(200))),
            "nested more than 100 deep",
        ),
        (
            |home| _ = home.write(CONFIG, "{ a: { $include: './openclaw.json' } }"),
            "cycle: openclaw.json -> openclaw.json",
        ),
        (|home| _ = home.write(CONFIG, "{ $include: 'gone.json5' }"), "cannot read ~/.openclaw/gone.json5"),
        (
            |home| std::fs::File::create(home.path(CONFIG)).unwrap().set_len(1 << 30).unwrap(),
            "too large (1024 MiB; the limit is 8 MiB)",
        ),
        (|home| nix::unistd::mkfifo(&home.path(CONFIG), nix::sys::stat::Mode::S_IRWXU).unwrap(), "it is a pipe"),
        (|home| home.link(CONFIG, "openclaw.json"), "symbolic links"),
    ];
    for (spoil, cause) in cases {
        let home = Home::from_fixture("old-home");
        std::fs::remove_file(home.path(CONFIG)).unwrap();
        home.chmod(".openclaw", 0o755);
        spoil(&home);
        home.run("--repair --force").exits(1).says(cause);
        home.run("--lint --only state").exits(1).says(cause);
        assert!(home.mode(".openclaw") == 0o755 && !home.path(".openclaw/clawdoctor").exists(), "{cause}");
    }
}

#[test]
fn includes_that_multiply_are_refused() {
    let home = Home::with_config("{ $include: '1' }");
    for level in 1..10 {
        home.write(
            format!(".openclaw/{level}"),
            format!("{{ $include: [{}] }}", format!("'{}',", level + 1).repeat(20)),
        );
    }
    home.write(".openclaw/10", "{ a: [1] }");
    home.run("--lint").exits(1).says("too large");
}

/// Runs the binary as `nobody`, who is given the home.
fn as_user(home: &Home, args: &str) -> Ran {
    std::fs::copy(BINARY, home.path("clawdoctor")).unwrap();
    // A copy, because the build folder may be closed to other users. The shell waits out a fork that still has it open.
    let script = format!("until ./clawdoctor --version >/dev/null 2>&1; do :; done; exec ./clawdoctor {args}");
    Ran::from(home.program("/bin/sh").args(["-c", &script]).uid(65534).gid(65534))
}

fn give_away(home: &Home) {
    assert!(home.program("/bin/chown").args(["-R", "65534:65534", "."]).status().unwrap().success());
}

#[test]
fn a_config_that_belongs_to_root_is_not_taken_for_an_empty_one() {
    if !is_root() {
        return;
    }
    let home = Home::from_fixture("old-home");
    give_away(&home);
    std::os::unix::fs::chown(home.path(CONFIG), Some(0), Some(0)).unwrap();
    as_user(&home, "--repair --force").exits(1).says("sudo chown 65534:65534");
    assert!(home.path(".openclaw/sessions").exists() && !home.path(".openclaw/clawdoctor").exists());
}

#[test]
fn a_state_folder_that_its_owner_cannot_write_to_is_repaired_and_restored() {
    if !is_root() {
        return;
    }
    let home = Home::from_fixture("healthy");
    give_away(&home);
    home.chmod(".openclaw", 0o500);
    as_user(&home, "--repair").exits(0);
    assert_eq!(home.mode(".openclaw"), 0o700);
    as_user(&home, "undo").exits(0);
    assert_eq!(home.mode(".openclaw"), 0o500);
}

#[test]
fn root_does_not_let_a_users_journal_reach_beyond_their_files() {
    if !is_root() {
        return;
    }
    let (home, outside) = (Home::from_fixture("healthy"), Home::new());
    let roots_file = outside.write("file", "");
    home.chmod(CONFIG, 0o644);
    give_away(&home);
    let run = home.run("--repair --json").json()["run"].as_str().unwrap().to_owned();
    let journal = home.path(format!(".openclaw/clawdoctor/runs/{run}/journal.jsonl"));
    let edited = home.read(&journal).replace(home.path(CONFIG).to_str().unwrap(), roots_file.to_str().unwrap());
    std::fs::write(journal, edited).unwrap();
    home.run("undo").exits(2).says("does not belong to the owner");
    assert_eq!(outside.mode("file"), 0o600);
}
