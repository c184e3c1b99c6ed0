//! A cron expression as sets of values, which can be moved in time and written out again.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::RangeInclusive;

use jiff::civil::Date;

pub type Values = BTreeSet<u16>;

const MINUTES: RangeInclusive<u16> = 0..=59;
const HOURS: RangeInclusive<u16> = 0..=23;
const DAYS: RangeInclusive<u16> = 1..=31;
const MONTHS: RangeInclusive<u16> = 1..=12;
const WEEKDAYS: RangeInclusive<u16> = 0..=6;
const MINUTES_PER_DAY: i32 = 24 * 60;
const COMMON_YEAR: i16 = 2001;
const LEAP_YEAR: i16 = 2004;

/// A five-field expression. It fires at each of its minutes of each of its hours.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    pub minutes: Values,
    pub hours: Values,
    pub days: Days,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Days {
    /// With both `dates` and `weekdays`, a day that is in either one matches.
    Plain { dates: Option<Values>, months: Values, weekdays: Option<Values> },
    /// The three day fields as written, because they count from the end of a month or by week (`L`, `W`, `#`).
    Relative(String),
}

/// Expressions that together fire when the original did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shifted {
    pub patterns: Vec<Pattern>,
    /// False if firings that cross midnight at the edge of a month cannot all be expressed.
    pub exact: bool,
}

impl Pattern {
    /// The same firings on a clock that is `minutes` ahead.
    pub fn shift(&self, minutes: i32) -> Shifted {
        let mut times: BTreeMap<(i32, u16), Values> = BTreeMap::new();
        for hour in &self.hours {
            for minute in &self.minutes {
                let time = i32::from(hour * 60 + minute) + minutes;
                let carry = if self.days == Days::every() { 0 } else { time.div_euclid(MINUTES_PER_DAY) };
                let time = time.rem_euclid(MINUTES_PER_DAY) as u16;
                times.entry((carry, time / 60)).or_default().insert(time % 60);
            }
        }
        let mut groups: BTreeMap<(i32, Values), Values> = BTreeMap::new();
        for ((carry, hour), minutes) in times {
            groups.entry((carry, minutes)).or_default().insert(hour);
        }
        let mut shifted = Shifted { patterns: Vec::new(), exact: true };
        for ((carry, minutes), hours) in groups {
            let (all_days, exact) = self.days.shift(carry);
            shifted.exact &= exact;
            let patterns =
                all_days.into_iter().map(|days| Pattern { minutes: minutes.clone(), hours: hours.clone(), days });
            shifted.patterns.extend(patterns);
        }
        shifted
    }

    /// One daily expression that fires whenever any of `patterns` does.
    pub fn covering<'a>(patterns: impl IntoIterator<Item = &'a Pattern>) -> Pattern {
        let mut cover = Pattern { minutes: Values::new(), hours: Values::new(), days: Days::every() };
        for pattern in patterns {
            cover.minutes.extend(&pattern.minutes);
            cover.hours.extend(&pattern.hours);
        }
        cover
    }
}

impl Days {
    fn every() -> Days {
        Days::plain(None, MONTHS.collect(), None)
    }

    pub fn plain(dates: Option<Values>, months: Values, weekdays: Option<Values>) -> Days {
        let is_full = |values: &Option<Values>, all: RangeInclusive<u16>| {
            values.as_ref().is_some_and(|values| values.len() == all.len())
        };
        if is_full(&dates, DAYS) || is_full(&weekdays, WEEKDAYS) {
            return Days::Plain { dates: None, months, weekdays: None };
        }
        Days::Plain { dates, months, weekdays }
    }

    /// The days `carry` days later, and whether they are exactly those.
    fn shift(&self, carry: i32) -> (Vec<Days>, bool) {
        let Days::Plain { dates, months, weekdays } = self else { return (vec![self.clone()], carry == 0) };
        if carry == 0 {
            return (vec![self.clone()], true);
        }
        let later = |weekday: &u16| (i32::from(*weekday) + carry).rem_euclid(7) as u16;
        let shifted_weekdays: Option<Values> = weekdays.as_ref().map(|weekdays| weekdays.iter().map(later).collect());
        let dates = dates.clone().unwrap_or_else(|| if weekdays.is_some() { Values::new() } else { DAYS.collect() });
        let (calendar, same_every_year) = shift_dates(&dates, months, carry);

        let mut groups: BTreeMap<(Values, Option<Values>), Values> = BTreeMap::new();
        for month in MONTHS {
            let dates: Values = calendar.iter().filter(|date| date.0 == month).map(|date| date.1).collect();
            let weekdays = shifted_weekdays.clone().filter(|_| months.contains(&month));
            if !dates.is_empty() || weekdays.is_some() {
                groups.entry((dates, weekdays)).or_default().insert(month);
            }
        }
        let days = groups.into_iter().map(|((dates, weekdays), months)| {
            Days::plain(Some(dates).filter(|dates| !dates.is_empty()), months, weekdays)
        });
        (days.collect(), same_every_year && (weekdays.is_none() || months.len() == MONTHS.len()))
    }
}

/// The (month, day) pairs `carry` days later, and whether they hold in leap years and common years alike.
fn shift_dates(dates: &Values, months: &Values, carry: i32) -> (BTreeSet<(u16, u16)>, bool) {
    let in_year = |year: i16| -> BTreeSet<(u16, u16)> {
        let pairs = months.iter().flat_map(|month| dates.iter().map(move |day| (*month as i8, *day as i8)));
        pairs
            .filter_map(|(month, day)| {
                Date::new(year, month, day).ok()?.checked_add(jiff::Span::new().days(carry)).ok()
            })
            .map(|date| (date.month() as u16, date.day() as u16))
            .collect()
    };
    let (common, leap) = (in_year(COMMON_YEAR), in_year(LEAP_YEAR));
    let exact = leap.iter().filter(|date| **date != (2, 29)).eq(&common);
    (if exact || common.is_empty() { leap } else { common }, exact)
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ", stepped(&self.minutes, MINUTES), stepped(&self.hours, HOURS))?;
        match &self.days {
            Days::Relative(fields) => f.write_str(fields),
            Days::Plain { dates, months, weekdays } => {
                // Cron programs disagree on what `*/2` in a day field means next to the other day field.
                let day_field = |values: &Option<Values>| values.as_ref().map_or("*".to_owned(), listed);
                write!(f, "{} {} {}", day_field(dates), stepped(months, MONTHS), day_field(weekdays))
            }
        }
    }
}

fn stepped(values: &Values, all: RangeInclusive<u16>) -> String {
    match (1..all.len() / 2 + 1).find(|step| all.clone().step_by(*step).eq(values.iter().copied())) {
        Some(1) => "*".to_owned(),
        Some(step) => format!("*/{step}"),
        None => listed(values),
    }
}

fn listed(values: &Values) -> String {
    let values: Vec<u16> = values.iter().copied().collect();
    let runs = values.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        short => short.iter().map(u16::to_string).collect::<Vec<_>>().join(","),
    });
    runs.collect::<Vec<_>>().join(",")
}
