//! Moving files from where the single-agent releases kept them to where the gateway now looks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use openclaw::config::parse_value;
use openclaw::files::{self, MIB, Optional};
use openclaw::{Install, sqlite};
use serde_json::Value;

use super::in_use::{self, InUse};
use super::session_index::{self, Index, Keys};
use crate::{Action, Content, Replaces};

const INDEX: &str = "sessions.json";

/// One kind of file that is in its old place.
#[derive(Debug)]
pub struct Relocation {
    pub from: PathBuf,
    pub to: PathBuf,
    pub actions: Vec<Action>,
    /// Old files whose name was taken, where they are kept instead.
    pub set_aside: Vec<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] files::Error),
    #[error(transparent)]
    InUse(#[from] InUse),
    #[error("{} is not a session index: {why}", path.display())]
    Index { path: PathBuf, why: String },
}

impl Relocation {
    /// `None` where the old name is only a link to the new place.
    fn between(from: PathBuf, to: PathBuf) -> Option<Self> {
        (from.is_dir() && files::resolve(&from) != files::resolve(&to)).then(|| Self {
            from,
            to,
            actions: Vec::new(),
            set_aside: Vec::new(),
        })
    }

    /// Moves one entry of the old folder, and gives its new path. A name that is taken is never overwritten.
    fn take(&mut self, old: &Path) -> PathBuf {
        let mut new = self.to.join(old.file_name().unwrap_or_default());
        if files::occupied(&new) {
            let bytes = |path| files::read(path, 64 * MIB).ok();
            if let Some(same) = bytes(old).filter(|old| bytes(&new).as_ref() == Some(old) && !new.is_symlink()) {
                self.actions.push(Action::Remove { path: old.to_owned(), was: Replaces::Bytes(same) });
                return new;
            }
            new = beside(&new);
            self.set_aside.push(new.clone());
        }
        // A relative link would lead elsewhere from the new folder.
        if old.read_link().is_ok_and(|target| target.is_relative()) {
            self.actions.push(Action::Symlink { path: new.clone(), target: files::resolve(old) });
            self.actions.push(Action::Remove { path: old.to_owned(), was: Replaces::Anything });
        } else {
            self.actions.push(Action::Move { from: old.to_owned(), to: new.clone() });
        }
        new
    }

    /// Moves a database and its sidecars under one name, so that no log ever meets another's database.
    fn take_database(&mut self, old: &Path) {
        let mut new = self.to.join(old.file_name().unwrap_or_default());
        if !sqlite::family(&new).is_empty() {
            new = beside(&new);
            self.set_aside.push(new.clone());
        }
        let members =
            sqlite::family_names(old).zip(sqlite::family_names(&new)).filter(|(from, _)| files::occupied(from));
        self.actions.extend(members.map(|(from, to)| Action::Move { from, to }));
    }

    fn remove_old_folder(mut self) -> Self {
        self.actions.push(Action::Remove { path: self.from.clone(), was: Replaces::Anything });
        self
    }
}

/// A free name next to `taken`: `a.jsonl` gives `a.legacy.jsonl`, then `a.legacy-2.jsonl`.
fn beside(taken: &Path) -> PathBuf {
    let extension = taken.extension().map(|extension| format!(".{}", extension.display())).unwrap_or_default();
    let name = |number| {
        taken.with_extension(if number == 1 {
            format!("legacy{extension}")
        } else {
            format!("legacy-{number}{extension}")
        })
    };
    (1_u32..).map(name).find(|path| !files::occupied(path)).unwrap_or_default()
}

/// `sessions/` goes to the default agent, and its index is merged into that agent's.
pub fn sessions(install: &Install) -> Result<Option<Relocation>, Error> {
    let agent = install.default_agent();
    let Some(mut plan) = Relocation::between(install.paths.state.join("sessions"), agent.sessions_dir.clone()) else {
        return Ok(None);
    };
    let session = &install.settings()["session"];
    let in_use = session["store"].as_str().is_some_and(|store| install.paths.expand(store).starts_with(&plan.from));
    let entries = files::list(&plan.from)?;
    if in_use
        || !entries.iter().any(|path| path.ends_with(INDEX) || path.extension().is_some_and(|kind| kind == "jsonl"))
    {
        return Ok(None);
    }

    let mut renamed = HashMap::new();
    for old in entries.iter().filter(|path| !path.ends_with(INDEX)) {
        let new = plan.take(old);
        renamed.extend(
            old.file_name()
                .zip(new.file_name())
                .filter(|(old, new)| old != new)
                .map(|(old, new)| (old.to_owned(), new.to_owned())),
        );
    }
    let (old_path, new_path) = (plan.from.join(INDEX), plan.to.join(INDEX));
    if let Some((old_bytes, old)) = read_index(&old_path)? {
        let (new_bytes, index) = read_index(&new_path)?.unzip();
        let mut index = index.unwrap_or_default();
        let main = session["mainKey"].as_str().map(str::trim).filter(|key| !key.is_empty()).unwrap_or("main");
        let keys = Keys { agent: &agent.id, main, global: session["scope"] == "global" };
        let superseded = session_index::merge(&mut index, old, &keys, &renamed);
        let json = |index: Index| Content::Opaque(format!("{:#}\n", Value::Object(index)).into_bytes());
        if !superseded.is_empty() {
            plan.set_aside.push(beside(&new_path));
            plan.actions.push(Action::write(beside(&new_path), json(superseded), Replaces::Nothing));
        }
        plan.actions.push(Action::write(new_path, json(index), new_bytes));
        plan.actions.push(Action::Remove {
            was: if old_path.is_symlink() { Replaces::Anything } else { Replaces::Bytes(old_bytes) },
            path: old_path,
        });
    }
    Ok(Some(plan.remove_old_folder()))
}

fn read_index(path: &Path) -> Result<Option<(Vec<u8>, Index)>, Error> {
    let Some(bytes) = files::read(path, 512 * MIB).optional()? else { return Ok(None) };
    let broken = |why: String| Error::Index { path: path.to_owned(), why };
    let text = files::decode(&bytes).ok_or_else(|| files::Error::new(path, files::Cause::NotUtf8))?;
    match parse_value(if text.trim().is_empty() { "{}" } else { &text }).map_err(|error| broken(error.to_string()))? {
        Value::Object(index) => Ok(Some((bytes, index))),
        _ => Err(broken("it is not an object".to_owned())),
    }
}

/// `agent/`, with its logins and models, goes to the default agent.
pub fn agent_folder(install: &Install) -> Result<Option<Relocation>, Error> {
    let old = install.paths.state.join("agent");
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
    let databases: Vec<_> =
        entries.iter().filter(|path| path.extension().is_some_and(|kind| kind == "sqlite")).cloned().collect();
    in_use::require_closed(&databases)?;
    plan.actions.extend((!databases.is_empty()).then(|| in_use::still_closed(databases.clone())));
    databases.iter().for_each(|database| plan.take_database(database));
    let is_taken = |path: &PathBuf| {
        databases.iter().flat_map(|database| sqlite::family_names(database)).any(|member| member == *path)
    };
    entries.iter().filter(|path| !is_taken(path)).for_each(|old| _ = plan.take(old));
    Ok(Some(plan.remove_old_folder()))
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
        plan.to = beside(&credentials.join("whatsapp"));
        plan.set_aside.push(plan.to.clone());
    }
    let mut keys: Vec<_> = files::list(credentials)?.into_iter().filter(|path| is_whatsapp_key(path)).collect();
    // The gateway takes `creds.json` as the sign of a whole login, so it arrives last.
    keys.sort_by_key(|path| path.ends_with("creds.json"));
    keys.iter().for_each(|old| _ = plan.take(old));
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
