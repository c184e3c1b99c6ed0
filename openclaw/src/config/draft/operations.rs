//! What each edit comes down to. These keep the files' text and the merged value in step, and give `None` if there
//! was nothing to do.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Draft, Parked};
use crate::config::layers::{Place, Weaker};
use crate::config::layout::Fragment;
use crate::config::tree::Item;
use crate::config::{Document, KeyPath, Segment};

/// Closing the gap that a key leaves takes a pass over the rest, so in an object wider than this the last key fills it.
/// That is in the merged value only: the file keeps its order.
const ORDERED_KEYS: usize = 256;

impl Draft {
    fn document_mut(&mut self) -> &mut Document {
        Arc::make_mut(&mut self.document)
    }

    pub(super) fn write(&mut self, path: &KeyPath, value: &Value) -> Option<()> {
        match (self.get(path), value) {
            (Some(old), new) if old == new => return None,
            (Some(Value::Object(old)), Value::Object(new)) => {
                let gone: Vec<_> = old.keys().filter(|key| !new.contains_key(*key)).map(|key| path.key(key)).collect();
                new.iter().for_each(|(key, value)| _ = self.write(&path.key(key), value));
                gone.iter().for_each(|path| _ = self.erase(path));
            }
            (Some(Value::Array(old)), Value::Array(new)) => {
                let gone = new.len()..old.len();
                new.iter().enumerate().for_each(|(index, value)| _ = self.write(&path.index(index), value));
                gone.rev().for_each(|index| _ = self.erase(&path.index(index)));
            }
            _ => self.place(path, value.clone(), None, None)?,
        }
        Some(())
    }

    pub(super) fn relocate(&mut self, from: &KeyPath, to: &KeyPath) -> Option<()> {
        let value = self.get(from).filter(|_| from != to && from.parent().and(to.parent()).is_some())?.clone();
        if let Some(existing) = self.get(to).filter(|_| !from.starts_with(to)) {
            return if *existing == value {
                self.erase(from)
            } else {
                self.take_to_park(from, &format!("{to} is set too, and wins"))
            };
        }
        let places = self.document.items(from);
        match (places.as_slice(), from.name().and(to.name())) {
            ([_, ..], Some(name)) if from.parent() == to.parent() => {
                places.iter().for_each(|place| _ = self.document_mut().rename(place, name));
                self.forget(from);
                self.remember(to, value)
            }
            ([place], _) if to.starts_with(from) => {
                let wrapper =
                    if to.segments()[from.segments().len()].as_key().is_some() { json!({}) } else { json!([]) };
                let empty = self.document.files[place.file].style.fragment(&wrapper);
                let fragment = self.document_mut().exchange(place, empty);
                self.remember(from, wrapper);
                self.place(to, value, fragment, Some(place.file))
            }
            _ => {
                let fragment = self.take(from, &value);
                if self.get(to).is_some_and(holds_anything) {
                    self.park_in_place(to, &format!("{from} took its place"), json!({}));
                }
                self.place(to, value, fragment, places.last().map(|place| place.file))
            }
        }
    }

    /// Takes a value out, and gives its text. What several files wrote together has no one text, so its parts are parked.
    fn take(&mut self, path: &KeyPath, value: &Value) -> Option<Fragment> {
        let place = self.document.items(path).pop();
        let is_whole = |place| self.document.merged(self.document.item(&place)).is_ok_and(|own| own == *value);
        if !place.is_none_or(is_whole) {
            self.take_to_park(path, "it was merged with its other parts");
            return None;
        }
        self.park_weaker(path, Weaker::All);
        let fragment = self.document.items(path).pop().and_then(|place| self.document_mut().cut(&place));
        self.forget(path);
        fragment
    }

    pub(super) fn take_to_park(&mut self, path: &KeyPath, reason: &str) -> Option<()> {
        self.get(path).filter(|_| path.parent().is_some())?;
        for place in self.document.items(path).iter().rev() {
            self.park_place(place, path, reason, None);
        }
        self.forget(path)
    }

    pub(super) fn park_weaker(&mut self, path: &KeyPath, which: Weaker) -> Option<()> {
        let places = self.document.items(path);
        let overridden: Vec<_> =
            (0..places.len()).rev().filter(|position| self.document.is_weaker(&places, *position, which)).collect();
        for position in &overridden {
            self.park_place(&places[*position], path, "it is written again further on", None);
        }
        overridden.first().map(drop)
    }

    /// Parks one item. With a `stand_in` its key stays, and takes that value.
    fn park_place(&mut self, place: &Place, path: &KeyPath, reason: &str, stand_in: Option<&Value>) -> Option<()> {
        let (item, file) = (self.document.item(place), &self.document.files[place.file]);
        let (value, source) = (self.document.merged(item).ok()?, file.source.path.clone());
        let stand_in = stand_in.map(|value| file.style.fragment(value));
        // The parked file must stand alone, whatever becomes of an included file.
        if item.any(&|item: &Item| item.container().is_some_and(|container| !container.includes.is_empty())) {
            let whole = file.style.fragment(&value);
            self.document_mut().replace(place, whole);
        }
        let fragment = match stand_in {
            Some(stand_in) => self.document_mut().exchange(place, stand_in)?,
            None => self.document_mut().cut(place)?,
        };
        self.parked.push(Parked { path: path.clone(), reason: reason.to_owned(), file: source, value, fragment });
        Some(())
    }

    pub(super) fn erase(&mut self, path: &KeyPath) -> Option<()> {
        self.get(path).filter(|_| path.parent().is_some())?;
        self.park_weaker(path, Weaker::Overridden);
        for place in self.document.items(path).iter().rev() {
            self.document_mut().erase(place);
        }
        self.forget(path)
    }

    /// Puts a value at `path`, as the given text or as new text.
    pub(super) fn place(
        &mut self,
        path: &KeyPath,
        value: Value,
        text: Option<Fragment>,
        home: Option<usize>,
    ) -> Option<()> {
        let path = self.clear_way(path)?;
        if value.is_object() || value.is_array() {
            // They would merge into the new value.
            self.park_weaker(&path, Weaker::All);
        }
        match self.document.items(&path).pop() {
            Some(place) => {
                let fragment = text.unwrap_or_else(|| self.document.files[place.file].style.fragment(&value));
                self.document_mut().replace(&place, fragment);
            }
            None => _ = self.document_mut().paste(&path, home, |style| text.unwrap_or_else(|| style.fragment(&value))),
        }
        self.remember(&path, value)
    }

    /// Parks a value on the way to `path` that cannot hold what comes next, and brings indexes into range.
    fn clear_way(&mut self, path: &KeyPath) -> Option<KeyPath> {
        let mut way = KeyPath::root();
        for segment in path.segments() {
            let segment = match (self.get(&way), segment) {
                (None | Some(Value::Object(_)), Segment::Key(_)) => segment.clone(),
                (Some(Value::Array(items)), Segment::Index(index)) => Segment::Index(items.len().min(*index)),
                (blocker, _) => {
                    let (reason, is_key) = (format!("it is in the way of {path}"), segment.as_key().is_some());
                    if blocker.is_some() {
                        self.park_in_place(&way, &reason, if is_key { json!({}) } else { json!([]) })?;
                    }
                    if is_key { segment.clone() } else { Segment::Index(0) }
                }
            };
            way = way.child(segment);
        }
        way.parent().map(|_| way)
    }

    /// Parks a value and leaves another for it, so that its key keeps its place, or the elements after it their index.
    pub(super) fn park_in_place(&mut self, path: &KeyPath, reason: &str, stand_in: Value) -> Option<()> {
        path.parent()?;
        self.park_weaker(path, Weaker::All);
        let place = self.document.items(path).pop()?;
        self.park_place(&place, path, reason, Some(&stand_in));
        self.remember(path, stand_in)
    }

    fn remember(&mut self, path: &KeyPath, value: Value) -> Option<()> {
        let mut slot = &mut self.document_mut().value;
        for segment in path.segments() {
            slot = match segment {
                Segment::Key(key) if slot.is_object() || slot.is_null() => &mut slot[key],
                Segment::Key(_) => return None,
                Segment::Index(index) => {
                    if slot.is_null() {
                        *slot = json!([]);
                    }
                    let items = slot.as_array_mut()?;
                    items.resize(items.len().max(index + 1), Value::Null);
                    &mut items[*index]
                }
            };
        }
        *slot = value;
        Some(())
    }

    fn forget(&mut self, path: &KeyPath) -> Option<()> {
        let (parent, last) = path.split_last()?;
        match (parent.get_mut(&mut self.document_mut().value)?, last) {
            (Value::Object(map), Segment::Key(key)) if map.len() > ORDERED_KEYS => map.swap_remove(key).map(drop),
            (Value::Object(map), Segment::Key(key)) => map.shift_remove(key).map(drop),
            (Value::Array(items), Segment::Index(index)) => (*index < items.len()).then(|| _ = items.remove(*index)),
            _ => None,
        }
    }
}

fn holds_anything(value: &Value) -> bool {
    match value {
        Value::Object(map) => map.values().any(holds_anything),
        Value::Array(items) => items.iter().any(holds_anything),
        _ => true,
    }
}
