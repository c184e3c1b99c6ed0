//! The part of `state/directory` about the disk that the state folder is on.

use std::path::Path;

use openclaw::files::{self, MIB};

use crate::Finding;

/// Below this much free space, and a twentieth of the disk, one long chat or one upgrade can fill it.
const LOW: u64 = 500 * MIB;

/// Filesystems whose locks SQLite cannot rely on.
const REMOTE: [&str; 15] = [
    "nfs",
    "nfs4",
    "cifs",
    "smb3",
    "smbfs",
    "afpfs",
    "webdav",
    "9p",
    "virtiofs",
    "vboxsf",
    "fuse.sshfs",
    "fuse.rclone",
    "fuse.s3fs",
    "fuse.gcsfuse",
    "fuse.grpcfuse",
];

/// Folders that a sync client rewrites behind a program's back.
const SYNCED: [(&str, &str); 7] = [
    ("Dropbox", "Dropbox"),
    ("OneDrive", "OneDrive"),
    ("Google Drive", "Google Drive"),
    ("Nextcloud", "Nextcloud"),
    ("Mobile Documents", "iCloud Drive"),
    ("iCloudDrive", "iCloud Drive"),
    ("CloudStorage", "a cloud drive"),
];

pub(super) fn findings(state: &Path) -> impl Iterator<Item = Finding> {
    let real = files::resolve(state);
    let relocate =
        "stop the gateway, move the folder to a local disk, and point OPENCLAW_STATE_DIR at it for the service too";
    let synced = sync_client(&real).map(|client| {
        Finding::warning(format!(
            "{client} syncs the state folder: it uploads the credentials, and can damage open databases"
        ))
        .hint(relocate)
    });
    let remote = system::filesystem(&real).filter(|kind| REMOTE.contains(&kind.as_str())).map(|kind| {
        Finding::warning(format!(
            "the state folder is on a shared mount ({kind}), whose weak locking can damage databases"
        ))
        .hint(relocate)
    });
    let full = system::space(&real).and_then(|(free, total)| nearly_full(free, total));
    [full, synced, remote].into_iter().flatten()
}

fn nearly_full(free: u64, total: u64) -> Option<Finding> {
    let finding = match free {
        _ if free >= LOW.min(total / 20) => return None,
        0 => Finding::error("the state folder's disk is full, so nothing can be saved"),
        _ => Finding::warning(format!("the state folder's disk is nearly full ({} MiB left)", free / MIB)),
    };
    Some(finding.hint("free some space; `logs` and `media` in the state folder are often the largest parts"))
}

fn sync_client(path: &Path) -> Option<&'static str> {
    // Business accounts add a suffix, as in "OneDrive - Acme" and "Dropbox (Acme)".
    let is_named =
        |part: &str, name| part.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    let mut parts = path.iter().filter_map(|part| part.to_str());
    parts.find_map(|part| SYNCED.iter().find(|(name, _)| is_named(part, *name)).map(|(_, client)| *client))
}

/// The type of the innermost mount around `path`, from the text of `/proc/self/mounts`.
#[cfg(any(target_os = "linux", test))]
fn mounted_type<'a>(mounts: &'a str, path: &Path) -> Option<&'a str> {
    let mount = |line: &'a str| {
        let mut fields = line.split(' ').skip(1);
        Some((fields.next()?.replace("\\040", " "), fields.next()?))
    };
    let around = mounts.lines().filter_map(mount).filter(|(point, _)| path.starts_with(point));
    around.max_by_key(|(point, _)| point.len()).map(|(_, kind)| kind)
}

mod system {
    use std::path::Path;

    #[cfg(target_os = "linux")]
    pub fn filesystem(path: &Path) -> Option<String> {
        super::mounted_type(&std::fs::read_to_string("/proc/self/mounts").ok()?, path).map(str::to_owned)
    }

    #[cfg(target_os = "macos")]
    pub fn filesystem(path: &Path) -> Option<String> {
        Some(nix::sys::statfs::statfs(path).ok()?.filesystem_type_name().to_owned())
    }

    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    pub fn filesystem(path: &Path) -> Option<String> {
        let path = path.to_str()?;
        (path.starts_with(r"\\?\UNC\") || (path.starts_with(r"\\") && !path.starts_with(r"\\?")))
            .then(|| "smbfs".to_owned())
    }

    /// The bytes that are free for ordinary users, and all bytes. Nothing for a read-only mount, which is always full.
    #[cfg(unix)]
    #[allow(clippy::useless_conversion, reason = "the counts are narrower on some systems")]
    pub fn space(path: &Path) -> Option<(u64, u64)> {
        use nix::sys::statvfs::{FsFlags, statvfs};

        let disk = statvfs(path).ok().filter(|disk| !disk.flags().contains(FsFlags::ST_RDONLY))?;
        let bytes = |blocks| u64::from(blocks).saturating_mul(disk.fragment_size().into());
        Some((bytes(disk.blocks_available()), bytes(disk.blocks())))
    }

    #[cfg(not(unix))]
    pub fn space(_: &Path) -> Option<(u64, u64)> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Severity;

    #[test]
    fn the_innermost_and_latest_mount_counts() {
        let mounts = "/dev/a / ext4 rw 0 0\nauto /mnt/my\\040nas autofs rw 0 0\nnas:/x /mnt/my\\040nas nfs4 rw 0 0\n";
        assert_eq!(mounted_type(mounts, Path::new("/mnt/my nas/.openclaw")), Some("nfs4"));
        assert_eq!(mounted_type(mounts, Path::new("/mnt/my nasty")), Some("ext4"));
    }

    #[test]
    fn a_disk_is_low_only_by_both_measures() {
        let severity = |free, total| nearly_full(free * MIB, total * MIB).map(|finding| finding.severity);
        assert_eq!(severity(0, 1000), Some(Severity::Error));
        assert_eq!(severity(40, 1000), Some(Severity::Warning));
        assert_eq!(severity(200, 256), None);
        assert_eq!(severity(9000, 1_000_000), None);
    }
}
