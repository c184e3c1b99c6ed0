use openclaw::Install;
use openclaw::process::quote;
use openclaw::service::{self, Kind, Scope, Service, State, Verb};

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "service/extra",
    what: "No second service runs a gateway. Services named after the product are always looked at; --deep reads every \
           service of the user and of the system. One that runs a named profile is not extra.",
    why: "Two gateways on one state folder fight over the port, the lock and the chat logins, and one of them restarts for ever.",
    repair: "None, since only you know which to keep. The hint has the commands that remove it.",
    run,
};

fn run(install: &Install) -> Outcome {
    let own = service::of(install);
    let services = super::all(install)?;
    let others = services.iter().filter(|service| own.as_ref().is_none_or(|own| own.file() != service.file()));
    Ok(others.filter_map(|other| judge(install, other, own.as_deref())).collect())
}

fn judge(install: &Install, other: &Service, own: Option<&Service>) -> Option<Finding> {
    let (name, handle) = (other.name(), &other.handle);
    let finding = match (other.serves(&install.paths), own) {
        (true, Some(own)) if !other.is_legacy() => {
            let is_dormant = handle
                .status()
                .is_ok_and(|status| !status.is_enabled && matches!(status.state, State::Stopped | State::NotLoaded));
            let scope = if handle.scope == Scope::System { "the system service " } else { "" };
            let message = format!("{scope}{name} runs the same gateway as {}", own.name());
            if is_dormant {
                Finding::info(format!("{message}, but is switched off"))
            } else {
                Finding::warning(message)
            }
        }
        (true, _) => return None,
        (false, _) if !other.is_legacy() && (other.profile().is_some() || is_default_service(other, install)) => {
            return None;
        }
        (false, _) if handle.scope == Scope::System && !install.options.deep => return None,
        (false, _) => Finding::info(format!("{name} runs another gateway on this machine")),
    };
    let remove = match other.kind() {
        Kind::Schtasks => service::schtasks::unregister(name).to_string(),
        _ => format!("{}rm {}", if handle.is_ours_to_change() { "" } else { "sudo " }, quote(other.file())),
    };
    Some(
        finding
            .in_file(other.file())
            .hint(format!("if it is not wanted: {} && {remove}", handle.advice(&[Verb::Disable, Verb::Stop]))),
    )
}

/// Seen from a named profile, the default profile's service is as much in order as any other's.
fn is_default_service(other: &Service, install: &Install) -> bool {
    let default = openclaw::paths::Paths::in_home(&install.paths.user_home);
    other.handle.scope == Scope::User && other.name() == other.handle.supervisor.standard(&default).name
}
