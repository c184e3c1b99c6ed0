//! Keys and logins from Hermes's `.env` and `auth.json`, and from OpenCode's `auth.json`.
//!
//! Keys go to the state folder's `.env`, which every release reads and which is not one of its databases.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use openclaw::hermes::Home;
use serde_json::Value;

use super::providers::{self, KNOWN};
use crate::import::change::Change;
use crate::import::fields::Fields;
use crate::import::item::{Item, Kind};
use crate::import::logins::ChatGpt;
use crate::import::{Survey, names};

const GITHUB_TOKENS: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];

struct Keys<'s, 'a> {
    survey: &'s mut Survey<'a>,
    /// The variables given out so far, with their values.
    stored: BTreeMap<String, String>,
}

pub fn add(survey: &mut Survey, home: &Home, config: &Value, claimed: &BTreeSet<String>) {
    let mut keys = Keys { survey, stored: BTreeMap::new() };
    keys.of_env_file(&home.env_file(), config, claimed);

    // A profile without logins of its own uses the root's.
    let file = Some(home.auth_file()).filter(|file| file.exists()).unwrap_or_else(|| home.root().auth_file());
    let auth = keys.survey.json(&file);
    keys.of_hermes_logins(&file, &auth);

    // A home that was copied from elsewhere must not pick up this account's OpenCode.
    let install = keys.survey.install;
    let is_ours = home.root() == Home::default_root(install).root();
    let account = if is_ours { install.paths.user_home.clone() } else { home.root().dir.with_file_name("") };
    let data =
        install.paths.folder_from("XDG_DATA_HOME").filter(|_| is_ours).unwrap_or_else(|| account.join(".local/share"));
    let file = data.join("opencode/auth.json");
    let auth = keys.survey.json(&file);
    keys.of_opencode(&file, &auth);
}

impl Keys<'_, '_> {
    fn of_env_file(&mut self, file: &Path, config: &Value, claimed: &BTreeSet<String>) {
        let variables = self.survey.vault.source.clone();
        let mut rest: BTreeMap<_, _> = variables
            .iter()
            .filter(|(name, _)| !claimed.contains(*name))
            .map(|(name, key)| (name.as_str(), key))
            .collect();
        // A GitHub token is a model's key only for those who chose Copilot.
        let chosen = config["model"].text(&["provider"]).and_then(|name| providers::known(name, &variables));
        let github = if chosen.is_some_and(|known| known.id == "github-copilot") { "github-copilot" } else { "gh" };
        let listed = KNOWN.iter().flat_map(|known| known.keys.iter().map(|name| (known.id, *name)));
        for (provider, name) in listed.chain(GITHUB_TOKENS.map(|name| (github, name))) {
            let Some(key) = rest.remove(name) else { continue };
            let known = providers::known(provider, &variables);
            let read_by_openclaw = known
                .and_then(|known| known.keys.first().copied())
                .filter(|main| !variables.contains_key(*main) && !self.stored.contains_key(*main));
            let item = Item::new(format!("secret:{}", known.map_or(provider, |known| known.id)), Kind::Secret, file)
                .detail("envVar", name);
            // It keeps its own name too, which skills may ask for.
            self.store(item, read_by_openclaw.into_iter().chain([name]), key);
        }
        let left: Vec<_> = rest.into_keys().filter(|name| !self.survey.vault.was_read(name)).collect();
        if !left.is_empty() {
            let reason = format!(
                "these are no model provider's key, and no imported setting refers to them: {}",
                left.join(", ")
            );
            self.survey.add(Item::manual("other-variables", file, reason).detail("names", left));
        }
    }

    fn of_hermes_logins(&mut self, file: &Path, auth: &Value) {
        let active =
            auth["providers"].entries().map(|(provider, login)| (provider, login.get("tokens").unwrap_or(login)));
        let pooled = auth["credential_pool"]
            .entries()
            .flat_map(|(provider, pool)| pool.elements().iter().map(move |login| (provider, login)));
        for (provider, login) in active.chain(pooled) {
            match login.text(&["auth_type"]) {
                Some("api_key") if login.text(&["source"]).is_none_or(|source| source.starts_with("manual")) => {
                    self.api_key(file, provider, login.text(&["access_token"]));
                }
                // These mirror `.env` and `config.yaml`.
                Some("api_key") => {}
                _ => self.oauth(file, provider, login),
            }
        }
    }

    fn of_opencode(&mut self, file: &Path, auth: &Value) {
        for (provider, login) in auth.entries() {
            match provider {
                "opencode" | "opencode-go" => self.api_key(file, "opencode", login.text(&["key"])),
                "github-copilot" if login["enterpriseUrl"].is_null() => {
                    self.api_key(file, provider, login.text(&["refresh"]))
                }
                "openai" if login["key"].is_null() => self.oauth(file, "openai-codex", login),
                _ => self.survey.add(Item::manual(
                    format_args!("opencode:{}", names::slug(provider)),
                    file,
                    "this login is OpenCode's own; Hermes does not use it",
                )),
            }
        }
    }

    fn api_key(&mut self, file: &Path, provider: &str, key: Option<&str>) {
        let Some(key) = key.filter(|key| !self.stored.values().any(|stored| stored == key)) else { return };
        let known = providers::known(provider, &self.survey.vault.source)
            .and_then(|known| Some((known.id, known.keys.first()?)));
        let Some((id, main)) = known else { return self.sign_in_again(file, provider) };
        // OpenClaw turns to numbered keys when the first is rate-limited.
        let numbered = (1..).map(|number| format!("{main}_{number}"));
        let name = [main.to_string()].into_iter().chain(numbered).find(|name| !self.stored.contains_key(name));
        self.store(Item::new(format!("secret:{id}"), Kind::Secret, file), name.as_deref(), key);
    }

    fn oauth(&mut self, file: &Path, provider: &str, tokens: &Value) {
        match ChatGpt::read(tokens).filter(|_| provider == "openai-codex") {
            Some(login) => self.survey.chatgpt_login(&login, file),
            None => self.sign_in_again(file, provider),
        }
    }

    fn sign_in_again(&mut self, file: &Path, provider: &str) {
        let id = format!("auth-reauthenticate:{}", names::slug(provider));
        if self.survey.earlier(id.clone(), &id).is_none() {
            self.survey.add(Item::manual(
                id,
                file,
                "OpenClaw cannot use this login; sign in with `openclaw models auth login`",
            ));
        }
    }

    fn store<'n>(&mut self, mut item: Item, names: impl IntoIterator<Item = &'n str>, key: &str) {
        for name in names {
            self.stored.insert(name.to_owned(), key.to_owned());
            item = item.secret(Change::Variable { name: name.to_owned(), value: key.to_owned() });
        }
        self.survey.add(item);
    }
}
