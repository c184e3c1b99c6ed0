mod command;
mod environment;
mod policy;

use openclaw::Install;
use openclaw::service::{Flaw, Kind, Service};
use repairs::service::{Edits, Fresh, is_customised};

use crate::{Check, Finding, Outcome, Skip};

pub const CHECK: Check = Check {
    id: "service/supervisor",
    what: "The systemd unit, launchd agent or scheduled task is right for this install: it waits for the network, restarts the \
           gateway, names an entry script that exists, has a usable PATH, and agrees with the config on the port and the token.",
    why: "A definition is written once and then forgotten, while upgrades move files and the config changes.",
    repair: "Changes only the words at fault, in the file or drop-in where they count, and keeps every other line. With --force, \
             a definition that has faults is replaced by a fresh one; the secrets that the gateway needs are carried over.",
    run,
};

/// Something wrong with a definition, and the edit that puts it right.
struct Fault {
    finding: Finding,
    fix: Fix,
}

enum Fix {
    Edit(Edits),
    /// Only a new definition will do.
    Replace,
    /// The finding says what to do, or has a repair of its own.
    None,
}

impl Fault {
    fn new(finding: Finding, edit: Option<Edits>) -> Self {
        Self { finding, fix: edit.map_or(Fix::None, Fix::Edit) }
    }
}

fn run(install: &Install) -> Outcome {
    let service = super::own(install)?;
    let faults = match &service.flaw {
        Some(Flaw::Unreadable(why)) => return Err(Skip::failed(why)),
        Some(Flaw::Malformed(why)) => {
            vec![Fault { finding: Finding::error(format!("the service cannot be loaded: {why}")), fix: Fix::Replace }]
        }
        None => [command::faults, environment::faults, policy::faults]
            .iter()
            .flat_map(|faults| faults(install, &service))
            .collect(),
    };
    let mut findings = with_repairs(install, &service, faults);
    if service.kind() == Kind::Schtasks {
        findings.extend(policy::task_findings(install, &service));
    }
    Ok(findings)
}

fn with_repairs(install: &Install, service: &Service, mut faults: Vec<Fault>) -> Vec<Finding> {
    for Fault { finding, .. } in &mut faults {
        finding.file.get_or_insert_with(|| service.file().to_owned());
    }
    let is_forced = install.options.force && is_customised(service);
    let wants_replacing = |fault: &Fault| match fault.fix {
        Fix::Replace => true,
        Fix::Edit(_) => is_forced && fault.finding.file.as_deref() == Some(service.file()),
        Fix::None => false,
    };
    let fresh = faults.iter().any(wants_replacing).then(|| Fresh::plan(install, None));
    let replacement = fresh.as_ref().and_then(|fresh| Some(fresh.as_ref().ok()?.write(install).shared()));
    let is_replaced = |fault: &Fault| replacement.is_some() && wants_replacing(fault);

    let edits = faults.iter().filter(|fault| !is_replaced(fault));
    let edits: Edits =
        edits.filter_map(|fault| if let Fix::Edit(edit) = &fault.fix { Some(edit.clone()) } else { None }).collect();
    let correction = edits
        .repair(install, format!("Correct the lines at fault in {}", service.name()))
        .map(|repair| repair.shared());
    let finish = |fault: Fault| match (&fault.fix, &fresh) {
        _ if is_replaced(&fault) => fault.finding.repairable(replacement.clone()),
        (Fix::Replace, Some(Err(obstacle))) => fault.finding.hint(format!("it cannot be replaced: {obstacle}")),
        (Fix::Edit(_), _) if !service.handle.is_ours_to_change() => {
            fault.finding.hint("run `sudo -E clawdoctor --repair --only service`")
        }
        (Fix::Edit(_), _) => fault.finding.repairable(correction.clone()),
        _ => fault.finding,
    };
    faults.into_iter().map(finish).collect()
}
