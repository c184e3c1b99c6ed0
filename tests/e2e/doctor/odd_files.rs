//! A pipe, a link loop or a name that is not UTF-8, wherever a command expects a file.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use nix::sys::stat::Mode;

use crate::support::{BINARY, CONFIG, Home, Ran};

/// Far longer than any run takes on a busy machine.
const HANG: Duration = Duration::from_secs(60);
/// All the cases take minutes, so only one in this many is run, unless `EVERY_CASE` is set.
const SAMPLED: usize = 15;

#[derive(Debug, Clone, Copy)]
enum Oddity {
    Pipe,
    LinkLoop,
}

impl Oddity {
    fn put(self, home: &Home, relative: &Path) {
        let path = home.path(relative);
        _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        home.mkdir(path.parent().unwrap());
        match self {
            Self::Pipe => nix::unistd::mkfifo(&path, Mode::S_IRUSR | Mode::S_IWUSR).unwrap(),
            Self::LinkLoop => home.link(relative, path.file_name().unwrap()),
        }
    }
}

/// The paths in the home that a run opens or tries to. None where `strace` is not installed.
fn opened(home: &Home, args: &str) -> BTreeSet<PathBuf> {
    let (Ok(strace), logs) = (which::which("strace"), Home::new()) else { return BTreeSet::new() };
    let mut command = home.program(strace);
    command.args(["-f", "-etrace=%file", "-o"]).arg(logs.path("trace"));
    command.arg(BINARY).args(args.split_whitespace()).output().unwrap();
    let trace = logs.read("trace");
    let paths = trace.split('"').filter_map(|text| Path::new(text).strip_prefix(home.root()).ok());
    // A path with the time of the run in it will not come again.
    let year = jiff::Timestamp::now().strftime("%Y").to_string();
    let can_be_planted = |path: &&Path| {
        !path.to_str().unwrap().contains(&year)
            && path.file_name().is_some()
            && path.ancestors().skip(1).all(|above| !home.path(above).is_file())
    };
    paths.filter(can_be_planted).map(Path::to_owned).collect()
}

/// The run ends in one of the documented ways, and what it changed can be undone.
#[track_caller]
fn loses_nothing(home: &Home, args: &str, case: &str) -> Ran {
    let (before, mut command, (sender, ended)) = (home.users_tree(), home.command(args), mpsc::channel());
    std::thread::spawn(move || sender.send(Ran::from(&mut command)));
    let ran = ended.recv_timeout(HANG).unwrap_or_else(|error| panic!("{case}: {error}"));
    assert!(matches!(ran.code, Some(0..=2)), "{case}: {ran:?}");
    if home.users_tree() != before {
        home.run("undo").exits(0);
        assert_eq!(home.users_tree(), before, "{case}");
    }
    ran
}

fn survives(prepare: fn() -> Home, args: &str) {
    let paths = opened(&prepare(), args);
    let cases = paths.iter().flat_map(|path| [(Oddity::Pipe, path), (Oddity::LinkLoop, path)]);
    for (oddity, path) in cases.step_by(if std::env::var_os("EVERY_CASE").is_some() { 1 } else { SAMPLED }) {
        let home = prepare();
        oddity.put(&home, path);
        loses_nothing(&home, args, &format!("{oddity:?} at {}", path.display()));
    }

    let home = prepare();
    let folders = home.tree().into_keys().filter(|path| home.path(path).is_dir());
    for folder in folders.collect::<Vec<_>>() {
        for name in [&b"caf\xE9.md"[..], b"caf\xE9.json", b"caf\xE9.jsonl", b"caf\xE9/SKILL.md"] {
            home.write(folder.join(OsStr::from_bytes(name)), "{}\n");
        }
    }
    let ran = loses_nothing(&home, args, "names in Latin-1");
    assert_eq!(ran.code, Some(0), "{ran:?}");
}

fn moving_in() -> Home {
    let home = Home::from_fixture("moving-in");
    home.write(CONFIG, "{ gateway: { mode: 'local' } }");
    home
}

#[test]
fn in_a_repair() {
    survives(|| Home::from_fixture("old-home"), "--repair --deep --json --release 2026.2.12");
}

#[test]
fn in_an_import_from_claude() {
    survives(moving_in, "migrate apply claude --yes --json --release 2026.9.6");
}

#[test]
fn in_an_import_from_codex() {
    survives(moving_in, "migrate apply codex --yes --json --release 2026.9.6");
}

#[test]
fn in_an_import_from_hermes() {
    survives(moving_in, "migrate apply hermes --yes --include-secrets --json --release 2026.9.6");
}

#[test]
fn in_an_export_to_hermes() {
    survives(|| Home::from_fixture("three-agents"), "export hermes --agent main --yes --include-secrets --json");
}

#[test]
fn in_an_export_to_starchild() {
    survives(|| Home::from_fixture("three-agents"), "export starchild --agent main --json");
}
