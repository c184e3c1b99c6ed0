//! What to do about plugins, channels and search providers that the config names and the install lacks.

use std::collections::{BTreeMap, BTreeSet};

use openclaw::config::{Edit, KeyPath};
use openclaw::release::Official;
use openclaw::schema::{Dangling, Referent};
use serde_json::{Value, json};

use super::{Planner, Remedy, recommended, restore, some_of};

/// One absent thing, with every place that names it.
#[derive(Debug)]
pub struct Absent {
    pub name: String,
    pub official: Option<Official>,
    pub places: Vec<Dangling>,
    /// Only for what the release rejects. What it overlooks can wait in place for its plugin.
    pub remedy: Option<Remedy>,
}

impl Absent {
    pub fn is_fatal(&self) -> bool {
        self.places.iter().any(|place| place.is_fatal)
    }

    pub fn is_named_as(&self, referent: Referent) -> bool {
        self.places.iter().any(|place| place.referent == referent)
    }
}

impl Planner<'_> {
    /// Gathers the places by what they name. All that is parked goes in one repair, as places in a list depend on each other.
    pub fn absent(&self, dangling: Vec<Dangling>) -> Vec<Absent> {
        let mut groups = BTreeMap::new();
        for place in dangling {
            let official = self.schema.official(place.referent, &place.name);
            let name = official.as_ref().map_or(&place.name, |plugin| &plugin.id).clone();
            groups
                .entry(name.clone())
                .or_insert_with(|| Absent { name, official, places: Vec::new(), remedy: None })
                .places
                .push(place);
        }
        let mut absent: Vec<_> = groups.into_values().collect();
        let kept = self.last_of_the_allowed(&absent);
        for thing in absent.iter_mut().filter(|thing| thing.is_fatal()) {
            thing.remedy = self.instead_of_parking(thing, kept.as_ref());
        }

        let is_parked = |thing: &Absent| thing.is_fatal() && thing.remedy.is_none();
        let parked = absent.iter().filter(|thing| is_parked(thing));
        let leaving: BTreeMap<_, _> =
            (parked.clone().flat_map(|thing| thing.places.iter().map(|place| (&place.path, &thing.name))))
                .filter(|(path, _)| Some(*path) != kept.as_ref())
                .collect();
        let edits = leaving
            .into_iter()
            .rev()
            .map(|(path, name)| Edit::Park { path: path.clone(), reason: restore::absent(name) });
        let names = some_of(parked.map(|thing| &thing.name));
        let repair = recommended(format!("Park the settings of what is not installed: {names}"), edits).shared();
        for thing in absent.iter_mut().filter(|thing| is_parked(thing)) {
            thing.remedy = Some(Remedy::Repair(repair.clone()));
        }
        absent
    }

    /// The item that must stay in `plugins.allow`, because an empty list allows every plugin.
    fn last_of_the_allowed(&self, absent: &[Absent]) -> Option<KeyPath> {
        let allow = KeyPath::from("plugins.allow");
        let leaving: BTreeSet<_> = absent
            .iter()
            .filter(|thing| thing.is_fatal())
            .flat_map(|thing| &thing.places)
            .map(|place| &place.path)
            .collect();
        let mut allowed = allow.children(allow.get(self.written).unwrap_or(&Value::Null));
        allowed.iter().all(|(path, _)| leaving.contains(path)).then(|| allowed.pop()).flatten().map(|(path, _)| path)
    }

    fn instead_of_parking(&self, thing: &Absent, kept: Option<&KeyPath>) -> Option<Remedy> {
        let is_only = |referent| thing.places.iter().all(|place| place.referent == referent);
        if is_only(Referent::SearchProvider) && thing.official.is_some() {
            // The release accepts a provider whose plugin is asked for, so the choice need not go.
            let path = KeyPath::from("plugins.entries").key(&thing.name);
            let summary = format!("Add {path}, so that the gateway starts and waits for that plugin");
            Some(recommended(summary, [Edit::Set { path, value: json!({ "enabled": true }) }]).into())
        } else if is_only(Referent::SearchProvider) {
            Some(Remedy::Advice(format!("choose one of: {}", self.schema.search_providers().join(", "))))
        } else if is_only(Referent::HeartbeatTarget) && thing.official.is_none() {
            Some(Remedy::Advice(format!(
                "choose \"last\", \"none\" or a channel: {}",
                self.schema.channels().join(", ")
            )))
        } else if thing.places.iter().any(|place| place.is_fatal && Some(&place.path) == kept) {
            Some(Remedy::Advice(
                "without it plugins.allow would be empty, which allows every plugin; list the ones that you want"
                    .into(),
            ))
        } else {
            self.footing.reservation(self.install.release()).map(Remedy::Advice)
        }
    }
}
