use std::collections::{BTreeMap, BTreeSet};

use openclaw::Install;
use openclaw::channels::{self, Account, Setting};
use openclaw::config::{Document, KeyPath};
use serde_json::Value;

use crate::{Check, Finding, Outcome, Severity};

pub const CHECK: Check = Check {
    id: "security/dm-policy",
    what: "Who may write to the agents, in direct messages and in groups, on each account of each channel, and what that lets them do.",
    why: "Whoever can write to an agent can try to talk it into using its tools, its files and its memory of other chats.",
    repair: "None. Each finding names the setting that closes it.",
    run,
};

/// The settings that list a channel's groups, by each channel's name for them.
const GROUP_LISTS: [&str; 5] = ["groups", "guilds", "channels", "rooms", "teams"];

/// A way in for strangers.
struct Door {
    channel: String,
    who: &'static str,
    setting: KeyPath,
    hint: String,
    severity: Severity,
    is_direct: bool,
}

fn run(install: &Install) -> Outcome {
    let config = install.config()?;
    let accounts = channels::accounts(install);
    // Accounts that inherit one setting share one finding.
    let mut doors: BTreeMap<(KeyPath, &str), (Door, Vec<String>)> = BTreeMap::new();
    for account in &accounts {
        for door in [open_direct(account), open_groups(account)].into_iter().flatten() {
            let label = account
                .id
                .map_or_else(|| account.channel.to_owned(), |id| format!("{} (account {id})", account.channel));
            doors.entry((door.setting.clone(), door.who)).or_insert((door, Vec::new())).1.push(label);
        }
    }
    let power = if runs_commands_on_host(install) { ", and have it run commands on this machine" } else { "" };
    let finding = |(door, labels): &(Door, Vec<String>)| {
        let message = format!("on {}, {} can write to the agent{power}", labels.join(" and "), door.who);
        Finding::new(door.severity, message).at(config, door.setting.clone()).hint(&door.hint)
    };
    let mut findings: Vec<_> = doors.values().map(finding).collect();
    let doors: Vec<_> = doors.into_values().map(|(door, _)| door).collect();
    findings.extend(elevated_for_all(install, config, &doors));
    findings.extend(one_conversation(install, &accounts, &doors).map(|finding| finding.at(config, "session.dmScope")));
    Ok(findings)
}

fn open_direct(account: &Account) -> Option<Door> {
    let policy = account.dm_policy();
    let is_off = account.setting(&["dm.enabled"]).is_some_and(|enabled| *enabled.value == false);
    if is_off || policy.as_ref().is_some_and(|policy| *policy.value == "disabled") {
        return None;
    }
    let wildcard = account.allow_from().filter(Setting::has_wildcard).map(|list| list.path);
    let (setting, hint) = match (policy.filter(|policy| *policy.value == "open"), wildcard) {
        (Some(Setting { path, .. }), Some(list)) => {
            (path.clone(), format!("set {path} to \"pairing\", and take \"*\" out of {list}"))
        }
        (Some(Setting { path, .. }), None) => (path.clone(), format!("set {path} to \"pairing\" or \"allowlist\"")),
        (None, list) => list.map(|list| (list.clone(), format!("take \"*\" out of {list}")))?,
    };
    Some(Door {
        channel: account.channel.to_owned(),
        who: "anyone",
        setting,
        hint,
        severity: Severity::Warning,
        is_direct: true,
    })
}

fn open_groups(account: &Account) -> Option<Door> {
    let policy = account.setting(&["groupPolicy"]);
    let (setting, hint) = match policy.as_ref().and_then(|policy| policy.value.as_str()) {
        Some("disabled") => return None,
        Some("open") => policy.map(|Setting { path, .. }| {
            (path.clone(), format!("set {path} to \"allowlist\", and list the groups and their senders"))
        })?,
        _ => {
            let Setting { path, .. } = account.setting(&["groupAllowFrom"]).filter(Setting::has_wildcard)?;
            (path.clone(), format!("list the senders in {path}, in place of \"*\""))
        }
    };
    // On Slack and Discord an open policy also admits the rooms that are not listed.
    let listed = account.setting(&GROUP_LISTS).filter(|_| !matches!(account.channel, "slack" | "discord"));
    let is_limited = listed.is_some_and(|groups| {
        !groups.has_wildcard() && groups.value.as_object().is_some_and(|groups| !groups.is_empty())
    });
    let (who, severity) = match is_limited {
        true => ("every member of the listed groups", Severity::Info),
        false => ("every member of any group that the bot is added to", Severity::Warning),
    };
    Some(Door { channel: account.channel.to_owned(), who, setting, hint, severity, is_direct: false })
}

/// Whether some agent has the `exec` tool outside a sandbox, with nobody asked first.
fn runs_commands_on_host(install: &Install) -> bool {
    let settings = install.settings();
    let lists_exec = |list: &Value| {
        let mut names = list.as_array().into_iter().flatten().filter_map(Value::as_str);
        names.any(|name| matches!(name, "exec" | "bash" | "group:runtime" | "*"))
    };
    let withholds = |tools: &Value| {
        let has_allowlist = tools["allow"].as_array().is_some_and(|allowed| !allowed.is_empty());
        lists_exec(&tools["deny"])
            || (has_allowlist && !lists_exec(&tools["allow"]))
            || matches!(tools["profile"].as_str(), Some("minimal" | "messaging"))
            || matches!(
                tools["exec"]["security"].as_str().or(tools["exec"]["mode"].as_str()),
                Some("deny" | "allowlist" | "ask")
            )
            || tools["exec"]["ask"] == "always"
    };
    install.agents().iter().any(|agent| {
        let own = agent.entry.as_ref().and_then(|entry| entry.get(settings)).unwrap_or(&Value::Null);
        let sandbox = own["sandbox"]["mode"].as_str().or(settings["agents"]["defaults"]["sandbox"]["mode"].as_str());
        sandbox.is_none_or(|mode| mode == "off") && !withholds(&settings["tools"]) && !withholds(&own["tools"])
    })
}

/// Elevated commands leave the sandbox, so `*` there undoes every other limit.
fn elevated_for_all(install: &Install, config: &Document, doors: &[Door]) -> Vec<Finding> {
    let elevated = &install.settings()["tools"]["elevated"];
    let lists = elevated["allowFrom"].as_object().filter(|_| elevated["enabled"] != false).into_iter().flatten();
    let finding = |(channel, value): (&String, _)| {
        let list = Some(Setting { path: KeyPath::from("tools.elevated.allowFrom").key(channel), value })
            .filter(Setting::has_wildcard)?;
        let is_public = doors.iter().any(|door| door.channel == *channel && door.severity == Severity::Warning);
        let who = if is_public { "any stranger" } else { "everyone who may write" };
        let hint = format!("list your own ids in {}, in place of \"*\"", list.path);
        Some(
            Finding::warning(format!("{who} on {channel} can run commands on this machine, outside any sandbox"))
                .at(config, list.path)
                .hint(hint),
        )
    };
    lists.filter_map(finding).collect()
}

/// By default all direct messages continue one conversation, whoever sends them.
fn one_conversation(install: &Install, accounts: &[Account], doors: &[Door]) -> Option<Finding> {
    if install.settings()["session"]["dmScope"].as_str().is_some_and(|scope| scope != "main") {
        return None;
    }
    let has_several_senders = |account: &&Account| {
        let listed = account.allow_from().map(|list| list.entries().collect::<Vec<_>>()).unwrap_or_default();
        let approved = channels::approved_senders(install, account.channel).unwrap_or_default().into_iter();
        account.dm_policy().is_none_or(|policy| *policy.value != "disabled")
            && BTreeSet::from_iter(listed.into_iter().chain(approved.map(|approved| approved.sender))).len() > 1
    };
    let finding = match doors.iter().find(|door| door.is_direct) {
        Some(door) => Finding::warning(format!(
            "strangers on {} share one conversation with you, and can ask what you said",
            door.channel
        )),
        None => {
            let channel = accounts.iter().find(has_several_senders)?.channel;
            Finding::info(format!(
                "several senders on {channel} share one conversation, and each can ask what the others said"
            ))
        }
    };
    Some(finding.hint("set session.dmScope to \"per-channel-peer\""))
}
