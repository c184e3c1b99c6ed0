use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use super::*;

fn now() -> Timestamp {
    "2027-01-10T00:00:00Z".parse().unwrap()
}

fn in_utc(expression: &str, zone: &str) -> (Vec<String>, bool) {
    let shifted = Recurrence::parse(expression, Some(zone)).unwrap().in_zone(&TimeZone::UTC, now());
    (shifted.patterns.iter().map(Pattern::to_string).collect(), shifted.exact)
}

/// Every firing before `end`, by the cron library alone.
fn firings(expression: &str, zone: &TimeZone, end: Timestamp) -> Vec<Timestamp> {
    let cron: Cron = expression.parse().unwrap();
    cron.iter_after(now().to_zoned_datetime(zone.clone())).map(|at| at.timestamp()).take_while(|at| *at < end).collect()
}

#[test]
fn days_move_with_the_hour() {
    assert_eq!(in_utc("0 9 * * *", "Asia/Shanghai").0, ["0 1 * * *"]);
    assert_eq!(in_utc("0 7 * * MON-FRI", "Asia/Shanghai").0, ["0 23 * * 0-4"]);
    assert_eq!(in_utc("0 20 * * 6,7", "America/Bogota").0, ["0 1 * * 0,1"]);
    assert_eq!(in_utc("0 2 15 * *", "Asia/Tokyo").0, ["0 17 14 * *"]);
    assert_eq!(in_utc("0 0 1 1 *", "Asia/Kolkata").0, ["30 18 31 12 *"]);
    assert_eq!(in_utc("*/15 * * * *", "Asia/Kathmandu").0, ["*/15 * * * *"]);
    assert_eq!(in_utc("0 30 9 * * *", "UTC").0, ["30 9 * * *"]);
}

#[test]
fn hours_on_both_sides_of_midnight_become_two_expressions() {
    assert_eq!(in_utc("0 7,19 * * 1", "Asia/Shanghai"), (vec!["0 23 * * 0".to_owned(), "0 11 * * 1".to_owned()], true));
}

#[test]
fn month_edges_that_cron_cannot_say_are_inexact() {
    let (patterns, exact) = in_utc("0 2 1 * *", "Asia/Shanghai");
    assert_eq!(patterns, ["0 18 28 2 *", "0 18 30 4,6,9,11 *", "0 18 31 1,3,5,7,8,10,12 *"]);
    assert!(!exact, "the last of February moves in leap years");
    assert!(!in_utc("0 2 L * *", "Asia/Shanghai").1);
    assert_eq!(in_utc("0 12 L * *", "Asia/Shanghai"), (vec!["0 4 L * *".to_owned()], true));
}

#[test]
fn daylight_saving_gives_a_second_form_only_where_it_matters() {
    let forms = |expression| {
        Recurrence::parse(expression, Some("America/New_York")).unwrap().forms_in_zone(&TimeZone::UTC, now()).len()
    };
    assert_eq!(forms("30 9 * * 1"), 2);
    assert_eq!(forms("*/10 * * * *"), 1);
}

#[test]
fn what_five_fields_cannot_say_is_refused() {
    for expression in ["*/5 * * * * *", "0 0 9 * * * 2031", "0 9 15 * +1", "nine o'clock"] {
        assert!(Recurrence::parse(expression, Some("UTC")).is_err(), "{expression}");
    }
}

fn field(values: impl Iterator<Item = u16>, most: usize) -> impl Strategy<Value = String> {
    subsequence(values.map(|value| value.to_string()).collect::<Vec<_>>(), 1..=most).prop_map(|values| values.join(","))
}

fn expression() -> impl Strategy<Value = String> {
    let or_any = |field| prop_oneof![Just("*".to_owned()), field];
    let dates = prop_oneof![field(1..=31, 3), field([1, 2, 28, 29, 30, 31].into_iter(), 2)];
    (
        field(0..=59, 2),
        field(0..=23, 3),
        or_any(dates.boxed()),
        or_any(field(1..=12, 4).boxed()),
        or_any(field(0..=7, 3).boxed()),
    )
        .prop_map(|(minute, hour, date, month, weekday)| format!("{minute} {hour} {date} {month} {weekday}"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn converted_schedules_fire_at_the_same_instants(
        expression in expression(),
        zone in select(["Asia/Shanghai", "Asia/Kathmandu", "Pacific/Kiritimati", "Pacific/Marquesas", "America/Bogota", "America/New_York", "Europe/Berlin"].as_slice()),
    ) {
        let recurrence = Recurrence::parse(&expression, Some(zone)).unwrap();
        // Two years hold a common and a leap February. A zone's next clock change ends the promise.
        let end = recurrence.zone.following(now()).next().map_or(now() + YEAR * 2, |change| change.timestamp());
        let expected = firings(&expression, &recurrence.zone, end);
        let shifted = recurrence.in_zone(&TimeZone::UTC, now());
        let mut actual: Vec<Timestamp> = shifted.patterns.iter().flat_map(|pattern| firings(&pattern.to_string(), &TimeZone::UTC, end)).collect();
        actual.sort();
        if shifted.exact {
            prop_assert_eq!(actual, expected);
        } else {
            let mid_month = |at: &Timestamp| (3..=26).contains(&at.to_zoned_datetime(TimeZone::UTC).day());
            prop_assert!(actual.into_iter().filter(mid_month).eq(expected.into_iter().filter(mid_month)));
        }
    }
}
