//! Where in a config a migration looks.

use openclaw::config::{KeyPath, Segment};
use serde_json::Value;

#[derive(Debug, Clone, Copy)]
pub struct Scope {
    /// What the manual calls these places, if not by their patterns.
    pub name: Option<&'static str>,
    pub places: Places,
}

#[derive(Debug, Clone, Copy)]
pub enum Places {
    /// Dotted paths, in which `*` is any key or index.
    Patterns(&'static [&'static str]),
    /// Every value that passes a test of its keys and itself. An index counts as the key `*`.
    Passing(fn(&[&str], &Value) -> bool),
}

pub const ROOT: Scope = keys!("");

pub const fn anywhere(name: &'static str, test: fn(&[&str], &Value) -> bool) -> Scope {
    Scope { name: Some(name), places: Places::Passing(test) }
}

macro_rules! keys {
    ($($pattern:expr),+) => {
        $crate::migrations::scope::Scope { name: None, places: $crate::migrations::scope::Places::Patterns(&[$($pattern),+]) }
    };
}

/// The defaults and each agent, or something below them.
macro_rules! agents {
    ($($below:literal)?) => {
        $crate::migrations::scope::keys!(
            concat!("agents.defaults" $(, ".", $below)?),
            concat!("agents.list.*" $(, ".", $below)?),
            concat!("agents.entries.*" $(, ".", $below)?)
        )
        .named(concat!("<agent>" $(, ".", $below)?))
    };
}

/// Channels and each of their accounts, or something below them.
macro_rules! channels {
    ([$($id:literal),+]) => { channels!(@ [$($id),+], "") };
    ([$($id:literal),+], $below:literal) => { channels!(@ [$($id),+], concat!(".", $below)) };
    (@ [$first:literal $(, $id:literal)*], $below:expr) => {
        $crate::migrations::scope::keys!(
            concat!("channels.", $first, $below),
            concat!("channels.", $first, ".accounts.*", $below)
            $(, concat!("channels.", $id, $below), concat!("channels.", $id, ".accounts.*", $below))*
        )
        .named(concat!("<", $first, $(", ", $id,)* ">", $below))
    };
}

pub(super) use {agents, channels, keys};

impl Scope {
    pub const fn named(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// The places in `config` that have one of `keys`. It allocates only for what it finds, since most rows find nothing.
    pub fn find(&self, config: &Value, keys: &[&str]) -> Vec<KeyPath> {
        let mut search = Search { keys, trail: Vec::new(), indexes: Vec::new(), found: Vec::new() };
        match self.places {
            Places::Patterns(patterns) => patterns.iter().for_each(|pattern| search.follow(config, pattern)),
            Places::Passing(test) => search.sift(config, test),
        }
        search.found
    }
}

/// The value at a dotted path below `value`.
pub fn below<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    path.split_terminator('.').try_fold(value, |value, key| value.get(key))
}

struct Search<'a> {
    keys: &'a [&'a str],
    trail: Vec<&'a str>,
    /// For each step of `trail`, its index if it leads into a list.
    indexes: Vec<Option<usize>>,
    found: Vec<KeyPath>,
}

impl<'a> Search<'a> {
    fn follow(&mut self, value: &'a Value, pattern: &'a str) {
        match pattern.split_once('.').unwrap_or((pattern, "")) {
            ("", _) => self.keep(value),
            ("*", rest) => self.each_child(value, |search, child| search.follow(child, rest)),
            (key, rest) => {
                value.get(key).into_iter().for_each(|child| self.step(key, None, |search| search.follow(child, rest)))
            }
        }
    }

    /// Children come first, so that renaming a key leaves the remaining paths valid.
    fn sift(&mut self, value: &'a Value, test: fn(&[&str], &Value) -> bool) {
        self.each_child(value, |search, child| search.sift(child, test));
        if test(&self.trail, value) {
            self.keep(value);
        }
    }

    fn each_child(&mut self, value: &'a Value, visit: impl Fn(&mut Self, &'a Value)) {
        match value {
            Value::Object(map) => {
                map.iter().for_each(|(key, child)| self.step(key, None, |search| visit(search, child)))
            }
            Value::Array(items) => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, child)| self.step("*", Some(index), |search| visit(search, child)));
            }
            _ => {}
        }
    }

    fn step(&mut self, key: &'a str, index: Option<usize>, visit: impl FnOnce(&mut Self)) {
        self.trail.push(key);
        self.indexes.push(index);
        visit(self);
        self.trail.pop();
        self.indexes.pop();
    }

    fn keep(&mut self, value: &Value) {
        if self.keys.iter().any(|key| below(value, key).is_some()) {
            let segment = |(key, index): (&&str, &Option<usize>)| {
                index.map_or_else(|| Segment::Key((*key).to_owned()), Segment::Index)
            };
            self.found.push(self.trail.iter().zip(&self.indexes).map(segment).collect());
        }
    }
}
