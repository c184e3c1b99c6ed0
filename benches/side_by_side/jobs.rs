//! What is timed, and beside what.

use std::cell::LazyCell;
use std::process::Command;

use crate::homes::{self, SIZES, Size};
use crate::measure::{Cost, measure};
use crate::peer::{Peer, RELEASES};
use crate::support::{BINARY, CONFIG, Home};

struct Table<'a> {
    filter: &'a str,
}

impl Table<'_> {
    fn wants(&self, job: &str, home: &str) -> bool {
        format!("{job} {home}").contains(self.filter)
    }

    fn row(&self, job: &str, home: &str, ours: impl FnOnce() -> Cost, theirs: impl FnOnce() -> Option<(String, Cost)>) {
        if self.wants(job, home) {
            let ours = ours();
            let beside =
                theirs().map(|(name, cost)| format!("{name}: {cost} | {:.0}", cost.time.div_duration_f64(ours.time)));
            println!("| {job} | {home} | {ours} | {} |", beside.as_deref().unwrap_or("|"));
        }
    }
}

fn ours(home: &Home, args: &str) -> Command {
    let mut command = home.program(std::env::var_os("CLAWDOCTOR").unwrap_or(BINARY.into()));
    command.args(args.split_whitespace());
    command
}

fn theirs(peer: &Peer, home: &Home, args: &str) -> Command {
    let mut command = peer.jail(home, peer.launcher());
    // Without this, OpenClaw's doctor would spend its time waiting for a network that is not there.
    command.args(args.split_whitespace()).env("npm_config_offline", "true");
    command
}

/// For a job that changes its home.
fn on_fresh(home: impl Fn() -> Home, command: impl Fn(&Home) -> Command) -> Cost {
    measure(|| {
        let home = home();
        // What making the home left in the page cache is not the job's to flush.
        nix::unistd::sync();
        (command(&home), home)
    })
}

pub fn run(filter: &str) {
    println!("| Job | Home | clawdoctor | The real program | Times faster |\n| --- | --- | --- | --- | --- |");
    let table = Table { filter };
    RELEASES.into_iter().rev().for_each(|release| fresh_install(&table, release));
    for job in [checks, checks_in_sqlite, repairs, imports, exports] {
        SIZES.into_iter().for_each(|size| job(&table, size));
    }
}

fn fresh_install(table: &Table, release: &str) {
    let name = format!("as {release} sets it up");
    if table.wants("check", &name) {
        let peer = Peer::openclaw(release);
        let home = peer.onboarded();
        peer.install_in(&home);
        let doctor = if release == RELEASES[0] { "doctor --non-interactive" } else { "doctor --lint" };
        let beside = || Some((format!("`{doctor}`"), measure(|| (theirs(&peer, &home, doctor), ()))));
        table.row("check", &name, || measure(|| (ours(&home, "--lint"), ())), beside);
    }
}

fn checks(table: &Table, size: Size) {
    let home = LazyCell::new(|| homes::openclaw(size));
    let cost = |args| measure(|| (ours(&home, args), ()));
    let doctor = || measure(|| (theirs(&Peer::openclaw(RELEASES[0]), &home, "doctor --non-interactive"), ()));
    table.row(
        "check",
        size.name,
        || cost("--lint --release 2026.2.12"),
        || Some(("2026.2.12 `doctor`".into(), doctor())),
    );
    table.row("deep check", size.name, || cost("--lint --deep --release 2026.2.12"), || None);
    table.row("upgrade-check", size.name, || cost("upgrade-check latest"), || None);
}

fn checks_in_sqlite(table: &Table, size: Size) {
    let (name, peer) = (format!("{}, in SQLite", size.name), LazyCell::new(|| Peer::openclaw("2026.9.6")));
    let home = LazyCell::new(|| homes::in_sqlite(size, &peer));
    let lint = || ("2026.9.6 `doctor --lint`".into(), measure(|| (theirs(&peer, &home, "doctor --lint"), ())));
    table.row("check", &name, || measure(|| (ours(&home, "--lint"), ())), || (size.items <= 100).then(lint));
    table.row("deep check", &name, || measure(|| (ours(&home, "--lint --deep"), ())), || None);
}

fn repairs(table: &Table, size: Size) {
    const REPAIR: &str = "--repair --non-interactive --release 2026.9.6";
    let old = || homes::old(size);
    let fix = || on_fresh(old, |home| theirs(&Peer::openclaw("2026.9.6"), home, "doctor --fix --non-interactive"));
    let beside = || (size.name == homes::SMALL.name).then(|| ("2026.9.6 `doctor --fix`".into(), fix()));
    table.row("repair", size.name, || on_fresh(old, |home| ours(home, REPAIR)), beside);
    let repaired = || {
        let home = old();
        ours(&home, REPAIR).output().unwrap();
        home
    };
    table.row("undo", size.name, || on_fresh(repaired, |home| ours(home, "undo")), || None);
}

fn imports(table: &Table, size: Size) {
    for provider in ["claude", "hermes", "codex"] {
        let (source, args) =
            (|| homes::with_source(provider, size), format!("migrate apply {provider} --yes --overwrite --json"));
        let with_provider = || {
            let home = source();
            if provider == "codex" {
                let mut config = home.config();
                config["plugins"] = Peer::codex_provider();
                home.write(CONFIG, config.to_string());
            }
            home
        };
        let migrate = || on_fresh(with_provider, |home| theirs(&Peer::openclaw("2026.9.6"), home, &args));
        let beside = || (size.items <= 100).then(|| ("2026.9.6 `migrate`".into(), migrate()));
        table.row(
            &format!("import {provider}"),
            size.name,
            || on_fresh(source, |home| ours(home, &format!("{args} --release 2026.9.6"))),
            beside,
        );
    }
}

fn exports(table: &Table, size: Size) {
    const CLAW_MIGRATE: &str = "claw migrate --preset full --migrate-secrets --overwrite --yes";
    // Hermes's own command carries one agent and no history, so both get just that.
    let source = || homes::openclaw(Size { agents: 1, sessions: 0, ..size });
    let migrate = || on_fresh(source, |home| theirs(&Peer::named("hermes"), home, CLAW_MIGRATE));
    let to_hermes = |home: &Home| ours(home, "export hermes --include-secrets --yes");
    table.row(
        "export hermes, no history",
        size.name,
        || on_fresh(source, to_hermes),
        || Some(("`hermes claw migrate`".into(), migrate())),
    );
    let fleet = || Home::from_fixture("three-agents");
    if size.name == homes::SMALL.name {
        let migrate = || on_fresh(fleet, |home| theirs(&Peer::named("hermes"), home, CLAW_MIGRATE));
        let one_agent = || on_fresh(fleet, |home| ours(home, "export hermes --agent main --include-secrets --yes"));
        table.row("export hermes, one agent", "`three-agents`", one_agent, || {
            Some(("`hermes claw migrate`".into(), migrate()))
        });
    }
    let whole = || homes::openclaw(size);
    table.row("export hermes", size.name, || on_fresh(whole, to_hermes), || None);
    table.row("export starchild", size.name, || on_fresh(source, |home| ours(home, "export starchild")), || None);
}
