//! The part of `state/legacy-layout` for JSON stores that the target release keeps in SQLite.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use openclaw::logins::{self, Format};
use openclaw::sqlite::{self, Database};
use openclaw::{Install, files, sessions};
use repairs::auth::renamed_logins;
use repairs::state::in_use;
use repairs::state::sqlite_import::{self, Scope};
use repairs::{Action, Class, Repair};

use super::databases;
use crate::{Finding, Severity};

/// OpenClaw's doctor refreshes every login that expires within this time, without asking.
const REFRESHED_WITHIN: SignedDuration = SignedDuration::from_hours(25);

pub(super) fn findings(install: &Install) -> Vec<Finding> {
    let (indexes, login_files) = (session_indexes(install), login_files(install));
    if indexes.is_empty() && login_files.is_empty() {
        return Vec::new();
    }
    let release = install.release();
    let package = install.package().filter(|package| package.version == release);
    let severity = if package.is_some() { Severity::Error } else { Severity::Warning };
    let finding = |what: &str, file| Finding::new(severity, format!("{release} {what}")).in_file(file);
    let of_sessions =
        indexes.into_iter().map(|file| finding("will not start until these sessions are imported into SQLite", file));
    let of_logins: Vec<_> = login_files
        .into_iter()
        .map(|file| finding("cannot use these logins until they are imported into SQLite", file))
        .collect();

    let ready = package.ok_or_else(|| format!("install OpenClaw {release}, then run `clawdoctor --repair`"));
    let (package, guard) = match ready.and_then(|package| Ok((package, guard(install)?))) {
        Ok(ready) => ready,
        Err(hint) => return of_sessions.chain(of_logins).map(|finding| finding.hint(&hint)).collect(),
    };
    let repair = |class, summary: &str, scope| {
        Repair::new(class, summary, [guard.clone()].into_iter().chain(sqlite_import::actions(install, package, scope)))
    };
    let narrow = || repair(Class::Safe, "Have OpenClaw import the sessions", Scope::Sessions).shared();

    let (for_sessions, for_logins) = if of_logins.is_empty() {
        (narrow(), None)
    } else if would_spend_a_token(install) {
        let summary = "Have OpenClaw import the logins and refresh those that are due, which cannot be undone";
        (narrow(), Some(without_snapshot(repair(Class::Attended, summary, Scope::Everything)).shared()))
    } else {
        let summary = "Have OpenClaw import its old files, and keep the config as it is";
        let both = repair(Class::Safe, summary, Scope::Everything).shared();
        (both.clone(), Some(both))
    };
    let hint =
        "if OpenClaw cannot import a file, it says why; moving that file aside lets the gateway start without it";
    let of_sessions = of_sessions.map(|finding| finding.repair(for_sessions.clone()));
    let of_logins = of_logins.into_iter().map(|finding| Finding { repair: for_logins.clone(), ..finding });
    of_sessions.chain(of_logins).map(|finding| finding.hint(hint)).collect()
}

/// So that no undo can bring a spent token back.
fn without_snapshot(mut repair: Repair) -> Repair {
    for action in &mut repair.actions {
        if let Action::HandOff(hand_off) = action {
            hand_off.watched.clear();
        }
    }
    repair.irreversible()
}

/// What an import leaves to be done.
pub(super) fn aftermath(install: &Install) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let (Ok(config), Some(renaming)) = (install.config(), renamed_logins::plan(install)) {
        let repair =
            Repair::edit(Class::Safe, "Name the logins as OpenClaw's store now does", &renaming.draft).shared();
        findings.extend(renaming.ids.iter().map(|(old, new)| {
            let message = format!("the config still names the login {old}, which OpenClaw has renamed to {new}");
            Finding::warning(message).at(config, "auth").repair(repair.clone())
        }));
    }
    if let Some((copy, removals)) = sqlite_import::leftovers(&install.paths) {
        let finding = Finding::warning("an import that was interrupted has left a copy of the config").in_file(copy);
        findings.push(finding.repair(Repair::new(Class::Safe, "Remove the copy of the config", removals)));
    }
    findings
}

/// The first action of a hand-off, or what has to happen before one.
fn guard(install: &Install) -> Result<Action, String> {
    // OpenClaw may put an empty database in the place of one that it cannot open.
    if databases::problems(install).iter().any(|finding| finding.severity == Severity::Error) {
        return Err("first mend what `state/databases` reports".to_owned());
    }
    in_use::require_idle(install).map_err(|in_use| in_use.hint())
}

fn session_indexes(install: &Install) -> Vec<PathBuf> {
    if install.release() < sqlite::SESSIONS_SINCE {
        return Vec::new();
    }
    let configured = install.agents().iter().map(|agent| sessions::Store::of(install, agent).index);
    let on_disk = files::list(&install.paths.state.join("agents")).unwrap_or_default();
    let folders = on_disk
        .into_iter()
        .chain([install.paths.state.clone()])
        .map(|root| root.join("sessions").join(sessions::INDEX_FILE));
    let mut indexes: Vec<_> = configured.chain(folders).filter(|index| index.is_file()).collect();
    indexes.sort();
    indexes.dedup();
    if !indexes.is_empty() {
        let receipts = receipts(install);
        indexes.retain(|index| {
            !receipts.contains(&(files::resolve(index), index.metadata().map_or(0, |file| file.len())))
        });
    }
    indexes
}

/// The files that OpenClaw has imported, with their sizes. It leaves an index in place while a missing plugin may
/// still need it, and starts all the same.
fn receipts(install: &Install) -> HashSet<(PathBuf, u64)> {
    let receipts = Database::read(&sqlite::state_database(&install.paths), |database| {
        let mut query = database.prepare("SELECT source_path, source_size_bytes FROM migration_sources")?;
        let rows = query.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get::<_, i64>(1)?)))?.flatten();
        Ok(rows.map(|(path, size)| (files::resolve(Path::new(&path)), size.cast_unsigned())).collect())
    });
    receipts.ok().flatten().unwrap_or_default()
}

fn login_files(install: &Install) -> Vec<PathBuf> {
    if logins::format_of(install) == Format::Json {
        return Vec::new();
    }
    let stores = logins::stores(install);
    let waiting = stores.iter().flatten().filter(|store| store.format == Format::Json && !store.logins.is_empty());
    waiting.map(|store| store.path.clone()).collect()
}

fn would_spend_a_token(install: &Install) -> bool {
    let soon = Timestamp::now() + REFRESHED_WITHIN;
    let stores = logins::stores(install);
    let superseded: Vec<_> = logins::forerunners(install).flatten().flat_map(|store| store.logins).collect();
    let mut credentials = stores.logins().map(|(_, login)| login).chain(&superseded).map(|login| &login.credential);
    credentials.any(|credential| {
        credential.refresh_token().is_some() && credential.expires().is_none_or(|expires| expires < soon)
    })
}
