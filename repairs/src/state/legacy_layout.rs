//! Moving files from where the single-agent releases kept them to where the gateway now looks.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use openclaw::config::parse_value;
use openclaw::files::{self, Optional};
use openclaw::paths::Paths;
use openclaw::sessions::INDEX_FILE;
use openclaw::{Install, sqlite};
use serde_json::Value;

pub use super::relocation::Relocation;
use super::session_index::{self, Index, Keys};
use crate::{Action, Content, Replaces};

/// Where the first releases kept the one agent's logins and models.
const AGENT_FOLDER: &str = "agent";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] files::Error),
    #[error("{} is not a session index: {why}", path.display())]
    Index { path: PathBuf, why: String },
}

/// `sessions/` goes to the default agent, and its index is merged into that agent's.
pub fn sessions(install: &Install) -> Result<Option<Relocation>, Error> {
    let agent = install.default_agent();
    let Some(mut plan) = Relocation::between(install.paths.state.join("sessions"), agent.sessions_dir.clone()) else {
        return Ok(None);
    };
    let session = &install.settings()["session"];
    let is_chosen = session["store"].as_str().is_some_and(|store| install.paths.expand(store).starts_with(&plan.from));
    let is_history =
        |path: &PathBuf| path.ends_with(INDEX_FILE) || path.extension().is_some_and(|kind| kind == "jsonl");
    let entries = files::list(&plan.from)?;
    if is_chosen || !entries.iter().any(is_history) {
        return Ok(None);
    }

    let mut renamed = HashMap::new();
    for old in entries.iter().filter(|path| !path.ends_with(INDEX_FILE)) {
        let new = plan.take(old);
        if let Some((old, new)) = old.file_name().zip(new.file_name()).filter(|(old, new)| old != new) {
            renamed.insert(old.to_owned(), new.to_owned());
        }
    }
    let (old_path, new_path) = (plan.from.join(INDEX_FILE), plan.to.join(INDEX_FILE));
    if let Some((old_bytes, old)) = read_index(&old_path)? {
        let (new_bytes, index) = read_index(&new_path)?.unzip();
        let mut index = index.unwrap_or_default();
        let main = session["mainKey"].as_str().map(str::trim).filter(|key| !key.is_empty()).unwrap_or("main");
        let keys = Keys { agent: &agent.id, main, global: session["scope"] == "global" };
        let superseded = session_index::merge(&mut index, old, &keys, &renamed);
        let json = |index: Index| Content::Opaque(format!("{:#}\n", Value::Object(index)).into_bytes());
        if !superseded.is_empty() {
            let aside = plan.beside(&new_path);
            plan.actions.push(Action::write(aside, json(superseded), Replaces::Nothing));
        }
        plan.actions.push(Action::write(new_path, json(index), new_bytes));
        plan.remove(&old_path, old_bytes);
    }
    Ok(Some(plan.remove_old_folder()))
}

fn read_index(path: &Path) -> Result<Option<(Vec<u8>, Index)>, Error> {
    let Some(bytes) = files::read(path, sqlite::json::SIZE_LIMIT).optional()? else { return Ok(None) };
    let broken = |why: String| Error::Index { path: path.to_owned(), why };
    let text = files::decode(&bytes).ok_or_else(|| files::Error::new(path, files::Cause::NotUtf8))?;
    match parse_value(if text.trim().is_empty() { "{}" } else { &text }).map_err(|error| broken(error.to_string()))? {
        Value::Object(index) => Ok(Some((bytes, index))),
        _ => Err(broken("it is not an object".to_owned())),
    }
}

/// `agent/`, with its logins and models, goes to the default agent.
pub fn agent_folder(install: &Install) -> Result<Option<Relocation>, Error> {
    let old = install.paths.state.join(AGENT_FOLDER);
    let overrides =
        ["OPENCLAW_AGENT_DIR", "PI_CODING_AGENT_DIR"].into_iter().filter_map(|name| install.env().get(name));
    let mut chosen = overrides
        .map(|path| install.paths.expand(path))
        .chain(install.agents().iter().map(|agent| agent.agent_dir.clone()));
    let Some(mut plan) = Relocation::between(old, install.default_agent().agent_dir.clone()) else { return Ok(None) };
    let entries = files::list(&plan.from)?;
    if entries.is_empty() || chosen.any(|folder| folder.starts_with(&plan.from)) {
        return Ok(None);
    }
    let databases = old_databases(&install.paths);
    let of_databases: HashSet<_> = databases.iter().flat_map(|database| sqlite::family_names(database)).collect();
    for database in &databases {
        plan.take_database(database);
    }
    for old in entries.iter().filter(|path| !of_databases.contains(*path)) {
        plan.take(old);
    }
    Ok(Some(plan.remove_old_folder()))
}

/// The databases in `agent/`.
pub(super) fn old_databases(paths: &Paths) -> Vec<PathBuf> {
    let mut entries = files::list(&paths.state.join(AGENT_FOLDER)).unwrap_or_default();
    entries.retain(|path| path.extension().is_some_and(|kind| kind == "sqlite"));
    entries
}

/// WhatsApp's keys go from `credentials/` to its default account. Other channels' files there stay.
pub fn whatsapp_login(install: &Install) -> Result<Option<Relocation>, Error> {
    let credentials = &install.paths.credentials;
    let account = credentials.join("whatsapp/default");
    let Some(mut plan) = Relocation::between(credentials.clone(), account.clone()) else { return Ok(None) };
    let accounts = install.setting("channels.whatsapp.accounts").and_then(Value::as_object).into_iter().flatten();
    let mut chosen_folders = accounts.filter_map(|(_, account)| account["authDir"].as_str());
    if !credentials.join("creds.json").is_file()
        || chosen_folders.any(|folder| install.paths.expand(folder) == *credentials)
    {
        return Ok(None);
    }
    // The keys of two logins must not mix, and the newer login is the one in use.
    let is_superseded = files::occupied(&account.join("creds.json"));
    if is_superseded {
        plan.to = plan.beside(&credentials.join("whatsapp"));
    }
    let mut keys: Vec<_> = files::list(credentials)?.into_iter().filter(|path| is_whatsapp_key(path)).collect();
    // The gateway takes `creds.json` as the sign of a whole login, so it arrives last.
    keys.sort_by_key(|path| path.ends_with("creds.json"));
    for old in &keys {
        plan.take(old);
    }
    Ok(Some(plan))
}

/// The files that WhatsApp's client library writes.
pub fn is_whatsapp_key(path: &Path) -> bool {
    const KINDS: [&str; 8] = [
        "app-state-sync-",
        "session-",
        "sender-key-",
        "pre-key-",
        "lid-mapping-",
        "device-list-",
        "tctoken-",
        "identity-key-",
    ];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_key = name.ends_with(".json") && KINDS.iter().any(|kind| name.starts_with(kind));
    path.is_file() && (is_key || name == "creds.json" || name == "creds.json.bak")
}
