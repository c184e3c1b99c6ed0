use openclaw::Install;
use openclaw::config::{Document, KeyPath};
use openclaw::gateway::{self, Account, Probe};
use openclaw::process::quote;
use openclaw::secrets::is_secret_name;
use serde_json::Value;

use crate::{Check, Finding, Outcome, Skip};

pub const CHECK: Check = Check {
    id: "gateway/channels",
    what: "Every chat channel that is switched on is set up, running and connected, by the word of the running gateway.",
    why: "A gateway stays healthy while one of its channels is dead.",
    repair: "None. The finding has the gateway's own error, and the next step.",
    run,
};

fn run(install: &Install) -> Outcome {
    let config = install.config()?;
    let Probe::Healthy(health) = &*gateway::probe(install) else {
        return Err(Skip::NotApplicable("no gateway answers"));
    };
    let accounts =
        health.accounts.as_ref().ok_or(Skip::NotApplicable("the gateway does not tell us of its channels"))?;
    let finding = |account: &Account| {
        let (Account { channel, id, .. }, problem) = (account, account.problem.as_ref()?);
        let path = KeyPath::from("channels").key(channel);
        let is_written = config.get(path.clone()).is_some();
        // A gateway also lists the channels that it merely has a plugin for.
        if account.needs_setup && !is_written {
            return None;
        }
        let name = if id == "default" { channel.clone() } else { format!("{channel} (account {id})") };
        let hint = account.advice.clone().unwrap_or_else(|| match account.needs_setup {
            true => format!("give it its token, or log in with `openclaw channels login --channel {}`", quote(channel)),
            false => "`openclaw channels status --probe` tests its login; restart the gateway once the cause is gone"
                .to_owned(),
        });
        let finding = Finding::warning(format!("the channel {name} {problem}")).hint(hint);
        Some(if is_written { finding.at(config, path) } else { finding })
    };
    let loaded = health.channels.as_ref().filter(|_| !gateway::is_remote(install));
    let unloaded = loaded.into_iter().flat_map(|loaded| unloaded(config, loaded));
    Ok(accounts.iter().filter_map(finding).chain(unloaded).collect())
}

/// The channels that are meant to run, and of which the gateway knows nothing.
fn unloaded(config: &Document, loaded: &[String]) -> Vec<Finding> {
    // Some releases write sections of defaults for channels that nobody set up.
    let is_meant = |section: &Value| match section["enabled"].as_bool() {
        Some(enabled) => enabled,
        None => section.as_object().is_some_and(|keys| keys.keys().any(|key| is_secret_name(key))),
    };
    let finding = |(channel, _): (&String, _)| {
        Finding::warning(format!("the channel {channel} is configured, but the gateway has not loaded it"))
            .hint(format!(
                "see that its plugin is installed and on (`openclaw plugins enable {}`), and restart the gateway",
                quote(channel)
            ))
            .at(config, KeyPath::from("channels").key(channel))
    };
    let sections = config.value()["channels"].as_object().into_iter().flatten();
    sections.filter(|(channel, section)| is_meant(section) && !loaded.contains(channel)).map(finding).collect()
}
