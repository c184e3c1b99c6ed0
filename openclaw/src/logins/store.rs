//! The places in which releases have kept logins.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Format, Login};
use crate::Install;
use crate::agents::MAIN;
use crate::sqlite::{self, Cause, Database, StoreError, json};

/// The JSON store in an agent's folder.
pub const PROFILES_FILE: &str = "auth-profiles.json";
const STATE_FILE: &str = "auth-state.json";

const MACHINE_STATE: [&str; 3] = ["config_machine_state", "state_key", "value_json"];
const AGENT_PROFILES: [&str; 3] = ["auth_profile_store", "store_key", "store_json"];
const AGENT_STATE: [&str; 3] = ["auth_profile_state", "state_key", "state_json"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Owner {
    /// Every agent falls back on it.
    Shared,
    Agent(String),
}

#[derive(Debug, Clone)]
pub struct Store {
    pub owner: Owner,
    pub path: PathBuf,
    pub format: Format,
    pub logins: Vec<Login>,
    /// For each provider, the profile ids to try in turn. It overrides `auth.order`.
    pub order: BTreeMap<String, Vec<String>>,
}

pub(super) type Found = Result<Option<Store>, StoreError>;

/// The credentials in an agent's database, and their order and usage.
pub(crate) fn agent_rows(database: &Database) -> Result<(Value, Value), Cause> {
    Ok((json::cell(database, AGENT_PROFILES, "primary")?, json::cell(database, AGENT_STATE, "primary")?))
}

impl Store {
    /// The shared store of releases that keep it in the state database.
    pub(super) fn in_state_database(path: &Path) -> Found {
        let rows = Database::read(path, |database| {
            let cell = |key| json::cell(database, MACHINE_STATE, key);
            let moved_here = cell("auth.sharedStore")?["location"] == "state-db";
            Ok(match cell("authProfiles.store")? {
                Value::Null if !moved_here => None,
                store => Some((store, cell("authProfiles.state")?)),
            })
        })?;
        rows.flatten()
            .map(|(store, state)| Self::parse(Owner::Shared, path, Format::Sqlite, &store, &state))
            .transpose()
    }

    /// The store in an agent's folder: the one in the format that the release reads, else the other.
    pub(super) fn in_folder(install: &Install, owner: Owner, folder: &Path) -> Found {
        let read = |format| match format {
            Format::Json => Self::in_file(owner.clone(), &folder.join(PROFILES_FILE)),
            Format::Sqlite => Self::in_agent_database(install, owner.clone(), &folder.join(sqlite::AGENT_DATABASE)),
        };
        let preferred = super::format_of(install);
        let other = if preferred == Format::Json { Format::Sqlite } else { Format::Json };
        read(preferred)?.map_or_else(|| read(other), |store| Ok(Some(store)))
    }

    pub(super) fn in_file(owner: Owner, path: &Path) -> Found {
        let Some(store) = json::read::<Value>(path)? else { return Ok(None) };
        let state = json::read(&path.with_file_name(STATE_FILE))?.unwrap_or_default();
        Self::parse(owner, path, Format::Json, &store, &state).map(Some)
    }

    fn in_agent_database(install: &Install, owner: Owner, path: &Path) -> Found {
        let agent = if let Owner::Agent(id) = &owner { id } else { MAIN };
        let rows = sqlite::glance(install, path, agent)?.map(|glance| glance.logins);
        let rows = rows.filter(|(store, _)| !store.is_null());
        rows.map(|(store, state)| Self::parse(owner, path, Format::Sqlite, &store, &state)).transpose()
    }

    /// `state` holds order and usage where a release keeps them apart from the credentials.
    fn parse(owner: Owner, path: &Path, format: Format, store: &Value, state: &Value) -> Result<Self, StoreError> {
        let part = |name| state.get(name).unwrap_or(&store[name]);
        let login = |id: &str, profile| Login::parse(id, profile, &part("usageStats")[id]);
        let logins = match (store.get("profiles"), store) {
            (Some(Value::Object(profiles)), _) => profiles.iter().map(|(id, profile)| login(id, profile)).collect(),
            // The first stores held one login for each provider.
            (None, Value::Object(providers)) => (providers.iter())
                .filter(|(_, profile)| profile.is_object())
                .map(|(provider, profile)| login(&format!("{provider}:default"), profile))
                .collect(),
            (None, Value::Null) => Vec::new(),
            _ => return Err(Cause::Shape.at(path)),
        };
        let order = serde_json::from_value(part("order").clone()).unwrap_or_default();
        Ok(Self { owner, path: path.to_owned(), format, logins, order })
    }
}
