//! What the gateway's answers mean. Releases add and drop fields, so none is required.

use serde_json::{Map, Value};

/// Why a gateway that is up would not let us in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rejection {
    /// The token or password is not the one that it holds.
    Credentials,
    /// It wants a token or password, and we could not read one.
    NoCredentials,
    /// It only talks to paired devices from here.
    Unpaired,
    RateLimited,
    Other(String),
}

impl Rejection {
    /// `None` if the gateway only asks us to come back when it has started.
    pub fn of(error: &Value) -> Option<Self> {
        let message = error["message"].as_str().unwrap_or("no reason given");
        // Early releases have only the message.
        let said = format!("{} {} {message}", error["code"], error["details"]["code"]).to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| said.contains(word));
        if says(&["rate_limit", "too many"]) {
            Some(Self::RateLimited)
        } else if error["code"] == "UNAVAILABLE" {
            None
        } else if says(&["auth_token", "auth_password", "unauthorized"]) {
            Some(Self::Credentials)
        } else if says(&["not_paired", "pairing", "device identity"]) {
            Some(Self::Unpaired)
        } else {
            Some(Self::Other(message.to_owned()))
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Health {
    /// Early releases do not know theirs.
    pub version: Option<crate::release::Version>,
    /// What it says is wrong with it, apart from its channels.
    pub complaints: Vec<String>,
    /// `None` if it would not say.
    pub accounts: Option<Vec<Account>>,
    /// The channels that it has loaded; `None` if it would not say.
    pub channels: Option<Vec<String>>,
}

/// One account of a chat channel.
#[derive(Debug, Clone)]
pub struct Account {
    pub channel: String,
    pub id: String,
    /// What is wrong, as the end of a sentence about the account.
    pub problem: Option<String>,
    /// The gateway's own advice.
    pub advice: Option<String>,
    /// It lacks a token or a login, so no restart will help.
    pub needs_setup: bool,
}

/// How long a channel may take to connect before that counts as a fault. It is the gateway's own figure.
const CONNECT_GRACE_MS: i64 = 120_000;

impl Health {
    /// From the greeting's payload, and the responses to `health` and `channels.status`.
    pub fn of(hello: &Value, health: &Value, channels: &Value) -> Self {
        let (report, channels) = (&health["payload"], &channels["payload"]);
        let mut complaints: Vec<_> = items(&report["plugins"]["errors"])
            .map(|plugin| format!("plugin {} failed to load: {}", words(&plugin["id"]), words(&plugin["error"])))
            .collect();
        let is_forbidden = health["error"]["message"].as_str().is_some_and(|message| message.contains("scope"));
        if health["ok"] == false && !is_forbidden {
            complaints.push(format!("its own health check fails: {}", words(&health["error"]["message"])));
        }
        Self {
            version: hello["server"]["version"].as_str().and_then(|version| version.parse().ok()),
            complaints,
            // From another machine only `health` is open to us. Later releases put the same facts in it.
            accounts: Account::all_in_status(channels).or_else(|| Account::all_in_health(report)),
            channels: channels["channelAccounts"].as_object().map(|all| all.keys().cloned().collect()),
        }
    }
}

impl Account {
    fn all_in_status(status: &Value) -> Option<Vec<Self>> {
        let mut all = Vec::new();
        for (channel, accounts) in status["channelAccounts"].as_object()? {
            all.extend(items(accounts).map(|account| Self::of(channel, account, status)));
        }
        Some(all)
    }

    fn all_in_health(report: &Value) -> Option<Vec<Self>> {
        let mut all = Vec::new();
        for (channel, summary) in report["channels"].as_object()? {
            let accounts = summary["accounts"].as_object().into_iter().flat_map(Map::values);
            let enabled = accounts.filter(|account| account["enabled"] == true);
            all.extend(enabled.map(|account| Self::of(channel, account, report)));
        }
        Some(all)
    }

    fn of(channel: &str, account: &Value, report: &Value) -> Self {
        let id = account["accountId"].as_str().unwrap_or("default");
        let issue =
            items(&report["statusIssues"]).find(|issue| issue["channel"] == channel && issue["accountId"] == id);
        let age =
            report["ts"].as_i64().zip(account["lastStartAt"].as_i64()).map(|(now, start)| now.saturating_sub(start));
        let error = account["lastError"].as_str().filter(|error| !["", "not configured", "not linked"].contains(error));
        let is_connecting = error.is_none() && age.is_some_and(|age| age < CONNECT_GRACE_MS);
        let state = if account["enabled"] == false {
            None
        } else if account["linked"] == false {
            Some("is not logged in")
        } else if account["configured"] == false {
            Some("is switched on but not set up")
        } else if account["running"] == false && (error.is_some() || report["statusIssues"].is_null()) {
            Some("is not running")
        } else if account["connected"] == false && !is_connecting {
            Some("is disconnected")
        } else {
            issue.map(|_| "has a problem")
        };
        let detail =
            error.or_else(|| issue?["message"].as_str()).map(|detail| format!(": {detail}")).unwrap_or_default();
        Self {
            channel: channel.to_owned(),
            id: id.to_owned(),
            problem: state.map(|state| format!("{state}{detail}")),
            advice: issue.and_then(|issue| issue["fix"].as_str()).map(str::to_owned),
            needs_setup: account["linked"] == false || account["configured"] == false,
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn words(value: &Value) -> &str {
    value.as_str().unwrap_or("?")
}
