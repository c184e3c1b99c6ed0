use std::collections::BTreeSet;

use openclaw::Install;
use openclaw::config::Document;
use openclaw::release::Pack;
use openclaw::schema::{Dangling, Referent, Schema};
use repairs::schema::plugins::Absent;
use repairs::schema::{Footing, Planner, Remedy, models, roster, some_of};
use serde_json::{Map, Value};

use super::schema::after_migrations;
use crate::{Check, Finding, Outcome, Severity};

pub const CHECK: Check = Check {
    id: "config/references",
    what: "Every agent, plugin, channel, search provider and model that the config names exists.",
    why: "Depending on the release, the gateway refuses to start, or starts without that part. Many channels and plugins \
          that used to come with OpenClaw are now packages of their own.",
    repair: "Where the release rejects an absent plugin or channel, parks every setting that names it, and says how to \
             install it; `config/schema` offers them back afterwards. Messages are never routed to another agent on a guess.",
    run,
};

fn run(install: &Install) -> Outcome {
    install.config()?;
    if dangling(install).iter().all(|name| !name.is_fatal && is_switched_off(name, install)) {
        return Ok(Vec::new());
    }
    after_migrations(install, |install, config| {
        let schema = Schema::of_install(install);
        let planner = Planner::new(install, &schema);
        let (chosen, installed): (Vec<_>, Vec<_>) =
            dangling(install).into_iter().partition(|name| matches!(name.referent, Referent::Agent | Referent::Model));
        let absent = planner.absent(installed).into_iter().filter(|thing| matters(thing, install, planner.footing));
        let listing = roster::list(chosen.iter().filter(|name| roster::is_unlisted(install, name))).shared();
        let parking = models::park(install, chosen.iter().filter(|name| models::is_standing_by(name))).shared();
        let agents = some_of(install.agents().iter().map(|agent| &agent.id).collect::<BTreeSet<_>>());
        let chosen = chosen.iter().map(|name| {
            let finding = wrong_choice(name, install, planner.footing, &agents).at(config, &name.path);
            let repair = match planner.footing {
                Footing::Firm if roster::is_unlisted(install, name) => &listing,
                Footing::Firm if models::is_standing_by(name) => &parking,
                _ => return finding,
            };
            Finding { hint: None, ..finding }.repair(repair.clone())
        });
        chosen.chain(absent.flat_map(|thing| not_installed(&thing, config, planner.footing))).collect()
    })
}

fn dangling(install: &Install) -> Vec<Dangling> {
    let schema = Schema::of_install(install);
    [schema.dangling(install.settings()), schema.missing_plugin_paths(install)].concat()
}

fn wrong_choice(
    Dangling { path, referent, name, is_fatal }: &Dangling,
    install: &Install,
    footing: Footing,
    agents: &str,
) -> Finding {
    if *referent == Referent::Model {
        let message = format!("{path} names the model {name}, which OpenClaw {} has withdrawn", install.release());
        return Finding::error(message).hint("choose another model, or take this one out");
    }
    // Early releases send such messages to the default agent, but a guess at the release cannot vouch for that.
    let severity = if *is_fatal || footing == Footing::Guess { Severity::Error } else { Severity::Warning };
    Finding::new(severity, format!("{path} names the agent {name:?}, which does not exist"))
        .hint(format!("add that agent, or name one of: {agents}"))
}

fn matters(thing: &Absent, install: &Install, footing: Footing) -> bool {
    let may_be_bundled = footing == Footing::Guess && Pack::all().iter().any(|pack| pack.bundles(&thing.name));
    !may_be_bundled && (thing.is_fatal() || !thing.places.iter().all(|place| is_switched_off(place, install)))
}

fn is_switched_off(place: &Dangling, install: &Install) -> bool {
    place.path.starts_with(&"plugins.deny".into()) || install.setting(&place.path).is_some_and(only_switches_off)
}

/// OpenClaw's own setup writes such entries for plugins that it has not installed.
fn only_switches_off(settings: &Value) -> bool {
    let is_all_off = |map: &Map<_, _>| !map.is_empty() && map.values().all(only_switches_off);
    settings["enabled"] == false || settings.as_object().is_some_and(is_all_off)
}

fn not_installed(thing: &Absent, config: &Document, footing: Footing) -> Vec<Finding> {
    let is_certain = !matches!(footing, Footing::Guess | Footing::Neighbour);
    let severity = if thing.is_fatal() && is_certain { Severity::Error } else { Severity::Warning };
    let way_out = match &thing.official {
        Some(plugin) => Some(format!("install it with `openclaw plugins install {}`", plugin.package)),
        None if thing.is_named_as(Referent::Channel) && Pack::all().iter().any(|pack| pack.bundles(&thing.name)) => {
            Some("this release neither brings nor offers that channel, so it takes another maker's plugin".to_owned())
        }
        None if thing.is_named_as(Referent::PluginPath) => {
            Some("put the plugin back there, or correct the path".to_owned())
        }
        None if thing.is_named_as(Referent::Plugin) || thing.is_named_as(Referent::Channel) => {
            Some("install its plugin with `openclaw plugins install PACKAGE`, or take these settings out".to_owned())
        }
        None => None,
    };
    let next = match &thing.remedy {
        Some(Remedy::Advice(advice)) => Some(advice.clone()),
        Some(Remedy::Repair(_)) if !thing.is_named_as(Referent::SearchProvider) => {
            Some("what is parked is offered back once it is installed".to_owned())
        }
        _ => None,
    };
    let hint = way_out.into_iter().chain(next).collect::<Vec<_>>().join("; ");
    let finding = |Dangling { path, referent, name, .. }: &Dangling| {
        let message = match referent {
            Referent::PluginPath => format!("{path} leads to {name}, which does not exist"),
            Referent::Channel => format!("{path} needs a plugin that is not installed"),
            Referent::HeartbeatTarget => format!("{path} names {name:?}, which is no channel here"),
            Referent::SearchProvider => format!("{path} names {name:?}, which no installed plugin provides"),
            Referent::Plugin | Referent::Agent | Referent::Model => {
                format!("{path} names the plugin {name}, which is not installed")
            }
        };
        let finding = Finding::new(severity, message).at(config, path).hint(&hint);
        Finding { repair: thing.remedy.as_ref().and_then(Remedy::repair), ..finding }
    };
    thing.places.iter().map(finding).collect()
}
