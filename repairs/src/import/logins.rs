//! A ChatGPT login, put where the target release reads logins.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use openclaw::files::{self, Optional};
use openclaw::logins::{self, Credential};
use openclaw::release::Version;
use openclaw::sqlite;
use serde_json::{Value, json};

use super::change::Change;
use super::fields::{self, Fields};
use super::item::{Item, Kind, Status};
use super::{Survey, external, names, notes};
use crate::state::sqlite_import::on_a_copy_of_the_config;
use crate::{Action, Content, Replaces};

/// Before this release a ChatGPT login, and the models it pays for, had a provider of their own.
const ONE_OPENAI_PROVIDER: Version = Version::new(2026, 6, 1);

pub fn chatgpt_provider(release: Version) -> &'static str {
    if release < ONE_OPENAI_PROVIDER { "openai-codex" } else { "openai" }
}

pub struct ChatGpt {
    access: String,
    refresh: String,
    account: Option<String>,
    expires_ms: i64,
}

impl ChatGpt {
    /// From the tokens as Codex, Hermes or OpenCode store them.
    pub fn read(tokens: &Value) -> Option<Self> {
        let (access, refresh) =
            (tokens.text(&["access_token", "access"])?, tokens.text(&["refresh_token", "refresh"])?);
        let payload = access.split('.').nth(1).and_then(|payload| URL_SAFE_NO_PAD.decode(payload).ok());
        let claims: Value = payload.and_then(|payload| serde_json::from_slice(&payload).ok()).unwrap_or_default();
        let account = claims["https://api.openai.com/auth"]
            .text(&["chatgpt_account_id"])
            .or(tokens.text(&["account_id", "accountId"]));
        let expires_ms =
            claims["exp"].as_i64().map(|seconds| seconds.saturating_mul(1000)).or(tokens["expires"].as_i64());
        Some(Self {
            access: access.into(),
            refresh: refresh.into(),
            account: account.map(str::to_owned),
            expires_ms: expires_ms.unwrap_or(1),
        })
    }

    fn stored(&self, provider: &str) -> Value {
        let Self { access, refresh, account, expires_ms } = self;
        let mut login = json!({ "type": "oauth", "provider": provider, "access": access, "refresh": refresh, "expires": expires_ms });
        if let Some(account) = account {
            login["accountId"] = account.as_str().into();
        }
        login
    }
}

impl Survey<'_> {
    pub(super) fn chatgpt_login(&mut self, login: &ChatGpt, file: &Path) {
        let identity = format!("login {}", login.account.as_ref().unwrap_or(&login.refresh));
        if self.earlier(identity, "auth:openai").is_some() {
            return;
        }
        let item = Item::new("auth:openai", Kind::Auth, file);
        let profile = login
            .account
            .as_ref()
            .map_or(format!("{}-import", self.about.id), |id| format!("account-{}", names::slug(id)));
        let profile = format!("{}:{profile}", chatgpt_provider(self.release));
        // Once OpenClaw has refreshed its copy, the source's is spent: it must never be written over it.
        let is_same = |stored: &logins::Login| {
            stored.id == profile
                || matches!(&stored.credential, Credential::OAuth { refresh: Some(refresh), .. } if refresh.expose() == login.refresh)
        };
        let steps = match logins::of_agent(self.install, self.agent) {
            Ok(stored) if stored.iter().any(is_same) => {
                return self.add(Item { verdict: Some(Status::Present), ..item });
            }
            Ok(_) if self.release < sqlite::LOGINS_SINCE => Ok(Some(self.write_login(login, &profile))),
            Ok(_) => Ok(self.hand_over_login(login)),
            Err(error) => Err(error),
        };
        self.add(match steps {
            Ok(Some(actions)) => item.secret(Change::Steps {
                target: format!("{}#{profile}", self.agent.agent_dir.display()),
                actions,
                overwrites: false,
            }),
            Ok(None) => item.skipped(
                "only OpenClaw writes its login database, and it is not installed; install it and import again",
            ),
            Err(error) => item.failed(error),
        });
    }

    fn write_login(&self, login: &ChatGpt, profile: &str) -> Vec<Action> {
        let path = self.agent.agent_dir.join("auth-profiles.json");
        let (stored, profile) = (login.stored(chatgpt_provider(self.release)), profile.to_owned());
        // The gateway rewrites this file as it works, and so may another item: it is read at the last moment.
        vec![Action::task(format!("add the login {profile} to {}", path.display()), move || {
            let was = files::read(&path, notes::TEXT_LIMIT).optional()?;
            let mut store =
                if was.is_some() { fields::read_json(&path)? } else { json!({ "version": 1, "profiles": {} }) };
            let profiles = store.get_mut("profiles").and_then(Value::as_object_mut);
            profiles
                .ok_or("the file has no `profiles`; run `openclaw doctor` first")?
                .insert(profile.clone(), stored.clone());
            Ok(vec![Action::write(&path, Content::Opaque(format!("{store:#}\n").into_bytes()), was)])
        })]
    }

    /// OpenClaw has no command that takes an OAuth login, but it imports one from a home that holds nothing else.
    fn hand_over_login(&self, login: &ChatGpt) -> Option<Vec<Action>> {
        let stage = self.install.paths.clawdoctor().join("login");
        let (home, tokens) = (stage.join(".hermes"), stage.join(".local/share/opencode/auth.json"));
        let staged = [(home.join("config.yaml"), json!({})), (tokens, json!({ "openai": login.stored("openai") }))];
        let mut arguments = ["apply", "hermes", "--include-secrets", "--yes", "--no-backup", "--force", "--from"]
            .map(String::from)
            .to_vec();
        arguments.push(home.display().to_string());
        if !self.agent.is_default {
            arguments.extend(["--agent".to_owned(), self.agent.id.clone()]);
        }
        let hand_off = on_a_copy_of_the_config(self.install, external::openclaw_migrate(self.install, &arguments)?);

        let write = |(path, value): &(_, Value)| {
            Action::write(path, Content::Opaque(value.to_string().into_bytes()), Replaces::Anything)
        };
        let folders =
            [".hermes", ".local/share/opencode", ".local/share", ".local", ""].map(|folder| stage.join(folder));
        let litter = staged.iter().map(|(path, _)| path.clone()).chain(folders);
        let tidy = litter.map(|path| Action::Remove { path, was: Replaces::Anything });
        Some(staged.iter().map(write).chain(hand_off).chain(tidy).collect())
    }
}
