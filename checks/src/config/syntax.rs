use std::io::ErrorKind;
use std::sync::Arc;

use openclaw::Install;
use openclaw::access::{Access, Owner};
use openclaw::config::{Document, Error, Problem, Source};
use openclaw::files::{self, Cause};
use openclaw::process::quote;
use repairs::backups::{self, Backup};
use repairs::syntax::{self, Mending};
use repairs::{Class, Repair};

use super::includes;
use crate::{Check, Finding, Outcome, Severity};

pub const CHECK: Check = Check {
    id: "config/syntax",
    what: "The config and the files it includes can be read, are JSON5, and have not been cut off or overwritten.",
    why: "The gateway does not start on a file that it cannot parse, and it silently drops the single backslashes of a Windows path.",
    repair: "Mends what has only one reading, such as a missing comma, curly quotes or a Markdown fence. Otherwise it offers \
             the newest backup that parses (an aggressive repair), and keeps the broken file beside it.",
    run,
};

fn run(install: &Install) -> Outcome {
    Ok(match install.config() {
        Ok(config) => {
            let with_escapes = config.sources().filter(|source| source.text.contains('\\'));
            let misread =
                with_escapes.filter_map(|source| Some(slips(source, syntax::mend(source)?, Severity::Warning)));
            misread.flatten().chain(includes::refused(install, config)).chain(lost(install, config)).collect()
        }
        Err(error) => match error.location.as_ref().filter(|_| error.is_malformed()) {
            Some(at) => match syntax::mend(&at.source) {
                Some(mending) => slips(&at.source, mending, Severity::Error),
                None => vec![beyond_mending(install, error, &at.source)],
            },
            None => vec![
                Finding::error(error.to_string())
                    .in_file(&error.file)
                    .on(error.location.clone())
                    .hint(next_step(error)),
            ],
        },
    })
}

fn slips(source: &Source, Mending { slips, action }: Mending, severity: Severity) -> Vec<Finding> {
    let repair =
        Repair::new(Class::Recommended, format!("Mend the syntax of {}", source.path.display()), [action]).shared();
    let finding = |(slip, at): (syntax::Slip, _)| {
        Finding::new(severity, slip.to_string()).in_file(&source.path).on(at).repair(repair.clone())
    };
    slips.into_iter().map(finding).collect()
}

fn beyond_mending(install: &Install, error: &Error, source: &Arc<Source>) -> Finding {
    let finding = Finding::error(error.to_string()).on(error.location.clone());
    match backups::of(&install.paths, &source.path).next() {
        Some(backup) => finding
            .hint("correct it by hand, or see what the backup would change with --dry-run --repair --force")
            .repair(backup.restore(source)),
        None => finding.hint("correct it by hand; there is no backup that parses"),
    }
}

/// A config that is gone, or that a stub has replaced, while a backup still has the gateway's settings.
fn lost(install: &Install, config: &Document) -> Option<Finding> {
    let (main, has_mode) = (config.main(), |value: &serde_json::Value| value["gateway"]["mode"].is_string());
    if has_mode(config.value()) || !main.path.with_file_name("").is_dir() {
        return None;
    }
    let size = config.value().to_string().len();
    let is_fuller =
        |backup: &Backup| !config.exists() || (has_mode(&backup.value) && backup.value.to_string().len() > 2 * size);
    let finding = match (backups::of(&install.paths, &main.path).find(is_fuller), config.exists()) {
        (Some(backup), true) => Finding::warning("the config has lost most of its settings, among them gateway.mode")
            .repair(backup.restore(main)),
        (Some(backup), false) => {
            Finding::error("the config is missing, but there is a backup").repair(backup.restore(main))
        }
        (None, false) => Finding::info("there is no config yet").hint("`openclaw onboard` writes one"),
        (None, true) => return None,
    };
    Some(finding.in_file(&main.path))
}

fn next_step(error: &Error) -> String {
    let file = quote(&error.file);
    match &error.problem {
        Problem::Unreadable(cause) if cause.is(ErrorKind::PermissionDenied) => {
            let us = Owner::current();
            match Access::at(&error.file) {
                Some(access) if access.owner.uid == us.uid => format!("nothing was changed; run: chmod 600 {file}"),
                _ => format!(
                    "nothing was changed; run as its owner, or take it over: sudo chown {}:{} {file}",
                    us.uid, us.gid
                ),
            }
        }
        Problem::Unreadable(cause) if cause.is(ErrorKind::NotFound) => {
            "restore the file, or correct the link or `$include` that names it".into()
        }
        Problem::Unreadable(files::Error { cause: Cause::Directory, .. }) => {
            "move it aside; Docker makes a directory when the file that a mount names is missing on the host".into()
        }
        Problem::IncludeCycle(_) | Problem::IncludeDepth | Problem::IncludeValue | Problem::IncludeSiblings => {
            "correct this `$include`".into()
        }
        _ => "nothing was changed; move it aside and restore a backup".into(),
    }
}
