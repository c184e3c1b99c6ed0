//! `--only`, `--skip` and `--severity-min`.

use checks::{Check, Severity};

#[derive(Debug)]
pub struct Selection {
    only: Vec<&'static Check>,
    skip: Vec<&'static Check>,
    pub shown_from: Severity,
}

impl Selection {
    pub fn new(only: &[String], skip: &[String], shown_from: Severity) -> anyhow::Result<Self> {
        let resolve = |names: &[String]| names.iter().map(|name| checks_named(name)).collect::<Result<Vec<_>, _>>();
        Ok(Self { only: resolve(only)?.concat(), skip: resolve(skip)?.concat(), shown_from })
    }

    pub fn includes(&self, check: &Check) -> bool {
        (self.only.is_empty() || self.only.iter().any(|named| named.id == check.id)) && !self.skips(check)
    }

    pub fn skips(&self, check: &Check) -> bool {
        self.skip.iter().any(|named| named.id == check.id)
    }
}

/// The check with this id, or the checks of this family. A typo must not pass for a clean result.
pub fn checks_named(name: &str) -> anyhow::Result<Vec<&'static Check>> {
    let named: Vec<_> = checks::all().filter(|check| check.answers_to(name)).collect();
    anyhow::ensure!(!named.is_empty(), "there is no check {name:?}; `clawdoctor checks` lists them");
    Ok(named)
}
