//! Demands that tie the keys of one object together. The packs say which object has which, in which release.

use serde::Deserialize;
use serde_json::Value;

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
pub const NOT_A_TIME: &str = "must be a time such as \"08:00\"; only the end may be \"24:00\"";

impl LocalRule {
    pub fn check(self, object: &Value, path: &KeyPath, pack: Pack) -> Vec<Problem> {
        let mut problems = Vec::new();
        let mut demand = |holds: bool, at: KeyPath, complaint: &'static str| {
            if !holds {
                problems.push(Problem { path: at, fault: Fault::Breach(complaint) });
            }
        };
        let top = Section { path: path.clone(), own: object, parent: &Value::Null };
        let has = |key: &str| is_set(&object[key]);
        match self {
            Self::OpenNeedsWildcard => demand(!top.is_open_to_nobody(), top.policy_path(), OPEN),
            Self::OpenDmNeedsWildcard => {
                demand(object["policy"] != "open" || has_wildcard(&object["allowFrom"]), path.key("policy"), OPEN)
            }
            Self::AllowlistNeedsSender => demand(!top.allows_nobody(), top.policy_path(), NO_SENDER),
            Self::AccountsNeedSenders => {
                for account in top.accounts() {
                    demand(!account.is_open_to_nobody(), account.policy_path(), OPEN);
                    demand(!account.allows_nobody(), account.policy_path(), NO_SENDER);
                }
            }
            Self::WebhookNeedsSecret => {
                for section in top.enabled_sections() {
                    let holds = !is_set(&section.own["webhookUrl"]) || is_set(section.get("webhookSecret"));
                    demand(holds, section.path.key("webhookUrl"), "needs a webhookSecret beside it");
                }
            }
            Self::HttpNeedsSigningSecret => {
                for section in top.enabled_sections() {
                    let holds = section.get("mode") != "http" || is_set(section.get("signingSecret"));
                    demand(holds, section.path.key("mode"), "is \"http\", which needs a signingSecret");
                }
            }
            Self::AllowOrAlsoAllow => {
                demand(
                    !has("allow") || !has("alsoAllow"),
                    path.key("alsoAllow"),
                    "cannot stand beside allow; put its tools in allow, or drop allow and use a profile",
                );
            }
            Self::ExecModeAlone => {
                demand(
                    !has("mode") || !(has("security") || has("ask")),
                    path.key("mode"),
                    "cannot stand beside security or ask; keep either it or them",
                );
            }
            Self::ProfileNeedsEndpoint => {
                let finds_its_own = object["driver"] == "existing-session" || object["driver"] == "extension";
                demand(finds_its_own || has("cdpPort") || has("cdpUrl"), path.clone(), "needs a cdpPort or a cdpUrl");
            }
            Self::ExtensionNeedsEndpoint => {
                demand(
                    object["driver"] != "extension" || has("cdpPort") || has("cdpUrl"),
                    path.clone(),
                    "needs a cdpPort or a cdpUrl",
                );
            }
            Self::DataDirNeedsSession => {
                demand(
                    !has("userDataDir") || object["driver"] == "existing-session",
                    path.key("userDataDir"),
                    "needs driver: \"existing-session\"",
                );
            }
            Self::CommandNames => {
                for (at, command) in path.key("customCommands").children(&object["customCommands"]) {
                    let holds = command["command"]
                        .as_str()
                        .is_none_or(|name| is_command_name(name.trim().trim_start_matches('/')));
                    demand(holds, at.key("command"), "must be 1 to 32 letters, digits or underscores");
                    demand(!is_word(&command["description"], ""), at.key("description"), "may not be blank");
                }
            }
            Self::OwnNetwork => {
                let joins = object["network"].as_str().is_some_and(|network| network.trim().starts_with("container:"));
                let holds = !joins || object["dangerouslyAllowContainerNamespaceJoin"] == true;
                demand(
                    holds,
                    path.key("network"),
                    "may not join another container's network; use a network of its own",
                );
            }
            Self::ActiveHours => {
                for key in ["start", "end"] {
                    let time = object["activeHours"][key].as_str().filter(|_| has("every"));
                    demand(
                        time.is_none_or(|time| is_active_hour(key, time)),
                        path.key("activeHours").key(key),
                        NOT_A_TIME,
                    );
                }
            }
            Self::ProviderIsListed => {
                let listed = object["providers"].as_object().filter(|providers| !providers.is_empty());
                let chosen = object["provider"].as_str().map(|id| id.trim().to_lowercase()).filter(|id| !id.is_empty());
                let holds = listed.is_none_or(|listed| chosen.map_or(listed.len() == 1, |id| listed.contains_key(&id)));
                demand(holds, path.key("provider"), "must name one of the keys of providers");
            }
            Self::StdioNeedsCommand => demand(
                object["transport"] != "stdio" || has("command"),
                path.key("transport"),
                "is \"stdio\", which needs a command",
            ),
            Self::CustomProviderIsComplete => {
                let is_custom = |path: &KeyPath| {
                    path.name().is_some_and(|id| !pack.has_built_in_provider(&id.trim().to_lowercase()))
                };
                for (path, provider) in
                    path.children(object).into_iter().filter(|(path, provider)| provider.is_object() && is_custom(path))
                {
                    // Where the key's own shape refuses empty text, that is reported already.
                    if provider["baseUrl"] == ""
                        && Schema::of(pack.version).fits(path.key("baseUrl"), &provider["baseUrl"])
                    {
                        problems.push(Problem { path: path.key("baseUrl"), fault: Fault::Breach("may not be empty") });
                    }
                    for (key, expected) in [("baseUrl", "the provider's URL"), ("models", "a list")] {
                        if provider.get(key).is_none() {
                            problems.push(Problem {
                                path: path.key(key),
                                fault: Fault::Missing { expected: expected.to_owned() },
                            });
                        }
                    }
                }
            }
            Self::IsolatedNetwork => {
                demand(
                    !is_word(&object["network"], "host"),
                    path.key("network"),
                    "may not be \"host\" in a sandbox; use \"bridge\", \"none\" or a network of its own",
                );
            }
            Self::ConfinedProfiles => {
                for key in ["seccompProfile", "apparmorProfile"] {
                    demand(
                        !is_word(&object[key], "unconfined"),
                        path.key(key),
                        "may not be \"unconfined\" in a sandbox; name a profile, or leave it out",
                    );
                }
            }
            Self::AbsoluteBinds => {
                for (at, bind) in path.key("binds").children(&object["binds"]) {
                    demand(
                        bind.as_str().is_none_or(|bind| is_absolute(bind.trim())),
                        at,
                        "must start with an absolute path; ~ is not expanded here",
                    );
                }
            }
            Self::AcpNeedsPeer => {
                demand(is_set(&object["match"]["peer"]["id"]), path.key("match"), "needs a peer.id in an ACP binding")
            }
            Self::RisingThresholds => {
                for [lower, higher] in
                    [["warningThreshold", "criticalThreshold"], ["criticalThreshold", "globalCircuitBreakerThreshold"]]
                {
                    let holds = object[lower]
                        .as_f64()
                        .zip(object[higher].as_f64())
                        .is_none_or(|(lower, higher)| lower < higher);
                    demand(
                        holds,
                        path.key(higher),
                        "is too low: warning, critical and circuit breaker thresholds must rise in that order",
                    );
                }
            }
            Self::StaleAfterHealthCheck => {
                let (key, interval) =
                    ("channelStaleEventThresholdMinutes", object["channelHealthCheckMinutes"].as_f64().unwrap_or(5.0));
                demand(
                    object[key].as_f64().is_none_or(|stale| stale >= interval),
                    path.key(key),
                    "must be at least channelHealthCheckMinutes (5 unless set)",
                );
            }
            Self::OneDefaultAgent => {
                let key = if object.get("entries").is_some() { "entries" } else { "list" };
                let agents = path.children(&object[key]);
                let defaults = agents.iter().filter(|(_, agent)| agent["default"] == true).count();
                if object["ownership"] == "explicit" {
                    demand(
                        defaults == 0 && !agents.is_empty(),
                        path.key("ownership"),
                        "is \"explicit\", which needs at least one agent, and none marked default: true",
                    );
                } else {
                    demand(
                        agents.len() < 2 || defaults == 1,
                        path.key(key),
                        "holds several agents, so mark exactly one with default: true, or set agents.ownership to \"explicit\"",
                    );
                }
                demand(
                    object.get("entries").is_none() || object.get("list").is_none(),
                    path.key("list"),
                    "cannot stand beside agents.entries",
                );
            }
        }
        problems
    }
}

/// A channel's section, or an account that inherits from it.
struct Section<'a> {
    path: KeyPath,
    own: &'a Value,
    parent: &'a Value,
}

impl<'a> Section<'a> {
    fn accounts(&self) -> Vec<Self> {
        let accounts = self.path.key("accounts").children(&self.own["accounts"]);
        accounts.into_iter().map(|(path, own)| Self { path, own, parent: self.own }).collect()
    }

    fn enabled_sections(self) -> impl Iterator<Item = Self> {
        self.accounts().into_iter().filter(|account| account.own["enabled"] != false).chain([self])
    }

    fn get(&self, key: &str) -> &'a Value {
        self.own.get(key).unwrap_or(&self.parent[key])
    }

    /// Discord and Slack also take these two settings inside `dm`.
    fn direct(&self, flat: &str, nested: &str) -> &'a Value {
        let found =
            [self.own, self.parent].into_iter().find_map(|section| section.get(flat).or(section["dm"].get(nested)));
        found.unwrap_or(&Value::Null)
    }

    fn policy_path(&self) -> KeyPath {
        let is_nested = self.own.get("dmPolicy").is_none() && self.own["dm"].get("policy").is_some();
        self.path.join(if is_nested { "dm.policy" } else { "dmPolicy" })
    }

    fn is_open_to_nobody(&self) -> bool {
        self.direct("dmPolicy", "policy") == "open" && !has_wildcard(self.direct("allowFrom", "allowFrom"))
    }

    fn allows_nobody(&self) -> bool {
        let senders = self.direct("allowFrom", "allowFrom").as_array();
        self.direct("dmPolicy", "policy") == "allowlist" && !senders.is_some_and(|senders| senders.iter().any(is_set))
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
    (1..=32).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}

pub fn is_active_hour(key: &str, text: &str) -> bool {
    let is_time = matches!(text.as_bytes(), [b'0'..=b'2', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']);
    text.is_empty() || (is_time && text <= if key == "end" { "24:00" } else { "23:59" })
}
