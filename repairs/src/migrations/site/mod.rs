//! One place in a config that is being migrated, and the few things that a migration can do there.

use openclaw::config::{Draft, KeyPath, Segment};
use openclaw::release::Version;
use serde_json::Value;

use super::Context;

/// A dotted path below the site, or a whole [`KeyPath`].
pub trait Place: Copy {
    fn resolve(self, owner: &KeyPath) -> KeyPath;
}

impl Place for &str {
    fn resolve(self, owner: &KeyPath) -> KeyPath {
        owner.join(self)
    }
}

impl Place for &KeyPath {
    fn resolve(self, _: &KeyPath) -> KeyPath {
        self.clone()
    }
}

/// What a migration has to say beyond its row.
#[derive(Debug, Default)]
pub struct Remarks {
    pub message: Option<String>,
    /// What a person must do before it can be made.
    pub decision: Option<&'static str>,
}

pub struct Site<'a> {
    pub(super) draft: &'a mut Draft,
    pub(super) context: &'a Context<'a>,
    pub(super) remarks: &'a mut Remarks,
    pub(super) owner: KeyPath,
}

/// Reading.
impl Site<'_> {
    pub fn target(&self) -> Version {
        self.context.target
    }

    pub fn written_by(&self) -> Option<Version> {
        self.draft.value()["meta"]["lastTouchedVersion"].as_str()?.parse().ok()
    }

    /// Older releases ran WhatsApp as soon as it was linked, with or without a section in the config.
    pub fn has_whatsapp(&self) -> bool {
        self.draft.value()["channels"]["whatsapp"].is_object() || (self.context.whatsapp_is_linked)()
    }

    pub fn owner_key(&self) -> Option<&str> {
        self.owner.name()
    }

    pub fn owner_keys(&self) -> Vec<String> {
        self.owner.segments().iter().filter_map(Segment::as_key).map(str::to_owned).collect()
    }

    pub fn path(&self, place: impl Place) -> KeyPath {
        place.resolve(&self.owner)
    }

    pub fn get(&self, place: impl Place) -> Option<&Value> {
        self.draft.get(&self.path(place))
    }

    pub fn has(&self, place: impl Place) -> bool {
        self.get(place).is_some()
    }

    /// Whether a value can be written there without displacing another.
    pub fn is_free(&self, place: impl Place) -> bool {
        let mut around = std::iter::successors(self.path(place).parent(), KeyPath::parent);
        !self.has(place) && around.find_map(|path| self.draft.get(&path)).is_some_and(Value::is_object)
    }

    pub fn is_object(&self, place: impl Place) -> bool {
        self.get(place).is_some_and(Value::is_object)
    }

    pub fn is_array(&self, place: impl Place) -> bool {
        self.get(place).is_some_and(Value::is_array)
    }

    pub fn flag(&self, place: impl Place) -> Option<bool> {
        self.get(place)?.as_bool()
    }

    pub fn number(&self, place: impl Place) -> Option<u64> {
        self.get(place)?.as_u64()
    }

    pub fn text(&self, place: impl Place) -> Option<String> {
        self.get(place)?.as_str().map(str::to_owned)
    }

    pub fn texts(&self, list: impl Place) -> Vec<String> {
        let items = self.get(list).and_then(Value::as_array).into_iter().flatten();
        items.filter_map(Value::as_str).map(str::to_owned).collect()
    }

    pub fn keys(&self, object: impl Place) -> Vec<String> {
        self.get(object).and_then(Value::as_object).into_iter().flat_map(|map| map.keys().cloned()).collect()
    }

    pub fn children(&self, place: impl Place) -> Vec<KeyPath> {
        let children = self.get(place).map(|value| self.path(place).children(value));
        children.into_iter().flatten().map(|(path, _)| path).collect()
    }

    /// Searches the whole config.
    pub fn find(&self, pattern: &str) -> Vec<KeyPath> {
        self.draft.find(pattern)
    }
}

/// Changing. Whatever has to give way is parked.
impl Site<'_> {
    pub fn enter(&mut self, owner: KeyPath) -> Site<'_> {
        Site { draft: self.draft, context: self.context, remarks: self.remarks, owner }
    }

    pub fn root(&mut self) -> Site<'_> {
        self.enter(KeyPath::root())
    }

    pub fn describe(&mut self, message: String) {
        self.remarks.message = Some(message);
    }

    /// Leaves the setting as it is, for a person to decide.
    pub fn hold(&mut self, decision: &'static str) {
        self.remarks.decision = Some(decision);
    }

    /// Writes a value where none is set, and says whether it did.
    pub fn fill(&mut self, place: impl Place, value: impl Into<Value>) -> bool {
        let free = !self.has(place);
        if free {
            self.draft.set(&self.path(place), value);
        }
        free
    }

    /// Writes a value, whatever is set.
    pub fn rewrite(&mut self, place: impl Place, value: impl Into<Value>) {
        let value = value.into();
        match self.get(place) {
            None => self.draft.set(&self.path(place), value),
            Some(old) if *old != value => {
                self.draft.replace(&self.path(place), value, "it was replaced by a newer form")
            }
            Some(_) => {}
        }
    }

    /// Fills in what `to` lacks, key by key.
    pub fn copy(&mut self, from: impl Place, to: impl Place) {
        if self.is_object(from) && self.is_object(to) {
            for key in self.keys(from) {
                self.copy(&self.path(from).key(&key), &self.path(to).key(&key));
            }
        } else if let Some(value) = self.get(from).cloned() {
            self.fill(to, value);
        }
    }

    /// Moves a value, and says whether it arrived: one that is set at `to` wins.
    pub fn shift(&mut self, from: impl Place, to: impl Place) -> bool {
        if !self.has(from) {
            return false;
        }
        let free = !self.has(to);
        self.draft.move_to(&self.path(from), &self.path(to));
        self.tidy(from);
        free
    }

    /// Moves a switch. If both are set, off wins: either one kept people out.
    pub fn shift_switch(&mut self, from: &str, to: &str) {
        if self.flag(from) == Some(false) && self.has(to) {
            self.rewrite(to, false);
        }
        self.shift(from, to);
    }

    pub fn merge(&mut self, from: impl Place, to: impl Place) {
        if self.is_object(from) {
            self.draft.merge_into(&self.path(from), &self.path(to));
            self.tidy(from);
        }
    }

    pub fn convert(&mut self, from: &str, to: &str, convert: fn(&Value) -> Option<Value>) {
        let Some(value) = self.get(from).and_then(convert) else { return };
        if !self.has(to) {
            self.rewrite(from, value);
        }
        self.shift(from, to);
    }

    /// A section for WhatsApp would switch that channel on, so none is made for someone who does not use it.
    pub fn move_to_whatsapp(&mut self, from: &str, key: &str) {
        if self.has_whatsapp() {
            self.shift(from, &KeyPath::from("channels.whatsapp").key(key));
        } else {
            self.retire(from, "it is a WhatsApp setting, and WhatsApp is not set up");
        }
    }

    /// Moves one value to several places.
    pub fn spread(&mut self, from: &str, places: &[KeyPath]) {
        if !self.has(from) {
            return;
        }
        let Some((first, others)) = places.split_first() else {
            return self.retire(from, "nothing in the config still takes this setting");
        };
        self.shift(from, first);
        others.iter().for_each(|place| self.copy(first, place));
    }

    pub fn retire(&mut self, place: impl Place, why: &str) {
        if self.has(place) {
            self.draft.park(&self.path(place), why);
            self.tidy(place);
        }
    }

    /// Removes a value that now stands elsewhere.
    pub fn discard(&mut self, place: impl Place) {
        self.draft.discard(&self.path(place));
        self.tidy(place);
    }

    pub fn drop_if_empty(&mut self, place: impl Place) {
        if self.get(place).is_some_and(|value| value.is_object() || value.is_array()) && self.is_hollow(place) {
            self.discard(place);
        }
    }

    fn is_hollow(&self, place: impl Place) -> bool {
        let value = self.get(place);
        value.and_then(Value::as_object).is_some_and(|map| map.is_empty())
            || value.and_then(Value::as_array).is_some_and(Vec::is_empty)
    }

    /// Removes the containers that held nothing else. The site's own stays: `{}` still lists an agent, a group or a model.
    fn tidy(&mut self, gone: impl Place) {
        if let Some(parent) = self.path(gone).parent()
            && parent != self.owner
            && parent.starts_with(&self.owner)
            && parent.name().is_some()
        {
            self.drop_if_empty(&parent);
        }
    }
}

/// Changing lists.
impl Site<'_> {
    pub fn end_of(&self, list: impl Place) -> KeyPath {
        self.path(list).index(self.get(list).and_then(Value::as_array).map_or(0, Vec::len))
    }

    pub fn push(&mut self, list: impl Place, value: impl Into<Value>) -> KeyPath {
        let item = self.end_of(list);
        self.draft.set(&item, value);
        item
    }

    pub fn include(&mut self, list: &str, value: impl Into<Value>) {
        let value = value.into();
        if !self.get(list).and_then(Value::as_array).is_some_and(|items| items.contains(&value)) {
            self.push(list, value);
        }
    }

    /// Moves a value to the end of a list.
    pub fn append(&mut self, from: impl Place, list: impl Place) -> KeyPath {
        let item = self.end_of(list);
        self.shift(from, &item);
        item
    }

    /// Moves the items of one list to the end of another.
    pub fn pour(&mut self, from: impl Place, list: impl Place) -> Vec<KeyPath> {
        let (first, count) = (self.path(from).index(0), self.get(from).and_then(Value::as_array).map_or(0, Vec::len));
        self.drop_if_empty(from);
        (0..count).map(|_| self.append(&first, list)).collect()
    }

    pub fn retire_items(&mut self, list: impl Place, is_retired: impl Fn(&Value) -> bool, why: &str) {
        for item in self.children(list).iter().rev() {
            if self.is_array(list) && self.get(item).is_some_and(&is_retired) {
                self.retire(item, why);
            }
        }
    }
}
