//! What the gateway will ask of its clients, worked out as it does at start.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

use openclaw::env::{self, Env, Origin};
use openclaw::{Install, dotenv, service};
use serde_json::Value;

/// Values from OpenClaw's own examples, and what a careless script writes.
const PUBLISHED: [&str; 7] = [
    "change-me-to-a-long-random-token",
    "change-me-to-a-strong-password",
    "change-me-now",
    "replace-with-long-random-token",
    "__OPENCLAW_REDACTED__",
    "undefined",
    "null",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Token,
    Password,
}

#[derive(Debug)]
pub enum Auth {
    Secret(Kind, Secret),
    TrustedProxy,
    /// `mode: "none"`.
    Off,
}

#[derive(Debug)]
pub enum Secret {
    Missing,
    /// The config refers to this variable, and nothing sets it.
    Unset(String),
    /// A file or a program supplies it. Checks run no programs.
    External,
    Set(Held),
}

/// A secret's value in one of the places that can supply it.
pub struct Held {
    pub value: String,
    pub place: Place,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    /// Written out in the config.
    Config,
    /// The config's `env` section.
    ConfigEnv,
    Service(PathBuf),
    Dotenv(PathBuf),
    Shell,
}

impl Kind {
    pub fn setting(self) -> String {
        format!("gateway.auth.{self}")
    }

    pub fn variable(self) -> &'static str {
        match self {
            Self::Token => "OPENCLAW_GATEWAY_TOKEN",
            Self::Password => "OPENCLAW_GATEWAY_PASSWORD",
        }
    }

    fn secret(self, install: &Install) -> Secret {
        let named = |name: &str| {
            sources(install, name).into_iter().next().map_or_else(|| Secret::Unset(name.to_owned()), Secret::Set)
        };
        let written = install.config().ok().and_then(|config| config.get(self.setting().as_str()));
        // An option on the service's command line comes before everything.
        if let Some(service) = service::of(install)
            && let Some((_, value)) = service.option(&format!("--{self}"))
        {
            return Secret::Set(Held { value: value.to_owned(), place: Place::Service(service.file().to_owned()) });
        }
        match written {
            Some(Value::Object(reference)) => {
                match (reference.get("source"), reference.get("id").and_then(Value::as_str)) {
                    (Some(source), Some(name)) if source == "env" => named(name),
                    _ => Secret::External,
                }
            }
            Some(Value::String(text)) if !text.trim().is_empty() => match env::references(text).next() {
                Some(name) if *text == format!("${{{name}}}") => named(name),
                Some(_) => Secret::External,
                None => Secret::Set(Held { value: text.trim().to_owned(), place: Place::Config }),
            },
            _ => match named(self.variable()) {
                Secret::Unset(_) => Secret::Missing,
                set => set,
            },
        }
    }

    /// Why this value could be guessed, if it could.
    pub fn weakness(self, value: &str) -> Option<String> {
        let (length, shortest) = (value.chars().count(), if self == Self::Token { 24 } else { 12 });
        if is_published(value) {
            Some("a placeholder that anyone can look up".to_owned())
        } else if length < shortest {
            Some(format!("shorter than {shortest} characters"))
        } else {
            (value.chars().collect::<HashSet<_>>().len() < 5).then(|| "a few characters repeated".to_owned())
        }
    }
}

pub fn is_published(value: &str) -> bool {
    PUBLISHED.contains(&value)
}

impl Auth {
    pub fn of(install: &Install) -> Self {
        let with = |kind: Kind| Self::Secret(kind, kind.secret(install));
        match install.settings()["gateway"]["auth"]["mode"].as_str() {
            Some("none") => Self::Off,
            Some("trusted-proxy") => Self::TrustedProxy,
            Some("password") => with(Kind::Password),
            Some(_) => with(Kind::Token),
            None if matches!(Kind::Password.secret(install), Secret::Missing) => with(Kind::Token),
            None => with(Kind::Password),
        }
    }
}

/// Every place that sets a variable, the one that the gateway takes first.
pub fn sources(install: &Install, name: &str) -> Vec<Held> {
    let held = |value: &str, place| Held { value: value.trim().to_owned(), place };
    let service = service::of(install);
    let in_service = service.as_ref().and_then(|service| service.variable(name));
    let in_service =
        in_service.map(|variable| held(&variable.value, Place::Service(variable.place.source.path.clone())));
    let loaded = |origin, place| {
        install.env().variable(name).filter(|found| found.origin == origin).map(|found| held(&found.value, place))
    };
    let in_files = Env::files(&install.paths).into_iter().filter_map(|file| {
        let last = dotenv::read(&file).ok()?.into_iter().rfind(|assignment| assignment.name == name)?;
        Some(held(&last.value, Place::Dotenv(file)))
    });
    let mut all: Vec<_> =
        in_service.into_iter().chain(in_files).chain(loaded(Origin::Config, Place::ConfigEnv)).collect();
    // A service does not see this shell; a gateway started by hand takes it before any file.
    let position = if service.is_some() { all.len() } else { 0 };
    all.splice(position..position, loaded(Origin::Process, Place::Shell));
    all.retain(|held| !held.value.is_empty());
    all
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Config => f.write_str("the config"),
            Self::ConfigEnv => f.write_str("the config's `env` section"),
            Self::Service(file) => write!(f, "the service ({})", file.display()),
            Self::Dotenv(file) => file.display().fmt(f),
            Self::Shell => f.write_str("this shell's environment"),
        }
    }
}

impl fmt::Debug for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a secret in {}", self.place)
    }
}
