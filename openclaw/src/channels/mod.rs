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
    let rows = install.memo(|| Rows::read(install));
    let of_channel = rows.0.as_ref().map_err(Clone::clone)?.iter().filter(|(key, _)| key == channel);
    let mut all: BTreeSet<_> = of_channel.map(|(_, approved)| approved.clone()).collect();
    for file in files::list(&install.paths.credentials)? {
        let Some(account) = account_of(&file, channel) else { continue };
        let list: Value = json::read(&file)?.unwrap_or_default();
        let senders = list["allowFrom"].as_array().into_iter().flatten().filter_map(json::text);
        all.extend(senders.map(|sender| Approved { account: account.to_owned(), sender }));
    }
    Ok(all.into_iter().collect())
}

/// The database's approvals with their channels, read once for all of them.
struct Rows(Result<Vec<(String, Approved)>, StoreError>);

impl Rows {
    fn read(install: &Install) -> Self {
        let rows = Database::read(&sqlite::state_database(&install.paths), |database| {
            if !database.has_table("channel_pairing_allow_entries")? {
                return Ok(Vec::new());
            }
            let mut query =
                database.prepare("SELECT channel_key, account_id, entry FROM channel_pairing_allow_entries")?;
            let rows =
                query.query_map([], |row| Ok((row.get(0)?, Approved { account: row.get(1)?, sender: row.get(2)? })))?;
            Ok(rows.collect::<Result<_, _>>()?)
        });
        Self(rows.map(Option::unwrap_or_default))
    }
}

/// The lists are named `CHANNEL-ACCOUNT-allowFrom.json`, or without an account for the default one.
fn account_of<'a>(file: &'a Path, channel: &str) -> Option<&'a str> {
    match file.file_name()?.to_str()?.strip_prefix(channel)?.strip_suffix("-allowFrom.json")? {
        "" => Some("default"),
        named => named.strip_prefix('-'),
    }
}
