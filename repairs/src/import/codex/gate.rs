//! Whether a curated plugin would work for the source's account.

use serde_json::{Value, json};

use super::app_server::{AppServer, Error};
use super::plugins::Listed;
use crate::import::fields::Fields;

/// Why a plugin stays behind, as OpenClaw's reports spell it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Block {
    PluginDisabled,
    PluginReadUnavailable,
    CodexSubscriptionRequired,
    CodexAccountUnavailable,
    AppInventoryUnavailable,
    AppInaccessible,
    AppDisabled,
    AppMissing,
}

/// A block, and a sentence about it.
type Refusal = (Block, String);

pub struct Gate<'s> {
    server: &'s mut AppServer,
    verifies: bool,
    login_is_in_keyring: bool,
    /// Asked for once, and only for a plugin that has apps.
    account: Option<Result<(), Refusal>>,
}

impl<'s> Gate<'s> {
    pub fn new(server: &'s mut AppServer, verifies: bool, login_is_in_keyring: bool) -> Self {
        Self { server, verifies, login_is_in_keyring, account: None }
    }

    pub fn admits(&mut self, plugin: &Listed) -> Result<(), Refusal> {
        if plugin.summary["enabled"] != true {
            return Err((Block::PluginDisabled, "Switch it on in Codex first.".to_owned()));
        }
        let detail = self
            .server
            .request("plugin/read", plugin.address())
            .map_err(|error| (Block::PluginReadUnavailable, format!("{error}.")))?;
        let apps: Vec<_> = detail["plugin"]["apps"].elements().iter().filter_map(|app| app.text(&["id"])).collect();
        if apps.is_empty() {
            return Ok(());
        }
        let account = self.account.take().unwrap_or_else(|| self.read_account());
        match self.account.insert(account).clone() {
            Err((Block::CodexAccountUnavailable, _)) | Ok(()) if self.verifies => self.verify(&apps),
            verdict => verdict,
        }
    }

    fn read_account(&mut self) -> Result<(), Refusal> {
        if self.login_is_in_keyring {
            return Err((
                Block::CodexAccountUnavailable,
                "Codex keeps its login in the system's keyring, which is not read.".to_owned(),
            ));
        }
        match self.server.request("account/read", json!({ "refreshToken": false })) {
            Ok(answer) if answer["account"]["type"] == "chatgpt" => Ok(()),
            Ok(_) => Err((
                Block::CodexSubscriptionRequired,
                "Its apps need Codex to be signed in with a ChatGPT subscription.".to_owned(),
            )),
            Err(error) => Err((Block::CodexAccountUnavailable, format!("{error}."))),
        }
    }

    fn verify(&mut self, apps: &[&str]) -> Result<(), Refusal> {
        let known = self.app_inventory(apps).map_err(|error| (Block::AppInventoryUnavailable, format!("{error}.")))?;
        let fault = |id: &&str| match known.iter().find(|app| app["id"] == *id) {
            None => Some((Block::AppMissing, format!("Codex does not have its app {id}."))),
            Some(app) if app["isEnabled"] == false => {
                Some((Block::AppDisabled, format!("Its app {id} is switched off in Codex.")))
            }
            Some(app) if app["isAccessible"] != true => {
                Some((Block::AppInaccessible, format!("Codex cannot use its app {id}.")))
            }
            Some(_) => None,
        };
        apps.iter().filter_map(fault).min().map_or(Ok(()), Err)
    }

    /// The apps in the shape of `app/list`, which is all that older servers have.
    fn app_inventory(&mut self, apps: &[&str]) -> Result<Vec<Value>, Error> {
        let installed = match self.server.request("app/installed", json!({ "forceRefresh": true })) {
            Err(Error::UnknownMethod(_)) => return self.app_list(),
            other => other?,
        };
        let authorized = self.server.request("app/read", json!({ "appIds": apps }))?;
        let describe = |app: &Value| {
            let is_usable =
                app["callable"] == true && authorized["apps"].elements().iter().any(|known| known["id"] == app["id"]);
            json!({ "id": app["id"], "isEnabled": app["enabled"], "isAccessible": is_usable })
        };
        Ok(installed["apps"].elements().iter().map(describe).collect())
    }

    fn app_list(&mut self) -> Result<Vec<Value>, Error> {
        const MOST_PAGES: usize = 100;
        let (mut apps, mut cursor) = (Vec::new(), Value::Null);
        for _ in 0..MOST_PAGES {
            let page =
                self.server.request("app/list", json!({ "cursor": cursor, "forceRefetch": cursor.is_null() }))?;
            apps.extend_from_slice(page["data"].elements());
            cursor = page["nextCursor"].clone();
            if cursor.is_null() {
                break;
            }
        }
        Ok(apps)
    }
}
