//! Cron jobs as Starchild's tasks: a cron expression in UTC, an interval or a delay.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use openclaw::wording::count;
use serde_json::{Value, json};

use super::bundle::Bundle;
use crate::export::ledger::{Kind, Ledger, Status};
use crate::export::schedule::Pattern;
use crate::export::source::Source;
use crate::export::source::platforms::{TELEGRAM, WEIXIN};
use crate::export::source::tasks::{Task, Timing, whole_minutes};

const ACTIVE: &str = "tasks/tasks.json";
/// Starchild switches on every task that it is given.
const PAUSED: &str = "files/openclaw/paused-tasks.json";
const CHANNELS: [(&str, &str); 3] = [(TELEGRAM, "tg"), (WEIXIN, "wechat"), ("webchat", "web")];

struct Converted {
    /// Several, where the firings fall on both sides of midnight in UTC.
    schedules: Vec<String>,
    /// What the schedule was meant to be, for the agent that takes it over.
    intent: Option<String>,
    remarks: Vec<String>,
}

pub fn add(source: &Source, bundle: &mut Bundle, ledger: &mut Ledger) {
    let (mut active, mut paused) = (Vec::new(), Vec::new());
    for task in &source.tasks {
        let Converted { schedules, intent, remarks } = convert(&task.timing, Timestamp::now());
        let description = [task.prompt.clone()].into_iter().chain(intent).collect::<Vec<_>>().join("\n\n");
        let (list, item) = match task.job.enabled {
            true => (&mut active, ledger.add(Kind::Task, &task.job.name, Status::Carried).to(ACTIVE)),
            false => (
                &mut paused,
                ledger.add(Kind::Task, &task.job.name, Status::Archived).to(PAUSED).because("it is paused"),
            ),
        };
        if !matches!(task.timing, Timing::At(_)) {
            item.because(format!("as {}", schedules.join(" and ")));
        }
        item.because_of(remarks);
        for (schedule, number) in schedules.iter().zip(1..) {
            let part = if schedules.len() > 1 { format!(" ({number}/{})", schedules.len()) } else { String::new() };
            list.push(json!({ "title": task.job.name.clone() + &part, "schedule": schedule, "description": description, "channels": channels(task) }));
        }
    }
    for (name, tasks) in [(ACTIVE, active), (PAUSED, paused)].into_iter().filter(|(_, tasks)| !tasks.is_empty()) {
        bundle.add_json(name, json!({ "tasks": tasks }));
    }
}

fn channels(task: &Task) -> Option<Value> {
    let channel = task.job.delivery.as_ref().filter(|delivery| delivery.mode == "announce")?.channel.as_deref()?;
    CHANNELS.iter().find(|(ours, _)| *ours == channel).map(|(_, theirs)| json!([theirs]))
}

fn convert(timing: &Timing, now: Timestamp) -> Converted {
    match timing {
        Timing::Cron(cron) => {
            let (shifted, zone) = (cron.in_zone(&TimeZone::UTC, now), cron.zone_name());
            let mut remarks = Vec::new();
            if cron.forms_in_zone(&TimeZone::UTC, now).len() > 1 {
                remarks.push(format!(
                    "inexact: daylight saving moves the clock of {zone}, and a UTC schedule does not follow"
                ));
            }
            if !shifted.exact {
                remarks.push(
                    "inexact: in UTC it falls on another day, which cron cannot say at every month boundary".into(),
                );
            }
            let schedules: Vec<String> = shifted.patterns.iter().map(Pattern::to_string).collect();
            let intent = (!remarks.is_empty()).then(|| {
                format!("Meant to run at `{}` in {zone}, which the UTC schedule only approximates.", cron.pattern)
            });
            Converted { schedules, intent, remarks }
        }
        Timing::Every { interval, .. } => {
            let (minutes, remark) = whole_minutes(*interval);
            Converted {
                schedules: vec![format!("every {}", duration(minutes))],
                intent: None,
                remarks: remark.into_iter().collect(),
            }
        }
        Timing::At(at) => Converted {
            schedules: vec![format!(
                "in {}",
                duration((at.as_second() - now.as_second()).max(1).unsigned_abs().div_ceil(60))
            )],
            intent: Some(format!("Meant to run once, at {at}.")),
            remarks: vec![format!("inexact: a delay counts from the import, so it runs that much after {at}")],
        },
    }
}

fn duration(minutes: u64) -> String {
    if minutes.is_multiple_of(60) { count((minutes / 60) as usize, "hour") } else { count(minutes as usize, "minute") }
}
