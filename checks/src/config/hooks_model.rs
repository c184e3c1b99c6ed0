use std::ops::Range;

use openclaw::Install;
use openclaw::models::{Catalog, ModelRef};
use openclaw::release::Version;
use serde_json::Value;

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "config/hooks-model",
    what: "`hooks.gmail.model` names a model that is allowed and, where OpenClaw is installed, in its catalog.",
    why: "With a model that is not allowed, mail is handled by the primary model instead; an unknown one fails when mail arrives.",
    repair: "None: the choice of model is yours.",
    run,
};

const SETTING: &str = "hooks.gmail.model";
/// The releases that may allow a fallback which is not listed. Those just outside do not.
const FALLBACKS_COUNT: Range<Version> = Version::new(2026, 2, 13)..Version::new(2026, 9, 6);

fn run(install: &Install) -> Outcome {
    let (config, settings) = (install.config()?, install.settings());
    let written =
        install.setting(SETTING).and_then(Value::as_str).filter(|text| !text.trim().is_empty() && !text.contains("${"));
    let Some(written) = written else { return Ok(Vec::new()) };
    let warning =
        |message: String, hint: String| Finding::warning(format!("{SETTING} {message}")).at(config, SETTING).hint(hint);
    let Some(model) = ModelRef::resolve(written, settings) else {
        return Ok(vec![warning("is not a model".into(), "write it as provider/model, or as an alias".into())]);
    };

    let forbidden = forbidding_list(&model, settings, install.release()).map(|list| {
        warning(
            format!("is {model}, which {list} does not allow"),
            format!("add it to {list}, or choose a model from there"),
        )
    });
    let unknown = (Catalog::read(install).lists(&model) == Some(false)).then(|| {
        warning(
            format!("is {model}, which is not in the catalog"),
            "`openclaw models list --all` shows the choices".into(),
        )
    });
    Ok(forbidden.into_iter().chain(unknown).collect())
}

/// The allowlist that leaves `model` out, if there is one. The primary model is always allowed.
fn forbidding_list(model: &ModelRef, settings: &Value, release: Version) -> Option<&'static str> {
    let defaults = &settings["agents"]["defaults"];
    let (name, allowed): (_, Vec<&str>) = match defaults["modelPolicy"].as_object() {
        Some(policy) => {
            let allow = policy.get("allow").and_then(Value::as_array).into_iter().flatten();
            ("agents.defaults.modelPolicy.allow", allow.filter_map(Value::as_str).collect())
        }
        None => ("agents.defaults.models", defaults["models"].as_object()?.keys().map(String::as_str).collect()),
    };
    let primary = defaults["model"]["primary"].as_str().or(defaults["model"].as_str());
    let fallbacks = defaults["model"]["fallbacks"].as_array().filter(|_| FALLBACKS_COUNT.contains(&release));
    let in_use = primary.into_iter().chain(fallbacks.into_iter().flatten().filter_map(Value::as_str));
    let admits = |entry: &str| match entry.strip_suffix('*') {
        Some(prefix) => model.to_string().starts_with(prefix),
        None => ModelRef::resolve(entry, settings).as_ref() == Some(model),
    };
    (!allowed.is_empty() && !allowed.into_iter().chain(in_use).any(admits)).then_some(name)
}
