//! Choosing the release that decides what is right.

use std::str::FromStr;

use serde::Serialize;
use serde_json::Value;

use super::{NotAVersion, Version, latest};
use crate::package::Package;
use crate::schema;

/// The value of `--release`: a version, or `latest`.
#[derive(Debug, Clone, Copy)]
pub struct Requested(pub Version);

impl FromStr for Requested {
    type Err = NotAVersion;

    fn from_str(text: &str) -> Result<Self, NotAVersion> {
        if text == "latest" { Ok(Self(latest())) } else { text.parse().map(Self) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Target {
    pub version: Version,
    pub source: Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Flag,
    Installed,
    Config,
    Inferred,
}

impl Source {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Flag => "from --release",
            Self::Installed => "installed",
            Self::Config => "last wrote this config; no install found",
            Self::Inferred => "a guess from the config's keys; name yours with --release",
        }
    }
}

impl Target {
    pub fn choose(requested: Option<Requested>, package: Option<&Package>, config: &Value) -> Self {
        let (version, source) = match (requested, package, Self::stamped(config)) {
            (Some(Requested(version)), ..) => (version, Source::Flag),
            (_, Some(package), _) => (package.version, Source::Installed),
            (.., Some(stamp)) => (stamp, Source::Config),
            _ => (inferred(config), Source::Inferred),
        };
        Self { version, source }
    }

    /// The newest release that has written this config, or that it was repaired for.
    pub fn stamped(config: &Value) -> Option<Version> {
        let stamps = [&config["meta"]["lastTouchedVersion"], &config["wizard"]["lastRunVersion"]];
        stamps.into_iter().filter_map(|stamp| stamp.as_str()?.parse().ok()).max()
    }
}

fn inferred(config: &Value) -> Version {
    let is_new = config.as_object().is_none_or(|keys| keys.is_empty());
    if is_new { latest() } else { schema::oldest_fitting(config) }
}
