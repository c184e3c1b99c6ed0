//! `docs/migrations.md`, written from the rows that run.

use super::catalogue::SUBJECTS;
use super::rule::{Migration, Rule};
use super::scope::{Places, Scope};

const INTRODUCTION: &str = include_str!("introduction.md");

pub fn manual() -> String {
    let section = |(subject, rows): &(&str, &[Migration])| {
        let rows: String = rows.iter().map(row).collect();
        format!("\n## {subject}\n\n| Releases | In | Old | Is now |\n| --- | --- | --- | --- |\n{rows}")
    };
    SUBJECTS.iter().map(section).fold(INTRODUCTION.to_owned(), |page, section| page + &section)
}

fn row(migration: &Migration) -> String {
    let releases = match (migration.since, migration.until) {
        (None, None) => "all".to_owned(),
        (None, Some(until)) => format!("before {until}"),
        (Some(since), None) => format!("from {since}"),
        (Some(since), Some(until)) => format!("from {since}, before {until}"),
    };
    let keys = listed(migration.rule.keys());
    let (old, new) = match migration.rule {
        Rule::Move { to, .. } | Rule::Convert { to, .. } => (keys, format!("`{to}`")),
        Rule::Merge { to, .. } => (keys, format!("merged into `{to}`")),
        Rule::Retire { why, .. } => (keys, format!("parked: {why}")),
        Rule::Run { becomes, .. } => (keys, becomes.to_owned()),
        Rule::Rename { values, .. } => {
            let pairs: Vec<String> = values.iter().map(|(old, new)| format!("`{new}` for `{old}`")).collect();
            (keys, pairs.join(", "))
        }
    };
    format!("| {releases} | {} | {old} | {new} |\n", places(migration.scope))
}

fn places(scope: Scope) -> String {
    match (scope.name, scope.places) {
        (None, Places::Patterns(patterns)) => listed(patterns),
        (name, _) => listed(name.as_slice()),
    }
}

fn listed(keys: &[&str]) -> String {
    let quoted: Vec<String> = keys.iter().filter(|key| !key.is_empty()).map(|key| format!("`{key}`")).collect();
    quoted.join(", ")
}
