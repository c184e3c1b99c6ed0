//! Cron jobs, in Hermes's `cron/jobs.json`.

use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use openclaw::cron::Delivery;
use openclaw::files;
use serde_json::{Value, json};

use super::channels::chat_id;
use super::profile::Profile;
use super::providers;
use super::receipt::Digest;
use crate::export::Error;
use crate::export::ledger::{Kind, Status};
use crate::export::schedule::{Pattern, Recurrence};
use crate::export::source::Source;
use crate::export::source::platforms::Platform;
use crate::export::source::tasks::{Task, Timing, whole_minutes};
use crate::{Action, Content};

pub const FILE: &str = "cron/jobs.json";
const ZONE_GATE: &str = include_str!("zone_gate.py");
/// The fields that say what a job is, as opposed to how its runs went.
const DEFINITION: [&str; 8] = ["name", "prompt", "schedule", "enabled", "deliver", "model", "provider", "script"];

pub fn carry(source: &Source, profile: &mut Profile, workspace: &Path, platforms: &[&Platform]) -> Result<(), Error> {
    let was = profile.read(FILE)?;
    let mut store = parse(was.as_deref().unwrap_or_default()).unwrap_or_default();
    let zone = carry_zone(source, profile, &store);
    if source.tasks.is_empty() {
        return Ok(());
    }
    let Some(jobs) = store.get_mut("jobs").and_then(Value::as_array_mut) else {
        profile
            .ledger
            .add(Kind::Task, "cron jobs", Status::Failed)
            .because(format!("the profile's {FILE} is not a list of jobs"));
        return Ok(());
    };
    let mut is_changed = false;
    for task in &source.tasks {
        let mut translation = Translation { source, profile, task, zone: &zone, remarks: Vec::new() };
        let job = translation.job(workspace, platforms)?;
        let remarks = translation.remarks;
        let definition = |job: &Value| Digest::of_value(&DEFINITION.iter().map(|field| job[field].clone()).collect());
        let theirs = jobs.iter_mut().find(|other| other["id"] == job["id"]);
        let mut status =
            profile.settle(format!("cron:{}", id(task)), definition(&job), theirs.as_deref().map(definition));
        is_changed |= status == Status::Carried;
        match theirs {
            _ if status != Status::Carried => {}
            Some(theirs) => *theirs = job,
            None => jobs.push(job),
        }
        if status <= Status::Carried && profile.gateway_runs && task.job.enabled {
            status = Status::Waiting;
        }
        profile.ledger.add(Kind::Task, &task.job.name, status).to(FILE).because_of(remarks);
    }
    if is_changed {
        profile.actions.push(Action::write(profile.path(FILE), Content::Opaque(format!("{store:#}\n").into()), was));
    }
    Ok(())
}

/// The store as Hermes writes it. It also reads a bare list.
fn parse(bytes: &[u8]) -> Option<Value> {
    let text = files::decode(bytes)?;
    let store = if text.trim().is_empty() { json!([]) } else { serde_json::from_str(&text).ok()? };
    Some(if store.is_array() { json!({ "jobs": store }) } else { store })
}

/// Sets the profile's one time zone, and returns the zone that it ends up with.
fn carry_zone(source: &Source, profile: &mut Profile, store: &Value) -> TimeZone {
    // Giving a zone to a profile that had none would move the jobs that it already has.
    let is_own = |job: &Value| {
        let id = job["id"].as_str().unwrap_or_default();
        job["schedule"]["kind"] == "cron" && !profile.receipt.has(&format!("cron:{id}"))
    };
    let has_own_jobs =
        !profile.receipt.has("config:timezone") && store["jobs"].as_array().into_iter().flatten().any(is_own);
    let zone = source.timezone().or_else(|| source.zone_of_jobs());
    if let Some(name) = zone.as_ref().and_then(TimeZone::iana_name) {
        let is_kept = has_own_jobs && profile.config()["timezone"] != name && !profile.request.overwrite;
        let status = if is_kept { Status::Conflict } else { profile.set("timezone", name) };
        profile.ledger.add(Kind::Setting, format!("time zone {name}"), status).to("timezone");
    }
    let named = profile.env.get("HERMES_TIMEZONE").or(profile.config()["timezone"].as_str());
    named.and_then(|name| TimeZone::get(name).ok()).unwrap_or_else(TimeZone::system)
}

/// Twelve hexadecimal digits, as Hermes's own are.
fn id(task: &Task) -> String {
    let Task { job, prompt, .. } = task;
    format!(
        "{:.12}",
        Digest::of(if job.id.is_empty() { format!("{}{prompt}", job.raw["schedule"]) } else { job.id.clone() })
            .as_str()
    )
}

struct Translation<'t, 'a> {
    source: &'t Source<'t>,
    profile: &'t mut Profile<'a>,
    task: &'t Task,
    zone: &'t TimeZone,
    remarks: Vec<String>,
}

impl Translation<'_, '_> {
    fn job(&mut self, workspace: &Path, platforms: &[&Platform]) -> Result<Value, Error> {
        let (task, now) = (self.task, Timestamp::now());
        let (schedule, script, next) = match &task.timing {
            Timing::Cron(recurrence) => {
                let (expr, script) = self.expression(recurrence, now)?;
                let display = format!("{} ({})", recurrence.pattern, recurrence.zone_name());
                (json!({ "kind": "cron", "expr": expr, "display": display }), script, recurrence.next_after(now))
            }
            Timing::Every { interval, anchor } => {
                let (minutes, remark) = whole_minutes(*interval);
                self.remarks.extend(remark);
                let period = i64::try_from(minutes.saturating_mul(60)).unwrap_or(i64::MAX);
                let wait = period - (now.as_second() - anchor.unwrap_or(now).as_second()).rem_euclid(period);
                let next = Timestamp::from_second(now.as_second().saturating_add(wait)).ok();
                (json!({ "kind": "interval", "minutes": minutes, "display": format!("every {minutes}m") }), None, next)
            }
            Timing::At(at) => (
                json!({ "kind": "once", "run_at": self.local(*at), "display": format!("once at {}", self.local(*at)) }),
                None,
                Some(*at),
            ),
        };
        let paused = match (task.job.enabled, self.profile.gateway_runs) {
            (false, _) => Some("paused, as in OpenClaw"),
            (true, true) => Some("paused while the OpenClaw gateway runs it"),
            (true, false) => None,
        };
        self.remarks.extend(paused.map(str::to_owned));
        let choice = task.model.as_ref().and_then(|name| providers::choose(self.source, self.profile.config(), name));
        self.remarks.extend(
            task.model
                .as_ref()
                .filter(|_| choice.is_none())
                .map(|name| format!("it uses the profile's model in place of {name}")),
        );
        let (provider, model) = choice.map(|choice| (choice.provider, choice.model)).unzip();
        Ok(json!({
            "id": id(task),
            "name": task.job.name,
            "prompt": self.source.relocate(&task.prompt, workspace),
            "skills": [],
            "model": model,
            "provider": provider,
            "script": script,
            "schedule_display": schedule["display"],
            "schedule": schedule,
            "repeat": { "times": matches!(task.timing, Timing::At(_)).then_some(1), "completed": 0 },
            "enabled": paused.is_none(),
            "state": if paused.is_some() { "paused" } else { "scheduled" },
            "paused_reason": paused,
            "created_at": self.local(now),
            "next_run_at": next.map(|next| self.local(next)),
            "deliver": self.delivery(platforms),
            "workdir": workspace.to_string_lossy(),
        }))
    }

    fn local(&self, at: Timestamp) -> String {
        at.to_zoned_datetime(self.zone.clone()).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
    }

    /// The expression on the profile's clock. Where none is right all year, one that fires too often, and a script to gate it.
    fn expression(&mut self, recurrence: &Recurrence, now: Timestamp) -> Result<(String, Option<String>), Error> {
        let forms = recurrence.forms_in_zone(self.zone, now);
        if let [form] = forms.as_slice()
            && let [pattern] = form.patterns.as_slice()
            && form.exact
        {
            return Ok((in_hermes_dialect(pattern), None));
        }
        let name = format!("openclaw-{}.py", id(self.task));
        let script = ZONE_GATE
            .replace("@SCHEDULE@", &in_hermes_dialect(&recurrence.pattern))
            .replace("@ZONE@", &recurrence.zone_name());
        self.profile.write(&format!("scripts/{name}"), script)?;
        self.remarks.push(format!("scripts/{name} keeps it on the clock of {}", recurrence.zone_name()));
        Ok((Pattern::covering(forms.iter().flat_map(|form| &form.patterns)).to_string(), Some(name)))
    }

    /// To Hermes, `origin` without an origin is the home channel.
    fn delivery(&mut self, platforms: &[&Platform]) -> String {
        let Some(Delivery { mode, channel, to }) = &self.task.job.delivery else { return "origin".into() };
        if mode != "announce" {
            self.remarks.extend(
                (mode != "none").then(|| format!("Hermes has no {mode} delivery, so its output is only saved")),
            );
            return "local".into();
        }
        let Some(channel) = channel.as_deref().filter(|channel| *channel != "last") else { return "origin".into() };
        let Some(platform) = platforms.iter().find(|platform| platform.channel == channel) else {
            self.remarks.push(format!("this profile has no {channel} account, so its output goes to the home channel"));
            return "origin".into();
        };
        let topic = to.as_deref().and_then(|to| to.split_once(":topic:")).map(|(_, topic)| topic.to_owned());
        let chat = to.as_deref().and_then(|to| chat_id(platform, to));
        [platform.name.to_owned()].into_iter().chain(chat).chain(topic).collect::<Vec<_>>().join(":")
    }
}

/// The last Friday of a month is `5L` to OpenClaw and `L5` to Hermes.
fn in_hermes_dialect(pattern: &Pattern) -> String {
    let expression = pattern.to_string();
    let Some((rest, weekdays)) = expression.rsplit_once(' ') else { return expression };
    let respelled = weekdays
        .split(',')
        .map(|day| day.strip_suffix('L').map_or(day.to_owned(), |day| format!("L{}", day.trim_end_matches('#'))));
    format!("{rest} {}", respelled.collect::<Vec<_>>().join(","))
}
