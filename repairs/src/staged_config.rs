//! The config as the repairs chosen so far would leave it, held in memory.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use openclaw::config::{self, Document, Draft, KeyPath, Source};
use openclaw::paths::Paths;
use openclaw::release::{self, Target};
use openclaw::{Config, Install};

use crate::{Action, Content, parked};

type Error = Arc<config::Error>;

#[derive(Debug, Clone)]
pub(crate) struct StagedConfig {
    paths: Paths,
    /// One draft for all repairs, so that the document is copied once.
    draft: Result<Draft, Error>,
    /// The release to record in the `wizard` section, where a run is to be recorded.
    pub stamp: Option<Target>,
    now: Timestamp,
    rewritten: HashMap<PathBuf, Vec<u8>>,
    /// What each file holds once the writes handed out so far are done.
    written: BTreeMap<PathBuf, Option<Vec<u8>>>,
}

impl StagedConfig {
    pub fn new(install: &Install) -> Self {
        let draft = install.config().map(Draft::new).map_err(Arc::clone);
        let (rewritten, written) = Default::default();
        let mut staged =
            Self { paths: install.paths.clone(), draft, stamp: None, now: Timestamp::now(), rewritten, written };
        install.config().iter().flat_map(|document| document.sources()).for_each(|source| staged.saw(source));
        staged
    }

    pub fn config(&self) -> Config {
        self.draft.as_ref().map(|draft| draft.document().clone()).map_err(Arc::clone)
    }

    fn saw(&mut self, source: &Source) {
        self.written.entry(source.path.clone()).or_insert_with(|| source.bytes.clone());
    }

    /// Takes in an action on the config. Others are none of its business.
    pub fn apply(&mut self, action: &Action) -> Result<(), Error> {
        match action {
            Action::EditConfig(edits) => {
                let draft = self.draft.as_mut().map_err(|error| error.clone())?;
                edits.iter().for_each(|edit| draft.apply(edit.clone()));
                self.stamp.inspect(|target| record_run(draft, *target, self.now));
            }
            Action::RewriteConfig { source, bytes } => {
                self.saw(source);
                self.rewritten.insert(source.path.clone(), bytes.clone());
                let document = Document::load_with(&self.paths.config, &self.rewritten);
                self.draft = document.map(|document| Draft::new(&Arc::new(document))).map_err(Arc::new);
                self.config().iter().flat_map(|document| document.sources()).for_each(|source| self.saw(source));
            }
            _ => {}
        }
        Ok(())
    }

    /// The writes that bring the disk up to date. Parked values go first, so they are never in neither file.
    pub fn flush(&mut self) -> Result<Vec<Action>, Error> {
        let mut files: BTreeMap<_, _> = self.rewritten.clone().into_iter().collect();
        if let Ok(document) = self.config() {
            files.extend(document.rewrites()?.into_iter().map(|rewrite| (rewrite.source.path.clone(), rewrite.bytes)));
        }
        let mut writes = Vec::new();
        if let Ok(values @ [_, ..]) = self.draft.as_ref().map(Draft::parked) {
            let (source, bytes) = parked::with(&self.paths, values, self.now)?;
            self.saw(&source);
            // There a secret stands under `value`, with no name to mask it by.
            writes.extend(self.write(source.path.clone(), bytes, Content::Opaque));
        }
        writes.extend(files.into_iter().filter_map(|(path, bytes)| self.write(path, bytes, Content::Text)));
        Ok(writes)
    }

    fn write(&mut self, path: PathBuf, bytes: Vec<u8>, content: fn(Vec<u8>) -> Content) -> Option<Action> {
        let was = self.written.insert(path.clone(), Some(bytes.clone())).flatten();
        (was.as_ref() != Some(&bytes)).then(|| Action::write(path, content(bytes), was))
    }
}

/// Notes the run as OpenClaw's doctor does, but only in a file that is written anyway.
fn record_run(draft: &mut Draft, target: Target, now: Timestamp) {
    let wizard = KeyPath::from("wizard");
    if !draft.document().is_edited_at(&wizard) {
        return;
    }
    let remote = draft.value()["gateway"]["mode"] == "remote";
    draft.set(&wizard.key("lastRunAt"), format!("{now:.3}"));
    // A guess must not come back as a fact on the next run, nor an old release hide that a newer one was here.
    if target.source != release::Source::Inferred && Target::stamped(draft.value()) <= Some(target.version) {
        draft.set(&wizard.key("lastRunVersion"), target.version.to_string());
    }
    draft.set(&wizard.key("lastRunCommand"), "doctor");
    draft.set(&wizard.key("lastRunMode"), if remote { "remote" } else { "local" });
}
