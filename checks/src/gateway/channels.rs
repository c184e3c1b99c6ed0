use openclaw::Install;
use openclaw::gateway::{self, Account, Probe};
use openclaw::process::quote;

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
        let path = openclaw::config::KeyPath::from("channels").key(channel);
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
    Ok(accounts.iter().filter_map(finding).collect())
}
