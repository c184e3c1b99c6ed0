//! A Hermes home, found as Hermes finds it. Imports read one and exports fill one.

mod env_file;
pub mod yaml;

use std::fs::TryLockError;
use std::path::{Path, PathBuf};

pub use self::env_file::{EnvFile, OpenQuote};
use self::yaml::{Yaml, YamlError};
use crate::Install;
use crate::files::{self, MIB, Optional};

const PROFILES: &str = "profiles";
const CONFIG_LIMIT: u64 = 8 * MIB;

/// The root folder of Hermes, or one of its profiles.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Home {
    pub dir: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error(transparent)]
    Read(#[from] files::Error),
    #[error("{} is not valid YAML: {}", .0.display(), .1)]
    Syntax(PathBuf, YamlError),
    #[error("{} must hold `key: value` settings at its top level", .0.display())]
    NotAMapping(PathBuf),
}

impl Home {
    pub fn at(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into() }
    }

    /// `HERMES_HOME`, else the system's usual place. No profile is followed.
    pub fn default_root(install: &Install) -> Self {
        if let Some(chosen) = install.paths.folder_from("HERMES_HOME") {
            return Self::at(chosen);
        }
        let dotted = Self::at(install.paths.user_home.join(".hermes"));
        let local = install.paths.folder_from("LOCALAPPDATA").filter(|_| cfg!(windows));
        let native = local.map(|local| Self::at(local.join("hermes")));
        native.filter(|native| native.has_state() || !dotted.has_state()).unwrap_or(dotted)
    }

    /// The profile that a bare `hermes` uses.
    pub fn active(self) -> Self {
        let name = files::read_text(&self.dir.join("active_profile"), MIB).unwrap_or_default();
        let profile = is_profile_name(name.trim()).then(|| self.profile(name.trim()));
        profile.filter(|profile| profile.dir.is_dir()).unwrap_or(self)
    }

    /// The root that a profile belongs to. A root is its own.
    pub fn root(&self) -> Self {
        Self::at(self.profiles_dir().and_then(Path::parent).unwrap_or(&self.dir))
    }

    /// A profile of the same root, whether or not it exists.
    pub fn profile(&self, name: &str) -> Self {
        Self::at(self.root().dir.join(PROFILES).join(name))
    }

    pub fn profile_name(&self) -> Option<&str> {
        self.profiles_dir().and(self.dir.file_name()?.to_str())
    }

    /// The named profiles of the root, sorted.
    pub fn profiles(&self) -> Vec<Self> {
        let homes = files::list(&self.root().dir.join(PROFILES)).unwrap_or_default().into_iter().map(Self::at);
        homes.filter(|home| home.dir.is_dir() && home.profile_name().is_some_and(is_profile_name)).collect()
    }

    fn profiles_dir(&self) -> Option<&Path> {
        self.dir.parent().filter(|parent| parent.ends_with(PROFILES))
    }

    pub fn has_state(&self) -> bool {
        let marks = ["config.yaml", ".env", "auth.json", "SOUL.md", "AGENTS.md", "memories", "skills", "state.db"];
        self.dir.is_dir() && marks.iter().any(|name| files::occupied(&self.dir.join(name)))
    }

    /// A gateway holds this lock for as long as it runs.
    pub fn gateway_runs(&self) -> bool {
        let lock = files::open(&self.dir.join("gateway.lock"));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn config_file(&self) -> PathBuf {
        self.dir.join("config.yaml")
    }

    pub fn env_file(&self) -> PathBuf {
        self.dir.join(".env")
    }

    pub fn auth_file(&self) -> PathBuf {
        self.dir.join("auth.json")
    }

    pub fn soul_file(&self) -> PathBuf {
        self.dir.join("SOUL.md")
    }

    pub fn memories_dir(&self) -> PathBuf {
        self.dir.join("memories")
    }

    pub fn skills_dir(&self) -> PathBuf {
        self.dir.join("skills")
    }

    pub fn state_db(&self) -> PathBuf {
        self.dir.join("state.db")
    }

    /// `config.yaml`. A missing or empty one is an empty mapping.
    pub fn config(&self) -> Result<Yaml, ConfigError> {
        let path = self.config_file();
        let text = files::read_text(&path, CONFIG_LIMIT).optional()?.unwrap_or_default();
        match yaml::parse(&text) {
            Ok(config) if config.value.is_object() => Ok(config),
            Ok(_) => Err(ConfigError::NotAMapping(path)),
            Err(error) => Err(ConfigError::Syntax(path, error)),
        }
    }
}

pub fn is_profile_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    name.len() <= 64 && name.starts_with(is_plain) && name.chars().all(|c| is_plain(c) || matches!(c, '_' | '-'))
}
