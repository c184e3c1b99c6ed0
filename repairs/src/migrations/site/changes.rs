//! Changing the settings at a site. Whatever has to give way is parked.

use std::collections::HashSet;

use openclaw::config::KeyPath;
use serde_json::Value;

use super::{Place, Site};

impl Site<'_> {
    pub fn enter(&mut self, owner: KeyPath) -> Site<'_> {
        Site { draft: self.draft, context: self.context, remarks: self.remarks, survey: self.survey, owner }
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
        self.keep_denials(&self.path(from), &self.path(to));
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
            self.keep_denials(&self.path(from), &self.path(to));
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
        if self.size(place) == Some(0) {
            self.discard(place);
        }
    }

    /// Where an old list of denials is about to lose to a new one, the new one takes in its entries.
    fn keep_denials(&mut self, from: &KeyPath, to: &KeyPath) {
        let (from, to) =
            if self.is_object(from) { (from.key("deny"), to.key("deny")) } else { (from.clone(), to.clone()) };
        if to.name() == Some("deny") && self.is_array(&to) {
            let known: HashSet<_> = self.texts(&to).into_iter().collect();
            for denied in self.texts(&from).into_iter().filter(|denied| !known.contains(denied)) {
                self.push(&to, denied);
            }
        }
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
