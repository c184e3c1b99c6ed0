//! One row of the catalogue.

use openclaw::config::KeyPath;
use openclaw::release::Version;
use serde_json::Value;

use super::scope::{ROOT, Scope};
use super::site::Site;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A setting has another name or place, or none.
    Key,
    /// A setting's value is written another way.
    Value,
    /// Another model would answer.
    Model,
}

#[derive(Debug, Clone, Copy)]
pub struct Migration {
    /// The first release that wants the new form. `None` if all do.
    pub since: Option<Version>,
    /// The first release that no longer does.
    pub until: Option<Version>,
    pub kind: Kind,
    pub(super) scope: Scope,
    pub(super) rule: Rule,
}

/// Keys are dotted paths below each place of the scope. The empty one is the place itself.
#[derive(Debug, Clone, Copy)]
pub(super) enum Rule {
    Move { from: &'static str, to: &'static str },
    Merge { from: &'static str, to: &'static str },
    Convert { from: &'static str, to: &'static str, value: fn(&Value) -> Option<Value> },
    Rename { key: &'static str, values: &'static [(&'static str, &'static str)] },
    Retire { keys: &'static [&'static str], why: &'static str },
    Run { keys: &'static [&'static str], becomes: &'static str, apply: fn(&mut Site) },
}

/// A row without its rule.
#[derive(Clone, Copy)]
pub(super) struct Row {
    since: Option<Version>,
    until: Option<Version>,
    kind: Kind,
    scope: Scope,
}

pub(super) const ALWAYS: Row = Row { since: None, until: None, kind: Kind::Key, scope: ROOT };

pub(super) const fn since(year: u16, month: u8, patch: u16) -> Row {
    Row { since: Some(Version::new(year, month, patch)), ..ALWAYS }
}

impl Row {
    pub const fn until(self, year: u16, month: u8, patch: u16) -> Self {
        Self { until: Some(Version::new(year, month, patch)), ..self }
    }

    pub const fn within(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    pub const fn of_values(self) -> Self {
        Self { kind: Kind::Value, ..self }
    }

    pub const fn of_models(self) -> Self {
        Self { kind: Kind::Model, ..self }
    }

    /// If `to` is set already, it wins and `from` is parked.
    pub const fn moves(self, from: &'static str, to: &'static str) -> Migration {
        self.with(Rule::Move { from, to })
    }

    /// Moves an object key by key.
    pub const fn merges(self, from: &'static str, to: &'static str) -> Migration {
        self.with(Rule::Merge { from, to })
    }

    /// Moves a value and changes it. One that `value` does not understand stays.
    pub const fn converts(self, from: &'static str, to: &'static str, value: fn(&Value) -> Option<Value>) -> Migration {
        self.with(Rule::Convert { from, to, value })
    }

    pub const fn renames(self, key: &'static str, values: &'static [(&'static str, &'static str)]) -> Migration {
        self.of_values().with(Rule::Rename { key, values })
    }

    pub const fn retires(self, keys: &'static [&'static str], why: &'static str) -> Migration {
        self.with(Rule::Retire { keys, why })
    }

    /// Calls `apply` once at each place that has one of `keys`. `becomes` ends the sentence "The key is now ...".
    pub const fn runs(self, keys: &'static [&'static str], becomes: &'static str, apply: fn(&mut Site)) -> Migration {
        self.with(Rule::Run { keys, becomes, apply })
    }

    const fn with(self, rule: Rule) -> Migration {
        Migration { since: self.since, until: self.until, kind: self.kind, scope: self.scope, rule }
    }
}

impl Rule {
    pub fn keys(&self) -> &[&'static str] {
        match self {
            Self::Move { from, .. } | Self::Merge { from, .. } | Self::Convert { from, .. } => {
                std::slice::from_ref(from)
            }
            Self::Rename { key, .. } => std::slice::from_ref(key),
            Self::Retire { keys, .. } | Self::Run { keys, .. } => keys,
        }
    }

    /// What it does to the value at `path`, as a sentence that quotes nothing the user wrote.
    pub fn describe(&self, owner: &KeyPath, path: &KeyPath, value: &Value) -> String {
        match *self {
            Self::Move { to, .. } | Self::Merge { to, .. } | Self::Convert { to, .. } => {
                format!("`{path}` is now `{}`", owner.join(to))
            }
            Self::Rename { values, .. } => renaming(values, value)
                .map(|(old, new)| format!("`{path}`: \"{old}\" is now \"{new}\""))
                .unwrap_or_default(),
            Self::Retire { why, .. } => format!("`{path}` is retired: {why}"),
            Self::Run { becomes, .. } => format!("`{path}` is now {becomes}"),
        }
    }

    pub fn apply(&self, site: &mut Site) {
        match *self {
            Self::Move { from, to } => _ = site.shift(from, to),
            Self::Merge { from, to } => site.merge(from, to),
            Self::Convert { from, to, value } => site.convert(from, to, value),
            Self::Rename { key, values } => {
                if let Some((_, new)) = site.get(key).and_then(|value| renaming(values, value)) {
                    site.rewrite(key, *new);
                }
            }
            Self::Retire { keys, why } => keys.iter().for_each(|key| site.retire(*key, why)),
            Self::Run { apply, .. } => apply(site),
        }
    }
}

fn renaming<'a>(values: &'a [(&str, &str)], value: &Value) -> Option<&'a (&'a str, &'a str)> {
    let written = value.as_str()?.trim();
    values.iter().find(|(old, _)| written.eq_ignore_ascii_case(old))
}
