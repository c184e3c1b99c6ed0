//! MCP servers, under the names that Hermes has for their settings.

use serde_json::{Map, Value};

use super::keys::Lifter;
use super::profile::Profile;
use crate::export::ledger::Kind;
use crate::export::source::Source;

/// OpenClaw's name, then Hermes's.
const FIELDS: [(&str, &str); 16] = [
    ("enabled", "enabled"),
    ("command", "command"),
    ("args", "args"),
    ("env", "env"),
    ("url", "url"),
    ("headers", "headers"),
    ("auth", "auth"),
    ("cwd", "cwd"),
    ("sslVerify", "ssl_verify"),
    ("clientCert", "client_cert"),
    ("supportsParallelToolCalls", "supports_parallel_tool_calls"),
    ("toolFilter", "tools"),
    ("tools", "tools"),
    ("sampling", "sampling"),
    ("timeout", "timeout"),
    ("connectTimeout", "connect_timeout"),
];
const MILLISECONDS: [(&str, &str); 2] = [("requestTimeoutMs", "timeout"), ("connectionTimeoutMs", "connect_timeout")];

pub fn carry(source: &Source, profile: &mut Profile) {
    for (name, server) in source.mcp_servers() {
        let mut lifter = Lifter { source, profile, owner: format!("mcp {name}") };
        let mut entry: Map<String, Value> = FIELDS
            .iter()
            .filter_map(|(ours, theirs)| Some(((*theirs).to_owned(), lifter.lift(ours, server.get(ours)?))))
            .collect();
        entry.extend(
            MILLISECONDS.iter().filter_map(|(ours, theirs)| {
                Some(((*theirs).to_owned(), server[ours].as_u64()?.div_ceil(1000).into()))
            }),
        );
        entry.extend(server.get("clientKey").map(|file| ("client_key".to_owned(), file.clone())));
        // Left unsaid, the transport is SSE in OpenClaw and streamable HTTP in Hermes.
        if server.get("url").is_some()
            && server["transport"].as_str().or(server["type"].as_str()).is_none_or(|transport| transport == "sse")
        {
            entry.insert("transport".into(), "sse".into());
        }
        let remarks = [
            ("cwd", "Hermes starts it in its own folder, whatever `cwd` says"),
            ("auth", "sign in anew with: hermes mcp login"),
        ];
        let status = profile.set_entry("mcp_servers", name, entry.into());
        let remarks = remarks.iter().filter(|(key, _)| server.get(key).is_some()).map(|(_, remark)| remark);
        profile.ledger.add(Kind::McpServer, name, status).to("config.yaml").because_of(remarks);
    }
}
