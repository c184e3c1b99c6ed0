//! Whether another process has a database open.

use std::fmt;
use std::path::Path;

/// A process that has a database open, and so may write to it at any moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Holder {
    /// Unknown on Windows, and for a process in another container.
    pub pid: Option<u32>,
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pid {
            Some(pid) => write!(f, "process {pid}"),
            None => f.write_str("another process"),
        }
    }
}

/// The process that has `database` open, if any. Takes no lock itself.
///
/// In WAL mode a connection keeps a lock on the database and on its `-shm` for as long as it lives.
pub fn holder(database: &Path) -> Option<Holder> {
    super::family(database).iter().filter(|file| file.is_file()).find_map(|file| lock_holder(file))
}

#[cfg(unix)]
fn lock_holder(path: &Path) -> Option<Holder> {
    use nix::fcntl::{FcntlArg, fcntl};
    use nix::libc;

    let file = crate::files::open(path).ok()?;
    let mut lock =
        libc::flock { l_type: libc::F_WRLCK as _, l_whence: libc::SEEK_SET as _, l_start: 0, l_len: 0, l_pid: 0 };
    fcntl(&file, FcntlArg::F_GETLK(&mut lock)).ok()?;
    let pid = u32::try_from(lock.l_pid).ok().filter(|&pid| pid > 0);
    (lock.l_type != libc::F_UNLCK as libc::c_short).then_some(Holder { pid })
}

/// Windows refuses to open a file unshared while anyone else has it open.
#[cfg(windows)]
fn lock_holder(path: &Path) -> Option<Holder> {
    use std::os::windows::fs::OpenOptionsExt;

    const SHARING_VIOLATION: i32 = 32;
    let refusal = std::fs::File::options().read(true).share_mode(0).open(path).err()?;
    (refusal.raw_os_error() == Some(SHARING_VIOLATION)).then_some(Holder { pid: None })
}
