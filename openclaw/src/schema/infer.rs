//! Guessing a config's release from its keys.

use std::ops::Range;

use serde_json::Value;

use super::shape::Shape;
use crate::release::history::{FACTS, KEYS, Row};
use crate::release::{Pack, Version};

/// For each pack, oldest first, how many keys it knows.
type Tally = Vec<usize>;

/// The oldest of the releases that know the most of this config's keys. A key that none knows has no say.
pub fn oldest_fitting(config: &Value) -> Version {
    let packs = Pack::all();
    let mut tally = vec![0; packs.len()];
    for (shape, releases) in meanings(FACTS.rows("schema", "."), 0..packs.len()) {
        count(&shape, config, releases, &mut tally);
    }
    let best = tally.iter().max();
    packs[tally.iter().position(|known| Some(known) == best).unwrap_or(0)].version
}

/// Each shape that a key has had within `releases`, with the positions of the packs in which it had it.
fn meanings(rows: impl Iterator<Item = Row>, releases: Range<usize>) -> Vec<(Shape, Range<usize>)> {
    let position = |version| Pack::all().partition_point(|pack| pack.version < version);
    let spans = rows.flat_map(|row| row.spans().map(move |span| (row, span)));
    spans
        .map(|(row, span)| {
            (row, position(span.since).max(releases.start)..span.until.map_or(usize::MAX, position).min(releases.end))
        })
        .filter(|(_, overlap)| !overlap.is_empty())
        .filter_map(|(row, overlap)| Some((row.value()?, overlap)))
        .collect()
}

/// Walks the config once for all releases, splitting them only where the history does.
fn count(shape: &Shape, value: &Value, releases: Range<usize>, tally: &mut Tally) {
    if shape.variants().next().is_some() && (value.is_object() || value.is_array()) {
        let before = tally.clone();
        for variant in shape.variants().filter(|variant| variant.is_sort_of(value)) {
            let mut with_variant = before.clone();
            count(variant, value, releases.clone(), &mut with_variant);
            tally.iter_mut().zip(with_variant).for_each(|(best, known)| *best = known.max(*best));
        }
        return;
    }
    for item in value.as_array().into_iter().flatten() {
        count(shape.items.as_deref().unwrap_or(&Shape::default()), item, releases.clone(), tally);
    }
    for (key, child) in value.as_object().into_iter().flatten() {
        let mut found = meanings(shape.table().into_iter().flat_map(|table| KEYS.rows(table, key)), releases.clone());
        if let Some(other) = shape.unnamed(key) {
            found.sort_by_key(|(_, named)| named.start);
            let starts = [releases.start].into_iter().chain(found.iter().map(|(_, named)| named.end));
            let ends = found.iter().map(|(_, named)| named.start).chain([releases.end]);
            let gaps: Vec<_> = starts
                .zip(ends)
                .filter(|(start, end)| start < end)
                .map(|(start, end)| (other.clone().into_owned(), start..end))
                .collect();
            found.extend(gaps);
        }
        for (shape, releases) in found.into_iter().filter(|(shape, _)| !shape.never && !shape.tolerated) {
            tally[releases.clone()].iter_mut().for_each(|known| *known += 1);
            count(&shape, child, releases, tally);
        }
    }
}
