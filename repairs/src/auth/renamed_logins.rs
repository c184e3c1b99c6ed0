//! Following, in the config, the logins that OpenClaw has renamed while importing them.
//!
//! Left as it was, `auth.order` names none of them, and the gateway passes them over.

use std::collections::BTreeMap;

use openclaw::Install;
use openclaw::config::{Draft, KeyPath};
use openclaw::logins::{self, Credential, Format, Stores};
use serde_json::Value;

/// A provider whose logins are now filed under another.
struct Merger {
    old: &'static str,
    new: &'static str,
    /// What goes in front of a login's name where the plain one is taken.
    mark: &'static str,
}

const MERGERS: [Merger; 4] = [
    Merger { old: "openai-codex", new: "openai", mark: "chatgpt" },
    Merger { old: "codex-cli", new: "openai", mark: "cli" },
    Merger { old: "claude-cli", new: "anthropic", mark: "cli" },
    Merger { old: "google-gemini-cli", new: "google", mark: "cli" },
];

#[derive(Debug)]
pub struct Renaming {
    /// The new profile id for each old one.
    pub ids: BTreeMap<String, String>,
    pub draft: Draft,
}

pub fn plan(install: &Install) -> Option<Renaming> {
    let config = install.config().ok().filter(|_| logins::format_of(install) == Format::Sqlite)?;
    let auth = &config.value()["auth"];
    let profiles = auth["profiles"].as_object().into_iter().flatten().map(|(id, _)| id.as_str());
    let ordered = KeyPath::strings(&auth["order"]).into_iter().map(|(_, id)| id);
    let stores = logins::stores(install);
    let renamed = |old: &str| Some((old.to_owned(), successor(old, &stores, auth)?));
    let ids: BTreeMap<_, _> = profiles.chain(ordered).filter_map(renamed).collect();
    if ids.is_empty() {
        return None;
    }
    let mut draft = Draft::new(config);
    for (path, text) in KeyPath::strings(config.value()) {
        // A model may name its login after an `@`.
        let pinned = || text.split_once('@').and_then(|(model, old)| Some(format!("{model}@{}", ids.get(old)?)));
        if let Some(new) = ids.get(text).cloned().or_else(pinned) {
            draft.set(&path, new);
        }
    }
    for merger in &MERGERS {
        for (old, new) in ids.iter().filter(|(old, _)| merger.name_in(old).is_some()) {
            merger.move_profile(&mut draft, old, new);
        }
        merger.move_order(&mut draft, &ids);
    }
    Some(Renaming { ids, draft })
}

/// The id that the stores have in place of `old`.
fn successor(old: &str, stores: &Stores, auth: &Value) -> Option<String> {
    let (Merger { new, mark, .. }, name) = MERGERS.iter().find_map(|merger| Some((merger, merger.name_in(old)?)))?;
    let stored = |id: &str| stores.logins().map(|(_, login)| login).find(|login| login.id == id);
    // An API key is never what a subscription has become, nor is a login that the config knows already.
    let fits = |id: &String| {
        let is_subscription = stored(id).is_some_and(|login| !matches!(login.credential, Credential::ApiKey { .. }));
        is_subscription && auth["profiles"].get(id).is_none()
    };
    [format!("{new}:{mark}-{name}"), format!("{new}:{name}")].into_iter().find(fits).filter(|_| stored(old).is_none())
}

impl Merger {
    /// `work` in `openai-codex:work`.
    fn name_in<'a>(&self, id: &'a str) -> Option<&'a str> {
        id.strip_prefix(self.old)?.strip_prefix(':')
    }

    fn move_profile(&self, draft: &mut Draft, old: &str, new: &str) {
        let [from, to] = [old, new].map(|id| KeyPath::from("auth.profiles").key(id));
        if draft.get(&from).is_some_and(Value::is_object) {
            draft.move_to(&from, &to);
            draft.set(&to.key("provider"), self.new);
        }
    }

    /// The old provider's logins come first, as they do when OpenClaw merges the two.
    fn move_order(&self, draft: &mut Draft, ids: &BTreeMap<String, String>) {
        let [from, to] = [self.old, self.new].map(|provider| KeyPath::from("auth.order").key(provider));
        let list = |path| draft.get(path).and_then(Value::as_array).cloned().unwrap_or_default();
        let (mut merged, mut later) = (list(&from), list(&to));
        if !merged.iter().any(|id| ids.values().any(|new| id == new)) {
            return;
        }
        if later.is_empty() {
            return draft.move_to(&from, &to);
        }
        later.retain(|id| !merged.contains(id));
        merged.extend(later);
        draft.set(&to, merged);
        draft.discard(&from);
    }
}
