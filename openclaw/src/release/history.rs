//! The compiled-in histories of `releases/`. They are sorted text and are searched in place, so nothing is loaded.

use serde::de::DeserializeOwned;

use super::Version;

/// Every config key, in tables named after the object that holds them.
pub const KEYS: History = History(include_str!("../../releases/keys.tsv"));
/// Everything else: plugins, rules, the root of the schema.
pub const FACTS: History = History(include_str!("../../releases/facts.tsv"));

/// Lines of table, key, releases and a JSON value, in the order of their bytes.
#[derive(Clone, Copy)]
pub struct History(&'static str);

/// What one key meant in some releases.
#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub key: &'static str,
    spans: &'static str,
    json: &'static str,
}

/// The releases from `since` up to, but without, `until`.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub since: Version,
    pub until: Option<Version>,
}

impl History {
    /// Every meaning that `key` has had.
    pub fn rows(self, table: &str, key: &str) -> impl Iterator<Item = Row> + use<> {
        self.starting_with(format!("{table}\t{key}\t"))
    }

    pub fn row(self, table: &str, key: &str, release: Version) -> Option<Row> {
        self.rows(table, key).find(|row| row.key == key && row.holds_in(release))
    }

    pub fn table(self, table: &str, release: Version) -> impl Iterator<Item = Row> + use<> {
        self.starting_with(format!("{table}\t")).filter(move |row| row.holds_in(release))
    }

    /// Whether any table has `key`. This reads the whole history.
    pub fn has_key(self, key: &str) -> bool {
        self.0.lines().filter_map(Row::parse).any(|row| row.key == key)
    }

    fn starting_with(self, prefix: String) -> impl Iterator<Item = Row> {
        let bytes = self.0.as_bytes();
        let line_around = |at: usize| self.0[..self.0.floor_char_boundary(at)].rfind('\n').map_or(0, |end| end + 1);
        let (mut low, mut high) = (0, bytes.len());
        while low < high {
            let middle = low.midpoint(high);
            let start = line_around(middle);
            if &bytes[start..] < prefix.as_bytes() { low = middle + 1 } else { high = start }
        }
        self.0[line_around(low)..].lines().take_while(move |line| line.starts_with(&prefix)).filter_map(Row::parse)
    }

    #[cfg(test)]
    pub fn tables(self) -> impl Iterator<Item = (&'static str, Row)> {
        self.0.lines().map(|line| (line.split('\t').next().unwrap(), Row::parse(line).unwrap()))
    }
}

impl Row {
    fn parse(line: &'static str) -> Option<Self> {
        let mut columns = line.split('\t').skip(1);
        Some(Self { key: columns.next()?, spans: columns.next()?, json: columns.next()? })
    }

    pub fn spans(self) -> impl Iterator<Item = Span> {
        self.spans.split(',').filter_map(|span| {
            let (since, until) = span.split_once("..")?;
            Some(Span { since: since.parse().ok()?, until: if until.is_empty() { None } else { until.parse().ok() } })
        })
    }

    fn holds_in(self, release: Version) -> bool {
        self.spans().any(|span| span.since <= release && span.until.is_none_or(|until| release < until))
    }

    pub fn value<T: DeserializeOwned>(self) -> Option<T> {
        serde_json::from_str(self.json).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_found_by_bisection() {
        for history in [KEYS, FACTS] {
            for (table, row) in history.tables() {
                assert_eq!(row.spans().count(), row.spans.split(',').count());
                for span in row.spans() {
                    assert_eq!(history.row(table, row.key, span.since).map(|found| found.json), Some(row.json));
                }
            }
        }
    }

    #[test]
    fn keys_outside_the_file_are_not_found() {
        for (table, key) in [("", ""), ("~", "~"), ("gateway", "por"), ("gateway", "auth.mode"), ("gateway", "日本")]
        {
            assert_eq!(KEYS.rows(table, key).count(), 0, "{table} {key}");
        }
    }
}
