//! Every change of a config's shape that an OpenClaw release has made, chained up to the target release.
//!
//! The rows are in `catalogue`. Running them edits a draft and nothing else.

mod catalogue;
mod manual;
mod rule;
mod scope;
mod site;

use std::sync::Arc;

use openclaw::config::{Document, Draft, Edit, KeyPath, Location};
use openclaw::release::{Target, Version};
use openclaw::{Install, files};

pub use manual::manual;
pub use rule::{Kind, Migration};

use site::{Remarks, Site, Survey};

/// What migrations need to know beyond the config.
pub struct Context<'a> {
    pub target: Version,
    /// Asked only when a WhatsApp setting has no section to go to.
    pub whatsapp_is_linked: &'a dyn Fn() -> bool,
}

/// One migration of one setting.
#[derive(Debug)]
pub struct Step {
    pub migration: &'static Migration,
    /// Where the setting stood once the steps before this one were made.
    pub path: KeyPath,
    /// Where the user wrote it.
    pub location: Option<Location>,
    pub message: String,
    /// What a person must do first. The step is not made if there is such a thing.
    pub decision: Option<&'static str>,
}

#[derive(Debug)]
pub struct Migrated {
    pub draft: Draft,
    pub steps: Vec<Step>,
}

pub fn all() -> impl Iterator<Item = &'static Migration> {
    catalogue::SUBJECTS.iter().flat_map(|(_, rows)| *rows)
}

/// Brings one kind of setting up to the install's release.
pub fn plan(install: &Install, config: &Arc<Document>, kind: Kind) -> Migrated {
    let logins = ["creds.json", "whatsapp/default/creds.json"];
    let whatsapp_is_linked = || logins.iter().any(|login| files::occupied(&install.paths.credentials.join(login)));
    migrate(config, kind, &Context { target: install.release(), whatsapp_is_linked: &whatsapp_is_linked })
}

pub fn migrate(config: &Arc<Document>, kind: Kind, context: &Context) -> Migrated {
    // A form that a later release wrote must not be turned back into the one it replaced.
    let newest = Target::stamped(config.value()).map_or(context.target, |stamp| stamp.max(context.target));
    let is_due = |row: &&Migration| {
        row.kind == kind && row.since <= Some(context.target) && row.until.is_none_or(|until| newest < until)
    };
    let mut migrated = Migrated { draft: Draft::new(config), steps: Vec::new() };
    for migration in all().filter(is_due) {
        let survey = Survey::new();
        for owner in migration.scope.find(migrated.draft.value(), migration.rule.keys()) {
            migrated.run(migration, owner, context, &survey);
        }
    }
    migrated
}

impl Migrated {
    fn run(&mut self, migration: &'static Migration, owner: KeyPath, context: &Context, survey: &Survey) {
        let rule = &migration.rule;
        let step = |path: KeyPath| {
            let message = rule.describe(&owner, &path, self.draft.get(&path)?);
            Some(Step { migration, location: self.draft.document().locate(&path), path, message, decision: None })
        };
        let mut steps: Vec<Step> = rule.keys().iter().filter_map(|key| step(owner.join(*key))).collect();
        if steps.is_empty() {
            // The row has dealt with this place while it was at another.
            return;
        }

        let (mut remarks, done) = (Remarks::default(), self.draft.edits().len());
        rule.apply(&mut Site { draft: &mut self.draft, context, remarks: &mut remarks, survey, owner });
        let edits = &self.draft.edits()[done..];
        let is_touched = |step: &Step| edits.iter().any(|edit| subject(edit).starts_with(&step.path));
        if steps.iter().any(is_touched) {
            steps.retain(is_touched);
        } else if remarks.decision.is_none() {
            steps.truncate(usize::from(!edits.is_empty()));
        }
        let remarked = |step: Step| Step {
            message: remarks.message.clone().unwrap_or(step.message),
            decision: remarks.decision,
            ..step
        };
        self.steps.extend(steps.into_iter().map(remarked));
    }
}

fn subject(edit: &Edit) -> &KeyPath {
    match edit {
        Edit::Move { from: path, .. }
        | Edit::Set { path, .. }
        | Edit::Replace { path, .. }
        | Edit::Park { path, .. }
        | Edit::ParkDuplicates { path }
        | Edit::Discard { path } => path,
    }
}
