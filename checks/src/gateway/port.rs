use openclaw::gateway::{self, Listener, Owner, Probe};
use openclaw::{Install, access, service};

use crate::{Check, Finding, Outcome, Severity, Skip};

pub const CHECK: Check = Check {
    id: "gateway/port",
    what: "Whatever listens on the gateway's port, on IPv4 or IPv6, is this install's gateway.",
    why: "The gateway cannot start while an orphaned gateway, an SSH tunnel or another program holds its port.",
    repair: "None. It names the process and never ends one.",
    run,
};

/// How much of a command line is shown.
const WORDS_SHOWN: usize = 8;

fn run(install: &Install) -> Outcome {
    if gateway::is_remote(install) {
        return Err(Skip::NotApplicable("the gateway is remote"));
    }
    install.config()?;
    let listeners = gateway::listeners(install);
    let mut findings: Vec<(Option<u32>, Finding)> = Vec::new();
    for listener in listeners.iter() {
        let pid = listener.process.as_ref().map(|process| process.pid);
        if findings.iter().all(|(seen, _)| *seen != pid) {
            findings.extend(judge(install, listener).map(|finding| (pid, finding)));
        }
    }
    Ok(findings.into_iter().map(|(_, finding)| finding).collect())
}

fn judge(install: &Install, listener: &Listener) -> Option<Finding> {
    let status = service::status(install).and_then(Result::ok);
    if status.as_ref().is_some_and(|status| listener.may_belong_to(status, install)) {
        return None;
    }
    let answers_as_gateway = || {
        let probe = gateway::probe(install);
        listener.is_in_the_way() && (probe.found_gateway() || matches!(*probe, Probe::Starting))
    };
    let move_on = "or give the gateway another gateway.port";
    let (what, hint) = match listener.owner(install) {
        Owner::Tunnel => (
            "an SSH tunnel",
            format!("if it leads to your gateway, set gateway.mode to \"remote\"; if not, close it, {move_on}"),
        ),
        Owner::OtherUser => ("another user's process", "give the gateway another gateway.port".to_owned()),
        owner if owner == Owner::Gateway || answers_as_gateway() => {
            // With no service to say otherwise, a gateway that was started by hand is the gateway.
            status?;
            let message = format!(
                "{} is held by an orphan, a gateway that the service did not start: {}",
                listener.address,
                who(listener)
            );
            return Some(
                Finding::warning(message).hint("end that process, and run `clawdoctor --repair` to start the service"),
            );
        }
        _ => ("another program", format!("stop that program, {move_on}")),
    };
    let severity = if listener.is_in_the_way() { Severity::Error } else { Severity::Warning };
    Some(Finding::new(severity, format!("{} is held by {what}: {}", listener.address, who(listener))).hint(hint))
}

fn who(listener: &Listener) -> String {
    let user = listener.uid.map(|uid| format!(", user {}", access::Owner { uid, gid: 0 }.name())).unwrap_or_default();
    let Some(process) = &listener.process else { return format!("a process that only root may see{user}") };
    let mut words = process.command.iter().map(|word| word.trim()).filter(|word| !word.is_empty());
    // Another program's arguments may hold its secrets, which we cannot know by their values.
    let mut shown: Vec<_> = words.by_ref().take_while(|word| !is_credential_flag(word)).take(WORDS_SHOWN).collect();
    shown.extend(words.next().map(|_| "…"));
    let command = if shown.is_empty() { process.name.clone() } else { shown.join(" ") };
    format!("pid {} ({command}){user}", process.pid)
}

fn is_credential_flag(word: &str) -> bool {
    word.split([' ', '=']).any(|part| openclaw::secrets::is_secret_name(part) || part == "--auth")
}
