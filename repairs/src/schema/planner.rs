//! Choosing the remedy for each problem of a config.

use std::cmp::Reverse;
use std::collections::HashMap;

use openclaw::config::{Edit, KeyPath, PathSet, Segment};
use openclaw::schema::{Elsewhen, Fault, Problem, Schema};
use openclaw::{Install, env, release};
use serde_json::Value;

use super::{Footing, Remedy, guard, keys, recommended, restore, some_of, values};

pub struct Planner<'a> {
    pub(super) install: &'a Install,
    pub(super) schema: &'a Schema,
    /// The config as written: a repair never copies a variable's value into it.
    pub(super) written: &'a Value,
    pub footing: Footing,
    /// Where earlier repairs put something.
    taken: PathSet,
    /// What earlier repairs are about.
    repaired: PathSet,
    outgrown: HashMap<KeyPath, Option<Remedy>>,
}

impl<'a> Planner<'a> {
    pub fn new(install: &'a Install, schema: &'a Schema) -> Self {
        let written = install.config().map_or(&Value::Null, |document| document.value());
        Self {
            install,
            schema,
            written,
            footing: Footing::of(install, schema),
            taken: PathSet::default(),
            repaired: PathSet::default(),
            outgrown: HashMap::new(),
        }
    }

    /// Orders problems so that a key counts as missing only once slips are renamed, and so that no repair shifts the
    /// list index of a later one: list items last, and back to front.
    pub fn sort(problems: &mut [Problem]) {
        problems.sort_by_cached_key(|Problem { path, fault }| {
            let item = matches!(path.segments().last(), Some(Segment::Index(_))).then(|| Reverse(path.clone()));
            (item, matches!(fault, Fault::Missing { .. }))
        });
    }

    pub fn elsewhen(&self, Problem { path, fault }: &Problem) -> Elsewhen {
        match fault {
            Fault::UnknownKey => Elsewhen::of(path, None, self.schema.pack.version),
            Fault::Wrong { .. } => Elsewhen::of(path, self.install.setting(path), self.schema.pack.version),
            _ => Elsewhen::default(),
        }
    }

    pub fn remedy(&mut self, problem: &Problem, elsewhen: Elsewhen) -> Option<Remedy> {
        let path = &problem.path;
        let value = path.get(self.written);
        let remedy = match (&problem.fault, value) {
            (Fault::UnknownKey, Some(value)) => self.unknown_key(path, value, elsewhen),
            (Fault::Wrong { choices, .. }, Some(value)) => self.wrong_value(path, value, !choices.is_empty(), elsewhen),
            (Fault::Missing { .. }, _) => return self.missing_key(path).or_else(|| self.outgrown_channel(path)),
            _ => return None,
        };
        self.repaired.extend(remedy.repair().map(|_| path.clone()));
        Some(remedy)
    }

    fn unknown_key(&mut self, path: &KeyPath, value: &Value, elsewhen: Elsewhen) -> Remedy {
        // A key that some release has is no slip, and one that a newer release may have is not ours to move.
        let is_slip = elsewhen.is_never() && (self.schema.is_exact || self.install.release() < release::latest());
        let moves = is_slip.then(|| keys::placement(self.schema, path, value)).flatten();
        let Some(moves) = moves else {
            let meant = keys::respelled(self.schema, path).filter(|_| is_slip);
            return match meant.filter(|meant| guard::restricts(meant, value)) {
                Some(meant) => Remedy::Advice(format!(
                    "if {meant} is meant, rename it and check its value; it guards access, so it is not parked"
                )),
                None => self.park(path, value, elsewhen),
            };
        };
        let moves: keys::Moves = moves.into_iter().flat_map(|(from, to)| self.merged(from, to)).collect();
        for (from, to) in &moves {
            let moved = from.get(self.written).unwrap_or(&Value::Null);
            let clashes = to.get(self.written).is_some_and(|there| there != moved) || self.taken.overlaps(to);
            if guard::opens(to, moved) && to.get(self.written) != Some(moved) {
                return Remedy::Advice(format!(
                    "as {to} this would let more people in; if you mean that, rename it yourself"
                ));
            } else if clashes {
                return Remedy::Advice(format!("it seems to mean {to}, which is set too; keep one of the two"));
            }
        }
        self.taken.extend(moves.iter().map(|(_, to)| to.clone()));
        let summary = match &moves[..] {
            [(from, to)] if from.parent() == to.parent() => {
                format!("Rename {from} to {}", to.name().unwrap_or_default())
            }
            moves => format!("Move {}", some_of(moves.iter().map(|(from, to)| format!("{from} to {to}")))),
        };
        let emptied = moves.iter().all(|(from, _)| from != path).then(|| Edit::Discard { path: path.clone() });
        repair(summary, moves.into_iter().map(|(from, to)| Edit::Move { from, to }).chain(emptied))
    }

    /// One move, or one per key if there is an object at both ends.
    fn merged(&self, from: KeyPath, to: KeyPath) -> keys::Moves {
        match (from.get(self.written), to.get(self.written)) {
            (Some(Value::Object(map)), Some(Value::Object(_))) if !map.is_empty() => {
                map.keys().flat_map(|key| self.merged(from.key(key), to.key(key))).collect()
            }
            _ => vec![(from, to)],
        }
    }

    fn wrong_value(&self, path: &KeyPath, value: &Value, has_choices: bool, elsewhen: Elsewhen) -> Remedy {
        let reading = values::reading(self.schema, path, value);
        let variable = value.as_str().and_then(|text| env::references(text).next());
        match (reading, variable) {
            (Some(meant), _) if !(guard::opens(path, &meant) && self.is_all_that_says_so(path)) => {
                let summary = format!("Write {path} as {}", self.spelled(path, &meant));
                repair(summary, [Edit::Set { path: path.clone(), value: meant }])
            }
            (Some(_), _) => Remedy::Advice(
                "its likely reading would let more people in; if you mean that, write it so yourself".to_owned(),
            ),
            (None, Some(name)) => Remedy::Advice(format!(
                "its value comes from ${{{name}}}, which is always text; set that variable to what fits, or write the value here"
            )),
            (None, None) if path.parent().is_none() => Remedy::Advice("put the settings between { and }".to_owned()),
            (None, None) => {
                let is_a_choice = has_choices || path.starts_with(&"gateway".into());
                let is_decided = value.is_null() || (has_choices && elsewhen.last_before.is_some());
                if (is_a_choice && !is_decided) || self.is_required(path) {
                    Remedy::Advice("choose the value that you mean".to_owned())
                } else {
                    self.park(path, value, elsewhen)
                }
            }
        }
    }

    /// Whether nothing else already opens what `path` is about: `allowFrom: "*"` beside `dmPolicy: "open"` adds nothing.
    fn is_all_that_says_so(&self, path: &KeyPath) -> bool {
        let policy = path.parent().and_then(|section| section.key("dmPolicy").get(self.written));
        path.name() != Some("allowFrom") || policy.is_none_or(|policy| policy != "open")
    }

    /// Text may be a secret, so only a choice is spelled out.
    fn spelled(&self, path: &KeyPath, value: &Value) -> String {
        match value {
            Value::String(_) if !self.schema.choices_at(path).contains(value) => "text".to_owned(),
            Value::Array(_) => "a list".to_owned(),
            Value::Object(map) => format!("an object with {}", some_of(map.keys())),
            _ => value.to_string(),
        }
    }

    fn is_required(&self, path: &KeyPath) -> bool {
        path.name().is_some() && self.schema.requires(path)
    }

    /// The two missing keys whose value follows from what is there.
    fn missing_key(&self, path: &KeyPath) -> Option<Remedy> {
        let names: Vec<_> = path.segments().iter().map(Segment::as_key).collect();
        let value = match names[..] {
            [Some("models"), Some("providers"), _, Some("models")] => Value::Array(Vec::new()),
            [Some("models"), Some("providers"), _, Some("models"), None, Some("name")] => {
                path.parent()?.key("id").get(self.written).filter(|id| id.is_string())?.clone()
            }
            _ => return None,
        };
        // The key may be there under a slip, which another repair renames.
        let is_coming = self.taken.contains(path);
        (!is_coming).then(|| repair(format!("Set {path} to {value}"), [Edit::Set { path: path.clone(), value }]))
    }

    /// A channel that an earlier release started with as it is, and this one wants more for, is parked whole.
    /// That switches it off, where parking its parts could open it.
    fn outgrown_channel(&mut self, missing: &KeyPath) -> Option<Remedy> {
        let channel: KeyPath = missing.segments().iter().take(2).cloned().collect();
        if let Some(known) = self.outgrown.get(&channel) {
            return known.clone();
        }
        let (value, release) = (self.install.setting(&channel)?, self.install.release());
        let has_other_accounts = value["accounts"].as_object().is_some_and(|accounts| accounts.len() > 1);
        let is_outgrown = channel.starts_with(&"channels".into())
            && self.footing == Footing::Firm
            && !has_other_accounts
            && !self.repaired.reaches_into(&channel)
            && Elsewhen::of(&channel, Some(value), release).last_before.is_some();
        let park = || {
            let edit = Edit::Park { path: channel.clone(), reason: restore::rejected_by(release) };
            repair(format!("Park {channel}, which switches it off; bring it back with what is missing"), [edit])
        };
        let remedy = is_outgrown.then(park);
        self.outgrown.entry(channel).or_insert(remedy).clone()
    }

    fn park(&self, path: &KeyPath, value: &Value, elsewhen: Elsewhen) -> Remedy {
        let release = self.install.release();
        let is_from_the_future =
            elsewhen.last_before.is_none() && self.written["meta"].get("lastTouchedVersion").is_none();
        if let Some(reservation) = self.footing.reservation(release) {
            Remedy::Advice(reservation)
        } else if let Some(later) = elsewhen.first_after.filter(|_| is_from_the_future) {
            Remedy::Advice(format!(
                "this config is newer than {release}; upgrade to {later} or later, or take the setting out yourself"
            ))
        } else if guard::restricts(path, value) {
            Remedy::Advice("it limits who can reach the agent or what it may do, so it is not parked; write it as this release wants it, or take it out yourself".to_owned())
        } else {
            repair(format!("Park {path}"), [Edit::Park { path: path.clone(), reason: restore::rejected_by(release) }])
        }
    }
}

fn repair(summary: String, edits: impl IntoIterator<Item = Edit>) -> Remedy {
    recommended(summary, edits).into()
}
