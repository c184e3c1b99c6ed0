//! What earlier exports wrote to a profile. It tells our own earlier work from the user's, so that a second export
//! brings the profile up to date without overwriting anything that was changed in Hermes.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::PathBuf;

use openclaw::files::{self, MIB, Optional};
use openclaw::hermes::Home;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::patches::Patch;
use crate::export::{Error, Status};

const FORMAT: u32 = 1;

/// Stands for some content: the start of its BLAKE3.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest(String);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        blake3::Hasher::new().update(bytes.as_ref()).into()
    }

    /// The order of keys does not count.
    pub fn of_value(value: &Value) -> Self {
        let mut sorted = value.clone();
        sorted.sort_all_objects();
        Self::of(sorted.to_string())
    }

    pub fn of_stream(reader: impl Read) -> io::Result<Self> {
        Ok(blake3::Hasher::new().update_reader(reader)?.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&mut blake3::Hasher> for Digest {
    fn from(hasher: &mut blake3::Hasher) -> Self {
        let mut digits = hasher.finalize().to_hex();
        digits.truncate(24);
        Self(digits.to_string())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    format: u32,
    #[serde(default)]
    written: BTreeMap<String, Digest>,
    /// Every patch ever seen, since an upgrade of Hermes removes their marks.
    #[serde(default)]
    pub patches: Vec<Patch>,
}

impl Receipt {
    pub fn path(home: &Home) -> PathBuf {
        home.dir.join("migration").join("clawdoctor-receipt.json")
    }

    /// The receipt, and its bytes if there is one.
    pub fn read(home: &Home) -> Result<(Self, Option<Vec<u8>>), Error> {
        let path = Self::path(home);
        let Some(bytes) = files::read(&path, 256 * MIB).optional()? else {
            return Ok((Self { format: FORMAT, written: BTreeMap::new(), patches: Vec::new() }, None));
        };
        match serde_json::from_slice::<Self>(&bytes) {
            Ok(receipt) if receipt.format <= FORMAT => Ok((receipt, Some(bytes))),
            Ok(_) => Err(Error::refused(path, "was written by a newer clawdoctor")),
            Err(_) => {
                Err(Error::refused(path, "is damaged; remove it, and the profile is treated as never exported to"))
            }
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.written.contains_key(key)
    }

    /// Decides between `ours` and what Hermes has under `key`. [`Status::Carried`] means that ours is to be written.
    pub fn settle(&mut self, key: String, ours: Digest, theirs: Option<Digest>, overwrite: bool) -> Status {
        let status = self.compare(&key, &ours, theirs.as_ref(), overwrite);
        self.note(key, ours, status);
        status
    }

    /// Remembers `ours`, if `status` means that Hermes will have it.
    pub fn note(&mut self, key: String, ours: Digest, status: Status) {
        if matches!(status, Status::Unchanged | Status::Carried) {
            self.written.insert(key, ours);
        }
    }

    pub fn compare(&self, key: &str, ours: &Digest, theirs: Option<&Digest>, overwrite: bool) -> Status {
        let earlier = self.written.get(key);
        match theirs {
            Some(theirs) if theirs == ours => Status::Unchanged,
            _ if overwrite => Status::Carried,
            _ if earlier == Some(ours) => Status::Edited,
            Some(theirs) if earlier != Some(theirs) => Status::Conflict,
            _ => Status::Carried,
        }
    }
}
