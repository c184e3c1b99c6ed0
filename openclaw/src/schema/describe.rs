//! A shape in words, to complete "... must be".

use serde_json::Value;

use super::shape::{Shape, Type};

impl Shape {
    pub fn description(&self) -> String {
        let mut parts = self.alternatives();
        parts.dedup();
        match parts.split_last() {
            None => "something else".to_owned(),
            Some((only, [])) => only.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
        }
    }

    /// The fixed values among the things that it may be.
    pub fn all_choices(&self) -> Vec<Value> {
        self.values().cloned().chain(self.variants().chain(&self.all_of).flat_map(Self::all_choices)).collect()
    }

    fn alternatives(&self) -> Vec<String> {
        if self.values().next().is_some() {
            return self.values().map(Value::to_string).collect();
        }
        let nested: Vec<_> = self.variants().chain(&self.all_of).flat_map(Self::alternatives).collect();
        if !nested.is_empty() {
            return nested;
        }
        let closed = self.only.as_ref().map(|_| &Type::Object);
        self.types.iter().chain(closed).map(|sort| self.as_sort(*sort)).collect()
    }

    fn as_sort(&self, sort: Type) -> String {
        match sort {
            Type::Null => "null".to_owned(),
            Type::Boolean => "true or false".to_owned(),
            Type::Integer => format!("a whole number{}", self.bounds()),
            Type::Number => format!("a number{}", self.bounds()),
            Type::String => match (self.format, &self.pattern) {
                (Some(format), _) => format.description().to_owned(),
                (None, Some(pattern)) => format!("text that matches {pattern}"),
                (None, None) => format!("text{}", size(self.min_length, self.max_length, "characters")),
            },
            Type::Array => format!("a list{}", size(self.min_items, self.max_items, "items")),
            Type::Object => format!("an object{}", size(self.min_properties, None, "keys")),
        }
    }

    fn bounds(&self) -> String {
        let bounds = [
            ("at least", self.minimum),
            ("above", self.exclusive_minimum),
            ("at most", self.maximum),
            ("below", self.exclusive_maximum),
        ];
        let said: Vec<_> = bounds.iter().filter_map(|(words, bound)| Some(format!("{words} {}", (*bound)?))).collect();
        if said.is_empty() { String::new() } else { format!(" ({})", said.join(", ")) }
    }
}

fn size(min: Option<usize>, max: Option<usize>, unit: &str) -> String {
    match (min.unwrap_or(0), max) {
        (0, None) => String::new(),
        (1, None) => " that is not empty".to_owned(),
        (min, None) => format!(" of at least {min} {unit}"),
        (0, Some(max)) => format!(" of at most {max} {unit}"),
        (min, Some(max)) => format!(" of {min} to {max} {unit}"),
    }
}
