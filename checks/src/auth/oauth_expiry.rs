use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use openclaw::access::{Access, Owner as Account};
use openclaw::logins::{self, Credential, Format, Login, Owner, PROFILES_FILE, Secret, Store, Stores};
use openclaw::sqlite::StoreError;
use openclaw::wording::some_of;
use openclaw::{Install, files};
use repairs::Repair;
use repairs::auth::{Provider, Refresh};

use super::wording::{log_in_again, name, span};
use crate::{Check, Finding, Outcome, Severity};

pub const CHECK: Check = Check {
    id: "auth/oauth-expiry",
    what: "No login of any agent has expired or is about to, and no refresh token is in two stores.",
    why: "An agent cannot answer with a dead login. A refresh token may work only once, so the first copy that is used kills the others.",
    repair: "Only at a prompt: refreshes an Anthropic or OpenAI login in a JSON store, under that store's lock. \
             This cannot be undone. Logins in SQLite are refreshed by the gateway.",
    run,
};

const SOON: SignedDuration = SignedDuration::from_hours(24);
/// Access tokens last hours and are renewed on use, so an earlier offer would come on every run.
const WORTH_REFRESHING: SignedDuration = SignedDuration::from_hours(1);

type Holders<'a> = BTreeMap<&'a Secret, Vec<(&'a Store, &'a Login)>>;

fn run(install: &Install) -> Outcome {
    let (stores, now) = (logins::stores(install), Timestamp::now());
    let mut holders = Holders::new();
    for (store, login) in stores.logins() {
        if let Some(token) = login.credential.refresh_token() {
            holders.entry(token).or_default().push((store, login));
        }
    }
    let survey = Survey { install, stores: &stores, holders, now };

    let mut findings: Vec<_> = stores.iter().filter_map(Result::err).filter_map(unreadable).collect();
    findings.extend(stores.logins().filter_map(|(store, login)| survey.expiry(store, login)));
    findings.extend(survey.holders.values().filter_map(|holders| shared_token(install, holders)));
    Ok(findings)
}

/// `state/databases` speaks for the stores in SQLite.
fn unreadable(StoreError { path, cause }: &StoreError) -> Option<Finding> {
    path.extension().is_some_and(|extension| extension == "json").then(|| {
        Finding::error(format!("this store of logins {cause}"))
            .in_file(path)
            .hint("mend or restore it; the gateway takes it for empty")
    })
}

fn shared_token(install: &Install, holders: &[(&Store, &Login)]) -> Option<Finding> {
    let [(store, login), others @ ..] = holders else { return None };
    let (other_store, other) =
        others.iter().find(|(other, _)| files::resolve(&other.path) != files::resolve(&store.path))?;
    let elsewhere = some_of(&name(install, other_store, other), others.len() - 1);
    let message = format!("one refresh token is in {} and in {elsewhere}", name(install, store, login));
    let hint = "whichever is refreshed first may log the others out; keep it in the shared store only, or log in once for each agent";
    Some(Finding::warning(message).in_file(&other_store.path).hint(hint))
}

struct Survey<'a> {
    install: &'a Install,
    stores: &'a Stores,
    holders: Holders<'a>,
    now: Timestamp,
}

impl Survey<'_> {
    fn expiry(&self, store: &Store, login: &Login) -> Option<Finding> {
        let (who, again) = (name(self.install, store, login), log_in_again(self.install, store, login));
        if login.credential == Credential::RefreshFailed {
            let message = format!("{who} is dead: its last refresh failed{}", self.alternative(store, login));
            return Some(Finding::warning(message).in_file(&store.path).hint(again));
        }
        if login.credential == Credential::Unknown && store.format == Format::Json {
            let message = format!("{who} is ignored: it is no api_key, token or oauth login");
            return Some(Finding::warning(message).in_file(&store.path).hint("correct its `type`, or log in again"));
        }
        let left = login.credential.expires()?.duration_since(self.now);
        let when = match left {
            _ if left > SOON => return None,
            _ if left.is_positive() => format!("expires in {}", span(left)),
            _ => format!("expired {} ago", span(left)),
        };
        let alternative = if left.is_positive() { String::new() } else { self.alternative(store, login) };
        let Some(token) = login.credential.refresh_token() else {
            return Some(
                Finding::warning(format!("{who} {when} and cannot be refreshed{alternative}"))
                    .in_file(&store.path)
                    .hint(again),
            );
        };
        // A day without a refresh means that the login is not used, or that refreshing fails.
        let severity = if left < -SOON { Severity::Warning } else { Severity::Info };
        let finding = Finding::new(severity, format!("{who} {when}{alternative}"))
            .in_file(&store.path)
            .hint(format!("the gateway refreshes it when it is next used; if that fails, {again}"));
        let repair = self.refresh(store, login, token).filter(|_| left < WORTH_REFRESHING);
        Some(Finding { repair: repair.map(Repair::shared), ..finding })
    }

    fn refresh(&self, store: &Store, login: &Login, token: &Secret) -> Option<Repair> {
        let is_in_use = logins::format_of(self.install) == Format::Json && store.path.ends_with(PROFILES_FILE);
        let is_ours = Access::at(&store.path)?.owner.uid == Account::current().uid;
        let is_only_copy = self.holders.get(token)?.len() == 1;
        let provider = Provider::named(&login.provider).filter(|_| is_in_use && is_ours && is_only_copy)?;
        let (store, profile) = (store.path.clone(), login.id.clone());
        Some(Refresh { provider, store, profile, token: token.clone(), release: self.install.release() }.repair())
    }

    /// Names a login for the same provider that still works, and says whether the order keeps it from being used.
    fn alternative(&self, store: &Store, dead: &Login) -> String {
        let in_reach = |other: &Store| other.owner == store.owner || other.owner == Owner::Shared;
        let works = |login: &Login| {
            !matches!(login.credential, Credential::RefreshFailed | Credential::Unknown)
                && login.credential.expires().is_none_or(|at| at > self.now)
        };
        let mut others = self
            .stores
            .logins()
            .filter(|(other, login)| in_reach(other) && login.provider == dead.provider && login.id != dead.id);
        let Some((_, fresh)) = others.find(|(_, login)| works(login)) else { return String::new() };

        let configured = self.install.settings()["auth"]["order"][&dead.provider].as_array().into_iter().flatten();
        let order: Vec<_> = match store.order.get(&dead.provider) {
            Some(stored) => stored.iter().map(String::as_str).collect(),
            None => configured.filter_map(|id| id.as_str()).collect(),
        };
        let place = |login: &Login| order.iter().position(|id| *id == login.id);
        match (place(dead), place(fresh)) {
            (Some(_), None) => format!("; {} is fresh, but the order for {} leaves it out", fresh.id, dead.provider),
            (Some(first), Some(second)) if first < second => {
                format!("; it is preferred to {}, which is fresh", fresh.id)
            }
            _ => format!("; {} is fresh", fresh.id),
        }
    }
}
