//! Rules about channels, MCP servers, browsers, the model catalog and cloud workers.

use serde_json::Value;

use super::PlacedRule;
use crate::schema::addresses;
use crate::schema::local_rules::is_set;
use crate::schema::text::{Format, is_exec_secret_id, matches, milliseconds};

pub const RULES: &[PlacedRule] = &[
    PlacedRule {
        name: "acp-bindings-are-top-level",
        places: &["channels.*"],
        holds: |site| !holds_acp_binding(site.value),
        complaint: "holds a bindings.acp; move it to the top-level bindings list",
    },
    PlacedRule {
        name: "requester-oauth-is-remote",
        places: &["mcp.servers.*.oauth.identity", "nodeHost.mcp.servers.*.oauth.identity"],
        holds: |site| {
            let server = site.above(2);
            site.value != "per-requester"
                || (server["auth"] == "oauth"
                    && is_set(&server["url"])
                    && server["transport"] != "stdio"
                    && server.get("command").is_none()
                    && !is_set(&server["oauth"]["authProfileId"]))
        },
        complaint: "is \"per-requester\", which needs auth: \"oauth\" and a url, and no command or authProfileId",
    },
    PlacedRule {
        name: "client-metadata-is-a-document",
        places: &["mcp.servers.*.oauth.clientMetadataUrl", "nodeHost.mcp.servers.*.oauth.clientMetadataUrl"],
        holds: |site| site.text(addresses::is_https_document),
        complaint: "must be an https:// URL with a path",
    },
    PlacedRule {
        name: "node-server-names-are-trimmed",
        places: &["nodeHost.mcp.servers.*"],
        holds: |site| is_trimmed(site.key()),
        complaint: "must have a name without spaces around it",
    },
    PlacedRule {
        name: "app-origin-is-bare",
        places: &["mcp.apps.sandboxOrigin"],
        holds: |site| site.text(addresses::is_origin),
        complaint: "must be an http:// or https:// origin, without a path, query or login",
    },
    PlacedRule {
        name: "catalog-is-https",
        places: &["models.catalogRefresh.url"],
        holds: |site| site.text(addresses::is_https_or_local),
        complaint: "must be an https:// URL; http:// is for localhost only",
    },
    PlacedRule {
        name: "extension-has-no-url",
        places: &["browser.profiles.*.cdpUrl"],
        holds: |site| site.above(1)["driver"] != "extension" || site.value == "",
        complaint: "cannot stand beside driver: \"extension\"; keep one of the two",
    },
    PlacedRule {
        name: "worker-secrets-are-references",
        places: &["cloudWorkers.profiles.*.settings"],
        holds: |site| refers_to_its_secrets(site.value),
        complaint: "must give each token, password or key as a reference: { source, provider, id }",
    },
    PlacedRule {
        name: "worker-idles-a-minute",
        places: &["cloudWorkers.profiles.*.suspendAfter"],
        holds: |site| {
            site.text(|duration| {
                duration.ends_with(char::is_alphabetic)
                    && milliseconds(duration).is_some_and(|length| length >= 60_000.0)
            })
        },
        complaint: "must be a duration of a minute or more, with its unit, such as \"45m\"",
    },
    PlacedRule {
        name: "worker-names-are-trimmed",
        places: &["cloudWorkers.profiles.*", "cloudWorkers.projectProfiles.*"],
        holds: |site| is_trimmed(site.value.as_str().unwrap_or(site.key())),
        complaint: "must name a profile without spaces around it",
    },
    PlacedRule {
        name: "projects-are-repositories",
        places: &["cloudWorkers.projectProfiles.*"],
        holds: |site| addresses::is_repository(site.key()),
        complaint: "must have a key such as \"host/owner/repo\", in lower case and without .git",
    },
];

fn is_trimmed(name: &str) -> bool {
    !name.is_empty() && name.trim() == name
}

fn holds_acp_binding(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_acp_binding),
        Value::Object(map) => value["bindings"]["acp"].is_object() || map.values().any(holds_acp_binding),
        _ => false,
    }
}

fn refers_to_its_secrets(settings: &Value) -> bool {
    match settings {
        Value::Array(items) => items.iter().all(refers_to_its_secrets),
        Value::Object(map) => map.iter().all(|(key, value)| {
            if names_a_secret(&key.to_lowercase()) { is_secret_reference(value) } else { refers_to_its_secrets(value) }
        }),
        _ => true,
    }
}

/// OpenClaw's own test, which is narrower than the one by which we mask.
fn names_a_secret(key: &str) -> bool {
    const SECRET: &str = "token$|password|secret|(api|encrypt|private).?key|serviceaccount$";
    const HARMLESS: &str =
        "((max(output|input|completion)?|context|total)tokens|token(count|limit|budget)|passwordfile)$";
    key == "keyref"
        || [key, key.trim_end_matches("ref")].iter().any(|key| matches(SECRET, key) && !matches(HARMLESS, key))
}

fn is_secret_reference(value: &Value) -> bool {
    let [source, provider, id] = ["source", "provider", "id"].map(|key| value[key].as_str().unwrap_or_default());
    value.as_object().is_some_and(|map| map.len() == 3)
        && matches("^[a-z][a-z0-9_-]{0,63}$", provider)
        && match source {
            "env" | "store" => matches("^[A-Z][A-Z0-9_]{0,127}$", id),
            "file" => Format::SecretPointer.fits(id),
            "exec" => is_exec_secret_id(id),
            _ => false,
        }
}
