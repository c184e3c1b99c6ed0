//! One OpenClaw install, read once and only as far as someone asks.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde_json::Value;

use crate::agents::{self, Agent};
use crate::config::{self, Document, KeyPath};
use crate::env::{Env, Origin};
use crate::package::Package;
use crate::paths::Paths;
use crate::release::{Requested, Target, Version};
use crate::secrets::{self, Known};
use crate::service;

/// What the user asked the checks to do.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub release: Option<Requested>,
    pub deep: bool,
    /// Someone is at a terminal and will be asked.
    pub attended: bool,
    /// `--force`: aggressive repairs are wanted, and imports go over conflicts.
    pub force: bool,
    pub generate_gateway_token: bool,
    pub no_workspace_suggestions: bool,
    pub import_from: Option<String>,
    pub import_source: Option<std::path::PathBuf>,
}

/// The config, or why it cannot be read.
pub type Config = Result<Arc<Document>, Arc<config::Error>>;

#[derive(Debug)]
pub struct Install {
    pub paths: Paths,
    pub options: Options,
    config: Config,
    package: Arc<OnceLock<Option<Package>>>,
    target: OnceLock<Target>,
    env: OnceLock<Env>,
    settings: OnceLock<Value>,
    agents: OnceLock<Vec<Agent>>,
    memos: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

impl Install {
    pub fn open(paths: Paths, options: Options) -> Self {
        let config = Document::load(&paths.config).map(Arc::new).map_err(Arc::new);
        Self::assemble(paths, options, config, Arc::default())
    }

    fn assemble(paths: Paths, options: Options, config: Config, package: Arc<OnceLock<Option<Package>>>) -> Self {
        let (target, env, settings, agents, memos) = Default::default();
        Self { paths, options, config, package, target, env, settings, agents, memos }
    }

    /// The same install, found and read again: a repair may have moved it.
    pub fn reopen(&self) -> Self {
        let paths = Paths::discover(self.paths.profile.clone()).unwrap_or_else(|_| self.paths.clone());
        Self::open(paths, self.options.clone())
    }

    /// The same install as it will be with another config.
    pub fn with_config(&self, config: Config) -> Self {
        let staged = Self::assemble(self.paths.clone(), self.options.clone(), config, self.package.clone());
        if self.config.is_ok() {
            staged.target.get_or_init(|| self.target());
        }
        staged
    }

    /// The config as written. A missing file is an empty document.
    pub fn config(&self) -> Result<&Arc<Document>, &Arc<config::Error>> {
        self.config.as_ref()
    }

    fn written(&self) -> &Value {
        self.config().map_or(&Value::Null, |document| document.value())
    }

    /// The config as the gateway sees it, with `${NAME}` filled in; null if it cannot be read.
    /// Never write these values to a file: a reference must stay a reference.
    pub fn settings(&self) -> &Value {
        self.settings.get_or_init(|| self.env().expand_all(self.written()))
    }

    /// One of [`Install::settings`].
    pub fn setting(&self, path: impl Into<KeyPath>) -> Option<&Value> {
        path.into().get(self.settings())
    }

    pub fn env(&self) -> &Env {
        self.env.get_or_init(|| {
            Env::load(&self.paths, self.written()).with_service(service::of(self).as_deref(), self.written())
        })
    }

    pub fn package(&self) -> Option<&Package> {
        self.package.get_or_init(|| Package::find(&self.paths)).as_ref()
    }

    pub fn target(&self) -> Target {
        *self.target.get_or_init(|| Target::choose(self.options.release, self.package(), self.written()))
    }

    /// The version of [`Install::target`].
    pub fn release(&self) -> Version {
        self.target().version
    }

    pub fn agents(&self) -> &[Agent] {
        self.agents.get_or_init(|| agents::of(self))
    }

    pub fn default_agent(&self) -> &Agent {
        let agents = self.agents();
        agents.iter().find(|agent| agent.is_default).unwrap_or(&agents[0])
    }

    /// Reads something once for all who ask. Its type is its name, so give it one of its own.
    pub fn memo<T: Any + Send + Sync>(&self, read: impl FnOnce() -> T) -> Arc<T> {
        let slot = {
            let mut memos = self.memos.lock().unwrap_or_else(PoisonError::into_inner);
            memos.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(OnceLock::<Arc<T>>::new())).clone()
        };
        slot.downcast::<OnceLock<Arc<T>>>().unwrap_or_default().get_or_init(|| Arc::new(read())).clone()
    }

    /// The secret values in the config, the environment and the gateway's service.
    pub fn known_secrets(&self) -> Known {
        let mut known = service::secrets(self);
        known.add_from(self.settings());
        for (name, variable) in self.env().iter() {
            // The process has many opaque values that are no secret, such as a terminal's name.
            if variable.origin != Origin::Process || secrets::is_secret_name(name) {
                known.add_variable(name, &variable.value);
            }
        }
        known
    }
}
