//! One Hermes profile as an export will leave it. Everything is written through here, under one rule for conflicts.

use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use openclaw::access::{Access, PRIVATE_FILE};
use openclaw::files::{self, MIB, Optional};
use openclaw::hermes::{EnvFile, Home};
use serde_json::Value;

use super::Request;
use super::config_file::{ConfigFile, chosen, keys};
use super::receipt::{Digest, Receipt};
use super::yaml_edit::Setting;
use crate::export::ledger::{Item, Ledger, Status};
use crate::export::source::tree::slashed;
use crate::export::{Error, Progress};
use crate::{Action, Content, Replaces, Write};

const FILE_LIMIT: u64 = 64 * MIB;
const COPY_BUFFER: usize = 256 * 1024;

pub struct Profile<'a> {
    pub home: Home,
    /// The folder of all profiles, with links resolved.
    pub root: PathBuf,
    pub request: &'a Request,
    /// OpenClaw still holds its channels and runs its jobs.
    pub gateway_runs: bool,
    pub ledger: Ledger,
    pub progress: Progress,
    /// How much the actions will report to `progress`.
    pub bytes: u64,
    pub receipt: Receipt,
    pub env: EnvFile,
    pub actions: Vec<Action>,
    config: ConfigFile,
    env_bytes: Option<Vec<u8>>,
    receipt_bytes: Option<Vec<u8>>,
}

/// A file of the agent's beside the one that is in its place, if any.
pub struct Compared {
    ours: Digest,
    theirs: Option<Digest>,
    size: u64,
    mode: u32,
}

impl<'a> Profile<'a> {
    pub fn open(
        home: Home,
        request: &'a Request,
        gateway_runs: bool,
        ledger: Ledger,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let config = ConfigFile::read(&home)?;
        // Hermes would take a byte order mark for a part of the first name, so that is not kept.
        let env_bytes = files::read(&home.env_file(), FILE_LIMIT).optional()?;
        let env = EnvFile::new(text_of(&home.env_file(), env_bytes.as_deref())?);
        let (receipt, receipt_bytes) = Receipt::read(&home)?;
        Ok(Self {
            root: files::resolve(&home.root().dir),
            home,
            request,
            gateway_runs,
            ledger,
            progress: progress.clone(),
            bytes: 0,
            receipt,
            env,
            actions: Vec::new(),
            config,
            env_bytes,
            receipt_bytes,
        })
    }

    pub fn name(&self) -> &str {
        super::name_of(&self.home)
    }

    /// `config.yaml` with the settings made so far.
    pub fn config(&self) -> &Value {
        self.config.value()
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.home.dir.join(relative)
    }

    /// [`Status::Carried`] means that ours is to be written.
    pub fn settle(&mut self, key: String, ours: Digest, theirs: Option<Digest>) -> Status {
        self.receipt.settle(key, ours, theirs, self.request.overwrite)
    }

    pub fn read(&self, relative: &str) -> Result<Option<Vec<u8>>, Error> {
        Ok(files::read(&self.path(relative), FILE_LIMIT).optional()?)
    }

    /// Writes a file that is ours as a whole.
    pub fn write(&mut self, relative: &str, text: String) -> Result<Status, Error> {
        self.write_over(relative, text, |_| false)
    }

    /// [`Profile::write`], where a file that `is_placeholder` counts as none.
    pub fn write_over(
        &mut self,
        relative: &str,
        text: String,
        is_placeholder: fn(&[u8]) -> bool,
    ) -> Result<Status, Error> {
        let was = self.read(relative)?;
        let theirs = was.as_ref().filter(|bytes| !is_placeholder(bytes)).map(Digest::of);
        let status = self.settle(format!("file:{relative}"), Digest::of(&text), theirs);
        if status == Status::Carried {
            self.actions.push(Action::write(self.path(relative), Content::Opaque(text.into()), was));
        }
        Ok(status)
    }

    /// Reads a file of any size, and what the profile has in its place.
    pub fn compare(&self, source: &Path, relative: &Path, size: u64, mode: u32) -> Result<Compared, files::Error> {
        let digest = |path: &Path| {
            Digest::of_stream(self.progress.watch(files::open(path)?)).map_err(|error| files::Error::new(path, error))
        };
        Ok(Compared { ours: digest(source)?, theirs: digest(&self.path(relative)).optional()?, size, mode })
    }

    pub fn copy(
        &mut self,
        source: PathBuf,
        relative: &Path,
        Compared { ours, theirs, size, mode }: Compared,
    ) -> Status {
        let was = if theirs.is_some() { Replaces::Anything } else { Replaces::Nothing };
        let status = self.settle(format!("file:{}", slashed(relative)), ours, theirs);
        if status == Status::Carried {
            let content = if size <= MIB { Content::CopyOf(source) } else { self.watched_copy(source) };
            self.bytes += size;
            self.actions.push(Action::Write(Write {
                path: self.path(relative),
                content,
                was,
                mode: mode | PRIVATE_FILE,
            }));
        }
        status
    }

    fn watched_copy(&self, source: PathBuf) -> Content {
        let progress = self.progress.clone();
        Content::produced(move |file, _| {
            io::copy(&mut BufReader::with_capacity(COPY_BUFFER, progress.watch(files::open(&source)?)), file)?;
            Ok(())
        })
    }

    /// Sets a dotted path of `config.yaml`.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Status {
        self.set_together([(path, value.into())])
    }

    /// Sets all of these or none, for values that make no sense apart.
    pub fn set_together<'p>(&mut self, values: impl IntoIterator<Item = (&'p str, Value)>) -> Status {
        self.set_keys(values.into_iter().map(|(path, value)| (keys(path), value)).collect())
    }

    /// Sets an entry of a section whose keys are the user's own names.
    pub fn set_entry(&mut self, section: &str, name: &str, value: Value) -> Status {
        self.set_keys(vec![(vec![section.to_owned(), name.to_owned()], value)])
    }

    fn set_keys(&mut self, settings: Vec<Setting>) -> Status {
        let ours: Vec<Value> = settings.iter().map(|(path, value)| chosen(path, value).clone()).collect();
        let theirs: Vec<Value> = settings.iter().map(|(path, _)| self.config.choice(path).clone()).collect();
        let is_free =
            ours.iter().zip(&theirs).all(|(ours, theirs)| theirs.is_null() || theirs == ours) && ours != theirs;
        let key = format!("config:{}", settings.first().map(|(path, _)| path.join(".")).unwrap_or_default());
        let status =
            self.settle(key, Digest::of_value(&ours.into()), (!is_free).then(|| Digest::of_value(&theirs.into())));
        if status == Status::Carried {
            settings.into_iter().for_each(|(path, value)| self.config.put(path, value));
        }
        status
    }

    /// Empties a setting if it is there. Its line and comments stay.
    pub fn clear(&mut self, path: &str) {
        if !self.config.choice(&keys(path)).is_null() {
            self.config.put(keys(path), "".into());
        }
    }

    /// Adds to a list of `config.yaml`, after what it has.
    pub fn append(&mut self, path: &str, item: Value) -> Status {
        let keys = keys(path);
        let mut list = match self.config.choice(&keys) {
            Value::Array(list) => list.clone(),
            Value::Null => Vec::new(),
            single => vec![single.clone()],
        };
        let ours = Digest::of_value(&item);
        let theirs = list.contains(&item).then(|| ours.clone());
        let status = self.settle(format!("config:{path}:{}", ours.as_str()), ours, theirs);
        if status == Status::Carried {
            list.push(item);
            self.config.put(keys, list.into());
        }
        status
    }

    pub fn set_variable(&mut self, name: &str, value: &str) -> Status {
        let theirs = self.env.get(name).map(Digest::of);
        let status = self.settle(format!("env:{name}"), Digest::of(value), theirs);
        if status == Status::Carried {
            self.env.set(name, value);
        }
        status
    }

    /// What [`Profile::set_variable`] would answer.
    pub fn would_set_variable(&self, name: &str, value: &str) -> Status {
        let theirs = self.env.get(name).map(Digest::of);
        self.receipt.compare(&format!("env:{name}"), &Digest::of(value), theirs.as_ref(), self.request.overwrite)
    }

    /// The items, and the actions that carry them.
    pub fn finish(mut self) -> Result<(Vec<Item>, Vec<Action>), Error> {
        self.actions.extend(self.config.into_action()?);
        let env_file = self.home.env_file();
        if let Some(text) = self.env.edited().map_err(|error| Error::refused(&env_file, error.to_string()))? {
            if Access::at(&env_file).is_some_and(Access::is_shared) {
                self.actions.push(Action::Chmod { path: env_file.clone(), mode: PRIVATE_FILE });
            }
            self.actions.push(Action::write(env_file, Content::Opaque(text.into()), self.env_bytes));
        }
        if !self.actions.is_empty() {
            let mut receipt = serde_json::to_vec_pretty(&self.receipt)
                .map_err(|error| Error::refused(Receipt::path(&self.home), error.to_string()))?;
            receipt.shrink_to_fit();
            self.actions.push(Action::write(Receipt::path(&self.home), Content::Opaque(receipt), self.receipt_bytes));
        }
        Ok((self.ledger.into_items(), self.actions))
    }
}

/// The text of a file that was read, which is empty if there was none.
pub fn text_of(path: &Path, bytes: Option<&[u8]>) -> Result<String, files::Error> {
    files::decode(bytes.unwrap_or_default()).ok_or_else(|| files::Error::new(path, files::Cause::NotUtf8))
}
