//! The chat accounts that an agent answers on.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use openclaw::agents::Agent;
use openclaw::channels::{self, Account};
use openclaw::files::{self, MIB};
use openclaw::{Install, config};
use serde_json::{Value, json};

use super::bindings::{Bindings, Routing};
use super::keys;
use super::platforms::{Lookup, PLATFORMS, Platform, WEIXIN, WHATSAPP};
use crate::export::ledger::{Kind, Ledger, Status};

pub const DEFAULT_ACCOUNT: &str = "default";

pub struct Channel<'a> {
    install: &'a Install,
    pub platform: &'static Platform,
    pub account_id: String,
    /// `None` for one that only a variable or a stored login brings about.
    account: Option<Account<'a>>,
    stored: Value,
    routing: Routing<'a>,
}

/// The chat accounts of an install.
pub struct Channels<'a> {
    /// Those that another program could log in to, each login once, a platform's default account first.
    pub portable: Vec<Channel<'a>>,
    /// Of the others, the channel's name and the agent that answers.
    others: Vec<(&'a str, &'a str)>,
}

impl<'a> Channels<'a> {
    pub fn read(install: &'a Install) -> Self {
        let (accounts, bindings) = (channels::accounts(install), Bindings::read(install));
        let mut logins = HashSet::new();
        let portable = PLATFORMS
            .iter()
            .flat_map(|platform| on_platform(install, platform, &accounts, &bindings))
            .filter(|channel| channel.identity().is_none_or(|login| logins.insert(login)))
            .collect();
        let others = accounts
            .iter()
            .filter(|account| Platform::of_channel(account.channel).is_none())
            .map(|account| (account.channel, bindings.of(account.channel, account.id.unwrap_or(DEFAULT_ACCOUNT)).owner))
            .collect();
        Self { portable, others }
    }

    /// The accounts that can move with an agent. Its others go into the ledger.
    pub fn of_agent(&self, agent: &Agent, ledger: &mut Ledger) -> Vec<&Channel<'a>> {
        for (name, _) in self.others.iter().filter(|(_, owner)| *owner == agent.id) {
            ledger.add(Kind::Channel, name, Status::Manual).because("its login works only with OpenClaw's plugin");
        }
        let mut own = Vec::new();
        for channel in &self.portable {
            let Routing { owner, diversions } = &channel.routing;
            if diversions.iter().any(|binding| binding.agent == agent.id) {
                let why = format!(
                    "agent {owner} keeps this account, and it can have only one client; this agent needs an account of its own"
                );
                ledger.add(Kind::Channel, format!("some chats of {}", channel.label()), Status::Manual).because(why);
            } else if *owner != agent.id {
                continue;
            } else if channel.platform.channel == WHATSAPP && channel.account.is_none() {
                // Keys may outlive the wish to use them, and without a section there is no allowlist either.
                let why = "a device is linked, but the config has no such channel";
                ledger.add(Kind::Channel, channel.label(), Status::Skipped).because(why);
            } else {
                own.push(channel);
            }
        }
        own
    }
}

fn on_platform<'a>(
    install: &'a Install,
    platform: &'static Platform,
    accounts: &[Account<'a>],
    bindings: &Bindings<'a>,
) -> Vec<Channel<'a>> {
    let channel = |id: &str, account, stored| {
        let routing = bindings.of(platform.channel, id);
        Channel { install, platform, account_id: id.to_owned(), account, stored, routing }
    };
    let mut found: Vec<_> = match (platform.channel, &install.settings()["channels"][platform.channel]) {
        (_, section) if section["enabled"] == false => Vec::new(),
        (WEIXIN, _) => weixin_logins(install).map(|(id, login)| channel(&id, None, login)).collect(),
        (_, Value::Null) => {
            let implied = channel(DEFAULT_ACCOUNT, None, Value::Null);
            if implied.identity().is_some() { vec![implied] } else { Vec::new() }
        }
        _ => accounts
            .iter()
            .filter(|account| account.channel == platform.channel)
            .map(|account| {
                channel(account.id.unwrap_or(DEFAULT_ACCOUNT), Some(account.clone()), signal_daemon(account))
            })
            .collect(),
    };
    found.sort_by_key(|channel| channel.account_id != DEFAULT_ACCOUNT);
    found
}

/// The logins of Tencent's plugin, which spells `ID@im.bot` as `ID-im-bot` in file names.
fn weixin_logins(install: &Install) -> impl Iterator<Item = (String, Value)> {
    let folder = install.paths.state.join(WEIXIN);
    let read = move |name: String| config::parse_value(&files::read_text(&folder.join(name), MIB).ok()?).ok();
    let ids: Vec<String> =
        read("accounts.json".into()).and_then(|ids| serde_json::from_value(ids).ok()).unwrap_or_default();
    ids.into_iter().filter_map(move |id| {
        let raw = id.strip_suffix("-im-bot").map_or(id.clone(), |bare| format!("{bare}@im.bot"));
        let mut login = read(format!("accounts/{id}.json")).or_else(|| read(format!("accounts/{raw}.json")))?;
        login.as_object_mut()?.insert("accountId".into(), raw.into());
        Some((id, login))
    })
}

/// Where OpenClaw starts signal-cli when the config names no address.
fn signal_daemon(account: &Account) -> Value {
    let part = |names: &[&str], usual: &str| {
        account.setting(names).and_then(|found| plain(found.value)).unwrap_or(usual.into())
    };
    json!({ "url": format!("http://{}:{}", part(&["httpHost", "transport.httpHost"], "127.0.0.1"), part(&["httpPort", "transport.httpPort"], "8080")) })
}

/// A setting as a variable would hold it.
fn plain(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Array(items) => Some(items.iter().filter_map(plain).collect::<Vec<_>>().join(",")),
        Value::Null | Value::Object(_) => None,
    }
}

/// An id without the `tg:` or `user:` that OpenClaw allows before it.
pub fn bare_id(platform: &Platform, id: &str) -> String {
    let prefixes = [platform.channel, "tg", "user", "channel", "room", "chat", "uuid"];
    match id.trim().split_once(':') {
        Some((prefix, rest)) if prefixes.iter().any(|known| prefix.eq_ignore_ascii_case(known)) => {
            bare_id(platform, rest)
        }
        Some(("group", rest)) if platform.name != "signal" => rest.to_owned(),
        _ => id.trim().strip_prefix("<@").map_or(id.trim(), |mention| mention.trim_matches(['!', '>'])).to_owned(),
    }
}

impl Channel<'_> {
    pub fn label(&self) -> String {
        match self.account_id.as_str() {
            DEFAULT_ACCOUNT => self.platform.name.to_owned(),
            account => format!("{} ({account})", self.platform.name),
        }
    }

    pub fn setting(&self, names: &[&str]) -> &Value {
        self.account.as_ref().and_then(|account| account.setting(names)).map_or(&Value::Null, |found| found.value)
    }

    pub fn text(&self, names: &[&str]) -> Option<String> {
        plain(self.setting(names)).filter(|text| !text.is_empty())
    }

    /// The parts of its login that have a value, by variable.
    pub fn login(&self) -> Vec<(String, String)> {
        let value = |lookup: &Lookup| match lookup {
            Lookup::Key(key) if self.setting(&[key]).is_string() || self.setting(&[key]).is_object() => {
                keys::resolve(self.install, self.setting(&[key]))
            }
            Lookup::Key(key) => self.text(&[key]),
            Lookup::File(key) => {
                Some(files::read_text(&self.install.paths.expand(&self.text(&[key])?), MIB).ok()?.trim().to_owned())
            }
            Lookup::Env(name) => keys::variable(self.install, name).filter(|_| self.account_id == DEFAULT_ACCOUNT),
            Lookup::Stored(field) => plain(&self.stored[field]),
        };
        let parts = self.platform.login.iter();
        parts
            .filter_map(|(suffix, lookups)| Some((self.platform.variable(suffix), lookups.iter().find_map(value)?)))
            .collect()
    }

    /// What tells this login from every other. `None` if it cannot be had.
    pub fn identity(&self) -> Option<String> {
        match self.session_folder() {
            Some(folder) => whatsapp_identity(&folder),
            None => self.login().into_iter().find(|(name, _)| *name == self.platform.switch()).map(|(_, value)| value),
        }
    }

    /// Where the keys of a linked WhatsApp device are.
    pub fn session_folder(&self) -> Option<PathBuf> {
        let paths = &self.install.paths;
        let usual = || paths.credentials.join(WHATSAPP).join(&self.account_id);
        (self.platform.channel == WHATSAPP)
            .then(|| self.text(&["authDir"]).map_or_else(usual, |folder| paths.expand(&folder)))
    }

    /// Who may write to the agent here: those in the config and those approved by pairing.
    /// Someone whose chat went to another agent is left out, or they would reach this one instead.
    pub fn allowed_users(&self, ledger: &mut Ledger) -> Vec<String> {
        let policy = self.text(&["dmPolicy", "dm.policy"]);
        let listed = self.text(&["allowFrom", "dm.allowFrom"]).unwrap_or_default();
        let approved = match policy.as_deref() {
            Some("disabled") => return Vec::new(),
            Some("allowlist") => Vec::new(),
            _ => {
                let senders = channels::approved_senders(self.install, self.platform.channel);
                ledger
                    .attempt(Kind::Channel, format!("paired senders of {}", self.label()), senders)
                    .unwrap_or_default()
            }
        };
        let paired = approved.iter().filter(|approved| approved.account.eq_ignore_ascii_case(&self.account_id));
        let ids =
            listed.split(',').chain(paired.map(|approved| &*approved.sender)).chain(self.stored["userId"].as_str());
        let diverted = self.routing.diversions.iter().filter_map(|binding| plain(&binding.rule["peer"]["id"]));
        let mut seen: HashSet<String> = diverted.map(|id| bare_id(self.platform, &id)).collect();
        ids.map(|id| bare_id(self.platform, id)).filter(|id| !id.is_empty() && seen.insert(id.clone())).collect()
    }
}

/// The linked device whose keys are in `folder`.
pub fn whatsapp_identity(folder: &Path) -> Option<String> {
    let credentials = config::parse_value(&files::read_text(&folder.join("creds.json"), MIB).ok()?).ok()?;
    plain(&credentials["me"]["id"])
}
