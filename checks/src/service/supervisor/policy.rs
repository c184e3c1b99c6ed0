//! Faults in when the supervisor starts, restarts and stops the gateway.

use std::ops::RangeInclusive;
use std::time::Duration;

use openclaw::Install;
use openclaw::release::Version;
use openclaw::service::schtasks::Task;
use openclaw::service::systemd::time_span;
use openclaw::service::{Kind, Service};
use repairs::service::{Edits, edit_task, release};
use repairs::{Class, Repair};

use super::Fault;
use crate::{Finding, Severity};

const NETWORK: &str = "network-online.target";

/// Below this, five failures come within systemd's ten seconds and it gives up. Above it, an outage drags on.
const RESTART_DELAYS: RangeInclusive<Duration> = Duration::from_secs(2)..=Duration::from_secs(60);

/// From this release on, the gateway restarts itself by exiting with status 0.
const RESTARTS_BY_EXIT: Version = Version::new(2026, 2, 17);

/// From this release on, the installer turns off the scheduler's limits.
const UNLIMITED_TASKS: Version = Version::new(2026, 5, 26);

pub fn faults(install: &Install, service: &Service) -> Vec<Fault> {
    match service.kind() {
        Kind::Systemd => network(service).into_iter().chain(restarts(install, service)).collect(),
        Kind::Launchd => launchd(service),
        Kind::Schtasks => Vec::new(),
    }
}

fn network(service: &Service) -> Option<Fault> {
    let has = |keys: &[&str]| {
        let mut settings = service.settings.iter().filter(|setting| keys.contains(&setting.key.as_str()));
        settings.any(|setting| setting.value.split_whitespace().any(|unit| unit == NETWORK))
    };
    let demands = [("After", has(&["Unit.After"])), ("Wants", has(&["Unit.Wants", "Unit.Requires"]))];
    let lines: Vec<_> =
        demands.iter().filter(|(_, is_met)| !is_met).map(|(key, _)| format!("{key}={NETWORK}")).collect();
    let message = format!("the unit lacks {}, so the gateway may start before the network is up", lines.join(" and "));
    (!lines.is_empty())
        .then(|| Fault::new(Finding::warning(message), Edits::add_lines(service, "Unit", &lines.join("\n"))))
}

fn restarts(install: &Install, service: &Service) -> Vec<Fault> {
    let value = |key| service.setting(key).map(|setting| setting.value.as_str());
    let fault = |key, finding: Finding, wanted: Option<&str>| {
        let finding = finding.on(service.setting(key).map(|setting| setting.place.location()));
        Fault::new(finding, wanted.and_then(|wanted| Edits::set_directive(service, key, wanted)))
    };
    // systemd allows no restarts of a one-shot unit, such as one that starts a container.
    if value("Service.Type") == Some("oneshot") {
        return Vec::new();
    }
    let mut faults = Vec::new();
    match value("Service.Restart") {
        Some("always") => {}
        Some("on-failure") if install.release() < RESTARTS_BY_EXIT => {}
        Some("on-failure") => {
            let finding =
                Finding::info("with Restart=on-failure, the gateway stays down when it exits to restart itself");
            faults.push(fault(
                "Service.Restart",
                finding.hint("Restart=always brings it back after a change of config"),
                None,
            ));
        }
        _ => faults.push(fault(
            "Service.Restart",
            Finding::warning("the unit does not restart the gateway when it ends"),
            Some("always"),
        )),
    }
    if !value("Service.RestartSec").and_then(time_span).is_some_and(|delay| RESTART_DELAYS.contains(&delay)) {
        let finding = Finding::warning("the unit's restart delay is not between 2 s and a minute")
            .hint("OpenClaw uses RestartSec=5");
        faults.push(fault("Service.RestartSec", finding, Some("5")));
    }
    let wanted = service_templates::systemd::policy("KillMode", release(install)).filter(|mode| *mode != "process");
    if let (Some(mode @ ("process" | "none")), Some(_)) = (value("Service.KillMode"), wanted) {
        let finding = Finding::warning(format!(
            "with KillMode={mode}, a stop can leave a gateway process behind that holds the port"
        ));
        faults.push(fault("Service.KillMode", finding, wanted));
    }
    faults
}

fn launchd(service: &Service) -> Vec<Fault> {
    let demands = [("RunAtLoad", "start the gateway at login"), ("KeepAlive", "restart the gateway when it ends")];
    let fault = |(key, duty): (&str, &str)| {
        let setting = service.setting(key);
        // A dictionary states the user's own conditions for keeping it alive.
        setting.is_none_or(|setting| setting.value == "false").then(|| {
            let finding = Finding::warning(format!("{key} is not true, so launchd does not {duty}"));
            Fault::new(
                finding.on(setting.map(|setting| setting.place.location())),
                Edits::set_key(service, key, "<true/>"),
            )
        })
    };
    demands.into_iter().filter_map(fault).collect()
}

/// The task's own settings are in the scheduler, not in the script.
pub fn task_findings(install: &Install, service: &Service) -> Vec<Finding> {
    const WANTED: [(&str, &str, &str); 3] = [
        ("ExecutionTimeLimit", "PT0S", "the scheduler ends the gateway when its time limit is up"),
        ("DisallowStartIfOnBatteries", "false", "the task does not start on battery power"),
        ("StopIfGoingOnBatteries", "false", "the task stops when the machine goes on battery power"),
    ];
    let Some(task) = Task::export(service.name()) else { return Vec::new() };
    let is_wrong = |name: &str, wanted: &str| {
        task.setting(&format!("Settings.{name}")).is_none_or(|setting| setting.value != wanted)
    };
    let wrong: Vec<_> = WANTED.into_iter().filter(|(name, wanted, _)| is_wrong(name, wanted)).collect();
    let edits: Edits =
        wrong.iter().filter_map(|(name, wanted, _)| Edits::set_task_setting(&task, name, wanted)).collect();
    let actions = edit_task(install, service.name(), &task, &edits);
    let repair = Repair::new(Class::Service, "Lift the scheduler's limits on the gateway", actions).shared();
    let severity = if install.release() >= UNLIMITED_TASKS { Severity::Warning } else { Severity::Info };
    let limits = wrong.iter().map(|(.., message)| Finding::new(severity, *message).repair(repair.clone()));
    let is_triggered = ["Triggers.LogonTrigger", "Triggers.BootTrigger"].iter().any(|key| task.setting(key).is_some());
    let untriggered = (!is_triggered).then(|| {
        Finding::warning("the task starts neither at logon nor at boot").hint("add a logon trigger in Task Scheduler")
    });
    limits.chain(untriggered).collect()
}
