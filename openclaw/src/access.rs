//! Owners and permission bits. Windows has neither, so there everything counts as private and ours.

use std::fs::Metadata;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    pub uid: u32,
    pub gid: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    pub mode: u32,
    pub owner: Owner,
}

pub const PRIVATE_FILE: u32 = 0o600;
pub const PRIVATE_DIR: u32 = 0o700;

impl Access {
    /// The access of what `path` leads to, if it exists.
    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }

    /// Whether anyone but the owner has any right.
    pub fn is_shared(self) -> bool {
        self.mode & 0o077 != 0
    }
}

impl Owner {
    /// The owner of `path` or, where it does not exist yet, of the nearest folder above it.
    pub fn nearest(path: &Path) -> Option<Self> {
        path.ancestors().find_map(Access::at).map(|access| access.owner)
    }

    /// The user name, or the number where the account is unknown.
    pub fn name(self) -> String {
        self.account().unwrap_or_else(|| self.uid.to_string())
    }
}

#[cfg(unix)]
mod platform {
    use std::os::unix::fs::MetadataExt;
    use std::sync::LazyLock;

    use nix::unistd::{self, AccessFlags, User};

    use super::{Access, Metadata, Owner, Path};

    impl Access {
        pub fn of(metadata: &Metadata) -> Self {
            Self { mode: metadata.mode() & 0o7777, owner: Owner { uid: metadata.uid(), gid: metadata.gid() } }
        }
    }

    impl Owner {
        /// Who this process runs as.
        pub fn current() -> Self {
            static CURRENT: LazyLock<Owner> =
                LazyLock::new(|| Owner { uid: unistd::geteuid().as_raw(), gid: unistd::getegid().as_raw() });
            *CURRENT
        }

        pub fn is_root(self) -> bool {
            self.uid == 0
        }

        pub(super) fn account(self) -> Option<String> {
            Some(User::from_uid(self.uid.into()).ok()??.name)
        }
    }

    /// Asks the system whether we could write to `path`, without trying.
    pub fn writable(path: &Path) -> std::io::Result<()> {
        Ok(unistd::access(path, AccessFlags::W_OK)?)
    }
}

#[cfg(not(unix))]
mod platform {
    use super::{Access, Metadata, Owner, PRIVATE_DIR, PRIVATE_FILE, Path};

    impl Access {
        pub fn of(metadata: &Metadata) -> Self {
            Self { mode: if metadata.is_dir() { PRIVATE_DIR } else { PRIVATE_FILE }, owner: Owner::current() }
        }
    }

    impl Owner {
        pub fn current() -> Self {
            Self { uid: 0, gid: 0 }
        }

        pub fn is_root(self) -> bool {
            false
        }

        pub(super) fn account(self) -> Option<String> {
            std::env::var("USERNAME").ok()
        }
    }

    pub fn writable(path: &Path) -> std::io::Result<()> {
        path.metadata().map(drop)
    }
}

pub use platform::writable;
