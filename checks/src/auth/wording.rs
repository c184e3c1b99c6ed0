//! How findings speak of logins and of time.

use jiff::SignedDuration;
use openclaw::Install;
use openclaw::logins::{Login, Owner, Store};
use openclaw::process::quote;
use openclaw::wording::count;

/// "the login anthropic:default of agent work".
pub fn name(install: &Install, store: &Store, login: &Login) -> String {
    match (&store.owner, install.agents()) {
        (Owner::Agent(id), _) => format!("the login {} of agent {id}", login.id),
        (Owner::Shared, [only]) => format!("the login {} of agent {}", login.id, only.id),
        (Owner::Shared, _) => format!("the shared login {}", login.id),
    }
}

/// A length of time in its largest whole unit, whatever its sign.
pub fn span(duration: SignedDuration) -> String {
    let minutes = duration.as_mins().unsigned_abs() as usize;
    let (number, unit) = match minutes {
        ..120 => (minutes.max(1), "minute"),
        120..2880 => (minutes / 60, "hour"),
        _ => (minutes / 1440, "day"),
    };
    count(number, unit)
}

/// The command that replaces a login.
pub fn log_in_again(install: &Install, store: &Store, login: &Login) -> String {
    let profile: String = install.paths.profile_arguments().map(|word| format!(" {word}")).collect();
    let agent = match &store.owner {
        Owner::Agent(id) if install.release() >= openclaw::sqlite::LOGINS_SINCE => format!(" --agent {id}"),
        _ => String::new(),
    };
    let auth = format!("openclaw{profile} models auth{agent}");
    match login.provider.as_str() {
        "anthropic" | "claude-cli" => {
            format!("run `claude setup-token`, and give the token to `{auth} setup-token --provider anthropic`")
        }
        provider => format!("log in again with `{auth} login --provider {}`", quote(provider)),
    }
}
