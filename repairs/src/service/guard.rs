//! Running the safe repairs before every start of the gateway.

use std::path::{Path, PathBuf};

use openclaw::Install;
use openclaw::files::{self, MIB, Optional};
use openclaw::service::systemd::time_span;
use openclaw::service::{self, GUARD, Kind, Service};
use service_templates::{GUARD_SECONDS, launchd, schtasks, systemd};

use super::{Edits, reloading};
use crate::{Action, Class, Content, Repair, Replaces};

/// The families that ask the supervisor, the gateway or Docker, none of which a start should wait for.
const SKIPPED: [&str; 4] = ["service", "gateway", "sandbox", "install"];

/// Has `program`, which is this one, run before `service` starts. `None` if it does already.
pub fn guard(install: &Install, service: &Service, program: &Path) -> Result<Option<Repair>, files::Error> {
    let program = program.to_string_lossy();
    let mut words = vec![&*program, "--non-interactive"];
    words.extend(install.paths.profile_arguments());
    words.extend(SKIPPED.into_iter().flat_map(|family| ["--skip", family]));
    let words: Vec<_> = words.into_iter().map(str::to_owned).collect();
    let writes = match service.kind() {
        Kind::Systemd => {
            let text = systemd::guard(&[time_limit(service), words].concat());
            let before = files::read(&drop_in(service), MIB).optional()?;
            let is_new = before.as_deref() != Some(text.as_bytes());
            Vec::from_iter(is_new.then(|| Action::write(drop_in(service), Content::text(text), before)))
        }
        Kind::Launchd => in_front(service, &launchd::guard(&words, GUARD).map(|word| launchd::string(&word))),
        Kind::Schtasks => in_front(service, &[schtasks::guard(&words, GUARD)]),
    };
    Ok(repair(install, service, "Repair the config before every start of the gateway", writes))
}

/// `None` if there is no guard.
pub fn unguard(install: &Install, service: &Service) -> Result<Option<Repair>, files::Error> {
    let writes = match &service.guard {
        Some(place) => Edits::remove(place).writes(),
        None => {
            let before = files::read(&drop_in(service), MIB).optional()?;
            Vec::from_iter(before.map(|bytes| Action::Remove { path: drop_in(service), was: Replaces::Bytes(bytes) }))
        }
    };
    Ok(repair(install, service, "Remove the guard", writes))
}

/// The words that end the guard before the unit's own time limit, at which systemd would fail the start too.
fn time_limit(service: &Service) -> Vec<String> {
    let of_unit = service.setting("Service.TimeoutStartSec").and_then(|limit| time_span(&limit.value));
    let share = of_unit.map(|limit| limit.as_secs().saturating_mul(2) / 3).filter(|seconds| *seconds > 0);
    let seconds = share.unwrap_or(u64::MAX).min(GUARD_SECONDS.into()).to_string();
    let timeout = ["/usr/bin/timeout", "/bin/timeout"].into_iter().find(|path| Path::new(path).is_file());
    timeout.into_iter().flat_map(|timeout| [timeout, "-s", "KILL", &seconds]).map(str::to_owned).collect()
}

fn drop_in(service: &Service) -> PathBuf {
    let folder = match service.handle.scope {
        service::Scope::System if service.file().to_string_lossy().contains("/lib/systemd/") => {
            Path::new("/etc/systemd/system")
        }
        _ => service.file().parent().unwrap_or(Path::new("")),
    };
    folder.join(format!("{}.d/{GUARD}.conf", service.name()))
}

/// Puts `lines` in front of the command, in place of an earlier guard.
fn in_front(service: &Service, lines: &[String]) -> Vec<Action> {
    let Some(start) = &service.start else { return Vec::new() };
    let insert = Edits::insert_before(start, lines);
    match &service.guard {
        Some(place) if place.text().lines().map(str::trim).eq(lines) => Vec::new(),
        Some(place) => [Edits::remove(place), insert].into_iter().collect::<Edits>().writes(),
        None => insert.writes(),
    }
}

fn repair(install: &Install, service: &Service, summary: &str, writes: Vec<Action>) -> Option<Repair> {
    let is_reachable = matches!(service::status(install), Some(Ok(_)));
    (!writes.is_empty()).then(|| Repair::new(Class::Service, summary, reloading(&service.handle, is_reachable, writes)))
}
