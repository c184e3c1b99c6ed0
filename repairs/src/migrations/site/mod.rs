//! One place in a config that is being migrated, and the few things that a migration can do there.

mod changes;
mod lists;

use std::any::Any;
use std::cell::OnceCell;
use std::rc::Rc;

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

/// What one row has found out about the whole config. See [`Site::survey`].
pub type Survey = OnceCell<Rc<dyn Any>>;

pub struct Site<'a> {
    pub(super) draft: &'a mut Draft,
    pub(super) context: &'a Context<'a>,
    pub(super) remarks: &'a mut Remarks,
    pub(super) survey: &'a Survey,
    pub(super) owner: KeyPath,
}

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
        let mut around = self.path(place).ancestors();
        !self.has(place) && around.find_map(|path| self.draft.get(&path)).is_some_and(Value::is_object)
    }

    pub fn is_object(&self, place: impl Place) -> bool {
        self.get(place).is_some_and(Value::is_object)
    }

    pub fn is_array(&self, place: impl Place) -> bool {
        self.get(place).is_some_and(Value::is_array)
    }

    /// Whether an object or a list is there, with something in it.
    pub fn is_filled(&self, place: impl Place) -> bool {
        self.size(place).is_some_and(|size| size > 0)
    }

    fn size(&self, place: impl Place) -> Option<usize> {
        match self.get(place)? {
            Value::Object(map) => Some(map.len()),
            Value::Array(items) => Some(items.len()),
            _ => None,
        }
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

    /// Looks over the whole config at a row's first site, and keeps the answer for its others.
    pub fn survey<T: Any>(&self, look: fn(&Value) -> T) -> Rc<T> {
        let afresh = || Rc::new(look(self.draft.value()));
        self.survey.get_or_init(|| afresh()).clone().downcast().unwrap_or_else(|_| afresh())
    }
}
