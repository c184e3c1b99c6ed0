use openclaw::Install;
use openclaw::access::Owner;
use openclaw::service::{Kind, Scope, systemd};

use crate::{Check, Finding, Outcome, Skip};

pub const CHECK: Check = Check {
    id: "service/linger",
    what: "A gateway that is a systemd user service keeps running when its user logs out.",
    why: "Without lingering, systemd stops it at the end of the last session, and does not start it at boot.",
    repair: "Runs `loginctl enable-linger` for this user.",
    run,
};

fn run(install: &Install) -> Outcome {
    let service = super::own(install)?;
    if service.kind() != Kind::Systemd || service.handle.scope != Scope::User {
        return Err(Skip::NotApplicable("the service is not a systemd user unit"));
    }
    if Owner::nearest(service.file()).is_some_and(|owner| owner.uid != Owner::current().uid && !owner.is_root()) {
        return Err(Skip::NotApplicable("the service is another user's"));
    }
    if systemd::lingers().ok_or(Skip::NotApplicable("there is no login manager to ask"))? {
        return Ok(Vec::new());
    }
    let finding = Finding::warning("the gateway stops when you log out, because lingering is off")
        .hint(format!("if the repair is refused: sudo {}", systemd::loginctl("enable-linger")));
    Ok(vec![finding.repair(repairs::service::linger())])
}
