//! Whether a profile's external memory provider keeps its data on this machine.

use openclaw::files::{self, MIB};
use openclaw::hermes::{EnvFile, Home};
use openclaw::{Install, config};
use serde_json::Value;

/// A provider, its settings file, and the keys and variables that would point it away from its maker's servers.
const HOSTED: [(&str, &str, &[&str]); 5] = [
    ("honcho", "honcho.json", &["baseUrl", "HONCHO_BASE_URL"]),
    ("mem0", "mem0.json", &["mode", "host", "MEM0_HOST"]),
    ("hindsight", "hindsight/config.json", &["mode", "HINDSIGHT_MODE"]),
    ("supermemory", "supermemory.json", &["base_url"]),
    ("retaindb", "retaindb.json", &["RETAINDB_BASE_URL"]),
];

pub fn warning(home: &Home, config: &Value, env: &EnvFile, install: &Install) -> Option<String> {
    let name = config["memory"]["provider"].as_str()?;
    let is_cloud = match HOSTED.iter().find(|(hosted, ..)| *hosted == name) {
        None => name == "byterover" && env.get("BRV_API_KEY").is_some(),
        Some((_, file, keys)) => {
            let places = [
                home.dir.join(file),
                home.root().dir.join(file),
                install.paths.user_home.join(format!(".{name}/config.json")),
            ];
            let settings = places
                .iter()
                .find_map(|place| config::parse_value(&files::read_text(place, MIB).ok()?).ok())
                .unwrap_or_default();
            !keys
                .iter()
                .filter_map(|key| settings[key].as_str().or_else(|| env.get(key)))
                .any(|value| is_self_hosted(name, value))
        }
    };
    is_cloud.then(|| {
        format!(
            "{} sets memory.provider to {name}, a cloud service. Hermes will send it memories and chats; the export itself sends nothing.",
            home.config_file().display()
        )
    })
}

fn is_self_hosted(provider: &str, value: &str) -> bool {
    let is_elsewhere = |host: &str| !host.contains(provider) || !host.contains('.') || host.ends_with(".local");
    value == "oss"
        || value.starts_with("local")
        || url::Url::parse(value).is_ok_and(|url| url.host_str().is_some_and(is_elsewhere))
}
