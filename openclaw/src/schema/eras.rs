//! Questions about all releases at once. Each walks the history once, and splits releases only where it does.

use std::ops::Range;

use serde_json::{Value, json};

use super::shape::Shape;
use super::{Schema, parts};
use crate::config::{KeyPath, Segment};
use crate::plugins::Plugin;
use crate::release::history::{FACTS, KEYS, Row};
use crate::release::{Pack, Version};

/// Positions in [`Pack::all`].
type Era = Range<usize>;

/// The releases nearest to some release that take a setting which it rejects.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Elsewhen {
    pub last_before: Option<Version>,
    pub first_after: Option<Version>,
}

impl Elsewhen {
    /// The releases that have the key at `path` by name and, if there is a `value`, take that too.
    pub fn of(path: &KeyPath, value: Option<&Value>, release: Version) -> Self {
        let eras = eras_of(path).into_iter().flat_map(|(_, era)| [era.start, era.end - 1]);
        let takes = |version: &Version| value.is_none_or(|value| Schema::of(*version).fits(path, value));
        let versions: Vec<_> = eras.map(|position| Pack::all()[position].version).filter(takes).collect();
        Self {
            last_before: versions.iter().copied().filter(|version| *version < release).max(),
            first_after: versions.iter().copied().filter(|version| *version > release).min(),
        }
    }

    pub fn is_never(self) -> bool {
        self == Self::default()
    }
}

/// Each shape that the value at `path` has had. A last key that an open object merely lets pass has none.
fn eras_of(path: &KeyPath) -> Vec<(Shape, Era)> {
    let (mut found, segments) = match plugin_settings(path) {
        Some((id, rest)) => {
            let plugins = meanings::<Plugin>(FACTS.rows("bundled-plugin", id), &everything());
            (plugins.into_iter().map(|(plugin, era)| (plugin.config_schema, era)).collect(), rest)
        }
        None => (meanings(FACTS.rows("schema", "."), &everything()), path.segments()),
    };
    for (position, segment) in segments.iter().enumerate() {
        let below = |shape: &Shape, era: &Era| match segment {
            Segment::Index(_) => shape.items.iter().map(|items| (*items.clone(), era.clone())).collect(),
            Segment::Key(_) if !shape.is_sort_of(&json!({})) => Vec::new(),
            Segment::Key(key) if position + 1 == segments.len() => named(shape, key, era),
            Segment::Key(key) => named_or_not(shape, key, era),
        };
        found =
            found.iter().flat_map(|(shape, era)| parts(shape).into_iter().flat_map(|part| below(part, era))).collect();
        found.retain(|(shape, _)| !shape.never);
    }
    found
}

/// For a path in `plugins.entries.ID.config`, the id and the rest.
pub(super) fn plugin_settings(path: &KeyPath) -> Option<(&str, &[Segment])> {
    match path.segments() {
        [Segment::Key(a), Segment::Key(b), Segment::Key(id), Segment::Key(c), rest @ ..]
            if [a, b, c] == ["plugins", "entries", "config"] =>
        {
            Some((id, rest))
        }
        _ => None,
    }
}

/// The oldest of the releases that know the most of this config's keys. A key that none knows has no say.
pub fn oldest_fitting(config: &Value) -> Version {
    let mut tally = vec![0; Pack::all().len()];
    for (shape, era) in meanings(FACTS.rows("schema", "."), &everything()) {
        count(&shape, config, &era, &mut tally);
    }
    for id in config["plugins"]["entries"].as_object().into_iter().flat_map(|entries| entries.keys()) {
        let first = ["bundled-plugin", "official-plugin"]
            .into_iter()
            .flat_map(|table| FACTS.rows(table, id))
            .flat_map(Row::spans)
            .map(|span| span.since)
            .min();
        tally[first.map_or(0, position)..].iter_mut().for_each(|known| *known += 1);
    }
    let best = tally.iter().max();
    Pack::all()[tally.iter().position(|known| Some(known) == best).unwrap_or(0)].version
}

/// Adds to each pack's place in `tally` the keys in `value` that it knows.
fn count(shape: &Shape, value: &Value, era: &Era, tally: &mut Vec<usize>) {
    if shape.variants().next().is_some() && (value.is_object() || value.is_array()) {
        let before = tally.clone();
        for variant in shape.variants().filter(|variant| variant.is_sort_of(value)) {
            let mut with_variant = before.clone();
            count(variant, value, era, &mut with_variant);
            tally.iter_mut().zip(with_variant).for_each(|(best, known)| *best = known.max(*best));
        }
        return;
    }
    for item in value.as_array().into_iter().flatten() {
        count(shape.items.as_deref().unwrap_or(&Shape::default()), item, era, tally);
    }
    for (key, child) in value.as_object().into_iter().flatten() {
        for (shape, era) in named_or_not(shape, key, era).iter().filter(|(shape, _)| !shape.never && !shape.tolerated) {
            // A choice that came later, such as a provider's `api`, dates a config as much as a key does.
            let is_a_choice = child.is_string() && shape.values().any(|choice| choice == child);
            let known = 1 + usize::from(is_a_choice || (child.is_string() && shape.values().next().is_none()));
            tally[era.clone()].iter_mut().for_each(|total| *total += known);
            count(shape, child, era, tally);
        }
    }
}

fn named(shape: &Shape, key: &str, era: &Era) -> Vec<(Shape, Era)> {
    meanings(shape.table().into_iter().flat_map(|table| KEYS.rows(table, key)), era)
}

fn named_or_not(shape: &Shape, key: &str, era: &Era) -> Vec<(Shape, Era)> {
    let mut found = named(shape, key, era);
    if let Some(other) = shape.unnamed(key) {
        found.sort_by_key(|(_, named)| named.start);
        let starts = [era.start].into_iter().chain(found.iter().map(|(_, named)| named.end));
        let ends = found.iter().map(|(_, named)| named.start).chain([era.end]);
        let gaps: Vec<_> = starts.zip(ends).filter(|(start, end)| start < end).collect();
        found.extend(gaps.into_iter().map(|(start, end)| (other.clone().into_owned(), start..end)));
    }
    found
}

/// What `rows` say within `era`, and for which part of it.
fn meanings<T: serde::de::DeserializeOwned>(rows: impl Iterator<Item = Row>, era: &Era) -> Vec<(T, Era)> {
    rows.flat_map(|row| row.spans().map(move |span| (row, span)))
        .map(|(row, span)| {
            (row, position(span.since).max(era.start)..span.until.map_or(usize::MAX, position).min(era.end))
        })
        .filter(|(_, overlap)| !overlap.is_empty())
        .filter_map(|(row, overlap)| Some((row.value()?, overlap)))
        .collect()
}

fn position(version: Version) -> usize {
    Pack::all().partition_point(|pack| pack.version < version)
}

fn everything() -> Era {
    0..Pack::all().len()
}
