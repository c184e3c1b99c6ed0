//! The repairs chosen for a run, and the writes that they come down to.

use std::path::Path;
use std::sync::Arc;

use openclaw::{Config, Install, config};

use crate::staged_config::StagedConfig;
use crate::{Action, Repair, parked};

#[derive(Debug)]
pub struct Plan {
    repairs: Vec<Arc<Repair>>,
    start: StagedConfig,
    staged: StagedConfig,
}

/// Actions that stand or fall together. Edits of the config have become writes of its files.
#[derive(Debug)]
pub struct Unit {
    pub repairs: Vec<Arc<Repair>>,
    pub actions: Result<Vec<Action>, Arc<config::Error>>,
}

impl Plan {
    pub fn new(install: &Install) -> Self {
        let start = StagedConfig::new(install);
        Self { repairs: Vec::new(), staged: start.clone(), start }
    }

    /// A plan that also records the run in the config's `wizard` section, if it edits the config.
    pub fn stamped(install: &Install) -> Self {
        let mut plan = Self::new(install);
        plan.start.stamp = Some(install.target());
        plan.staged = plan.start.clone();
        plan
    }

    pub fn add(&mut self, repair: Arc<Repair>) {
        // An edit of a config that cannot be read fails again in `units`, where it is reported.
        _ = repair.actions.iter().try_for_each(|action| self.staged.apply(action));
        self.repairs.push(repair);
    }

    pub fn len(&self) -> usize {
        self.repairs.len()
    }

    pub fn is_empty(&self) -> bool {
        self.repairs.is_empty()
    }

    pub(crate) fn actions(&self) -> impl Iterator<Item = &Action> {
        self.repairs.iter().flat_map(|repair| &repair.actions)
    }

    /// The config as it will be.
    pub fn config(&self) -> Config {
        self.staged.config()
    }

    /// What `repair` would do on top of this plan.
    pub fn preview(&self, repair: &Arc<Repair>) -> Unit {
        let mut staged = self.staged.clone();
        _ = staged.flush();
        Unit::of(vec![repair.clone()], &mut staged)
    }

    /// The plan in the order of applying it. Repairs of the config itself go first, as one write,
    /// so that the config is the whole old one or the whole new one at every moment.
    pub fn units(&self) -> Vec<Unit> {
        let rewrites = |action: &Action| matches!(action, Action::RewriteConfig { .. });
        let only_config = |repair: &Arc<Repair>| {
            repair.actions.iter().all(Action::is_on_config) || repair.actions.iter().any(rewrites)
        };
        let (together, alone): (Vec<_>, Vec<_>) = self.repairs.iter().cloned().partition(only_config);
        let groups = [together]
            .into_iter()
            .filter(|group| !group.is_empty())
            .chain(alone.into_iter().map(|repair| vec![repair]));
        let mut staged = self.start.clone();
        groups.map(|repairs| Unit::of(repairs, &mut staged)).collect()
    }
}

impl Unit {
    /// The parked file, if this unit adds to it.
    pub fn parks_in(&self) -> Option<&Path> {
        self.actions.iter().flatten().find_map(|action| match action {
            Action::Write(write) if write.path.ends_with(parked::NAME) => Some(write.path.as_path()),
            _ => None,
        })
    }

    pub(crate) fn is_reversible(&self) -> bool {
        self.repairs.iter().all(|repair| !repair.irreversible)
    }

    fn of(repairs: Vec<Arc<Repair>>, staged: &mut StagedConfig) -> Self {
        let planned: Vec<_> = repairs.iter().flat_map(|repair| &repair.actions).collect();
        let mut lower = || {
            let mut actions = Vec::new();
            for run in planned.chunk_by(|a, b| a.is_on_config() == b.is_on_config()) {
                if run[0].is_on_config() {
                    let mut next = staged.clone();
                    run.iter().try_for_each(|action| next.apply(action))?;
                    actions.extend(next.flush()?);
                    *staged = next;
                } else {
                    actions.extend(run.iter().copied().cloned());
                }
            }
            Ok(actions)
        };
        Self { actions: lower(), repairs }
    }
}
