use openclaw::Install;
use openclaw::config::KeyPath;

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "config/opencode-override",
    what: "No entry in `models.providers` overrides OpenCode's built-in catalog.",
    why: "Such an entry can force every model onto one API, and sets their costs to zero.",
    repair: "None: only you know whether the entry is meant.",
    run,
};

const PROVIDERS: [&str; 3] = ["opencode", "opencode-zen", "opencode-go"];

fn run(install: &Install) -> Outcome {
    let config = install.config()?;
    let finding = |provider| {
        let path = KeyPath::from("models.providers").key(provider);
        let api = config.get(&path).filter(|entry| entry.is_object())?["api"].as_str();
        let effect = api.map(|api| format!(", and sends every model to the {api} API")).unwrap_or_default();
        let finding =
            Finding::warning(format!("{path} overrides OpenCode's built-in catalog{effect}")).at(config, path);
        Some(finding.hint("remove the entry to get each model's own API and costs back"))
    };
    Ok(PROVIDERS.into_iter().filter_map(finding).collect())
}
