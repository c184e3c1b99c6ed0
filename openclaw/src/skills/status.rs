//! Whether a skill's requirements are met on this machine.

use std::fmt;

use serde_json::Value;

use super::{Skill, Source, strings};
use crate::Install;

/// The settings that count as on while they are unset.
const ON_BY_DEFAULT: [&str; 2] = ["browser.enabled", "browser.evaluateEnabled"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Eligible,
    /// Switched off under `skills.entries`.
    Disabled,
    /// Bundled, and left out of `skills.allowBundled`.
    Blocked,
    Missing(Vec<Requirement>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Requirement {
    Program(String),
    AnyProgram(Vec<String>),
    Variable(String),
    Setting(String),
    System(Vec<String>),
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program(name) => write!(f, "the program {name}"),
            Self::AnyProgram(names) => write!(f, "the program {}", names.join(" or ")),
            Self::Variable(name) => write!(f, "the variable {name}"),
            Self::Setting(path) => write!(f, "the setting {path}"),
            Self::System(names) => write!(f, "the system {}", names.join(" or ")),
        }
    }
}

impl Skill {
    /// Its key under `skills.entries`.
    pub fn key(&self) -> &str {
        self.metadata.key.as_deref().unwrap_or(&self.name)
    }

    pub fn status(&self, install: &Install) -> Status {
        let skills = &install.settings()["skills"];
        let entry = &skills["entries"][self.key()];
        let allowed: Vec<_> = strings(&skills["allowBundled"]).collect();
        let listed = allowed.is_empty() || allowed.contains(&self.key()) || allowed.contains(&self.name.as_str());
        if entry["enabled"] == false {
            return Status::Disabled;
        }
        if self.source == Source::Bundled && !listed {
            return Status::Blocked;
        }
        let missing = self.missing(install, entry);
        if missing.is_empty() { Status::Eligible } else { Status::Missing(missing) }
    }

    fn missing(&self, install: &Install, entry: &Value) -> Vec<Requirement> {
        let (metadata, requires) = (&self.metadata, &self.metadata.requires);
        if !metadata.os.is_empty() && !metadata.os.iter().any(|os| is_this_system(os)) {
            return vec![Requirement::System(metadata.os.clone())];
        }
        if metadata.always {
            return Vec::new();
        }
        let has_program = |name: &String| which::which_global(name).is_ok();
        let has_variable = |name: &String| {
            let from_api_key = metadata.primary_env.as_ref() == Some(name) && is_on(&entry["apiKey"]);
            install.env().get(name).is_some() || is_on(&entry["env"][name]) || from_api_key
        };
        let has_setting =
            |path: &String| install.setting(path.as_str()).map_or(ON_BY_DEFAULT.contains(&path.as_str()), is_on);

        let mut missing: Vec<_> = unmet(&requires.bins, has_program).map(Requirement::Program).collect();
        if !requires.any_bins.is_empty() && !requires.any_bins.iter().any(has_program) {
            missing.push(Requirement::AnyProgram(requires.any_bins.clone()));
        }
        missing.extend(unmet(&requires.env, has_variable).map(Requirement::Variable));
        missing.extend(unmet(&requires.config, has_setting).map(Requirement::Setting));
        missing
    }
}

fn unmet(names: &[String], is_met: impl Fn(&String) -> bool) -> impl Iterator<Item = String> {
    names.iter().filter(move |name| !is_met(name)).cloned()
}

fn is_this_system(name: &str) -> bool {
    let rust_name = match name {
        "darwin" => "macos",
        "win32" => "windows",
        other => other,
    };
    rust_name.eq_ignore_ascii_case(std::env::consts::OS)
}

fn is_on(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(on) => *on,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(_) | Value::Object(_) => true,
    }
}
