//! Changing the lists at a site.

use openclaw::config::KeyPath;
use serde_json::Value;

use super::{Place, Site};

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
