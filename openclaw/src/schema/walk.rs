//! Holding a value against a shape.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::shape::Shape;
use super::{Fault, Problem, Schema};
use crate::config::KeyPath;

impl Schema {
    /// Everything that is wrong with `value`, which stands at `path`.
    pub(super) fn check(&self, shape: &Shape, value: &Value, path: &KeyPath) -> Vec<Problem> {
        let is_met = |shape: &Shape| self.check(shape, value, path).is_empty();
        if !shape.admits(value) {
            return vec![wrong(shape, path)];
        }
        let mut problems = match value {
            Value::Object(map) => self.check_object(shape, map, path),
            Value::Array(_) => (shape.items.iter())
                .flat_map(|items| {
                    path.children(value).into_iter().flat_map(|(path, item)| self.check(items, item, &path))
                })
                .collect(),
            _ => Vec::new(),
        };
        let branch = shape
            .condition
            .as_ref()
            .and_then(|condition| if is_met(condition) { &shape.then } else { &shape.otherwise }.as_deref());
        problems.extend(shape.all_of.iter().chain(branch).flat_map(|part| self.check(part, value, path)));
        problems.extend(self.check_union(shape, value, path));
        if shape.not.as_deref().is_some_and(is_met) {
            problems.push(Problem {
                path: path.clone(),
                fault: Fault::Breach("holds a value, or a mix of keys, that is ruled out"),
            });
        }
        // A rule would misread a part that has the wrong type, so it waits until that is put right.
        let is_sound =
            |problem: &Problem| problem.fault == Fault::UnknownKey || problem.path.parent().as_ref() != Some(path);
        if problems.iter().all(is_sound) {
            problems.extend(shape.rules.iter().flat_map(|rule| rule.check(value, path, self.pack)));
        }
        problems
    }

    fn check_object(&self, shape: &Shape, map: &Map<String, Value>, path: &KeyPath) -> Vec<Problem> {
        let mut problems = Vec::new();
        for (key, value) in map {
            let path = path.key(key);
            match (self.property(shape, &path), &shape.property_names) {
                (None, _) => problems.push(Problem { path, fault: Fault::UnknownKey }),
                (_, Some(names)) if !self.check(names, &key.as_str().into(), &path).is_empty() => {
                    problems.push(Problem { path, fault: Fault::BadName { expected: names.description() } });
                }
                (Some(property), _) => problems.extend(self.check(&property, value, &path)),
            }
        }
        for key in shape.required.iter().filter(|key| !map.contains_key(*key)) {
            let property = shape.named(key, self.pack.version);
            if property.as_ref().is_none_or(|property| property.fallback.is_none()) {
                let expected = property.map_or_else(|| "a value".to_owned(), |property| property.description());
                problems.push(Problem { path: path.key(key), fault: Fault::Missing { expected } });
            }
        }
        problems
    }

    /// The problems of the variant that the value was most likely meant to be.
    fn check_union(&self, shape: &Shape, value: &Value, path: &KeyPath) -> Vec<Problem> {
        let mut failures = Vec::new();
        for variant in shape.variants().filter(|variant| variant.is_sort_of(value)) {
            match self.check(variant, value, path) {
                problems if problems.is_empty() => return problems,
                problems => failures.push(problems),
            }
        }
        let has_other_tag =
            |problem: &Problem| matches!(&problem.fault, Fault::Wrong { choices, .. } if choices.len() == 1);
        let distance = |problems: &Vec<Problem>| (problems.iter().any(has_other_tag), problems.len());
        match failures.into_iter().min_by_key(distance) {
            Some(problems)
                if problems
                    .iter()
                    .any(|problem| problem.path == *path && matches!(problem.fault, Fault::Wrong { .. })) =>
            {
                vec![wrong(shape, path)]
            }
            closest => closest.unwrap_or_default(),
        }
    }

    /// The shape of the key at `path` in an object of shape `parent`; `None` if it may not be there.
    pub(super) fn property<'a>(&'a self, parent: &'a Shape, path: &KeyPath) -> Option<Cow<'a, Shape>> {
        let key = path.name()?;
        (self.plugin_shape(path))
            .or_else(|| parent.named(key, self.pack.version))
            .or_else(|| parent.unnamed(key))
            .filter(|shape| !shape.never)
    }
}

fn wrong(shape: &Shape, path: &KeyPath) -> Problem {
    Problem { path: path.clone(), fault: Fault::Wrong { expected: shape.description(), choices: shape.all_choices() } }
}
