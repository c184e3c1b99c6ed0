//! A profile's `config.yaml`, with the changes made so far.

use std::path::PathBuf;

use openclaw::files::{self, MIB, Optional};
use openclaw::hermes::Home;
use serde_json::Value;

use super::yaml_edit::{self, Setting};
use crate::export::Error;
use crate::{Action, Content};

/// The version of Hermes 0.19's config, whose keys we write.
const VERSION: u32 = 33;

/// What Hermes's installer writes for a choice that nobody has made.
const UNCHOSEN: [(&str, &[&str]); 4] = [
    ("terminal.cwd", &[".", "auto", "cwd"]),
    ("terminal.backend", &["local"]),
    ("model.provider", &["auto"]),
    ("approvals.mode", &["smart"]),
];

pub struct ConfigFile {
    path: PathBuf,
    /// As it is on the disk, with its byte order mark.
    text: Option<String>,
    value: Value,
    changed: Vec<Vec<String>>,
}

impl ConfigFile {
    pub fn read(home: &Home) -> Result<Self, Error> {
        let (path, config) = (home.config_file(), home.config()?);
        if let Some(twice) = config.duplicates.first() {
            return Err(Error::refused(path, format!("has a key twice: {twice}. Merge the two, then export again")));
        }
        let text = files::read(&path, 8 * MIB).optional()?.map(String::from_utf8).transpose();
        let text = text.map_err(|_| files::Error::new(&path, files::Cause::NotUtf8))?;
        Ok(Self { path, text, value: config.value, changed: Vec::new() })
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    /// What the user has chosen at `path`, or null.
    pub fn choice(&self, path: &[String]) -> &Value {
        match yaml_edit::value_at(&self.value, path) {
            Some(value) => chosen(path, value),
            // `model: NAME` is short for `model.default`.
            None if path == ["model", "default"] && self.value["model"].is_string() => {
                chosen(path, &self.value["model"])
            }
            None => &Value::Null,
        }
    }

    pub fn put(&mut self, path: Vec<String>, value: Value) {
        if yaml_edit::value_at(&self.value, &path) != Some(&value) {
            yaml_edit::set_value(&mut self.value, &path, value);
            if self.changed.last() != Some(&path) {
                self.changed.push(path);
            }
        }
    }

    /// The write of the file, if anything has changed.
    pub fn into_action(mut self) -> Result<Option<Action>, Error> {
        if self.changed.is_empty() {
            return Ok(None);
        }
        if self.text.is_none() {
            // Without it, Hermes takes a config for one of its very first version.
            self.put(keys("_config_version"), VERSION.into());
        }
        let setting = |path: &Vec<String>| Some((path.clone(), yaml_edit::value_at(&self.value, path)?.clone()));
        let settings: Vec<Setting> = self.changed.iter().filter_map(setting).collect();
        let edited = yaml_edit::apply(self.text.as_deref().unwrap_or_default(), &settings)
            .map_err(|error| Error::refused(&self.path, error.to_string()))?;
        Ok(Some(Action::write(self.path, Content::text(edited), self.text.map(String::into_bytes))))
    }
}

/// The keys of a dotted path.
pub fn keys(path: &str) -> Vec<String> {
    path.split('.').map(String::from).collect()
}

/// `value`, or null if it is only a stand-in for a choice.
pub fn chosen<'v>(path: &[String], value: &'v Value) -> &'v Value {
    let is_stand_in =
        |text: &str| UNCHOSEN.iter().any(|(at, stand_ins)| at.split('.').eq(path) && stand_ins.contains(&text));
    if value.as_str().is_some_and(|text| text.is_empty() || is_stand_in(text)) { &Value::Null } else { value }
}
