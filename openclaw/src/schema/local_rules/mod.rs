//! Demands that tie the keys of one object together. The packs say which object has which, in which release.

mod section;

use serde::Deserialize;
use serde_json::Value;

use self::section::Section;
use super::text::is_absolute;
use super::{Fault, Problem, Schema};
use crate::config::KeyPath;
use crate::release::Pack;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LocalRule {
    OpenNeedsWildcard,
    OpenDmNeedsWildcard,
    AllowlistNeedsSender,
    AccountsNeedSenders,
    WebhookNeedsSecret,
    HttpNeedsSigningSecret,
    AllowOrAlsoAllow,
    ExecModeAlone,
    ProfileNeedsEndpoint,
    ExtensionNeedsEndpoint,
    DataDirNeedsSession,
    CommandNames,
    OwnNetwork,
    ActiveHours,
    ProviderIsListed,
    StdioNeedsCommand,
    CustomProviderIsComplete,
    IsolatedNetwork,
    ConfinedProfiles,
    AbsoluteBinds,
    AcpNeedsPeer,
    RisingThresholds,
    StaleAfterHealthCheck,
    OneDefaultAgent,
}

const OPEN: &str = "is \"open\", which needs \"*\" in allowFrom; use \"pairing\" or \"allowlist\" unless everyone is to reach the agent";
const NO_SENDER: &str = "is \"allowlist\", which needs at least one sender in allowFrom; add one, or use \"pairing\"";
const NO_ENDPOINT: &str = "needs a cdpPort or a cdpUrl";
pub const NOT_A_TIME: &str = "must be a time such as \"08:00\"; only the end may be \"24:00\"";

impl LocalRule {
    pub fn check(self, value: &Value, path: &KeyPath, pack: Pack) -> Vec<Problem> {
        let mut object = Object { value, path, problems: Vec::new() };
        object.hold_to(self, pack);
        object.problems
    }
}

/// The object that a rule is about, and what has been found against it.
struct Object<'a> {
    value: &'a Value,
    path: &'a KeyPath,
    problems: Vec<Problem>,
}

impl Object<'_> {
    fn demand_at(&mut self, path: KeyPath, holds: bool, complaint: &'static str) {
        if !holds {
            self.problems.push(Problem { path, fault: Fault::Breach(complaint) });
        }
    }

    /// `key` is a dotted path below the object. The empty one is the object itself.
    fn demand(&mut self, key: &str, holds: bool, complaint: &'static str) {
        self.demand_at(self.path.join(key), holds, complaint);
    }

    fn hold_to(&mut self, rule: LocalRule, pack: Pack) {
        use LocalRule::*;

        let (value, channel) = (self.value, Section::of_channel(self.path, self.value));
        let has = |key: &str| is_set(&value[key]);
        let (driver, has_endpoint) = (&value["driver"], has("cdpPort") || has("cdpUrl"));
        match rule {
            OpenNeedsWildcard => self.demand_at(channel.policy_path(), !channel.is_open_to_nobody(), OPEN),
            OpenDmNeedsWildcard => {
                self.demand("policy", value["policy"] != "open" || has_wildcard(&value["allowFrom"]), OPEN);
            }
            AllowlistNeedsSender => self.demand_at(channel.policy_path(), !channel.allows_nobody(), NO_SENDER),
            AccountsNeedSenders => {
                for account in channel.accounts() {
                    self.demand_at(account.policy_path(), !account.is_open_to_nobody(), OPEN);
                    self.demand_at(account.policy_path(), !account.allows_nobody(), NO_SENDER);
                }
            }
            WebhookNeedsSecret => {
                for section in channel.enabled_sections() {
                    let holds = !is_set(&section.own["webhookUrl"]) || is_set(section.get("webhookSecret"));
                    self.demand_at(section.path.key("webhookUrl"), holds, "needs a webhookSecret beside it");
                }
            }
            HttpNeedsSigningSecret => {
                for section in channel.enabled_sections() {
                    let holds = section.get("mode") != "http" || is_set(section.get("signingSecret"));
                    self.demand_at(section.path.key("mode"), holds, "is \"http\", which needs a signingSecret");
                }
            }
            AllowOrAlsoAllow => {
                let complaint = "cannot stand beside allow; put its tools in allow, or drop allow and use a profile";
                self.demand("alsoAllow", !has("allow") || !has("alsoAllow"), complaint);
            }
            ExecModeAlone => {
                let complaint = "cannot stand beside security or ask; keep either it or them";
                self.demand("mode", !has("mode") || !(has("security") || has("ask")), complaint);
            }
            ProfileNeedsEndpoint => {
                self.demand("", has_endpoint || driver == "existing-session" || driver == "extension", NO_ENDPOINT);
            }
            ExtensionNeedsEndpoint => self.demand("", has_endpoint || driver != "extension", NO_ENDPOINT),
            DataDirNeedsSession => {
                let holds = !has("userDataDir") || driver == "existing-session";
                self.demand("userDataDir", holds, "needs driver: \"existing-session\"");
            }
            CommandNames => self.command_names(),
            OwnNetwork => {
                let joins = value["network"].as_str().is_some_and(|network| network.trim().starts_with("container:"));
                let holds = !joins || value["dangerouslyAllowContainerNamespaceJoin"] == true;
                self.demand("network", holds, "may not join another container's network; use a network of its own");
            }
            ActiveHours => {
                for key in ["start", "end"] {
                    let time = value["activeHours"][key].as_str().filter(|_| has("every"));
                    let holds = time.is_none_or(|time| is_active_hour(key, time));
                    self.demand(&format!("activeHours.{key}"), holds, NOT_A_TIME);
                }
            }
            ProviderIsListed => {
                let listed = value["providers"].as_object().filter(|providers| !providers.is_empty());
                let chosen = value["provider"].as_str().map(|id| id.trim().to_lowercase()).filter(|id| !id.is_empty());
                let holds = listed.is_none_or(|listed| chosen.map_or(listed.len() == 1, |id| listed.contains_key(&id)));
                self.demand("provider", holds, "must name one of the keys of providers");
            }
            StdioNeedsCommand => {
                let holds = value["transport"] != "stdio" || has("command");
                self.demand("transport", holds, "is \"stdio\", which needs a command");
            }
            CustomProviderIsComplete => self.custom_providers(pack),
            IsolatedNetwork => {
                let complaint = "may not be \"host\" in a sandbox; use \"bridge\", \"none\" or a network of its own";
                self.demand("network", !is_word(&value["network"], "host"), complaint);
            }
            ConfinedProfiles => {
                let complaint = "may not be \"unconfined\" in a sandbox; name a profile, or leave it out";
                for key in ["seccompProfile", "apparmorProfile"] {
                    self.demand(key, !is_word(&value[key], "unconfined"), complaint);
                }
            }
            AbsoluteBinds => {
                for (path, bind) in self.path.key("binds").children(&value["binds"]) {
                    let holds = bind.as_str().is_none_or(|bind| is_absolute(bind.trim()));
                    self.demand_at(path, holds, "must start with an absolute path; ~ is not expanded here");
                }
            }
            AcpNeedsPeer => {
                self.demand("match", is_set(&value["match"]["peer"]["id"]), "needs a peer.id in an ACP binding");
            }
            RisingThresholds => self.rising_thresholds(),
            StaleAfterHealthCheck => {
                let key = "channelStaleEventThresholdMinutes";
                let interval = value["channelHealthCheckMinutes"].as_f64().unwrap_or(5.0);
                let holds = value[key].as_f64().is_none_or(|stale| stale >= interval);
                self.demand(key, holds, "must be at least channelHealthCheckMinutes (5 unless set)");
            }
            OneDefaultAgent => self.one_default_agent(),
        }
    }

    fn command_names(&mut self) {
        for (path, command) in self.path.key("customCommands").children(&self.value["customCommands"]) {
            let holds = command["command"].as_str().is_none_or(is_command_name);
            self.demand_at(path.key("command"), holds, "must be 1 to 32 letters, digits or underscores");
            self.demand_at(path.key("description"), !is_word(&command["description"], ""), "may not be blank");
        }
    }

    fn custom_providers(&mut self, pack: Pack) {
        for (id, provider) in self.value.as_object().into_iter().flatten() {
            if !provider.is_object() || pack.has_built_in_provider(&id.trim().to_lowercase()) {
                continue;
            }
            let (path, url) = (self.path.key(id), &provider["baseUrl"]);
            // Where the key's own shape refuses empty text, that is reported already.
            let holds = url != "" || !Schema::of(pack.version).fits(path.key("baseUrl"), url);
            self.demand_at(path.key("baseUrl"), holds, "may not be empty");
            for (key, expected) in [("baseUrl", "the provider's URL"), ("models", "a list")] {
                if provider.get(key).is_none() {
                    let fault = Fault::Missing { expected: expected.to_owned() };
                    self.problems.push(Problem { path: path.key(key), fault });
                }
            }
        }
    }

    fn rising_thresholds(&mut self) {
        let complaint = "is too low: warning, critical and circuit breaker thresholds must rise in that order";
        for &[lower, higher] in
            ["warningThreshold", "criticalThreshold", "globalCircuitBreakerThreshold"].array_windows()
        {
            let pair = self.value[lower].as_f64().zip(self.value[higher].as_f64());
            self.demand(higher, pair.is_none_or(|(lower, higher)| lower < higher), complaint);
        }
    }

    fn one_default_agent(&mut self) {
        let key = if self.value.get("entries").is_some() { "entries" } else { "list" };
        let agents = self.path.children(&self.value[key]);
        let defaults = agents.iter().filter(|(_, agent)| agent["default"] == true).count();
        if self.value["ownership"] == "explicit" {
            let complaint = "is \"explicit\", which needs at least one agent, and none marked default: true";
            self.demand("ownership", defaults == 0 && !agents.is_empty(), complaint);
        } else {
            let complaint =
                "holds several agents, so mark exactly one with default: true, or set agents.ownership to \"explicit\"";
            self.demand(key, agents.len() < 2 || defaults == 1, complaint);
        }
        self.demand("list", key == "list" || self.value.get("list").is_none(), "cannot stand beside agents.entries");
    }
}

pub fn is_set(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(items) => !items.is_empty(),
        _ => true,
    }
}

fn is_word(value: &Value, word: &str) -> bool {
    value.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
}

fn has_wildcard(senders: &Value) -> bool {
    senders.as_array().is_some_and(|senders| senders.iter().any(|sender| is_word(sender, "*")))
}

fn is_command_name(name: &str) -> bool {
    let name = name.trim().trim_start_matches('/');
    (1..=32).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}

pub fn is_active_hour(key: &str, text: &str) -> bool {
    let is_time = matches!(text.as_bytes(), [b'0'..=b'2', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']);
    text.is_empty() || (is_time && text <= if key == "end" { "24:00" } else { "23:59" })
}
