//! Reading a [`Shape`] from JSON Schema, with its shorthands and references.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Shape;

/// How many schemas the references of one document may expand to. Beyond that, anything is accepted.
const REFERENCE_BUDGET: usize = 5_000;
const REFERENCE_DEPTH: usize = 6;

impl Shape {
    /// Replaces each `$ref` by the definition that it names.
    pub fn resolve_references(&mut self) {
        self.resolve(&[], REFERENCE_DEPTH, &mut { REFERENCE_BUDGET });
    }

    /// OpenClaw pastes plugins' schemas into its own, so a reference is relative to the nearest definitions.
    fn resolve(&mut self, outer: &[&BTreeMap<String, Self>], mut depth: usize, budget: &mut usize) {
        let own = std::mem::take(&mut self.definitions);
        let scopes = [&[&own], outer].concat();
        if let Some(reference) = self.reference.take().filter(|_| depth > 0 && *budget > 0) {
            (depth, *budget) = (depth - 1, *budget - 1);
            let name = reference.strip_prefix("#/$defs/").or(reference.strip_prefix("#/definitions/"));
            if let Some(definition) = name.and_then(|name| scopes.iter().find_map(|scope| scope.get(name))) {
                self.fallback = self.fallback.or(definition.fallback);
                self.all_of.push(definition.clone());
            }
        }
        let single = [
            &mut self.items,
            &mut self.additional_properties,
            &mut self.property_names,
            &mut self.not,
            &mut self.condition,
            &mut self.then,
            &mut self.otherwise,
        ];
        (single.into_iter().filter_map(|shape| shape.as_deref_mut()))
            .chain(self.properties.values_mut().chain(self.pattern_properties.values_mut()))
            .chain([&mut self.any_of, &mut self.one_of, &mut self.all_of].into_iter().flatten())
            .for_each(|nested| nested.resolve(&scopes, depth, budget));
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShapeVisitor)
    }
}

struct ShapeVisitor;

impl<'de> Visitor<'de> for ShapeVisitor {
    type Value = Shape;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON Schema")
    }

    fn visit_bool<E>(self, accepts: bool) -> Result<Shape, E> {
        Ok(Shape { never: !accepts, ..Shape::default() })
    }

    fn visit_map<A: MapAccess<'de>>(self, keywords: A) -> Result<Shape, A::Error> {
        Shape::deserialize(MapAccessDeserializer::new(keywords))
    }

    /// The `items` of a tuple.
    fn visit_seq<A: SeqAccess<'de>>(self, shapes: A) -> Result<Shape, A::Error> {
        Ok(Shape { any_of: Vec::deserialize(SeqAccessDeserializer::new(shapes))?, ..Shape::default() })
    }
}

pub(crate) fn one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum OneOrMany<T> {
        One(T),
        Many(Vec<T>),
    }
    Ok(match OneOrMany::deserialize(deserializer)? {
        OneOrMany::One(one) => vec![one],
        OneOrMany::Many(many) => many,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_schema_that_contains_itself_resolves_in_bounded_space() {
        let node = json!({ "$ref": "#/$defs/node" });
        let wide: serde_json::Map<_, _> = (0..20).map(|n| (n.to_string(), node.clone())).collect();
        let mut shape: Shape =
            serde_json::from_value(json!({ "$ref": "#/$defs/node", "$defs": { "node": { "properties": wide } } }))
                .unwrap();
        shape.resolve_references();
        assert_eq!(shape.all_of[0].properties.len(), 20);
    }
}
