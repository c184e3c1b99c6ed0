//! MCP server definitions. The three sources agree on the basics; each adds its own fields through `extra`.

use std::path::Path;

use openclaw::config::KeyPath;
use serde_json::{Map, Value};

use super::change::Change;
use super::fields::Fields;
use super::item::{Item, Kind};
use super::vault::Scope;
use super::{Survey, names};

/// The source's fields that are read here.
const COMMON: &[&str] = &[
    "command",
    "args",
    "env",
    "cwd",
    "workingDirectory",
    "url",
    "headers",
    "type",
    "transport",
    "enabled",
    "disabled",
    "connectionTimeoutMs",
    "requestTimeoutMs",
];

/// A server as its source wrote it.
pub struct Server<'s> {
    /// The item's id, up to the server's name.
    pub id_prefix: &'s str,
    pub name: &'s str,
    pub file: &'s Path,
    pub fields: &'s Value,
    /// Further settings, already in OpenClaw's words.
    pub extra: Map<String, Value>,
    /// The source's fields that `extra` accounts for.
    pub translated: &'s [&'s str],
}

impl Survey<'_> {
    pub(super) fn mcp_server(&mut self, server: Server) -> Item {
        let Server { name, fields, .. } = server;
        let id = format!("{}:{}", server.id_prefix, names::slug(name));
        let item = Item::new(&id, Kind::Config, server.file);
        if let Some(earlier) = self.earlier(format!("{name} {fields}"), &id) {
            return item.skipped(format!("it is the same server as {earlier}"));
        }
        let free_name = self.server_names.claim(name);
        let mut scope = self.vault.scope(&format!("MCP {free_name}"));
        let mut settings = match connection(fields, &mut scope) {
            Ok(settings) => settings,
            Err(reason) => return item.skipped(reason),
        };
        settings.extend(server.extra);
        let mut item = scope.attach(item);

        let path = KeyPath::from("mcp.servers").key(&free_name);
        // A release that ignores one of these would offer the agent tools that the user had shut off.
        let ignored = ["enabled", "toolFilter"]
            .into_iter()
            .find(|key| settings.contains_key(*key) && !self.schema.keys_at(&path).iter().any(|known| known == key));
        if let Some(key) = ignored.filter(|_| self.schema.accepts(&path)) {
            return item.skipped(format!("OpenClaw {} has no place for {}", self.release, path.key(key)));
        }
        if free_name != name {
            item = item.note(format_args!("Renamed, because another server is called {name}."));
        }
        let is_left = |key: &&str| !COMMON.contains(key) && !server.translated.contains(key);
        let left: Vec<_> = fields.entries().map(|(key, _)| key).filter(is_left).collect();
        if !left.is_empty() {
            item =
                item.note(format_args!("OpenClaw has no counterpart of: {}.", left.join(", "))).detail("leftOut", left);
        }
        item.change(Change::setting(path, settings))
    }
}

fn connection(fields: &Value, scope: &mut Scope) -> Result<Map<String, Value>, String> {
    let mut settings = Map::new();
    let mut set = |key: &str, value: Value| _ = settings.insert(key.to_owned(), value);
    if let Some(command) = fields.text(&["command"]) {
        set("command", scope.path(command).into());
        if !fields["args"].elements().is_empty() {
            let is_literal = |value: &Value| value.scalar().is_some_and(|value| !value.contains("${"));
            let given = fields["env"].entries().filter(|(_, value)| is_literal(value)).map(|(name, _)| name.to_owned());
            set("args", scope.arguments(&fields["args"].texts(), given.collect()).into());
        }
        fields.text(&["cwd", "workingDirectory"]).inspect(|folder| set("cwd", scope.path(folder).into()));
    } else {
        let url = fields.text(&["url"]).ok_or("it has neither a command nor a url")?;
        let transport = match &*fields.text(&["transport", "type"]).unwrap_or("http").to_lowercase() {
            "http" | "streamable-http" | "streamable_http" | "streamablehttp" => "streamable-http",
            "sse" => "sse",
            other => return Err(format!("OpenClaw has no {other} transport")),
        };
        let url = scope.address(url).ok_or("its url is not a complete http(s) address; write it out in the source")?;
        set("url", url.into());
        set("transport", transport.into());
    }
    let maps = [("env", scope.environment(&fields["env"])), ("headers", scope.headers(&fields["headers"]))];
    maps.into_iter().filter(|(_, values)| !values.is_empty()).for_each(|(key, values)| set(key, values.into()));
    for key in ["connectionTimeoutMs", "requestTimeoutMs"].into_iter().filter(|key| fields[key].is_number()) {
        set(key, fields[key].clone());
    }
    let enabled = fields["enabled"].scalar().unwrap_or_default().to_lowercase();
    if matches!(&*enabled, "false" | "no" | "off" | "0") || fields["disabled"] == true {
        set("enabled", false.into());
    }
    Ok(settings)
}

/// OpenClaw's two timeouts, from a source that counts in seconds.
pub fn timeouts(connection: &Value, request: &Value) -> Map<String, Value> {
    let in_milliseconds = |(key, seconds): (&str, &Value)| {
        let milliseconds = (seconds.scalar()?.parse::<f64>().ok()? * 1000.0) as u32;
        (milliseconds > 0).then(|| (key.to_owned(), milliseconds.into()))
    };
    [("connectionTimeoutMs", connection), ("requestTimeoutMs", request)]
        .into_iter()
        .filter_map(in_milliseconds)
        .collect()
}

/// OpenClaw takes no empty list, so "include nothing" is spelled "exclude everything".
pub fn tool_filter(include: Option<Vec<String>>, exclude: Vec<String>) -> Option<(String, Value)> {
    let exclude = if include.as_ref().is_some_and(Vec::is_empty) { vec!["*".to_owned()] } else { exclude };
    let lists = [("include", include.unwrap_or_default()), ("exclude", exclude)];
    let filter: Map<_, _> = lists
        .into_iter()
        .filter(|(_, tools)| !tools.is_empty())
        .map(|(key, tools)| (key.to_owned(), tools.into()))
        .collect();
    (!filter.is_empty()).then(|| ("toolFilter".to_owned(), filter.into()))
}
