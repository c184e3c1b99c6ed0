//! A channel account's settings, with what it inherits.

use serde_json::Value;

use crate::Install;
use crate::config::KeyPath;

/// One bot or phone number on one channel.
#[derive(Debug, Clone)]
pub struct Account<'a> {
    pub channel: &'a str,
    /// `None` for the account that the channel's own section describes.
    pub id: Option<&'a str>,
    /// Its own section, then those it inherits from.
    sections: Vec<(KeyPath, &'a Value)>,
}

/// A value, and the place in the config that it comes from.
#[derive(Debug, Clone)]
pub struct Setting<'a> {
    pub path: KeyPath,
    pub value: &'a Value,
}

impl Setting<'_> {
    /// Whether this list or map has the entry `*`.
    pub fn has_wildcard(&self) -> bool {
        self.value.get("*").is_some() || self.entries().any(|entry| entry.trim() == "*")
    }

    /// The names or ids in this list.
    pub fn entries(&self) -> impl Iterator<Item = String> {
        self.value.as_array().into_iter().flatten().filter_map(crate::sqlite::json::text)
    }
}

impl<'a> Account<'a> {
    /// The nearest value under one of these names, which are spellings of one setting.
    pub fn setting(&self, names: &[&str]) -> Option<Setting<'a>> {
        self.sections.iter().find_map(|(section, settings)| {
            names.iter().find_map(|name| {
                Some(Setting { path: section.join(*name), value: KeyPath::from(*name).get(settings)? })
            })
        })
    }

    pub fn dm_policy(&self) -> Option<Setting<'a>> {
        self.setting(&["dmPolicy", "dm.policy"])
    }

    pub fn allow_from(&self) -> Option<Setting<'a>> {
        self.setting(&["allowFrom", "dm.allowFrom"])
    }
}

/// The accounts that are switched on.
pub fn accounts(install: &Install) -> Vec<Account<'_>> {
    let channels = &install.settings()["channels"];
    let root = KeyPath::from("channels");
    let is_on = |section: &Value| section.is_object() && section["enabled"] != false;
    let mut all = Vec::new();
    for (channel, section) in channels.as_object().into_iter().flatten() {
        if matches!(channel.as_str(), "defaults" | "modelByChannel") || !is_on(section) {
            continue;
        }
        let inherited = vec![(root.key(channel), section), (root.key("defaults"), &channels["defaults"])];
        let named = section["accounts"].as_object().filter(|accounts| !accounts.is_empty());
        let has_own_login = ["botToken", "token", "tokenFile"].iter().any(|key| section.get(key).is_some());
        if named.is_none_or(|named| has_own_login && !named.contains_key("default")) {
            all.push(Account { channel, id: None, sections: inherited.clone() });
        }
        for (id, own) in named.into_iter().flatten().filter(|(_, own)| is_on(own)) {
            let own = (root.key(channel).key("accounts").key(id), own);
            all.push(Account { channel, id: Some(id), sections: [own].into_iter().chain(inherited.clone()).collect() });
        }
    }
    all
}
