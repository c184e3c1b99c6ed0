//! What to do about a setting that the release rejects: read it the one way it can be meant, park it, or ask.

mod guard;
mod keys;
pub mod models;
pub mod own;
mod planner;
pub mod plugins;
pub mod restore;
pub mod roster;
mod spelling;
mod values;

use std::sync::Arc;

use openclaw::Install;
use openclaw::config::Edit;
use openclaw::release::{Source, Target, Version};
use openclaw::schema::Schema;

pub use self::planner::Planner;
use crate::{Action, Class, Repair};

/// More repairs than this are too many to ask about, or to try out, one by one.
pub const MOST_SEPARATE_REPAIRS: usize = 25;

#[derive(Debug, Clone)]
pub enum Remedy {
    Repair(Arc<Repair>),
    /// A person must decide, with this advice.
    Advice(String),
}

impl Remedy {
    pub fn repair(&self) -> Option<Arc<Repair>> {
        match self {
            Self::Repair(repair) => Some(repair.clone()),
            Self::Advice(_) => None,
        }
    }
}

impl From<Repair> for Remedy {
    fn from(repair: Repair) -> Self {
        Self::Repair(repair.shared())
    }
}

/// How far the schema can be trusted to be that of the release which reads this config.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Footing {
    Firm,
    /// The target has no pack, and is judged by a neighbour's.
    Neighbour,
    /// The target is a guess from the config's keys.
    Guess,
    /// A folder of installed plugins cannot be read.
    PluginsUnseen,
    /// This later release has written the config.
    Downgrade(Version),
}

impl Footing {
    pub fn of(install: &Install, schema: &Schema) -> Self {
        let target = install.target();
        match Target::stamped(install.settings()) {
            _ if target.source == Source::Inferred => Self::Guess,
            _ if !schema.is_exact => Self::Neighbour,
            Some(stamp) if stamp > target.version => Self::Downgrade(stamp),
            _ if openclaw::plugins::are_readable(install).is_err() => Self::PluginsUnseen,
            _ => Self::Firm,
        }
    }

    /// Why nothing is taken out of the config; `None` if it may be.
    fn reservation(self, release: Version) -> Option<String> {
        match self {
            Self::Firm => None,
            Self::Neighbour => Some(format!("it is left alone, since {release} itself may accept it")),
            Self::Guess => Some(
                "it is left alone, since the release is a guess; name yours with --release to have it parked"
                    .to_owned(),
            ),
            Self::PluginsUnseen => {
                Some("it is left alone, since the folder of installed plugins cannot be read".to_owned())
            }
            Self::Downgrade(stamp) => Some(format!(
                "OpenClaw {stamp} wrote this config; install that release again, or take the setting out yourself"
            )),
        }
    }
}

/// One repair that makes the edits of all these, in order.
pub fn joined(repairs: &[&Repair]) -> Repair {
    let edits = repairs.iter().flat_map(|repair| &repair.actions).flat_map(|action| match action {
        Action::EditConfig(edits) => edits.as_slice(),
        _ => &[],
    });
    recommended(format!("Correct or park {} settings", repairs.len()), edits.cloned())
}

/// Names for a sentence. Each finding repeats that sentence, so of many only the first are spelled out.
pub fn some_of(names: impl IntoIterator<Item = impl ToString>) -> String {
    let mut names = names.into_iter();
    let first = names.by_ref().take(12).map(|name| name.to_string()).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

fn recommended(summary: String, edits: impl IntoIterator<Item = Edit>) -> Repair {
    Repair::new(Class::Recommended, summary, [Action::EditConfig(edits.into_iter().collect())])
}
