//! Finding the one place where an unknown key was meant to stand.

use openclaw::config::{KeyPath, Segment};
use openclaw::schema::Schema;
use serde_json::Value;

use super::spelling::{intended, squeezed};

/// Names that many sections have, so that finding one nearby proves nothing.
const COMMON: [&str; 16] = [
    "enabled",
    "id",
    "name",
    "type",
    "mode",
    "description",
    "label",
    "path",
    "url",
    "provider",
    "config",
    "default",
    "version",
    "defaults",
    "entries",
    "channels",
];

pub type Moves = Vec<(KeyPath, KeyPath)>;

/// The moves that put the value of the unknown key at `path` where it belongs.
pub fn placement(schema: &Schema, path: &KeyPath, value: &Value) -> Option<Moves> {
    let (parent, key) = (path.parent()?, path.name()?);
    let to = undotted(schema, &parent, key, value)
        .or_else(|| respelled(schema, path).filter(|to| could_be(schema, to, value)))
        .or_else(|| split(schema, &parent, key, value))
        .or_else(|| at_another_level(schema, &parent, key, value));
    to.map(|to| vec![(path.clone(), to)]).or_else(|| unfolded(schema, path, value))
}

/// `chanels` for `channels`.
pub fn respelled(schema: &Schema, path: &KeyPath) -> Option<KeyPath> {
    let parent = path.parent()?;
    intended(path.name()?, schema.keys_at(&parent).iter().map(String::as_str)).map(|key| parent.key(key))
}

/// `"gateway.port"` as one key.
fn undotted(schema: &Schema, parent: &KeyPath, key: &str, value: &Value) -> Option<KeyPath> {
    Some(key.split('.').fold(parent.clone(), |path, part| path.key(part)))
        .filter(|to| key.contains('.') && could_be(schema, to, value))
}

/// `mcpServers` for `mcp: { servers }`.
fn split(schema: &Schema, parent: &KeyPath, key: &str, value: &Value) -> Option<KeyPath> {
    let key = squeezed(key);
    let inside = |section: KeyPath| {
        let rest = key.strip_prefix(&squeezed(section.name()?))?;
        let inner = schema.keys_at(&section).into_iter().find(|inner| squeezed(inner) == rest)?;
        Some(section.key(&inner)).filter(|to| could_be(schema, to, value))
    };
    let mut places = sections(schema, parent).into_iter().filter_map(inside);
    places.next().filter(|_| places.next().is_none())
}

/// `dm: { policy }` for `dmPolicy`, or a level too many around keys that belong beside it.
fn unfolded(schema: &Schema, path: &KeyPath, value: &Value) -> Option<Moves> {
    let (parent, outer) = (path.parent()?, path.name()?);
    let keys = schema.keys_at(&parent);
    let place = |(inner, value): (&String, &Value)| {
        let joined = keys.iter().find(|key| squeezed(key) == squeezed(&format!("{outer}{inner}")));
        let to =
            parent.key(joined.or_else(|| keys.iter().find(|key| *key == inner && !COMMON.contains(&inner.as_str())))?);
        schema.fits(&to, value).then(|| (path.key(inner), to))
    };
    value.as_object().filter(|map| !map.is_empty())?.iter().map(place).collect()
}

/// The only section nearby that has this very key: one level down, up to two up, or beside it.
fn at_another_level(schema: &Schema, parent: &KeyPath, key: &str, value: &Value) -> Option<KeyPath> {
    let holds = |section: &KeyPath| {
        schema.keys_at(section).iter().any(|name| name == key) && could_be(schema, &section.key(key), value)
    };
    let defaults = KeyPath::from("agents.defaults");
    if COMMON.contains(&key) {
        return None;
    } else if parent.parent().is_none() && holds(&defaults) {
        return Some(defaults.key(key));
    }
    let above = fixed_parent(schema, parent);
    let beside = above.iter().flat_map(|above| sections(schema, above).into_iter().chain(fixed_parent(schema, above)));
    let mut holders = sections(schema, parent).into_iter().chain(above.clone()).chain(beside).filter(holds);
    holders.next().filter(|_| holders.next().is_none()).map(|only| only.key(key))
}

/// The sections inside `section`. A channel is none: a stray key must not switch one on.
fn sections(schema: &Schema, section: &KeyPath) -> Vec<KeyPath> {
    let is_channels = *section == KeyPath::from("channels");
    schema
        .keys_at(section)
        .iter()
        .filter(|key| !is_channels || *key == "defaults")
        .map(|key| section.key(key))
        .collect()
}

/// The section around `section`, unless that is one agent, account or channel of several: its settings are not everyone's.
fn fixed_parent(schema: &Schema, section: &KeyPath) -> Option<KeyPath> {
    let (parent, Segment::Key(_)) = section.split_last()? else { return None };
    sections(schema, &parent).contains(section).then_some(parent)
}

/// Whether `value` fits at `to`, or would after repairs of its own.
fn could_be(schema: &Schema, to: &KeyPath, value: &Value) -> bool {
    let is_known = |(path, value): &(KeyPath, &Value)| {
        schema.is_right_sort(path, value) || (!schema.accepts(path) && respelled(schema, path).is_some())
    };
    schema.fits(to, value)
        || super::values::reading(schema, to, value).is_some()
        || (value.is_object() && !schema.keys_at(to).is_empty() && {
            let children = to.children(value);
            children.iter().filter(|child| is_known(child)).count() * 2 >= children.len()
        })
}
