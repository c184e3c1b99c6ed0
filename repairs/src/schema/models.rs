//! Models that a release has withdrawn. One that only stands by can go; one that answers needs a choice.

use std::collections::BTreeSet;

use openclaw::Install;
use openclaw::config::{Edit, KeyPath};
use openclaw::schema::{Dangling, Referent};

use super::{recommended, restore};
use crate::Repair;

/// Whether `name` is a fallback or an entry of the models on offer.
pub fn is_standing_by(name: &Dangling) -> bool {
    let list = name.path.parent().unwrap_or_default();
    name.referent == Referent::Model
        && (list.name() == Some("fallbacks") || list == KeyPath::from("agents.defaults.models"))
}

pub fn park<'a>(install: &Install, standing_by: impl Iterator<Item = &'a Dangling>) -> Repair {
    let paths: BTreeSet<_> = standing_by.map(|name| name.path.clone()).collect();
    let edits =
        paths.into_iter().rev().map(|path| Edit::Park { path, reason: restore::rejected_by(install.release()) });
    recommended("Park the withdrawn models that only stand by".to_owned(), edits)
}
