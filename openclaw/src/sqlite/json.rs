//! The JSON that stores are made of, in files and in columns.

use std::path::Path;

use jiff::Timestamp;
use rusqlite::OptionalExtension;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Cause, Database, StoreError};
use crate::files::{self, MIB, Optional};

/// Node cannot hold a longer string, so OpenClaw cannot have written a larger store.
pub const SIZE_LIMIT: u64 = 512 * MIB;

/// Reads a JSON file; `None` if there is no such file.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, StoreError> {
    let Some(bytes) = files::read(path, SIZE_LIMIT).optional()? else { return Ok(None) };
    serde_json::from_slice(without_bom(&bytes)).map_err(|error| Cause::from(error).at(path))
}

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// The JSON in the `column` of the row of `table` whose `key_column` is `key`; null if there is none.
pub fn cell(database: &Database, [table, key_column, column]: [&str; 3], key: &str) -> Result<Value, Cause> {
    if !database.has_table(table)? {
        return Ok(Value::Null);
    }
    let query = format!("SELECT {column} FROM {table} WHERE {key_column} = ?");
    let text: Option<String> = database.query_row(&query, [key], |row| row.get(0)).optional()?;
    text.map_or(Ok(Value::Null), |text| serde_json::from_str(&text).map_err(|_| Cause::Shape))
}

/// A string that is not blank, or a number: chat ids are written both ways.
pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// A time in milliseconds since 1970, or in ISO 8601, where no offset means UTC.
pub fn time(value: &Value) -> Option<Timestamp> {
    match value.as_str() {
        Some(text) if text.bytes().all(|byte| byte.is_ascii_digit()) => time(&text.parse::<u64>().ok()?.into()),
        Some(text) => text.parse().ok().or_else(|| jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok()),
        None => Timestamp::from_millisecond(value.as_f64().filter(|ms| *ms > 0.0)? as i64).ok(),
    }
}
