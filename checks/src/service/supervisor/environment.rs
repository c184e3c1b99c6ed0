//! Faults in the service's variables.

use std::path::Path;

use openclaw::env::Env;
use openclaw::gateway::auth;
use openclaw::service::{Kind, Service, Variable};
use openclaw::{Install, files};
use repairs::service::{Edits, search_path};

use super::Fault;
use crate::Finding;

pub fn faults(install: &Install, service: &Service) -> Vec<Fault> {
    let stale = [auth::Kind::Token, auth::Kind::Password].map(|kind| stale_secret(install, service, kind));
    path(install, service).into_iter().chain(stale.into_iter().flatten()).collect()
}

fn path(install: &Install, service: &Service) -> Option<Fault> {
    // A script or a container sets up its own, and a task has the user's.
    if service.kind() == Kind::Schtasks || service.entry().is_none() {
        return None;
    }
    let Some(variable) = service.variable("PATH") else { return unset_path(install, service) };
    // Some systems keep their programs elsewhere, so it is a shell that counts, not a folder's name.
    let lacking = ["/usr/local/bin", "/usr/bin", "/bin"]
        .into_iter()
        .filter(|folder| variable.value.split(':').all(|has| has != *folder));
    let completed = [variable.value.as_str()].into_iter().chain(lacking).collect::<Vec<_>>().join(":");
    if service.which("sh").is_some() || completed == variable.value {
        return None;
    }
    let literal = if variable.value.contains("$PATH") { " ($PATH is not expanded there)" } else { "" };
    let finding = Finding::warning(format!(
        "the service's PATH lacks the system's folders{literal}, so agents cannot run commands"
    ));
    Some(Fault::new(finding.at_place(&variable.place), Some(Edits::set_variable(variable, &completed))))
}

fn unset_path(install: &Install, service: &Service) -> Option<Fault> {
    let program = service.path_of(service.command.first()?);
    let folder = program.as_deref().filter(|program| program.is_file()).and_then(Path::parent);
    if folder.is_none_or(|folder| std::env::split_paths(service.search_path()).any(|default| default == folder)) {
        return None;
    }
    let edit = Edits::add_variable(service, "PATH", &search_path(install, service.kind(), folder));
    Some(Fault::new(
        Finding::warning("the service sets no PATH, so skills do not find the Node and npm that it runs on"),
        edit,
    ))
}

/// A token or password in the service that is not the one in the config.
fn stale_secret(install: &Install, service: &Service, kind: auth::Kind) -> Vec<Fault> {
    // Where the config only refers to a variable, the service may well be the one place that has it.
    let Some(current) = kind.in_config(install) else { return Vec::new() };
    let faults = [stale_option(service, kind, &current), stale_variable(install, service, kind, &current)];
    faults.into_iter().flatten().collect()
}

fn stale_option(service: &Service, kind: auth::Kind, current: &str) -> Option<Fault> {
    let name = format!("--{kind}");
    let (word, _) = service.option(&name).filter(|(word, value)| word.is_known && *value != current)?;
    let flag = service.command.iter().rfind(|flag| flag.value == name);
    let edit = word.syntax.map(|_| flag.into_iter().chain([word]).map(|word| Edits::remove(&word.place)).collect());
    let finding = Finding::error(format!(
        "the service's {name} is not {}, and wins over it: clients that follow the config are refused",
        kind.setting()
    ));
    Some(Fault::new(finding.at_place(&word.place), edit))
}

fn stale_variable(install: &Install, service: &Service, kind: auth::Kind, current: &str) -> Option<Fault> {
    // `auth/gateway-token` looks after the files that OpenClaw reads by itself.
    let dotenvs: Vec<_> = Env::files(&install.paths).iter().map(|file| files::resolve(file)).collect();
    let is_stale = |variable: &&Variable| {
        variable.value.trim() != current && !dotenvs.contains(&files::resolve(variable.place.file()))
    };
    let stale = service.product_variable(kind.variable().trim_start_matches("OPENCLAW_")).filter(is_stale)?;
    let all = service.variables.iter().filter(|variable| variable.name == stale.name).filter(is_stale);
    let edit = all.map(|variable| Edits::remove(&variable.place)).collect();
    let finding = Finding::warning(format!("{} in the service is not {} in the config", stale.name, kind.setting()))
        .hint("the config wins at the gateway, so tools that it starts with this variable may be refused; take it out");
    Some(Fault::new(finding.at_place(&stale.place), Some(edit)))
}
