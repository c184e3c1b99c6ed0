//! What the gateway will ask of its clients, worked out as it does at start.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use crate::env::{self, Env, Origin};
use crate::release::Version;
use crate::service::{self, Service};
use crate::{Install, dotenv, files};

/// From this release on, `CLAWDBOT_*` variables are ignored.
const ONLY_NEW_NAMES_SINCE: Version = Version::new(2026, 3, 22);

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
    /// A file or a program supplies it, or it is put together from variables. Checks run no programs.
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

    /// The one that is written out in the config, if it is not a reference there.
    pub fn in_config(self, install: &Install) -> Option<String> {
        match written(install, &self.setting()) {
            Secret::Set(Held { value, place: Place::Config }) => Some(value),
            _ => None,
        }
    }

    /// The one that the gateway takes.
    fn secret(self, install: &Install) -> Secret {
        if let Some(held) = self.on_command_line(install) {
            return Secret::Set(held);
        }
        match written(install, &self.setting()) {
            Secret::Missing => self.in_variable(install).map_or(Secret::Missing, Secret::Set),
            secret => secret,
        }
    }

    /// The one that a client sends which goes by `section` of the config.
    pub(super) fn to_send(self, install: &Install, section: &str) -> Option<String> {
        let setting = format!("{section}.{self}");
        let held = match (written(install, &setting), install.setting(setting.as_str())) {
            (Secret::Set(held), _) => Some(held),
            (Secret::Unset(_), _) => None,
            (Secret::External, Some(Value::String(assembled))) => return Some(assembled.trim().to_owned()),
            (Secret::External | Secret::Missing, _) => {
                self.on_command_line(install).or_else(|| self.in_variable(install))
            }
        };
        held.map(|held| held.value)
    }

    fn on_command_line(self, install: &Install) -> Option<Held> {
        let service = local_service(install)?;
        let (_, value) = service.option(&format!("--{self}"))?;
        Some(Held::new(value, Place::Service(service.file().to_owned())))
    }

    fn in_variable(self, install: &Install) -> Option<Held> {
        let first = |name: &str| sources(install, name).into_iter().next();
        let earlier_name = self.variable().replace("OPENCLAW", "CLAWDBOT");
        first(self.variable()).or_else(|| first(&earlier_name).filter(|_| install.release() < ONLY_NEW_NAMES_SINCE))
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

impl Held {
    fn new(value: &str, place: Place) -> Self {
        Self { value: value.trim().to_owned(), place }
    }
}

/// A service of this machine says nothing of a remote gateway.
fn local_service(install: &Install) -> Option<Arc<Service>> {
    service::of(install).filter(|_| !super::is_remote(install))
}

/// What a setting holds or refers to.
fn written(install: &Install, setting: &str) -> Secret {
    let named = |name: &str| match sources(install, name).into_iter().next() {
        Some(held) => Secret::Set(held),
        None => Secret::Unset(name.to_owned()),
    };
    match install.config().ok().and_then(|config| config.get(setting)) {
        Some(reference @ Value::Object(_)) => match reference["id"].as_str() {
            Some(name) if reference["source"] == "env" => named(name),
            _ => Secret::External,
        },
        Some(Value::String(text)) if !text.trim().is_empty() => match env::references(text).next() {
            Some(name) if *text == format!("${{{name}}}") => named(name),
            Some(_) => Secret::External,
            None => Secret::Set(Held::new(&install.env().expand(text), Place::Config)),
        },
        _ => Secret::Missing,
    }
}

/// Every place that sets a variable, the one that the gateway takes first.
pub fn sources(install: &Install, name: &str) -> Vec<Held> {
    let (service, dotenvs) = (local_service(install), Env::files(&install.paths));
    let in_service = service.as_ref().and_then(|service| service.variable(name));
    let loaded = |origin, place| {
        let variable = install.env().variable(name).filter(|variable| variable.origin == origin)?;
        Some(Held::new(&variable.value, place))
    };
    let mut all = Vec::new();
    let mut own_file = None;
    if let Some(variable) = in_service {
        // The service may load one of OpenClaw's own files, which is still only one place.
        let file = variable.place.file();
        own_file = dotenvs.iter().find(|dotenv| files::resolve(dotenv) == files::resolve(file));
        let place = own_file.cloned().map_or_else(|| Place::Service(file.to_owned()), Place::Dotenv);
        all.push(Held::new(&variable.value, place));
    }
    for file in dotenvs.iter().filter(|file| Some(*file) != own_file) {
        let last = dotenv::read(file).unwrap_or_default().into_iter().rfind(|assignment| assignment.name == name);
        all.extend(last.map(|last| Held::new(&last.value, Place::Dotenv(file.clone()))));
    }
    all.extend(loaded(Origin::Config, Place::ConfigEnv));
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
