//! Rules about agents, their sandboxes and their sessions.

use std::collections::HashSet;

use serde_json::Value;

use super::{PlacedRule, Site};
use crate::agents::normalize_id;
use crate::schema::local_rules::{NOT_A_TIME, is_active_hour};
use crate::schema::text::{matches, milliseconds};

pub const RULES: &[PlacedRule] = &[
    PlacedRule {
        name: "agent-ids-differ",
        places: &["agents.entries"],
        holds: |site| {
            site.value.as_object().is_none_or(|entries| {
                entries.keys().map(|id| normalize_id(id)).collect::<HashSet<_>>().len() == entries.len()
            })
        },
        complaint: "holds two keys that are one agent id, since case does not count; rename one",
    },
    PlacedRule {
        name: "active-hours-without-interval",
        places: &["@heartbeat.activeHours.start", "@heartbeat.activeHours.end"],
        holds: |site| site.text(|time| is_active_hour(site.key(), time)),
        complaint: NOT_A_TIME,
    },
    PlacedRule {
        name: "decision-model-has-provider",
        places: &["@decisionModel"],
        holds: |site| site.text(|model| model.trim().is_empty() || has_provider(model)),
        complaint: "must be \"provider/model\", or empty",
    },
    PlacedRule {
        name: "picker-needs-exact-model",
        places: &["@models.*"],
        holds: |site| site.value.get("pickerRuntimes").is_none() || is_exact_model(site.key()),
        complaint: "has pickerRuntimes, so its key must be an exact \"provider/model\"",
    },
    PlacedRule {
        name: "picker-names-runtimes",
        places: &["@models.*.pickerRuntimes.*"],
        holds: |site| site.text(|id| !matches!(id.trim(), "auto" | "default")),
        complaint: "must name a runtime, not \"auto\" or \"default\"",
    },
    PlacedRule {
        name: "code-mode-needs-exact-model",
        places: &["@models.*"],
        holds: |site| site.value.get("codeMode").is_none() || is_exact_model(site.key()),
        complaint: "has codeMode, so its key must be an exact \"provider/model\"",
    },
    PlacedRule {
        name: "browser-has-own-network",
        places: &["@sandbox.browser.network"],
        holds: |site| {
            site.text(|network| !network.trim().to_lowercase().starts_with("container:"))
                || site.above(2)["docker"]["dangerouslyAllowContainerNamespaceJoin"] == true
        },
        complaint: "may not join another container's network; use a network of its own",
    },
    PlacedRule {
        name: "sandbox-env-is-portable",
        places: &["@sandbox.docker.env.*"],
        holds: |site| is_portable_variable(site) || !reaches_a_container(site),
        complaint: "must have a name of letters, digits and underscores, and a value on one line",
    },
    PlacedRule {
        name: "retention-is-positive",
        places: &[
            "session.maintenance.pruneAfter",
            "session.maintenance.preserveRecent",
            "session.maintenance.resetArchiveRetention",
            "session.maintenance.archiveDashboardAfter",
        ],
        holds: |site| match site.value.as_f64() {
            Some(days) => days > 0.0 || (days == 0.0 && site.key() == "archiveDashboardAfter"),
            None => site.text(|duration| milliseconds(duration) != Some(0.0)),
        },
        complaint: "must be longer than zero, such as \"30d\"",
    },
    PlacedRule {
        name: "broadcast-group-names-channel",
        places: &["broadcast.*"],
        holds: |site| !site.value.is_object() || names_channel(site.key()),
        complaint: "has options, so its key must be \"channel:peer\"",
    },
    PlacedRule {
        name: "broadcast-group-is-small",
        places: &["broadcast.*"],
        holds: |site| site.value.as_array().is_none_or(|agents| agents.len() <= 16 || !names_channel(site.key())),
        complaint: "may list at most 16 agents",
    },
    PlacedRule {
        name: "broadcast-spells-ids-exactly",
        places: &["broadcast.*.*", "broadcast.*.agents.*"],
        holds: |site| site.text(|name| !is_loosely_spelled(site.config, name)),
        complaint: "must be spelled exactly as the agent's id is",
    },
    PlacedRule {
        name: "sizes-are-not-negative",
        places: &["session.maintenance.maxDiskBytes", "session.maintenance.highWaterBytes"],
        holds: |site| site.value.as_f64().is_none_or(|bytes| bytes >= 0.0),
        complaint: "may not be negative",
    },
];

fn has_provider(model: &str) -> bool {
    model.trim().split_once('/').is_some_and(|(provider, name)| !provider.is_empty() && !name.is_empty())
}

fn is_exact_model(model: &str) -> bool {
    has_provider(model) && !model.contains('*')
}

/// Whether `name` means a listed agent, but only once case and punctuation are evened out.
fn is_loosely_spelled(config: &Value, name: &str) -> bool {
    let keyed =
        config["agents"]["entries"].as_object().into_iter().flat_map(|entries| entries.keys().map(String::as_str));
    let listed = config["agents"]["list"].as_array().into_iter().flatten().filter_map(|agent| agent["id"].as_str());
    let (mut ids, meant) = (keyed.chain(listed), normalize_id(name));
    name != meant && ids.clone().all(|id| id != name) && ids.any(|id| normalize_id(id) == meant)
}

fn names_channel(peer: &str) -> bool {
    matches(r"^[A-Za-z][\w-]*:.+$", peer)
}

fn is_portable_variable(site: &Site) -> bool {
    site.key().starts_with(|c: char| !c.is_ascii_digit())
        && site.key().chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && site.text(|value| !value.contains(['\r', '\n', '\0']))
}

/// Whether some agent hands this variable of a sandbox to Docker or Podman.
fn reaches_a_container(site: &Site) -> bool {
    let agents = &site.config["agents"];
    let defaults = &agents["defaults"]["sandbox"];
    let uses = |sandbox: &Value, own: bool| {
        let setting = |key: &str| {
            [sandbox, defaults]
                .into_iter()
                .filter_map(|at| at[key].as_str())
                .map(str::trim)
                .find(|text| !text.is_empty())
        };
        let overrides = setting("scope") != Some("shared") && sandbox["docker"]["env"].get(site.key()).is_some();
        matches!(setting("backend"), None | Some("docker" | "podman")) && overrides == own
    };
    if !site.path.starts_with(&"agents.defaults".into()) {
        return uses(site.above(3), true);
    }
    let roster = site.path.children(agents.get("entries").unwrap_or(&agents["list"]));
    roster.iter().any(|(_, agent)| uses(&agent["sandbox"], false)) || (roster.is_empty() && uses(&Value::Null, false))
}
