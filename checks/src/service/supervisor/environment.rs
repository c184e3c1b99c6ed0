//! Faults in the service's variables.

use std::path::Path;

use openclaw::service::{Kind, Service, Variable};
use openclaw::{Install, env, files};
use repairs::service::{Edits, search_path};

use super::Fault;
use crate::Finding;

pub fn faults(install: &Install, service: &Service) -> Vec<Fault> {
    let credentials = [("token", "GATEWAY_TOKEN"), ("password", "GATEWAY_PASSWORD")];
    let stale = credentials.into_iter().flat_map(|(key, name)| stale_credential(install, service, key, name));
    path(install, service).into_iter().chain(stale).collect()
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
fn stale_credential(install: &Install, service: &Service, key: &str, name: &str) -> Vec<Fault> {
    let path = format!("gateway.auth.{key}");
    // Where the config only refers to a variable, the service may well be the one place that has it.
    let written = install.config().ok().and_then(|config| config.get(path.as_str())?.as_str());
    let Some(current) =
        written.map(str::trim).filter(|text| !text.is_empty() && env::references(text).next().is_none())
    else {
        return Vec::new();
    };
    let mut faults = Vec::new();
    if let Some((word, _)) =
        service.option(&format!("--{key}")).filter(|(word, value)| word.is_known && *value != current)
    {
        let flag = service.command.iter().rfind(|flag| flag.value == format!("--{key}"));
        let edit = word.syntax.map(|_| flag.into_iter().chain([word]).map(|word| Edits::remove(&word.place)).collect());
        let finding = Finding::error(format!(
            "the service's --{key} is not {path}, and wins over it: clients that follow the config are refused"
        ));
        faults.push(Fault::new(finding.at_place(&word.place), edit));
    }
    // `auth/gateway-token` looks after the files that OpenClaw reads by itself.
    let is_dotenv = |variable: &Variable| {
        env::Env::files(&install.paths).iter().any(|file| files::resolve(file) == files::resolve(variable.place.file()))
    };
    if let Some(stale) =
        service.product_variable(name).filter(|variable| variable.value.trim() != current && !is_dotenv(variable))
    {
        let all =
            service.variables.iter().filter(|variable| variable.name == stale.name && variable.value.trim() != current);
        let edit = all.filter(|variable| !is_dotenv(variable)).map(|variable| Edits::remove(&variable.place)).collect();
        let finding = Finding::warning(format!("{} in the service is not {path} in the config", stale.name)).hint(
            "the config wins at the gateway, so tools that it starts with this variable may be refused; take it out",
        );
        faults.push(Fault::new(finding.at_place(&stale.place), Some(edit)));
    }
    faults
}
