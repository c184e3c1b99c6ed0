//! Model references such as `anthropic/claude-opus-4-5`, and the catalog that they are looked up in.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::Value;

use crate::Install;
use crate::files::{self, MIB};
use crate::package::Package;

/// The provider of a reference that names none.
const DEFAULT_PROVIDER: &str = "anthropic";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelRef {
    pub provider: String,
    pub model: String,
}

impl ModelRef {
    /// Reads `provider/model`, a bare model, or an alias from `agents.defaults.models`.
    pub fn resolve(text: &str, settings: &Value) -> Option<Self> {
        let mut models = settings["agents"]["defaults"]["models"].as_object().into_iter().flatten();
        let aliased = models.find(|(_, model)| {
            model["alias"].as_str().is_some_and(|alias| alias.trim().eq_ignore_ascii_case(text.trim()))
        });
        let text = aliased.map_or(text, |(reference, _)| reference);
        let (provider, model) = text.split_once('/').unwrap_or((DEFAULT_PROVIDER, text));
        let reference = Self { provider: provider_id(provider), model: model.trim().to_owned() };
        (!reference.provider.is_empty() && !reference.model.is_empty()).then_some(reference)
    }
}

impl fmt::Display for ModelRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.model)
    }
}

fn provider_id(name: &str) -> String {
    match name.trim().to_lowercase().as_str() {
        "z.ai" | "z-ai" => "zai",
        "opencode-zen" => "opencode",
        other => other,
    }
    .to_owned()
}

/// The models of each provider that the config or the installed package lists.
#[derive(Debug, Default)]
pub struct Catalog {
    models: BTreeMap<String, BTreeSet<String>>,
    /// The providers that learn of further models at run time.
    open_ended: BTreeSet<String>,
}

impl Catalog {
    pub fn read(install: &Install) -> Self {
        let mut catalog = Self::default();
        install.package().into_iter().for_each(|package| catalog.add_package(package));
        let (models, has_builtins) = (&install.settings()["models"], !catalog.models.is_empty());
        if models["mode"] == "replace" {
            catalog = Self::default();
        }
        // Without the package, a provider's entry in the config may be only a part of its models.
        if has_builtins || models["mode"] == "replace" {
            catalog.add_providers(&models["providers"]);
        }
        catalog
    }

    /// `None` where the catalog cannot tell: some providers are only asked for their models at run time.
    pub fn lists(&self, reference: &ModelRef) -> Option<bool> {
        let models = self
            .models
            .get(&reference.provider)
            .filter(|models| !models.is_empty() && !self.open_ended.contains(&reference.provider))?;
        // `opus-4.5` is short for `claude-opus-4-5`.
        Some(
            models.contains(&reference.model)
                || models.contains(&format!("claude-{}", reference.model.replace('.', "-"))),
        )
    }

    fn add_providers(&mut self, providers: &Value) {
        for (provider, entry) in providers.as_object().into_iter().flatten() {
            let ids = entry["models"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
            let aliases = entry["aliases"].as_object().into_iter().flatten().map(|(alias, _)| alias.as_str());
            self.models.entry(provider_id(provider)).or_default().extend(ids.chain(aliases).map(str::to_owned));
        }
    }

    fn add_package(&mut self, package: &Package) {
        for plugin in files::list(&package.root.join("dist/extensions")).unwrap_or_default() {
            let manifest = files::read(&plugin.join("openclaw.plugin.json"), 8 * MIB).ok();
            let manifest: Value = manifest.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
            let catalog = &manifest["modelCatalog"];
            self.add_providers(&catalog["providers"]);
            self.add_providers(&manifest["modelIdNormalization"]["providers"]);
            let is_open =
                |provider: &&str| catalog["discovery"][provider] != "static" || catalog["runtimeAugment"] == true;
            let providers = manifest["providers"].as_array().into_iter().flatten().filter_map(Value::as_str);
            self.open_ended.extend(providers.filter(is_open).map(provider_id));
        }
        // The first releases take theirs from a library, as a generated script with one field a line.
        let generated = |modules: &str| package.root.join(modules).join("@mariozechner/pi-ai/dist/models.generated.js");
        let script =
            ["node_modules", ".."].iter().find_map(|modules| files::read_text(&generated(modules), 8 * MIB).ok());
        let mut id = "";
        for (field, value) in
            script.iter().flat_map(|script| script.lines()).filter_map(|line| line.trim().split_once(": "))
        {
            match (field, value.trim_matches(['"', ','])) {
                ("id", value) => id = value,
                ("provider", provider) => _ = self.models.entry(provider.to_owned()).or_default().insert(id.to_owned()),
                _ => {}
            }
        }
    }
}
