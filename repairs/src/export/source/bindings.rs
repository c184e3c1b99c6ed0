//! Which agent answers on a chat account, by the config's `bindings`.

use std::collections::HashSet;

use openclaw::Install;
use openclaw::agents::normalize_id;
use serde_json::Value;

use super::channels::DEFAULT_ACCOUNT;

/// What makes a binding apply to some chats of an account and not to all.
const NARROWINGS: [&str; 4] = ["peer", "guildId", "teamId", "roles"];

pub struct Bindings<'a> {
    /// Those that name an agent that exists.
    all: Vec<Binding<'a>>,
    default_agent: &'a str,
}

#[derive(Clone, Copy)]
pub struct Binding<'a> {
    pub agent: &'a str,
    /// Its `match`.
    pub rule: &'a Value,
}

/// Where the chats of one account go.
pub struct Routing<'a> {
    pub owner: &'a str,
    /// The chats that go to other agents than the owner.
    pub diversions: Vec<Binding<'a>>,
}

impl<'a> Bindings<'a> {
    pub fn read(install: &'a Install) -> Self {
        let ids: HashSet<&str> = install.agents().iter().map(|agent| agent.id.as_str()).collect();
        let read = |binding: &'a Value| {
            let agent = ids.get(normalize_id(binding["agentId"].as_str()?).as_str())?;
            Some(Binding { agent, rule: &binding["match"] })
        };
        let all = install.settings()["bindings"].as_array().into_iter().flatten().filter_map(read).collect();
        Self { all, default_agent: &install.default_agent().id }
    }

    pub fn of(&self, channel: &str, account: &str) -> Routing<'a> {
        let applies = |Binding { rule, .. }: &Binding| {
            let bound = rule["accountId"].as_str().unwrap_or(DEFAULT_ACCOUNT);
            (bound == "*" || bound.eq_ignore_ascii_case(account)) && rule["channel"] == channel
        };
        let is_narrow = |binding: &Binding| NARROWINGS.iter().any(|key| binding.rule.get(key).is_some());
        let (mut diversions, whole): (Vec<_>, Vec<_>) = self.all.iter().copied().filter(applies).partition(is_narrow);
        let closest = whole.into_iter().min_by_key(|binding| binding.rule["accountId"] == "*");
        let owner = closest.map_or(self.default_agent, |binding| binding.agent);
        diversions.retain(|binding| binding.agent != owner);
        Routing { owner, diversions }
    }
}
