//! Reads OpenClaw's cron expressions and moves them from one time zone to another.

mod pattern;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use croner::Cron;
use croner::parser::CronParser;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use pattern::Days;
pub use pattern::{Pattern, Shifted};

const YEAR: SignedDuration = SignedDuration::from_hours(366 * 24);

#[derive(Debug, thiserror::Error)]
pub enum ScheduleError {
    #[error("`{0}` is not a cron expression: {1}")]
    Invalid(String, croner::errors::CronError),
    #[error("`{0}` {1}, which a five-field cron expression cannot say")]
    Inexpressible(String, &'static str),
    #[error("`{0}` is not a known time zone")]
    UnknownZone(String),
}

/// A cron expression on the clock of one time zone.
#[derive(Debug, Clone)]
pub struct Recurrence {
    pub pattern: Pattern,
    pub zone: TimeZone,
    cron: Cron,
}

impl Recurrence {
    /// Without a zone, OpenClaw goes by the clock of its machine. A fixed second is dropped.
    pub fn parse(expression: &str, zone: Option<&str>) -> Result<Recurrence, ScheduleError> {
        let zone = match zone {
            Some(name) => TimeZone::get(name).map_err(|_| ScheduleError::UnknownZone(name.to_owned()))?,
            None => TimeZone::system(),
        };
        let parser = CronParser::builder().sloppy_ranges(true).build();
        let cron = parser.parse(expression).map_err(|error| ScheduleError::Invalid(expression.to_owned(), error))?;
        let fields = &cron.pattern;
        let words: Vec<&str> = fields.as_str().split_whitespace().collect();
        let inexpressible = |why| Err(ScheduleError::Inexpressible(expression.to_owned(), why));
        if fields.seconds.values().len() > 1 {
            return inexpressible("fires more than once a minute");
        }
        if words.get(6).is_some_and(|year| *year != "*") {
            return inexpressible("names years");
        }
        if fields.matches_dom_and_dow() {
            return inexpressible("needs both a date and a weekday to match");
        }
        let days = if fields.days.has_modifiers() || fields.days_of_week.has_modifiers() {
            let day_fields = words.iter().skip(if words.len() == 5 { 2 } else { 3 }).take(3);
            Days::Relative(day_fields.copied().collect::<Vec<_>>().join(" ").replace('?', "*"))
        } else {
            Days::plain(
                (!fields.is_dom_wildcard()).then(|| fields.days.values().into_iter().collect()),
                fields.months.values().into_iter().collect(),
                (!fields.is_dow_wildcard())
                    .then(|| fields.days_of_week.values().into_iter().map(|day| day % 7).collect()),
            )
        };
        let pattern = Pattern {
            minutes: fields.minutes.values().into_iter().collect(),
            hours: fields.hours.values().into_iter().collect(),
            days,
        };
        Ok(Recurrence { pattern, zone, cron })
    }

    /// A machine's zone may have no name. Then it goes by its present offset, whose sign such names reverse.
    pub fn zone_name(&self) -> String {
        let by_offset = || format!("Etc/GMT{:+}", -self.zone.to_offset(Timestamp::now()).seconds() / 3600);
        self.zone.iana_name().map_or_else(by_offset, str::to_owned)
    }

    pub fn next_after(&self, now: Timestamp) -> Option<Timestamp> {
        let next = self.cron.find_next_occurrence(&now.to_zoned_datetime(self.zone.clone()), false);
        next.ok().map(|next| next.timestamp())
    }

    /// The schedule on the clock of `target`, as it is for the next firing.
    pub fn in_zone(&self, target: &TimeZone, now: Timestamp) -> Shifted {
        self.pattern.shift(self.lead(target, self.next_after(now).unwrap_or(now)))
    }

    /// Each form that the schedule takes on the clock of `target` in the coming year. Daylight saving makes it several.
    pub fn forms_in_zone(&self, target: &TimeZone, now: Timestamp) -> Vec<Shifted> {
        let end = now.saturating_add(YEAR).unwrap_or(now);
        let changes = [&self.zone, target]
            .into_iter()
            .flat_map(|zone| zone.following(now).map(|change| change.timestamp()).take_while(|at| *at < end));
        let leads: BTreeSet<i32> = changes.chain([now]).map(|at| self.lead(target, at)).collect();
        let mut forms: Vec<Shifted> = leads.into_iter().map(|lead| self.pattern.shift(lead)).collect();
        forms.dedup();
        forms
    }

    /// By how many minutes the clock of `target` is ahead of ours.
    fn lead(&self, target: &TimeZone, at: Timestamp) -> i32 {
        (target.to_offset(at).seconds() - self.zone.to_offset(at).seconds()) / 60
    }
}
