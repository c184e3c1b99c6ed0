//! An agent's cron jobs, reduced to a prompt and a time.

use std::time::Duration;

use jiff::Timestamp;
use openclaw::cron::{Job, Payload, Schedule};

use crate::export::ledger::{Kind, Ledger, Status};
use crate::export::schedule::Recurrence;

#[derive(Debug)]
pub struct Task {
    pub job: Job,
    pub prompt: String,
    pub model: Option<String>,
    pub timing: Timing,
}

#[derive(Debug)]
pub enum Timing {
    Cron(Box<Recurrence>),
    Every { interval: Duration, anchor: Option<Timestamp> },
    At(Timestamp),
}

/// The jobs that need nothing of OpenClaw. The others go into the ledger.
pub fn portable(jobs: &[Job], ledger: &mut Ledger) -> Vec<Task> {
    let read = |job: &Job| {
        Task::read(job.clone())
            .inspect_err(|(status, why)| _ = ledger.add(Kind::Task, &job.name, *status).because(why))
            .ok()
    };
    jobs.iter().filter_map(read).collect()
}

impl Task {
    fn read(job: Job) -> Result<Self, (Status, String)> {
        let manual = |why: &str| Err((Status::Manual, why.to_owned()));
        let (prompt, model) = match &job.payload {
            _ if job.managed => return Err((Status::Skipped, "OpenClaw made it for its own upkeep".into())),
            _ if job.raw["trigger"].is_object() => {
                return manual("it runs only when an OpenClaw trigger script says so");
            }
            Payload::AgentTurn { message, model } => (message.clone(), model.clone()),
            Payload::SystemEvent { text } => (text.clone(), None),
            Payload::Other { kind } => return manual(&format!("it is a {kind} job, which has no prompt")),
        };
        let timing = match &job.schedule {
            Schedule::Cron { expr, zone } => match Recurrence::parse(expr, zone.as_deref()) {
                Ok(recurrence) if recurrence.next_after(Timestamp::now()).is_none() => {
                    return Err((Status::Skipped, format!("`{expr}` names a day that never comes")));
                }
                Ok(recurrence) => Timing::Cron(recurrence.into()),
                Err(error) => return manual(&error.to_string()),
            },
            Schedule::Every { interval, anchor } => Timing::Every { interval: *interval, anchor: *anchor },
            Schedule::At(at) if *at > Timestamp::now() => Timing::At(*at),
            Schedule::At(at) => return Err((Status::Skipped, format!("its one run was due at {at}"))),
            Schedule::Other => return manual("an event starts it, or its schedule cannot be read"),
        };
        Ok(Self { job, prompt, model, timing })
    }
}

/// An interval in whole minutes, which is all that either target has, and a remark if that changes it.
pub fn whole_minutes(interval: Duration) -> (u64, Option<String>) {
    let minutes = ((interval.as_secs() + 30) / 60).max(1);
    let is_exact = interval.as_millis() == u128::from(minutes) * 60_000;
    (minutes, (!is_exact).then(|| format!("inexact: its interval of {interval:?} is rounded to whole minutes")))
}
