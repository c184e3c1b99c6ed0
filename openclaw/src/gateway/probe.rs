//! Asking the gateway how it is, within a fixed time and without changing anything.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::client::Client;
use super::{Endpoint, EndpointError, Health, Listener, Owner, Rejection, is_remote, listeners, log, transport};
use crate::Install;
use crate::service::{self, State};

/// How long the gateway gets for the whole conversation.
pub const DEADLINE: Duration = Duration::from_millis(2400);

#[derive(Debug, Clone)]
pub enum Probe {
    Healthy(Health),
    /// It says that it is still starting.
    Starting,
    Rejected(Rejection),
    /// Nothing accepts a connection.
    Down(String),
    /// The connection is accepted, and then nothing comes.
    Silent,
    /// Its process has been stopped by a signal or a debugger.
    Frozen {
        pid: u32,
    },
    /// What answers is not a gateway.
    Foreign(String),
    /// A gateway answers, but it is another user's or at the far end of a tunnel. It got no credentials.
    NotOurs,
    /// TLS could not be set up.
    Untrusted(String),
    Misconfigured(EndpointError),
}

impl Probe {
    /// Whether what answered is known to be a gateway.
    pub fn found_gateway(&self) -> bool {
        matches!(self, Self::Healthy(_) | Self::Rejected(_) | Self::NotOurs)
    }
}

/// The one probe of a run.
pub fn probe(install: &Install) -> Arc<Probe> {
    install.memo(|| ask(install, DEADLINE))
}

pub fn ask(install: &Install, patience: Duration) -> Probe {
    converse(install, Instant::now() + patience).map_or_else(|failure| failure, Probe::Healthy)
}

/// Whether this install's gateway runs on this machine, well or not.
pub fn is_running(install: &Install) -> bool {
    !is_remote(install)
        && listeners(install).iter().any(|listener| match listener.owner(install) {
            Owner::Gateway => true,
            Owner::Unknown => probe(install).found_gateway(),
            Owner::Tunnel | Owner::OtherUser => false,
        })
}

fn converse(install: &Install, deadline: Instant) -> Result<Health, Probe> {
    let endpoint = Endpoint::of(install).map_err(Probe::Misconfigured)?;
    let socket = match transport::connect(&endpoint, deadline) {
        // A hung gateway's queue of connections fills up, and then the next one is left waiting.
        Err(error) if error.kind() == ErrorKind::TimedOut && !is_remote(install) => return Err(Probe::Silent),
        other => other.map_err(|error| Probe::Down(error.to_string()))?,
    };
    let local = if is_remote(install) { Arc::default() } else { listeners(install) };
    let answering = || local.iter().filter(|listener| listener.accepts(&endpoint));
    let stopped =
        |listener: &Listener| listener.process.as_ref().filter(|process| process.is_stopped).map(|process| process.pid);
    if let Some(pid) = answering().find_map(stopped) {
        return Err(Probe::Frozen { pid });
    }
    let client = Client::greet(&endpoint, socket)?;
    if answering().any(|listener| matches!(listener.owner(install), Owner::Tunnel | Owner::OtherUser)) {
        return Err(Probe::NotOurs);
    }
    client.examine(&endpoint.credentials)
}

/// Waits for a gateway that has just been started. If it does not come up, says why.
pub fn await_healthy(install: &Install, patience: Duration) -> Result<(), String> {
    let deadline = Instant::now() + patience;
    let mut restarts_at_first = None;
    loop {
        let now = install.reopen();
        let status = service::status(&now).and_then(Result::ok);
        let keeps_ending = status.as_ref().is_some_and(|status| {
            status.state == State::Failed
                || status.restarts > restarts_at_first.get_or_insert(status.restarts).saturating_add(1)
        });
        let verdict = match ask(&now, DEADLINE * 4) {
            Probe::Healthy(_) | Probe::Rejected(Rejection::NoCredentials | Rejection::Unpaired) => return Ok(()),
            Probe::Rejected(_) => "the gateway is up, but does not accept the configured token or password".to_owned(),
            _ if keeps_ending => "the gateway ended right after it started".to_owned(),
            _ if Instant::now() >= deadline => format!("the gateway was not healthy after {} s", patience.as_secs()),
            _ => {
                std::thread::sleep(Duration::from_millis(300));
                continue;
            }
        };
        return Err(log::last_error(&now)
            .map_or_else(|| verdict.clone(), |error| format!("{verdict}; it said: {}", error.line)));
    }
}
