//! The variables that OpenClaw sees, and `${NAME}` references to them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use serde_json::Value;

use crate::config::KeyPath;
use crate::dotenv;
use crate::paths::Paths;
use crate::service::Service;

/// Where a variable's value comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    Process,
    File {
        path: PathBuf,
        line: usize,
    },
    /// The config's own `env` section.
    Config,
}

#[derive(Debug, Clone)]
pub struct Variable {
    pub value: String,
    pub origin: Origin,
}

/// The process's variables, then the `.env` files, then the config's `env` section: the first to set a name wins.
///
/// The `.env` of the current folder is left out, since the gateway does not run where we do.
#[derive(Debug, Clone, Default)]
pub struct Env(BTreeMap<String, Variable>);

impl Env {
    pub fn load(paths: &Paths, config: &Value) -> Self {
        let mut env = Self::default();
        for (name, value) in std::env::vars_os() {
            env.offer(&name.to_string_lossy(), &value.to_string_lossy(), Origin::Process);
        }
        for path in Self::files(paths) {
            // `config/env-refs` reports a file that cannot be read.
            for found in dotenv::read(&path).unwrap_or_default().into_iter().rev() {
                env.offer(&found.name, &found.value, Origin::File { path: path.clone(), line: found.line });
            }
        }
        for (name, value) in [&config["env"], &config["env"]["vars"]].into_iter().filter_map(Value::as_object).flatten()
        {
            if let Some(value) = value.as_str().filter(|value| references(value).next().is_none()) {
                env.offer(name, value, Origin::Config);
            }
        }
        env
    }

    /// Adds the variables that `config` refers to and that only the gateway's service sets.
    pub fn with_service(mut self, service: Option<&Service>, config: &Value) -> Self {
        let Some(service) = service else { return self };
        let names = KeyPath::strings(config).into_iter().flat_map(|(_, text)| references(text));
        for variable in names.filter_map(|name| service.variable(name)) {
            let origin =
                Origin::File { path: variable.place.file().to_owned(), line: variable.place.location().line() };
            self.offer(&variable.name, &variable.value, origin);
        }
        self
    }

    /// The files that OpenClaw takes variables from, strongest first.
    pub fn files(paths: &Paths) -> Vec<PathBuf> {
        let fallback = (!paths.state_overridden && paths.profile.is_none())
            .then(|| paths.home.join(".config/openclaw/gateway.env"));
        [paths.dotenv()].into_iter().chain(fallback).collect()
    }

    fn offer(&mut self, name: &str, value: &str, origin: Origin) {
        self.0.entry(name.to_owned()).or_insert_with(|| Variable { value: value.to_owned(), origin });
    }

    /// A variable's value. To OpenClaw an empty one is unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.variable(name).map(|variable| variable.value.as_str())
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.0.get(name).filter(|variable| !variable.value.is_empty())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Variable)> {
        self.0.iter().map(|(name, variable)| (name.as_str(), variable))
    }

    /// `text` with its references filled in. One that is unset stays as written.
    pub fn expand(&self, text: &str) -> String {
        let (mut expanded, mut done) = (String::new(), 0);
        for Reference { name, span, escaped } in scan(text) {
            let written = &text[span.clone()];
            expanded += &text[done..span.start];
            expanded += if escaped { &written[1..] } else { self.get(name).unwrap_or(written) };
            done = span.end;
        }
        expanded + &text[done..]
    }

    /// [`Env::expand`] for every string in `value`.
    pub fn expand_all(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.expand(text).into(),
            Value::Array(items) => items.iter().map(|item| self.expand_all(item)).collect(),
            Value::Object(map) => map.iter().map(|(key, item)| (key.clone(), self.expand_all(item))).collect(),
            other => other.clone(),
        }
    }
}

/// The variables that `text` refers to.
pub fn references(text: &str) -> impl Iterator<Item = &str> {
    scan(text).filter(|reference| !reference.escaped).map(|reference| reference.name)
}

/// Whether OpenClaw expands `${name}`. It takes capitals only.
pub fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_name_char)
}

fn is_name_char(c: char) -> bool {
    matches!(c, 'A'..='Z' | '0'..='9' | '_')
}

struct Reference<'a> {
    name: &'a str,
    span: Range<usize>,
    /// `$${NAME}` stands for the literal text `${NAME}`.
    escaped: bool,
}

fn scan(text: &str) -> impl Iterator<Item = Reference<'_>> {
    text.match_indices("${").filter_map(|(at, _)| {
        let rest = &text[at + 2..];
        let name = &rest[..rest.find(|c| !is_name_char(c))?];
        let escaped = text[..at].ends_with('$');
        let span = at - usize::from(escaped)..at + name.len() + 3;
        (is_name(name) && rest[name.len()..].starts_with('}')).then_some(Reference { name, span, escaped })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_only_what_openclaw_expands() {
        let mut env = Env::default();
        env.offer("HOST", "box", Origin::Config);
        env.offer("EMPTY", "", Origin::Config);
        assert_eq!(
            env.expand("${HOST}:$${HOST} ${host} $HOST ${EMPTY} ${} ${HOST"),
            "box:${HOST} ${host} $HOST ${EMPTY} ${} ${HOST"
        );
    }
}
