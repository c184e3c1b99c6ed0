//! One scheduled job, whichever release spelled it.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use crate::sqlite::json::{text, time};

#[derive(Debug, Clone)]
pub struct Job {
    pub id: String,
    pub name: String,
    /// `None` means the default agent.
    pub agent: Option<String>,
    pub enabled: bool,
    /// OpenClaw made it for its own upkeep, as it does heartbeats.
    pub managed: bool,
    pub schedule: Schedule,
    pub payload: Payload,
    pub delivery: Option<Delivery>,
    pub raw: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Schedule {
    /// Without a zone, the gateway's own counts.
    Cron {
        expr: String,
        zone: Option<String>,
    },
    Every {
        interval: Duration,
        anchor: Option<Timestamp>,
    },
    At(Timestamp),
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Payload {
    AgentTurn { message: String, model: Option<String> },
    SystemEvent { text: String },
    Other { kind: String },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Delivery {
    /// `announce`, `webhook` or `none`.
    pub mode: String,
    pub channel: Option<String>,
    pub to: Option<String>,
}

/// The first of these fields that has a value. The later names are those of earlier releases.
fn first(object: &Value, names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| text(&object[name]))
}

impl Job {
    pub(super) fn parse(raw: Value) -> Self {
        let id = first(&raw, &["id", "jobId"]).unwrap_or_default();
        // The first jobs had their payload and delivery at the top level, the next ones their delivery in the payload.
        let payload = raw.get("payload").unwrap_or(&raw);
        let declared_by_openclaw =
            |key: &str| ["heartbeat:", "memory-core:", "skill-"].iter().any(|own| key.starts_with(own));
        Self {
            name: text(&raw["name"]).unwrap_or_else(|| id.clone()),
            id,
            agent: text(&raw["agentId"]).map(|id| crate::agents::normalize_id(&id)),
            enabled: raw["enabled"] != false,
            managed: raw["declarationKey"].as_str().is_some_and(declared_by_openclaw)
                || raw["description"].as_str().is_some_and(|text| text.starts_with("[managed-by=")),
            schedule: Schedule::parse(&raw["schedule"]).unwrap_or(Schedule::Other),
            payload: Payload::parse(payload),
            delivery: Delivery::parse(raw.get("delivery").unwrap_or(payload)),
            raw,
        }
    }
}

impl Schedule {
    fn parse(schedule: &Value) -> Option<Self> {
        let cron = || {
            let expr = first(schedule, &["expr", "cron"]).or_else(|| text(schedule))?;
            Some(Self::Cron { expr, zone: text(&schedule["tz"]) })
        };
        let every = || {
            // OpenClaw also takes `60000.0` and `"60000"`.
            let milliseconds: f64 = text(&schedule["everyMs"])?.trim().parse().ok()?;
            let interval =
                (1.0..f64::INFINITY).contains(&milliseconds).then(|| Duration::from_millis(milliseconds as u64))?;
            Some(Self::Every { interval, anchor: time(&schedule["anchorMs"]) })
        };
        let at = || time(&schedule["at"]).or_else(|| time(&schedule["atMs"])).map(Self::At);
        match schedule["kind"].as_str() {
            Some("cron") => cron(),
            Some("every") => every(),
            Some("at") => at(),
            Some(_) => None,
            None => at().or_else(every).or_else(cron),
        }
    }
}

impl Payload {
    fn parse(payload: &Value) -> Self {
        match (payload["kind"].as_str(), text(&payload["message"]), text(&payload["text"])) {
            (Some("agentTurn") | None, Some(message), _) => Self::AgentTurn { message, model: text(&payload["model"]) },
            (Some("systemEvent") | None, _, Some(text)) => Self::SystemEvent { text },
            (kind, ..) => Self::Other { kind: kind.unwrap_or("unknown").to_owned() },
        }
    }
}

impl Delivery {
    fn parse(delivery: &Value) -> Option<Self> {
        let (channel, to) = (first(delivery, &["channel", "provider"]), text(&delivery["to"]));
        let implied = delivery["deliver"].as_bool().or(to.is_some().then_some(true));
        let mode =
            text(&delivery["mode"]).or(implied.map(|deliver| if deliver { "announce" } else { "none" }.into()))?;
        Some(Self { mode, channel, to })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_interval_may_be_a_fraction_or_a_string() {
        let schedule = |ms| Job::parse(json!({ "id": "a", "schedule": { "kind": "every", "everyMs": ms } })).schedule;
        for minute in [json!(60000), json!(60000.0), json!(" 60000")] {
            assert_eq!(schedule(minute), Schedule::Every { interval: Duration::from_secs(60), anchor: None });
        }
    }

    #[test]
    fn an_early_job_reads_like_its_current_spelling() {
        let early = Job::parse(json!({
            "jobId": "a", "schedule": { "cron": "0 7 * * *", "tz": "Asia/Tokyo" },
            "message": "News", "deliver": true, "provider": "telegram", "to": 12345,
        }));
        let current = Job::parse(json!({
            "id": "a", "schedule": { "kind": "cron", "expr": "0 7 * * *", "tz": "Asia/Tokyo" },
            "payload": { "kind": "agentTurn", "message": "News" },
            "delivery": { "mode": "announce", "channel": "telegram", "to": "12345" },
        }));
        assert_eq!(current.schedule, Schedule::Cron { expr: "0 7 * * *".into(), zone: Some("Asia/Tokyo".into()) });
        let essence = |job: Job| (job.id, job.enabled, job.schedule, job.payload, job.delivery);
        assert_eq!(essence(early), essence(current));
    }
}
