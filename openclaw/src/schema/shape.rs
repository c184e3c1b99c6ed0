//! What one value may be: the part of JSON Schema that decides validity.
//!
//! A pack spells an object's properties as the name of a table in the history of keys, so that only the keys
//! that a config uses are ever parsed. A plugin's manifest spells them out.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::mem::discriminant;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::local_rules::LocalRule;
use super::text::{self, Format};
use crate::release::Version;
use crate::release::history::KEYS;

/// How many schemas the references of one document may expand to. Beyond that, anything is accepted.
const REFERENCE_BUDGET: usize = 5_000;
const REFERENCE_DEPTH: usize = 6;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase")]
pub struct Shape {
    /// The schema `false`.
    #[serde(skip)]
    pub never: bool,
    #[serde(rename = "type", deserialize_with = "one_or_many")]
    pub types: Vec<Type>,
    #[serde(rename = "enum")]
    pub choices: Vec<Value>,
    #[serde(rename = "const")]
    pub constant: Option<Value>,
    #[serde(rename = "default")]
    pub fallback: Option<IgnoredAny>,

    pub minimum: Option<f64>,
    pub exclusive_minimum: Option<f64>,
    pub maximum: Option<f64>,
    pub exclusive_maximum: Option<f64>,

    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub pattern: Option<String>,
    pub format: Option<Format>,
    /// Text is trimmed before it is measured.
    pub trim: bool,

    pub items: Option<Box<Shape>>,
    pub min_items: Option<usize>,
    pub max_items: Option<usize>,

    /// The table of an object that has no other keys.
    pub only: Option<String>,
    /// The table of an object's keys.
    pub keys: Option<String>,
    pub properties: BTreeMap<String, Shape>,
    pub pattern_properties: BTreeMap<String, Shape>,
    pub additional_properties: Option<Box<Shape>>,
    pub property_names: Option<Box<Shape>>,
    pub min_properties: Option<usize>,
    pub required: Vec<String>,
    pub rules: Vec<LocalRule>,
    /// The release has no place for this key any more, but converts or drops it as it reads.
    pub tolerated: bool,

    pub any_of: Vec<Shape>,
    pub one_of: Vec<Shape>,
    pub all_of: Vec<Shape>,
    pub not: Option<Box<Shape>>,
    #[serde(rename = "if")]
    pub condition: Option<Box<Shape>>,
    pub then: Option<Box<Shape>>,
    #[serde(rename = "else")]
    pub otherwise: Option<Box<Shape>>,

    #[serde(rename = "$ref")]
    reference: Option<String>,
    #[serde(rename = "$defs", alias = "definitions")]
    definitions: BTreeMap<String, Shape>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

impl Type {
    fn holds(self, value: &Value) -> bool {
        match self {
            Self::Null => value.is_null(),
            Self::Boolean => value.is_boolean(),
            Self::Integer | Self::Number => value.is_number(),
            Self::String => value.is_string(),
            Self::Array => value.is_array(),
            Self::Object => value.is_object(),
        }
    }
}

impl Shape {
    pub fn table(&self) -> Option<&str> {
        self.only.as_deref().or(self.keys.as_deref())
    }

    /// The alternatives of a union. We do not insist that only one of them fits.
    pub fn variants(&self) -> impl Iterator<Item = &Self> + Clone {
        self.any_of.iter().chain(&self.one_of)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.choices.iter().chain(&self.constant)
    }

    /// The shape of a key that this object names.
    pub fn named(&self, key: &str, release: Version) -> Option<Cow<'_, Self>> {
        match self.table() {
            Some(table) => KEYS.row(table, key, release)?.value().map(Cow::Owned),
            None => self.properties.get(key).map(Cow::Borrowed),
        }
    }

    /// The shape of the keys that this object does not name; `None` if it has no others.
    pub fn unnamed(&self, key: &str) -> Option<Cow<'_, Self>> {
        let by_pattern = self.pattern_properties.iter().find(|(pattern, _)| text::matches(pattern, key));
        match by_pattern.map(|(_, shape)| shape).or(self.additional_properties.as_deref()) {
            Some(shape) => Some(Cow::Borrowed(shape)),
            None => self.only.is_none().then(Cow::default),
        }
    }

    pub fn names(&self, release: Version) -> Vec<String> {
        let packed = self.table().into_iter().flat_map(|table| KEYS.table(table, release));
        packed.map(|row| row.key.to_owned()).chain(self.properties.keys().cloned()).collect()
    }

    /// Whether `value` is the right sort of thing, whatever its size or contents.
    pub fn is_sort_of(&self, value: &Value) -> bool {
        let any_or_none = |verdicts: &mut dyn Iterator<Item = bool>| verdicts.reduce(|a, b| a || b).unwrap_or(true);
        !self.never
            && (self.only.is_none() || value.is_object())
            && any_or_none(&mut self.types.iter().map(|sort| sort.holds(value)))
            && any_or_none(&mut self.values().map(|choice| discriminant(choice) == discriminant(value)))
            && any_or_none(&mut self.variants().map(|variant| variant.is_sort_of(value)))
    }

    /// Whether `value` itself is right, leaving aside what it contains and which variant it is.
    pub fn admits(&self, value: &Value) -> bool {
        let within = |count: usize, min: Option<usize>, max: Option<usize>| {
            (min.unwrap_or(0)..=max.unwrap_or(usize::MAX)).contains(&count)
        };
        let is_same =
            |choice: &Value| choice == value || choice.as_f64().is_some_and(|number| value.as_f64() == Some(number));
        self.is_sort_of(value)
            && (self.values().next().is_none() || self.values().any(is_same))
            && match value {
                Value::Number(number) => number.as_f64().is_some_and(|number| self.admits_number(number)),
                Value::String(text) => {
                    let text = if self.trim { text.trim() } else { text };
                    within(text.chars().count(), self.min_length, self.max_length)
                        && self.pattern.as_ref().is_none_or(|pattern| text::matches(pattern, text))
                        && self.format.is_none_or(|format| format.fits(text))
                }
                Value::Array(items) => within(items.len(), self.min_items, self.max_items),
                Value::Object(map) => within(map.len(), self.min_properties, None),
                Value::Null | Value::Bool(_) => true,
            }
    }

    fn admits_number(&self, number: f64) -> bool {
        let must_be_whole = self.types.contains(&Type::Integer) && !self.types.contains(&Type::Number);
        (!must_be_whole || number.fract() == 0.0)
            && self.minimum.is_none_or(|bound| number >= bound)
            && self.exclusive_minimum.is_none_or(|bound| number > bound)
            && self.maximum.is_none_or(|bound| number <= bound)
            && self.exclusive_maximum.is_none_or(|bound| number < bound)
    }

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
    fn every_packed_key_is_a_shape_whose_patterns_compile() {
        fn patterns(value: &Value) -> Vec<&str> {
            let nested = value
                .as_object()
                .into_iter()
                .flat_map(|map| map.values())
                .chain(value.as_array().into_iter().flatten());
            nested.flat_map(patterns).chain(value["pattern"].as_str()).collect()
        }
        for (_, row) in KEYS.tables() {
            assert!(row.value::<Shape>().is_some(), "{row:?}");
            for pattern in patterns(&row.value().unwrap()) {
                assert!(text::compile(pattern).is_some(), "{pattern}");
            }
        }
    }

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
