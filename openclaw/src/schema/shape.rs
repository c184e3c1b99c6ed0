//! What one value may be: the part of JSON Schema that decides validity.
//!
//! A pack spells an object's properties as the name of a table in the history of keys, so that only the keys
//! that a config uses are ever parsed. A plugin's manifest spells them out.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::mem::discriminant;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::local_rules::LocalRule;
use super::reading::one_or_many;
use super::text::{self, Format};
use crate::release::Version;
use crate::release::history::KEYS;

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
    pub reference: Option<String>,
    #[serde(rename = "$defs", alias = "definitions")]
    pub definitions: BTreeMap<String, Shape>,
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
}

#[cfg(test)]
mod tests {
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
}
