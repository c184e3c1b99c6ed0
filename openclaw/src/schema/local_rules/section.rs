//! A channel's settings as its rules read them.

use serde_json::Value;

use super::{has_wildcard, is_set};
use crate::config::KeyPath;

/// A channel's section, or an account that inherits from it.
pub struct Section<'a> {
    pub path: KeyPath,
    pub own: &'a Value,
    parent: &'a Value,
}

impl<'a> Section<'a> {
    pub fn of_channel(path: &KeyPath, own: &'a Value) -> Self {
        Self { path: path.clone(), own, parent: &Value::Null }
    }

    pub fn accounts(&self) -> Vec<Self> {
        let accounts = self.path.key("accounts").children(&self.own["accounts"]);
        accounts.into_iter().map(|(path, own)| Self { path, own, parent: self.own }).collect()
    }

    pub fn enabled_sections(self) -> impl Iterator<Item = Self> {
        self.accounts().into_iter().filter(|account| account.own["enabled"] != false).chain([self])
    }

    pub fn get(&self, key: &str) -> &'a Value {
        self.own.get(key).unwrap_or(&self.parent[key])
    }

    /// Discord and Slack also take these two settings inside `dm`.
    fn direct(&self, flat: &str, nested: &str) -> &'a Value {
        let found =
            [self.own, self.parent].into_iter().find_map(|section| section.get(flat).or(section["dm"].get(nested)));
        found.unwrap_or(&Value::Null)
    }

    pub fn policy_path(&self) -> KeyPath {
        let is_nested = self.own.get("dmPolicy").is_none() && self.own["dm"].get("policy").is_some();
        self.path.join(if is_nested { "dm.policy" } else { "dmPolicy" })
    }

    pub fn is_open_to_nobody(&self) -> bool {
        self.direct("dmPolicy", "policy") == "open" && !has_wildcard(self.direct("allowFrom", "allowFrom"))
    }

    pub fn allows_nobody(&self) -> bool {
        let senders = self.direct("allowFrom", "allowFrom").as_array();
        self.direct("dmPolicy", "policy") == "allowlist" && !senders.is_some_and(|senders| senders.iter().any(is_set))
    }
}
