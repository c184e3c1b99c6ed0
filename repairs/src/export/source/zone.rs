//! A time zone as people write it in USER.md.

use jiff::tz::TimeZone;

pub const LABELS: &[&str] = &["timezone", "time zone", "时区"];

/// Abbreviations that mean one place only. `CST` and `IST` do not.
const ABBREVIATIONS: [(&[&str], &str); 7] = [
    (&["UTC", "GMT"], "UTC"),
    (&["ET", "EST", "EDT", "Eastern"], "America/New_York"),
    (&["PT", "PST", "PDT", "Pacific"], "America/Los_Angeles"),
    (&["CET", "CEST"], "Europe/Berlin"),
    (&["JST"], "Asia/Tokyo"),
    (&["KST"], "Asia/Seoul"),
    (&["SGT"], "Asia/Singapore"),
];

/// The zone in text such as `Asia/Shanghai (UTC+8)`, `Pacific time` or `GMT+8`. A place wins over an offset.
pub fn parse(text: &str) -> Option<TimeZone> {
    let words = || text.split(|c: char| !c.is_ascii_alphanumeric() && !"/_+-:".contains(c));
    let named = words().filter(|word| word.contains('/')).map(str::to_owned);
    let abbreviated = words().filter_map(|word| ABBREVIATIONS.iter().find(|(short, _)| short.contains(&word)));
    // In the names of whole-hour zones the sign is reversed.
    let offset = words().filter_map(|word| {
        let hours = word.strip_prefix("UTC").or(word.strip_prefix("GMT"))?;
        Some(format!("Etc/GMT{:+}", -i32::from(hours.trim_end_matches(":00").parse::<i8>().ok()?)))
    });
    let has_spaced_offset = ["UTC +", "UTC -", "GMT +", "GMT -"].iter().any(|start| text.contains(start));
    if has_spaced_offset {
        return parse(&text.replace(" +", "+").replace(" -", "-"));
    }
    named
        .chain(abbreviated.map(|(_, name)| (*name).to_owned()))
        .chain(offset)
        .find_map(|name| TimeZone::get(&name).ok())
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_names_abbreviations_and_offsets() {
        for (text, expected) in [
            ("asia/shanghai (UTC+8)", Some("Asia/Shanghai")),
            ("Pacific time, UTC-8", Some("America/Los_Angeles")),
            ("GMT +8", Some("Etc/GMT-8")),
            ("UTC-03:00", Some("Etc/GMT+3")),
            ("UTC+5:30", None),
            ("CST", None),
        ] {
            assert_eq!(super::parse(text).as_ref().and_then(|zone| zone.iana_name()), expected, "{text}");
        }
    }
}
