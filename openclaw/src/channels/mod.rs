//! Who may write to the agents, for each account of each chat channel.

mod account;

use std::collections::BTreeSet;
use std::path::Path;

pub use account::{Account, Setting, accounts};
use serde_json::Value;

use crate::sqlite::{self, Database, StoreError, json};
use crate::{Install, files};

/// A sender whose pairing request was approved.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Approved {
    pub account: String,
    pub sender: String,
}

/// The approved senders of a channel's accounts.
pub fn approved_senders(install: &Install, channel: &str) -> Result<Vec<Approved>, StoreError> {
    let rows = Database::read(&sqlite::state_database(&install.paths), |database| {
        if !database.has_table("channel_pairing_allow_entries")? {
            return Ok(BTreeSet::new());
        }
        let mut query =
            database.prepare("SELECT account_id, entry FROM channel_pairing_allow_entries WHERE channel_key = ?")?;
        let approved = query.query_map([channel], |row| Ok(Approved { account: row.get(0)?, sender: row.get(1)? }))?;
        Ok(approved.collect::<Result<_, _>>()?)
    });
    let mut all = rows?.unwrap_or_default();
    for file in files::list(&install.paths.credentials)? {
        let Some(account) = account_of(&file, channel) else { continue };
        let list: Value = json::read(&file)?.unwrap_or_default();
        let senders = list["allowFrom"].as_array().into_iter().flatten().filter_map(json::text);
        all.extend(senders.map(|sender| Approved { account: account.to_owned(), sender }));
    }
    Ok(all.into_iter().collect())
}

/// The lists are named `CHANNEL-ACCOUNT-allowFrom.json`, or without an account for the default one.
fn account_of<'a>(file: &'a Path, channel: &str) -> Option<&'a str> {
    match file.file_name()?.to_str()?.strip_prefix(channel)?.strip_suffix("-allowFrom.json")? {
        "" => Some("default"),
        named => named.strip_prefix('-'),
    }
}
