//! Faults in what the service runs.

use openclaw::package::Package;
use openclaw::service::{Scope, Service, Word};
use openclaw::{Install, gateway};
use repairs::service::Edits;
use repairs::{Class, Repair};

use super::{Fault, Fix};
use crate::Finding;

pub fn faults(install: &Install, service: &Service) -> Vec<Fault> {
    let missing =
        service.needs.iter().filter(|(path, _)| path.try_exists().is_ok_and(|exists| !exists)).map(|(path, place)| {
            let finding = Finding::error(format!("the service needs {}, which does not exist", path.display()));
            Fault::new(finding.hint("restore it, or take this line out").at_place(place), None)
        });
    [subcommand(service), entry(install, service), port(install, service)]
        .into_iter()
        .flatten()
        .chain(missing)
        .collect()
}

fn subcommand(service: &Service) -> Option<Fault> {
    let finding = match service.entry() {
        _ if service.command.is_empty() => Finding::error("the service has no command"),
        Some(entry) if service.command.iter().all(|word| word.is_known && word.value != "gateway") => {
            Finding::error("the service runs OpenClaw without its `gateway` command").at_place(&entry.place)
        }
        _ => return None,
    };
    Some(Fault { finding, fix: Fix::Replace })
}

fn entry(install: &Install, service: &Service) -> Option<Fault> {
    let word = service.entry().filter(|word| word.is_known)?;
    let is_there = service.path_of(word).is_some_and(|path| path.try_exists().unwrap_or(true));
    let (finding, package) = if is_there {
        let (old, new) = (Package::run_by(service)?, Package::on_path()?);
        // A checkout is run on purpose, and a system service may not be able to read what is on our PATH.
        if old.version >= new.version || old.is_checkout() || service.handle.scope == Scope::System {
            return None;
        }
        (
            Finding::warning(format!(
                "the service still runs OpenClaw {}, and {} is installed",
                old.version, new.version
            )),
            Some(new),
        )
    } else {
        (
            Finding::error(format!("the service's entry script {} does not exist", word.value)),
            install.package().cloned(),
        )
    };
    let script = package
        .map(|package| if service.runtime().is_some() { package.entry() } else { package.root.join("openclaw.mjs") });
    let finding = finding.at_place(&word.place);
    Some(match script.filter(|script| script.is_file()) {
        Some(script) => Fault::new(
            finding.hint(format!("use {}", script.display())),
            Edits::set_word(word, &script.to_string_lossy()),
        ),
        None => Fault::new(
            finding.hint("install OpenClaw again, with `npm install -g openclaw`, and run `clawdoctor --repair`"),
            None,
        ),
    })
}

fn port(install: &Install, service: &Service) -> Option<Fault> {
    let (config, theirs) = (install.config().ok()?, service.port()?);
    let written = install.setting("gateway.port").and_then(|port| u16::try_from(port.as_u64()?).ok());
    if theirs == gateway::configured_port(install) || Some(theirs) == written || gateway::is_remote(install) {
        return None;
    }
    let (option, variable) = (service.option("--port"), service.product_variable("GATEWAY_PORT"));
    let place = option.map(|(word, _)| &word.place).or(variable.map(|variable| &variable.place))?;
    let Some(ours) = written else {
        // The service's port is the only one that anybody chose, and clients may know it.
        let mut draft = openclaw::config::Draft::new(config);
        draft.set(&"gateway.port".into(), theirs);
        let finding = Finding::warning(format!(
            "the service uses port {theirs}, but the config does not say so, and `openclaw` commands look elsewhere"
        ));
        let repair = config
            .get("gateway.port")
            .is_none()
            .then(|| Repair::edit(Class::Service, format!("Set gateway.port to {theirs}"), &draft));
        return Some(Fault::new(finding.at_place(place).repairable(repair), None));
    };
    let ours = ours.to_string();
    let in_variable = variable.map(|variable| Edits::set_variable(variable, &ours));
    let in_option = |(word, value): (&Word, &str)| {
        let follows_variable = variable.is_some_and(|variable| word.place.text().contains(&variable.name));
        Edits::set_word(word, &word.value.replace(value, &ours)).or(follows_variable.then(Edits::default))
    };
    let edits =
        option.map_or(Some(Edits::default()), in_option).map(|edit| [edit].into_iter().chain(in_variable).collect());
    let finding = Finding::warning(format!("the service uses port {theirs}, but the config says {ours}"));
    Some(Fault::new(finding.at_place(place), edits))
}
