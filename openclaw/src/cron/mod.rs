//! Scheduled jobs, in `cron/jobs.json` or in the state database.

mod job;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use job::{Delivery, Job, Payload, Schedule};
use serde_json::Value;

use crate::files::{self, Optional};
use crate::sqlite::{self, Cause, Database, StoreError};
use crate::{Install, config};

/// The JSON store of early releases.
pub fn file(install: &Install) -> PathBuf {
    let chosen = install.setting("cron.store").and_then(Value::as_str).filter(|path| !path.trim().is_empty());
    chosen.map_or_else(|| install.paths.state.join("cron").join("jobs.json"), |path| install.paths.expand(path))
}

/// The jobs in the database, then those in the JSON store that it does not have.
pub fn jobs(install: &Install) -> Result<Vec<Job>, StoreError> {
    let mut all = Database::read(&sqlite::state_database(&install.paths), rows)?.unwrap_or_default();
    all.extend(in_file(&file(install))?);
    let mut seen = HashSet::new();
    Ok(all.into_iter().map(Job::parse).filter(|job| job.id.is_empty() || seen.insert(job.id.clone())).collect())
}

fn rows(database: &Database) -> Result<Vec<Value>, Cause> {
    if !database.has_table("cron_jobs")? {
        return Ok(Vec::new());
    }
    let mut query = database.prepare("SELECT job_json, enabled FROM cron_jobs ORDER BY sort_order, job_id")?;
    let job = |row: &rusqlite::Row| {
        let Ok(Value::Object(mut job)) = serde_json::from_str(&row.get::<_, String>(0)?) else {
            return Err(Cause::Shape);
        };
        job.insert("enabled".into(), row.get::<_, bool>(1)?.into());
        Ok(job.into())
    };
    query.query_and_then([], job)?.collect()
}

/// People edit this file by hand, and OpenClaw reads it as JSON5.
pub fn in_file(path: &Path) -> Result<Vec<Value>, StoreError> {
    let Some(text) = files::read_text(path, sqlite::json::SIZE_LIMIT).optional()? else { return Ok(Vec::new()) };
    let store = config::parse_value(&text)
        .or_else(|_| serde_json::from_str(&text))
        .map_err(|error| Cause::from(error).at(path))?;
    store.get("jobs").unwrap_or(&store).as_array().cloned().ok_or_else(|| Cause::Shape.at(path))
}
