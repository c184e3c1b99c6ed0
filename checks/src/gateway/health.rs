use std::time::Duration;

use openclaw::Install;
use openclaw::gateway::{self, DEADLINE, Endpoint, Owner, Probe, Process, Rejection, log};
use openclaw::service::{self, State, Status};

use crate::{Check, Finding, Outcome, Skip};

pub const CHECK: Check = Check {
    id: "gateway/health",
    what: "The gateway answers on its WebSocket and accepts the configured token or password. It tells a gateway that is down \
           from one that is starting, hung, or holding another token. Asking pairs no device and changes nothing.",
    why: "A process can be up, and its port open, while no message gets through.",
    repair: "Restarts the service and waits until the gateway is healthy. Never onto a config that is known to be invalid.",
    run,
};

/// For this long after its start, a gateway that does not answer is taken to be loading.
const LOADING: Duration = Duration::from_secs(180);

/// A young process that the supervisor has started this often is not loading, but failing.
const LOOP: u32 = 3;

fn run(install: &Install) -> Outcome {
    let config = install.config()?;
    let place = Endpoint::of(install).map(|endpoint| endpoint.to_string()).unwrap_or_default();
    let is_remote = gateway::is_remote(install);
    let restartable = |finding: Finding| if is_remote { finding } else { finding.or_restart(install) };
    let finding = match &*gateway::probe(install) {
        Probe::Healthy(health) => {
            let version = health.version.map(|version| format!(" ({version})")).unwrap_or_default();
            let complaints = health
                .complaints
                .iter()
                .map(|complaint| Finding::warning(format!("the gateway says that {complaint}")));
            let outdated = install
                .package()
                .zip(health.version)
                .filter(|(package, running)| !is_remote && package.version > *running);
            let outdated = outdated.map(|(package, running)| {
                restartable(Finding::warning(format!(
                    "the gateway that runs is still {running}, and {} is installed",
                    package.version
                )))
            });
            let mut findings: Vec<_> = complaints.chain(outdated).collect();
            if findings.is_empty() {
                findings.push(Finding::info(format!("the gateway at {place} is healthy{version}")));
            }
            return Ok(findings);
        }
        Probe::Starting => starting(),
        Probe::Misconfigured(error) => Finding::error(error.to_string()).at(config, "gateway.remote.url"),
        Probe::Down(why) if is_remote => {
            Finding::error(format!("the remote gateway at {place} is down or out of reach: {why}"))
                .hint("see that it runs, and that the tunnel or VPN to it is up")
        }
        Probe::Down(_) => return down(install, &place),
        Probe::Frozen { pid } if is_gateway_process(install) => restartable(
            Finding::error(format!("the gateway is hung: its process {pid} is frozen by a stop signal"))
                .hint(format!("`kill -CONT {pid}` lets it go on")),
        ),
        Probe::Silent if !is_remote && is_gateway_process(install) && is_loading(install) => starting(),
        Probe::Silent if is_remote || is_gateway_process(install) => restartable(Finding::error(format!(
            "the gateway at {place} is hung: it accepts connections, but gave no answer in {:.1} s",
            DEADLINE.as_secs_f32()
        ))),
        Probe::Silent | Probe::Frozen { .. } => Finding::error(format!(
            "what listens at {place} is hung, or is not a gateway: it accepts connections, but gives no answer"
        )),
        Probe::Foreign(why) => Finding::error(format!("what listens at {place} is not an OpenClaw gateway: {why}"))
            .hint("see that the port, and ws:// or wss://, are the ones that the gateway was started with"),
        Probe::NotOurs => return Err(Skip::NotApplicable("the gateway on this port is not this install's")),
        Probe::Untrusted(why) => Finding::error(format!("TLS to {place} failed, and no credentials were sent: {why}"))
            .hint(match is_remote {
                true => "for a self-signed certificate, put its SHA-256 fingerprint in gateway.remote.tlsFingerprint",
                false => "if gateway.tls has changed since the gateway started, restart it",
            }),
        Probe::Rejected(Rejection::Credentials) => {
            let finding =
                Finding::error(format!("the gateway at {place} is up, but rejects the configured token or password"));
            restartable(finding.hint(match is_remote {
                true => {
                    "gateway.remote.token, or its password, must be the one in gateway.auth on the gateway's machine"
                }
                false => "it was started with another one, and takes that of the config when it restarts",
            }))
        }
        Probe::Rejected(Rejection::NoCredentials) => Finding::info(format!(
            "the gateway at {place} is up, but there is no token or password here to ask it with"
        ))
        .hint("a secret from a file or a program is not fetched; set OPENCLAW_GATEWAY_TOKEN for this run"),
        Probe::Rejected(Rejection::Unpaired) => {
            Finding::info(format!("the gateway at {place} is up, but only tells paired devices how it is"))
        }
        Probe::Rejected(Rejection::RateLimited) => Finding::warning(format!(
            "the gateway at {place} is up, but has locked this machine out after failed logins"
        ))
        .hint("find the client with the old token; the lockout ends after some minutes"),
        Probe::Rejected(Rejection::Other(why)) => {
            Finding::warning(format!("the gateway at {place} is up, but refused to talk: {why}"))
        }
    };
    Ok(vec![finding])
}

fn starting() -> Finding {
    Finding::warning("the gateway is still starting").hint("ask again in a minute")
}

fn down(install: &Install, place: &str) -> Outcome {
    let message = format!("the gateway is not running: nothing listens at {place}");
    let Some(Ok(status)) = service::status(install) else {
        if install.setting("gateway.mode").is_none() {
            return Err(Skip::NotApplicable("no gateway is set up"));
        }
        let finding = Finding::info(message);
        return Ok(vec![match service::of(install) {
            Some(_) => finding,
            None => finding.hint("`openclaw gateway` runs it; `clawdoctor gateway install` makes it a service"),
        }]);
    };
    let is_loading = is_loading(install);
    let finding = match status.state {
        State::Changing => return Ok(vec![starting()]),
        State::Running if is_loading && status.restarts < LOOP => return Ok(vec![starting()]),
        State::Running if is_loading => Finding::error("the gateway is in a restart loop: it ends before it listens"),
        State::Running => {
            Finding::error(format!("the service is running, but nothing listens at {place}")).or_restart(install)
        }
        _ => return Ok(vec![Finding::error(message).hint("`service/runtime` says why, and starts it")]),
    };
    let cause = log::last_error(install).map(crate::service::logged);
    Ok([finding].into_iter().chain(cause).collect())
}

fn is_gateway_process(install: &Install) -> bool {
    let status = service::status(install).and_then(Result::ok);
    gateway::listeners(install).iter().any(|listener| {
        listener.owner(install) == Owner::Gateway
            || status.as_ref().is_some_and(|status| listener.may_belong_to(status, install))
    })
}

fn age(install: &Install) -> Option<Duration> {
    let listening = gateway::listeners(install).iter().find_map(|listener| Some(listener.process.as_ref()?.age));
    listening.or_else(|| Some(Process::at(service::status(install)?.ok()?.pid?)?.age))
}

fn is_loading(install: &Install) -> bool {
    age(install).is_some_and(|age| age < LOADING) && !has_changed_since_start(install)
}

/// Then the process runs by what the definition said before, perhaps on another port.
fn has_changed_since_start(install: &Install) -> bool {
    let is_stale = matches!(service::status(install), Some(Ok(Status { is_stale: true, .. })));
    let changed = || {
        service::of(install)?
            .sources
            .iter()
            .filter_map(|source| source.path.metadata().ok()?.modified().ok()?.elapsed().ok())
            .min()
    };
    // A process's age is only known to the second.
    is_stale || changed().zip(age(install)).is_some_and(|(changed, age)| changed + Duration::from_secs(2) < age)
}
