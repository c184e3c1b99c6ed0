//! What a check is.

use std::sync::Arc;

use openclaw::{Install, config, files};

use crate::Finding;

/// A check with its page of the manual, which `explain` prints.
#[derive(Debug)]
pub struct Check {
    /// `family/name`.
    pub id: &'static str,
    /// What it looks at, in one sentence.
    pub what: &'static str,
    /// Why that matters.
    pub why: &'static str,
    /// What its repair does.
    pub repair: &'static str,
    pub run: fn(&Install) -> Outcome,
}

pub type Outcome = Result<Vec<Finding>, Skip>;

/// Why a check has no answer. That is not the same as finding nothing.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Skip {
    /// There is nothing to look at, and nothing wrong with that.
    #[error("{0}")]
    NotApplicable(&'static str),
    /// `config/syntax` says why.
    #[error("the config cannot be read")]
    NoConfig,
    /// It tried and could not. The report warns of this.
    #[error("could not check: {0}")]
    Failed(String),
}

impl Check {
    pub fn family(&self) -> &'static str {
        self.id.split_once('/').map_or(self.id, |(family, _)| family)
    }

    /// Whether `name` is its id or its family.
    pub fn answers_to(&self, name: &str) -> bool {
        name == self.id || name.trim_end_matches('/') == self.family()
    }
}

impl Skip {
    pub fn failed(error: impl ToString) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<&Arc<config::Error>> for Skip {
    fn from(_: &Arc<config::Error>) -> Self {
        Self::NoConfig
    }
}

impl From<files::Error> for Skip {
    fn from(error: files::Error) -> Self {
        Self::failed(error)
    }
}
