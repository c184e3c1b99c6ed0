//! Signal's accounts, each of which now holds its connection settings in one `transport` object.

use std::collections::HashMap;

use openclaw::agents::normalize_id;
use openclaw::config::KeyPath;
use openclaw::release::Version;
use serde_json::Map;

use crate::migrations::rule::{Migration, since};
use crate::migrations::scope::{channels, keys};
use crate::migrations::site::Site;

/// What a daemon that OpenClaw starts itself still takes.
const MANAGED: &[&str] =
    &["configPath", "cliPath", "httpHost", "httpPort", "startupTimeoutMs", "receiveMode", "ignoreStories"];
const OLD: &[&str] = &[
    "httpUrl",
    "autoStart",
    "apiMode",
    "configPath",
    "cliPath",
    "httpHost",
    "httpPort",
    "startupTimeoutMs",
    "receiveMode",
    "ignoreStories",
];
const DEFAULT_PORT: u64 = 8080;

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    since(2026, 8, 1).within(channels!(["signal"])).runs(OLD, "part of the account's `transport`", |entry| transports(&mut entry.enter("channels.signal".into()))),
    since(2026, 9, 6).within(keys!("channels.signal.accounts.*")).runs(&["account"], "under the account's id as OpenClaw spells it, such as `my-phone` for `My Phone`", respell_id),
];

/// OpenClaw finds an account under a loose key only if it has a number of its own. Any other would start to count.
fn respell_id(account: &mut Site) {
    let Some((accounts, key)) = account.path("").parent().zip(account.owner_key().map(str::to_owned)) else { return };
    let id = normalize_id(&key);
    let has_number = account.text("account").is_some_and(|number| !number.trim().is_empty());
    // A key without a letter or digit that it could keep has no id of its own.
    if id == key.trim().to_lowercase()
        || !key.contains(|c: char| c.is_ascii_alphanumeric())
        || !has_number
        || id == "default"
    {
        return;
    }
    let claims = account.survey(|config| {
        let mut claims = HashMap::<_, usize>::new();
        for key in config["channels"]["signal"]["accounts"].as_object().into_iter().flat_map(Map::keys) {
            *claims.entry(normalize_id(key)).or_default() += 1;
        }
        claims
    });
    if claims.get(&id) == Some(&1) {
        account.describe(format!("`{}` is now `{}`", account.path(""), accounts.key(&id)));
        account.shift("", &accounts.key(&id));
    }
}

fn transports(signal: &mut Site) {
    let (channel, default) = (signal.path(""), signal.path("accounts.default"));
    let named: Vec<KeyPath> = signal.children("accounts").into_iter().filter(|account| *account != default).collect();
    let all: Vec<&KeyPath> = [&channel, &default].into_iter().chain(&named).collect();
    if all.iter().any(|entry| is_ambiguous(signal, entry)) {
        return signal.hold(
            "Say what runs at that address: set `channels.signal.apiMode` to `native` for signal-cli, or to `container` for \
             its REST container.",
        );
    }
    for account in &named {
        for key in OLD {
            if !signal.has(&account.key("transport")) {
                signal.copy(*key, &account.key(key));
            }
        }
    }
    // The default account's transport stands at the top of the channel.
    for key in OLD {
        if signal.has(&default.key(key)) {
            signal.retire(*key, "the default account sets its own");
            signal.enter(default.clone()).shift(*key, &channel.key(key));
        }
    }
    if named.is_empty() || signal.has("account") || signal.has(&default) {
        gather(signal);
    }
    retire_rest(signal);
    let mut ports: Vec<u64> = managed_port(signal).into_iter().collect();
    for account in named {
        let mut account = signal.enter(account);
        if gather(&mut account) {
            take_free_port(&mut account, &ports);
        }
        ports.extend(managed_port(&account));
        retire_rest(&mut account);
    }
}

/// Releases that knew the REST container found out which server an address was by asking it.
fn is_ambiguous(signal: &Site, entry: &KeyPath) -> bool {
    let setting = |key: &str| signal.get(&entry.key(key)).or_else(|| signal.get(key));
    let probed = match setting("apiMode") {
        Some(mode) => mode == "auto",
        None => signal.written_by().is_some_and(|writer| writer >= Version::new(2026, 5, 12)),
    };
    let started = setting("autoStart").and_then(|on| on.as_bool()).unwrap_or(setting("httpUrl").is_none());
    probed && !started && signal.has(entry) && !signal.has(&entry.key("transport"))
}

fn gather(entry: &mut Site) -> bool {
    if entry.has("transport") || !OLD.iter().any(|key| entry.has(*key)) {
        return false;
    }
    let container = entry.text("apiMode").as_deref() == Some("container");
    if !container && entry.flag("autoStart").unwrap_or(!entry.has("httpUrl")) {
        entry.fill("transport.kind", "managed-native");
        for key in MANAGED {
            entry.shift(*key, &entry.path("transport").key(key));
        }
    } else {
        entry.fill("transport.kind", if container { "container" } else { "external-native" });
        let host = entry.text("httpHost").unwrap_or_else(|| "127.0.0.1".to_owned());
        let host = if host.contains(':') && !host.starts_with('[') { format!("[{host}]") } else { host };
        entry.fill("httpUrl", format!("http://{host}:{}", entry.number("httpPort").unwrap_or(DEFAULT_PORT)));
    }
    entry.shift("httpUrl", "transport.url");
    true
}

fn retire_rest(entry: &mut Site) {
    for key in OLD {
        entry.retire(*key, "each account's `transport` says how Signal is reached");
    }
}

fn managed_port(entry: &Site) -> Option<u64> {
    (entry.text("transport.kind")? == "managed-native")
        .then(|| entry.number("transport.httpPort").unwrap_or(DEFAULT_PORT))
}

/// Each managed account now runs a daemon of its own.
fn take_free_port(account: &mut Site, taken: &[u64]) {
    if managed_port(account).is_some_and(|port| taken.contains(&port))
        && let Some(free) = (DEFAULT_PORT..).find(|port| !taken.contains(port))
    {
        account.rewrite("transport.httpPort", free);
    }
}
