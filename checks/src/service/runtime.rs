use std::path::Path;

use openclaw::Install;
use openclaw::gateway::{self, log};
use openclaw::service::{self, Exit, Kind, State, Status};

use crate::{Check, Finding, Outcome, Skip};

pub const CHECK: Check = Check {
    id: "service/runtime",
    what: "The installed service is running, is not in a restart loop, and starts at boot. If not, it finds the last real \
           error in the gateway's log.",
    why: "A supervisor gives up, or restarts for ever, in silence. The reason is in a log that few people know where to find.",
    repair: "Starts the service and waits until the gateway is healthy, unless its config is invalid, a file of its command is \
             missing, or its port is taken. Enables a disabled service. Unloads a launchd label whose file is gone.",
    run,
};

fn run(install: &Install) -> Outcome {
    let Some(status) = service::status(install) else { return cached_label(install) };
    let service = super::own(install)?;
    let status = match status {
        Ok(status) => status,
        // A container may have systemctl without running systemd.
        Err(_) if service.kind() == Kind::Systemd && !Path::new("/run/systemd/system").is_dir() => {
            return Err(Skip::NotApplicable("systemd does not run here"));
        }
        Err(why) => {
            let finding = Finding::info(format!("whether {} runs is not known: {why}", service.name()));
            return Ok(vec![finding.hint("log in as its user; `su` and `sudo` do not reach a user's services")]);
        }
    };
    if gateway::is_remote(install) {
        return Err(Skip::NotApplicable("the gateway is remote"));
    }
    let name = service.name();
    let mut findings = Vec::new();
    if !status.is_enabled && service.kind() == Kind::Systemd {
        let finding = Finding::warning(format!("{name} is disabled, so it will not start after a reboot"));
        findings.push(finding.repairable(repairs::service::enable(&service.handle)));
    }
    let trouble = match status.state {
        State::Running if status.is_stale && service.kind() == Kind::Launchd => {
            let finding = Finding::warning(format!("launchd still runs {name} by an earlier version of its file"));
            findings.push(finding.or_restart(install));
            None
        }
        State::Running | State::Changing => None,
        State::Retrying => Some(format!("{name} is in a restart loop")),
        State::NotLoaded => Some(format!("{name} is installed, but its supervisor has not loaded it")),
        State::Stopped | State::Failed => Some(format!("{name} is installed but not running")),
    };
    findings.extend(trouble.into_iter().flat_map(|message| not_running(install, message, &status)));
    Ok(findings.into_iter().map(|finding| finding.in_file(service.file())).collect())
}

/// The state and its cause are two findings, so that the first stays the same from one look to the next.
fn not_running(install: &Install, message: String, status: &Status) -> Vec<Finding> {
    let ending = status.last_exit.map(|exit| match exit {
        Exit::Code(code) => format!("it last exited with status {code}{}", exit_meaning(code)),
        Exit::Signal(9) => "it was last ended by SIGKILL, as when memory runs out".to_owned(),
        Exit::Signal(signal) => format!("it was last ended by signal {signal}"),
    });
    let restarts = (status.restarts > 0).then(|| format!("restarts so far: {}", status.restarts));
    let facts: Vec<_> = ending.into_iter().chain(restarts).collect();
    // Someone may be running the gateway by hand instead, and then nothing is down.
    let finding = if gateway::is_running(install) { Finding::warning(message) } else { Finding::error(message) };
    let finding = Finding { hint: (!facts.is_empty()).then(|| facts.join("; ")), ..finding };
    let ended_badly =
        status.state != State::Stopped || status.last_exit.is_some_and(|exit| matches!(exit, Exit::Code(1..)));
    let cause = ended_badly.then(|| log::last_error(install)).flatten().map(super::logged);
    [finding.or_restart(install)].into_iter().chain(cause).collect()
}

fn exit_meaning(code: i64) -> &'static str {
    match code {
        78 => " (its config or state is not fit to start)",
        126 | 127 | 203 => " (its program could not be run)",
        200 => " (its working folder is missing)",
        216 | 217 => " (its User= or Group= does not exist, or is set in a user unit)",
        _ => "",
    }
}

/// launchd keeps running a job, and restarting it, after its file has been deleted.
fn cached_label(install: &Install) -> Outcome {
    let supervisor = service::supervisor();
    let handle = supervisor.standard(&install.paths);
    let may_be_cached = supervisor.kind() == Kind::Launchd && !handle.file.exists();
    if !may_be_cached || !handle.status().is_ok_and(|status| status.state != State::NotLoaded) {
        return Err(Skip::NotApplicable("no service is installed"));
    }
    let finding = Finding::warning(format!("launchd still has {} loaded, though its file is gone", handle.name))
        .hint("`clawdoctor gateway install` makes a new one");
    Ok(vec![finding.in_file(&handle.file).repair(repairs::service::unload(&handle))])
}
