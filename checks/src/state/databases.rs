use std::collections::HashMap;
use std::path::Path;

use openclaw::process::quote;
use openclaw::sqlite::{self, Cause, Database, Role, Sidecar, StoreError};
use openclaw::{Install, logins, parallel};

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "state/databases",
    what: "Each SQLite database opens, has no stray `-wal`, and is not newer than the release. `--deep` reads every page.",
    why: "They hold the sessions, logins and cron jobs. The gateway refuses a damaged database, or one that a newer release has upgraded.",
    repair: "None: a database is never replaced or emptied. Reading it writes nothing and does not hold up a running gateway.",
    run,
};

fn run(install: &Install) -> Outcome {
    Ok(problems(install))
}

pub(super) fn problems(install: &Install) -> Vec<Finding> {
    // Reading the logins has already parsed every schema, which is the slow part of opening a database.
    let stores = logins::stores(install);
    let unreadable: HashMap<_, _> =
        stores.iter().filter_map(Result::err).map(|error| (error.path.as_path(), error)).collect();
    let databases = sqlite::databases(install);
    let findings = parallel::map(&databases, |(role, path)| {
        examine(install, *role, path).or_else(|| unreadable.get(path.as_path()).map(|error| unusable(error)))
    });
    findings.into_iter().flatten().collect()
}

fn examine(install: &Install, role: Role, path: &Path) -> Option<Finding> {
    if let Some(finding) = stray_log(path) {
        return Some(finding);
    }
    let read = |database: &Database| {
        let schema = database.schema_version()?;
        if install.options.deep {
            database.check_integrity()?;
        }
        Ok(schema)
    };
    match Database::read(path, read) {
        Ok(schema) => too_new(install, role, schema?).map(|finding| finding.in_file(path)),
        Err(error) => Some(unusable(&error)),
    }
}

/// A `-wal` beside its database is normal, even when nothing runs. Without it, SQLite discards the log unread.
fn stray_log(database: &Path) -> Option<Finding> {
    let is_filled = |path: &Path| path.metadata().is_ok_and(|file| file.len() > 0);
    let log = Sidecar::Wal.of(&openclaw::files::resolve(database));
    (!is_filled(database) && is_filled(&log)).then(|| {
        Finding::error("a write-ahead log is here, but its database is missing or empty").in_file(log).hint(format!(
            "before the gateway starts, put {} back beside it; it would start empty and drop the log",
            quote(database)
        ))
    })
}

fn too_new(install: &Install, role: Role, schema: u32) -> Option<Finding> {
    let release = install.release();
    let (knows, source) = (role.supported_schema(install), install.target().source);
    match knows {
        // The target is only a guess, and the database shows it to be a wrong one.
        _ if source == openclaw::release::Source::Inferred && release < sqlite::SESSIONS_SINCE => None,
        Some(supported) if schema > supported => Some(
            Finding::error(format!("a newer release has upgraded this database to schema {schema}; {release} opens up to {supported}"))
                .hint("install that newer release again, or restore a backup from before the upgrade; do not delete the database"),
        ),
        None if release < sqlite::CRON_SINCE => Some(
            Finding::warning(format!("a newer release wrote this database, and {release} does not see what is in it"))
                .hint("install that newer release again to get these logins, jobs and sessions back"),
        ),
        _ => None,
    }
}

fn unusable(StoreError { path, cause }: &StoreError) -> Finding {
    let message = format!("the database {cause}");
    let finding = match &**cause {
        Cause::Busy => Finding::info(message).hint("run again in a moment"),
        cause if cause.is_damage() => Finding::error(message).hint(
            "stop the gateway and copy the file with its -wal and -shm to a safe place; \
             then restore a backup, or salvage the copy with sqlite3's `.recover`",
        ),
        _ => Finding::error(message)
            .hint("see that it and its -wal and -shm are files that belong to the gateway's user"),
    };
    finding.in_file(path)
}
