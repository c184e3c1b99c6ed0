use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use openclaw::access::Access;
use openclaw::config::KeyPath;
use openclaw::files::{self, MIB};
use openclaw::process::quote;
use openclaw::secrets::{is_reference, is_secret_name};
use openclaw::{Install, dotenv, logins, parallel, service};

use super::git;
use crate::state::private_paths;
use crate::{Check, Finding, Outcome, Skip};

pub const CHECK: Check = Check {
    id: "security/secrets",
    what: "No file with a secret in it is tracked by git, or readable by every account: the config, `.env`, credentials, \
           the service's files, and the files at the top of each workspace. A reference such as `${KEY}` is not a secret.",
    why: "A pushed repository keeps a secret for good, and any account that reads a token can use it.",
    repair: "None. `state/permissions` closes the files of the state folder.",
    run,
};

/// A shorter value may turn up in a note by chance.
const SHORTEST_SEARCHED: usize = 16;
const SIZE_LIMIT: u64 = 4 * MIB;

/// The files that are credentials from top to bottom.
const STORES: [&str; 5] =
    [logins::PROFILES_FILE, "creds.json", "oauth.json", "openclaw.sqlite", "openclaw-agent.sqlite"];

fn run(install: &Install) -> Outcome {
    let in_config = written_secrets(install);
    let search = searcher(install, &in_config)?;
    let holds_secret = |path: &Path, literals: &[&str]| {
        let Ok(text) = files::read_text(path, SIZE_LIMIT) else { return false };
        let sets_secret = || dotenv::parse(&text).iter().any(|found| is_literal_secret(&found.name, &found.value));
        search.is_match(&text)
            || literals.iter().any(|value| text.contains(value))
            || (is_dotenv(path) && sets_secret())
    };

    let workspaces = Vec::from_iter(BTreeSet::from_iter(install.agents().iter().map(|agent| &agent.workspace)));
    let in_notes =
        parallel::map(&workspaces, |workspace| Vec::from_iter(notes(workspace).filter(|note| holds_secret(note, &[]))));
    let private = private_paths(install);
    let mut strays: BTreeSet<_> = in_notes.into_iter().flatten().chain(service_files(install)).collect();
    strays.retain(|path| !private.contains(path));

    let is_secret = |path: &Path| {
        strays.contains(path) || STORES.iter().any(|name| path.ends_with(name)) || holds_secret(path, &in_config)
    };
    let tracked = git::tracked(private.iter().chain(&strays), is_secret).into_iter().map(|path| {
        Finding::warning("git tracks this file, so everyone with a copy of the repository has the secret in it").in_file(path).hint(
            "replace the secret; then keep it in an ignored .env and refer to it as ${NAME}, or `git rm --cached` the file and ignore it",
        )
    });
    let readable = strays.iter().filter(|path| is_world_readable(path)).map(|path| {
        let finding = Finding::warning("every account on this machine can read the secret in this file");
        finding.in_file(path).hint(format!("chmod 600 {}", quote(path)))
    });
    Ok(tracked.chain(readable).collect())
}

fn is_literal_secret(name: &str, value: &str) -> bool {
    is_secret_name(name) && !value.trim().is_empty() && !is_reference(value)
}

fn written_secrets(install: &Install) -> Vec<&str> {
    let strings = install.config().map(|config| KeyPath::strings(config.value())).unwrap_or_default();
    let secrets =
        strings.into_iter().filter(|(path, value)| path.name().is_some_and(|name| is_literal_secret(name, value)));
    secrets.map(|(_, value)| value).collect()
}

fn searcher(install: &Install, in_config: &[&str]) -> Result<AhoCorasick, Skip> {
    let stores = logins::stores(install);
    let in_env = install.env().iter().filter(|(name, variable)| is_literal_secret(name, &variable.value));
    let values = (in_config.iter().copied())
        .chain(in_env.map(|(_, variable)| variable.value.as_str()))
        .chain(stores.secrets().map(logins::Secret::expose));
    let values = values.filter(|value| value.len() >= SHORTEST_SEARCHED && !value.starts_with(['/', '~']));
    AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(values).map_err(Skip::failed)
}

fn is_dotenv(path: &Path) -> bool {
    path.ends_with(".env") || path.ends_with(".env.local")
}

/// The files in which people and agents note things down.
fn notes(workspace: &Path) -> impl Iterator<Item = PathBuf> {
    let is_note = |path: &PathBuf| {
        is_dotenv(path) || path.extension().is_some_and(|kind| ["md", "txt", "json"].iter().any(|known| kind == *known))
    };
    files::list(workspace).unwrap_or_default().into_iter().filter(is_note)
}

/// The unit, drop-ins and environment files in which the service is given a secret.
fn service_files(install: &Install) -> Vec<PathBuf> {
    let Some(service) = service::of(install) else { return Vec::new() };
    let secret = service.variables.iter().filter(|variable| is_literal_secret(&variable.name, &variable.value));
    secret
        .filter(|variable| !variable.value.starts_with(['/', '~']))
        .map(|variable| variable.place.source.path.clone())
        .collect()
}

/// The folders above it count too: a file is private inside a private folder.
fn is_world_readable(path: &Path) -> bool {
    let allows = |path: &Path, right| Access::at(path).is_some_and(|access| access.mode & right != 0);
    allows(path, 0o004) && files::resolve(path).ancestors().skip(1).all(|folder| allows(folder, 0o001))
}
