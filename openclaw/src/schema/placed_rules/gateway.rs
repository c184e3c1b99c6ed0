//! Rules about the ways into the gateway, and its secrets.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::PlacedRule;
use crate::schema::addresses;
use crate::schema::local_rules::is_set;
use crate::schema::text::{Format, is_exec_secret_id, matches};

pub const RULES: &[PlacedRule] = &[
    PlacedRule {
        name: "default-role-is-defined",
        places: &["gateway.roles.default"],
        holds: |site| {
            site.text(|role| {
                site.above(1)["definitions"]
                    .as_object()
                    .is_none_or(|roles| roles.keys().any(|name| name.trim() == role.trim()))
            })
        },
        complaint: "must name one of the keys of definitions",
    },
    PlacedRule {
        name: "role-names-agents",
        places: &["gateway.roles.definitions.*.agents.*"],
        holds: |site| site.text(|id| matches("^[A-Za-z0-9][\\w-]{0,63}$", id.trim())),
        complaint: "must be an agent's id; for all agents, write \"*\" in place of the list",
    },
    PlacedRule {
        name: "portal-domain-is-bare",
        places: &["gateway.portals.ingress.domain"],
        holds: |site| site.text(addresses::is_domain),
        complaint: "must be a bare domain, such as \"portals.example.com\"",
    },
    PlacedRule {
        name: "portal-has-own-domain",
        places: &["gateway.portals.ingress.domain"],
        holds: |site| site.text(|domain| !origins(site.config).any(|origin| addresses::is_within(origin, domain))),
        complaint: "may not cover gateway.publicOrigin or an allowed origin of the Control UI; use a separate domain",
    },
    PlacedRule {
        name: "portal-has-own-port",
        places: &["gateway.portals.ingress.port"],
        holds: |site| {
            site.value.as_f64() != site.config["gateway"]["port"].as_f64().or(Some(crate::gateway::DEFAULT_PORT.into()))
        },
        complaint: "must differ from the gateway's port",
    },
    PlacedRule {
        name: "public-origin-is-bare",
        places: &["gateway.publicOrigin"],
        holds: |site| site.text(|url| addresses::is_origin(url) && addresses::is_https_or_local(url)),
        complaint: "must be an https:// origin without a path; http:// is for localhost only",
    },
    PlacedRule {
        name: "tls-paths-are-not-blank",
        places: &["gateway.tls.certPath", "gateway.tls.keyPath"],
        holds: |site| site.text(|path| !path.trim().is_empty()),
        complaint: "may not be blank; name a file, or leave it out",
    },
    PlacedRule {
        name: "edge-headers-are-usable",
        places: &["gateway.remote.edgeAuth"],
        holds: |site| site.value.as_object().is_none_or(are_edge_headers),
        complaint: "must hold at least one HTTP header, each once, and none that the connection itself sets, such as Host",
    },
    PlacedRule {
        name: "persistent-hook-has-session",
        places: &["hooks.mappings.*.sessionMode"],
        holds: |site| {
            let mapping = site.above(1);
            site.value != "persistent"
                || mapping["action"] == "wake"
                || [&mapping["sessionKey"], &mapping["transform"], &site.config["hooks"]["defaultSessionKey"]]
                    .into_iter()
                    .any(is_set)
        },
        complaint: "is \"persistent\", which needs a sessionKey, a transform or hooks.defaultSessionKey",
    },
    PlacedRule {
        name: "egress-hosts-are-exact",
        places: &["secrets.egressProxy.allowedHosts.*", "secrets.egressProxy.bypassHosts.*"],
        holds: |site| site.text(addresses::is_exact_host),
        complaint: "must be one host, without a scheme, port, path or wildcard",
    },
    PlacedRule {
        name: "secret-command-is-plain",
        places: &["secrets.providers.*.command"],
        holds: |site| site.text(|command| Format::Executable.fits(command)),
        complaint: "may not hold shell characters; put arguments in args",
    },
    PlacedRule {
        name: "exec-secret-id-is-plain",
        places: &[
            "@memory.search.remote.apiKey.id",
            "@memorySearch.remote.apiKey.id",
            "@sandbox.ssh.*.id",
            "@tts.providers.*.apiKey.id",
            "cron.webhookToken.id",
            "gateway.auth.*.id",
            "gateway.remote.*.id",
            "gateway.remote.edgeAuth.*.id",
            "memory.search.remote.apiKey.id",
            "messages.tts.providers.*.apiKey.id",
            "models.providers.*.apiKey.id",
            "models.providers.*.headers.*.id",
            "models.providers.*.request.*.*.id",
            "models.providers.*.request.proxy.tls.*.id",
            "skills.entries.*.apiKey.id",
            "talk.providers.*.apiKey.id",
            "talk.realtime.providers.*.apiKey.id",
            "tts.providers.*.apiKey.id",
        ],
        holds: |site| site.above(1)["source"] != "exec" || site.text(is_exec_secret_id),
        complaint: "must be a name such as \"vault/openai/key\", without spaces, \".\" or \"..\" as a part",
    },
];

fn origins(config: &Value) -> impl Iterator<Item = &str> {
    let allowed = config["gateway"]["controlUi"]["allowedOrigins"].as_array().into_iter().flatten();
    allowed.chain([&config["gateway"]["publicOrigin"]]).filter_map(Value::as_str)
}

fn are_edge_headers(headers: &Map<String, Value>) -> bool {
    const TAKEN: &str = "^(host|connection|upgrade|content-length|sec-websocket-(key|version|protocol|extensions))$";
    let names: HashSet<_> = headers.keys().map(|name| name.to_ascii_lowercase()).collect();
    !names.is_empty()
        && names.len() == headers.len()
        && names.iter().all(|name| matches(r"^[\w!#$%&'*+.^`|~-]+$", name) && !matches(TAKEN, name))
}
