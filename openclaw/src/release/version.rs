//! OpenClaw's calendar versions.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

/// A version such as `2026.9.6`. A correction, `2026.7.1-2`, comes after the release it corrects.
/// A prerelease, `2026.7.1-beta.1`, counts as the release it leads to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub year: u16,
    pub month: u8,
    pub patch: u16,
    pub correction: u8,
}

impl Version {
    pub const fn new(year: u16, month: u8, patch: u16) -> Self {
        Self { year, month, patch, correction: 0 }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not an OpenClaw version; write one like 2026.9.6")]
pub struct NotAVersion(String);

impl FromStr for Version {
    type Err = NotAVersion;

    fn from_str(text: &str) -> Result<Self, NotAVersion> {
        let parse = || {
            let text = text.trim().trim_start_matches('v');
            let (numbers, suffix) = text.split_once(['-', '+']).unwrap_or((text, ""));
            let mut numbers = numbers.splitn(3, '.');
            Some(Self {
                year: numbers.next()?.parse().ok().filter(|year| *year >= 2025)?,
                month: numbers.next()?.parse().ok().filter(|month| (1..=12).contains(month))?,
                patch: numbers.next()?.parse().ok()?,
                correction: suffix.parse().unwrap_or(0),
            })
        };
        parse().ok_or_else(|| NotAVersion(text.to_owned()))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}.{}", self.year, self.month, self.patch)?;
        if self.correction > 0 { write!(f, "-{}", self.correction) } else { Ok(()) }
    }
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orders_by_number_with_corrections_after_their_release() {
        let versions = ["2026.2.9", "2026.2.12", "2026.7.1-beta.4", "2026.7.1-2", "2026.10.1"]
            .map(|v| v.parse::<Version>().unwrap());
        assert!(versions.is_sorted_by(|a, b| a < b));
        assert_eq!(versions[3].to_string(), "2026.7.1-2");
        assert!("1.2.3".parse::<Version>().is_err());
    }
}
