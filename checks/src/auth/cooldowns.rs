use jiff::Timestamp;
use openclaw::Install;
use openclaw::logins::{self, Login, Pause, Store};

use super::wording::{log_in_again, name, span};
use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "auth/cooldowns",
    what: "No login of any agent is cooling down after rate limits, or disabled after billing or authentication failures.",
    why: "The gateway skips such a login until its time is up, so the agent falls back on another model or falls silent.",
    repair: "None: the cause is at the provider.",
    run,
};

fn run(install: &Install) -> Outcome {
    let (stores, now) = (logins::stores(install), Timestamp::now());
    let paused = |(store, login)| paused(install, store, login, now);
    Ok(stores.logins().filter_map(paused).collect())
}

fn paused(install: &Install, store: &Store, login: &Login, now: Timestamp) -> Option<Finding> {
    let disabled = login.usage.disabled.iter().map(|pause| ("disabled", pause));
    let cooling = login.usage.cooldown.iter().map(|pause| ("cooling down", pause));
    let (state, Pause { until, reason }) = disabled.chain(cooling).find(|(_, pause)| pause.until > now)?;
    let hint = match reason.as_deref() {
        Some("billing") => "top up the account at the provider, or add another login or a fallback model".to_owned(),
        Some("auth" | "auth_permanent" | "session_expired") => log_in_again(install, store, login),
        _ => "wait, or add another login or a fallback model".to_owned(),
    };
    let why = reason.as_ref().map(|reason| format!(" ({})", reason.replace('_', " "))).unwrap_or_default();
    let message =
        format!("{} is {state} for another {}{why}", name(install, store, login), span(until.duration_since(now)));
    Some(Finding::warning(message).in_file(&store.path).hint(hint))
}
