//! Hermes's MCP servers: its timeouts, TLS settings, OAuth and tool policy.

use std::path::Path;

use openclaw::process;
use serde_json::{Map, Value, json};

use crate::import::Survey;
use crate::import::fields::Fields;
use crate::import::mcp::{self, Server};

/// The tools through which OpenClaw offers a server's resources and prompts, by the Hermes switch for them.
const UTILITIES: [(&str, [&str; 2]); 2] =
    [("resources", ["resources_list", "resources_read"]), ("prompts", ["prompts_list", "prompts_get"])];

pub fn add(survey: &mut Survey, config: &Value, file: &Path) {
    for (name, fields) in config["mcp_servers"].entries().chain(config["mcp"]["servers"].entries()) {
        let mut translated = vec!["timeout", "connect_timeout", "tools"];
        let mut extra = mcp::timeouts(&fields["connect_timeout"], &fields["timeout"]);
        let mut notes = Vec::from_iter(tool_policy(&fields["tools"], &mut extra));
        for (theirs, ours) in
            [("ssl_verify", "sslVerify"), ("supports_parallel_tool_calls", "supportsParallelToolCalls")]
        {
            if fields[theirs].is_boolean() {
                extra.insert(ours.to_owned(), fields[theirs].clone());
                translated.push(theirs);
            }
        }
        if let [certificate, key] = &[fields["client_cert"].texts(), fields["client_key"].texts()].concat()[..] {
            extra.extend([("clientCert".to_owned(), json!(certificate)), ("clientKey".to_owned(), json!(key))]);
            translated.extend(["client_cert", "client_key"]);
        }
        if fields["auth"] == "oauth" {
            extra.insert("auth".to_owned(), "oauth".into());
            extra.extend(fields["oauth"].text(&["scope"]).map(|scope| ("oauth".to_owned(), json!({ "scope": scope }))));
            translated.push("auth");
            translated.extend(fields["oauth"].entries().all(|(key, _)| key == "scope").then_some("oauth"));
            notes.push(format!("Sign in with `openclaw mcp login {}`.", process::quote(name)));
        }
        let item = survey.mcp_server(Server {
            id_prefix: "config:mcp-server",
            name,
            file,
            fields,
            extra,
            translated: &translated,
        });
        survey.add(notes.into_iter().fold(item, |item, note| item.note(note)));
    }
}

/// Never allows more than Hermes did. Says so where it has to allow less.
fn tool_policy(tools: &Value, extra: &mut Map<String, Value>) -> Option<String> {
    let utilities = |on| {
        UTILITIES
            .iter()
            .filter(move |(switch, _)| (tools[switch] != false) == on)
            .flat_map(|(_, names)| names.map(String::from))
    };
    let is_included = !tools["include"].is_null();
    let listed = tools[if is_included { "include" } else { "exclude" }].texts();
    let (foreign, mut names): (Vec<_>, Vec<_>) = listed.into_iter().partition(|pattern| pattern.contains(['?', '[']));
    names.extend(utilities(is_included));
    extra.extend(if is_included { mcp::tool_filter(Some(names), Vec::new()) } else { mcp::tool_filter(None, names) });
    if foreign.is_empty() {
        return None;
    }
    let outcome =
        if is_included { "those tools are left out" } else { "the server is switched off until you rewrite them" };
    extra.extend((!is_included).then(|| ("enabled".to_owned(), false.into())));
    Some(format!("OpenClaw's tool filters take only `*`, not {}: {outcome}.", foreign.join(", ")))
}
