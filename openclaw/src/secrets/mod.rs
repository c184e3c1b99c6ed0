//! Telling secrets from other text, so that none is ever shown or exported.

mod known;
mod masking;

pub use known::Known;
pub use masking::{MASK, Secrets, mask_spans};

use crate::env;

/// Whether a setting, header or variable of this name holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    const ENDINGS: [&str; 17] = [
        "token",
        "secret",
        "secrets",
        "password",
        "passwd",
        "passphrase",
        "pass",
        "pwd",
        "key",
        "keys",
        "credential",
        "credentials",
        "authorization",
        "cookie",
        "serviceaccount",
        "webhookurl",
        "dsn",
    ];
    const HARMLESS: [&str; 7] = ["mainkey", "sessionkey", "publickey", "hotkey", "bypass", "oldpwd", "monkey"];
    let plain: String = name.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect();
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| plain.ends_with(ending));
    (ends_in(&ENDINGS) && !ends_in(&HARMLESS) && name != "PWD")
        || matches!(plain.as_str(), "access" | "refresh" | "jwt" | "pin")
        || name.contains("BEARER_TOKEN")
        || name.ends_with("_PAT")
}

/// Whether a value only points at a secret, as `${API_KEY}` or `Bearer ${TOKEN}` do.
pub fn is_reference(value: &str) -> bool {
    let value = value.strip_prefix("Bearer ").unwrap_or(value);
    value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')).is_some_and(env::is_name)
}

/// Whether a variable or header should be treated as a secret: by its name, or because its value looks made by a machine.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    let opaque = value.len() >= 12 && !value.starts_with(['/', '~', '.']) && !value.contains([' ', ':', '\\']);
    !value.is_empty() && !is_reference(value) && (is_secret_name(name) || opaque)
}
