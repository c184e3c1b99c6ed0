//! Keys and variables. A secret goes to the profile's `.env` and nowhere else, and only when asked for.

use openclaw::logins::Credential;
use openclaw::{env, secrets};
use serde_json::Value;

use super::profile::Profile;
use crate::export::ledger::{Kind, Status};
use crate::export::source::Source;
use crate::export::source::keys::{self, Key};
use crate::export::source::platforms::PLATFORMS;

/// Variables that Hermes reads under another name.
const RENAMED: [(&str, &str); 1] = [("BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY")];
/// Variables whose mere presence makes Hermes listen on a platform, or that steer Hermes or the shell.
const NOT_OURS_TO_SET: [&str; 9] = [
    "HASS_TOKEN",
    "TWILIO_ACCOUNT_SID",
    "EMAIL_IMAP_HOST",
    "API_SERVER_",
    "WEBHOOK_ENABLED",
    "GATEWAY_ALLOW",
    "HERMES_",
    "WECOM_",
    "DINGTALK_",
];

pub fn carry(source: &Source, profile: &mut Profile) {
    for (name, key) in source.keys() {
        if PLATFORMS.iter().any(|platform| platform.is_part_of_login(&name)) {
            profile
                .ledger
                .add(Kind::Key, name, Status::Skipped)
                .because("a channel's login moves with the channel, to one profile only");
        } else if !env::is_name(&name.to_ascii_uppercase()) {
            profile.ledger.add(Kind::Key, name, Status::Skipped).because("it is not the name of a variable");
        } else if NOT_OURS_TO_SET.iter().any(|start| name.starts_with(start))
            || matches!(name.as_str(), "PATH" | "HOME")
        {
            profile
                .ledger
                .add(Kind::Key, name, Status::Manual)
                .because("in Hermes's .env it would change how Hermes itself runs");
        } else {
            let renamed = RENAMED.iter().find(|(old, _)| *old == name).map(|(_, new)| *new);
            [name.as_str()].into_iter().chain(renamed).for_each(|name| offer(profile, name, &key));
        }
    }
    for login in source
        .logins
        .iter()
        .filter(|login| matches!(login.credential, Credential::OAuth { .. } | Credential::RefreshFailed))
    {
        let why = "a refresh token works in one program only; sign in anew with: hermes auth add";
        profile.ledger.add(Kind::Key, format!("login {}", login.id), Status::Manual).because(why);
    }
}

fn offer(profile: &mut Profile, name: &str, key: &Key) {
    if profile.ledger.has(Kind::Key, name) {
        return;
    }
    let is_allowed = profile.request.include_secrets || !key.is_secret(name);
    let (status, reason) = match &key.value {
        Some(value) if is_allowed => (profile.set_variable(name, value), None),
        _ if profile.env.get(name).is_some() => (Status::Unchanged, None),
        Some(_) => (Status::Withheld, None),
        None => (Status::Manual, Some(format!("{}: it is unset here, or only a secret store has it", key.label))),
    };
    profile.ledger.add(Kind::Key, name, status).to(".env").because_of(reason);
}

/// Takes the secrets out of a part of the config that Hermes's config will hold, and leaves `${NAME}` in their place.
pub struct Lifter<'l, 'a> {
    pub source: &'l Source<'l>,
    pub profile: &'l mut Profile<'a>,
    /// What the part is, which the new variables are named after.
    pub owner: String,
}

impl Lifter<'_, '_> {
    /// `value` must be as the config spells it, with its references not filled in.
    pub fn lift(&mut self, name: &str, value: &Value) -> Value {
        match value {
            Value::String(text) => self.lift_text(name, text).into(),
            Value::Array(items) => {
                items.iter().enumerate().map(|(n, item)| self.lift(&format!("{name} {n}"), item)).collect()
            }
            Value::Object(reference) if reference.contains_key("source") && reference.contains_key("id") => {
                self.variable(name, keys::resolve(self.source.install, value)).into()
            }
            Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), self.lift(key, field))).collect(),
            other => other.clone(),
        }
    }

    fn lift_text(&mut self, name: &str, text: &str) -> String {
        for reference in env::references(text) {
            self.offer(reference, keys::variable(self.source.install, reference));
        }
        let mut spans = self.source.secrets.find(text.as_bytes());
        spans.retain(|span| text.get(span.clone()).is_some_and(|secret| !secret.contains("${")));
        if spans.is_empty() && secrets::is_secret_name(name) && !text.is_empty() && !text.contains("${") {
            spans.push(0..text.len());
        }
        let mut lifted = text.to_owned();
        for (n, span) in spans.into_iter().enumerate().rev() {
            let name = if n == 0 { name.to_owned() } else { format!("{name} {}", n + 1) };
            lifted.replace_range(span.clone(), &self.variable(&name, text.get(span).map(str::to_owned)));
        }
        lifted
    }

    fn variable(&mut self, name: &str, value: Option<String>) -> String {
        let name = keys::variable_name(&format!("{} {name} secret", self.owner));
        self.offer(&name, value);
        format!("${{{name}}}")
    }

    fn offer(&mut self, name: &str, value: Option<String>) {
        offer(self.profile, name, &Key { label: format!("For {}", self.owner), value, required: false });
    }
}
