//! `--backup-output`: the install as it was before an import, in one archive. Undo does not depend on it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use openclaw::files::{self, Optional};
use openclaw::{Install, sqlite};
use walkdir::WalkDir;

use super::change::Body;
use super::tree;
use crate::{Action, Class, Content, Repair, Replaces, TaskError};

/// The archive's path and the repair that writes it. `output` is a new file, or a folder to put one in.
pub fn backup(install: &Install, output: &Path) -> (PathBuf, Repair) {
    let name = format!("{}-openclaw-backup.tar.gz", Timestamp::now().strftime("%Y%m%d-%H%M%S"));
    let names_a_folder = output.to_string_lossy().ends_with(std::path::is_separator);
    let output = install.paths.expand_user(output);
    let path = if names_a_folder || output.is_dir() { output.join(name) } else { output };

    let workspaces = install.agents().iter().map(|agent| &agent.workspace);
    let mut roots: Vec<_> = [&install.paths.state, &install.paths.config]
        .into_iter()
        .chain(workspaces)
        .map(|root| files::resolve(root))
        .collect();
    roots.sort();
    roots.dedup_by(|inner, outer| inner.starts_with(outer));
    roots.retain(|root| root.exists());
    let journal = files::resolve(&install.paths.clawdoctor().join("runs"));
    let content = Content::produced(move |file, staging| pack(file, &roots, &[&journal, staging]));
    let repair = Repair::new(Class::Import, "Back up the install", [Action::write(&path, content, Replaces::Nothing)]);
    (path, repair.irreversible())
}

/// Each file is stored under its absolute path.
fn pack(file: &mut File, roots: &[PathBuf], excluded: &[&Path]) -> Result<(), TaskError> {
    let mut archive = tar::Builder::new(GzEncoder::new(file, Compression::fast()));
    archive.follow_symlinks(false);
    let is_wanted =
        |entry: &walkdir::DirEntry| !excluded.contains(&entry.path()) && !tree::is_database_part(entry.path());
    for entry in roots.iter().flat_map(|root| WalkDir::new(root).into_iter().filter_entry(is_wanted)) {
        let entry = entry?;
        let (path, kind) = (entry.path(), entry.file_type());
        let name: PathBuf = path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        if kind.is_dir() || kind.is_symlink() {
            archive.append_path_with_name(path, name)?;
        } else if kind.is_file() {
            // A gateway that runs meanwhile renames its temporary files away.
            match Body::of(path).optional()? {
                Some(Body::Database(_)) => {
                    let snapshot = tempfile::NamedTempFile::new()?;
                    sqlite::snapshot(path, snapshot.path())?;
                    append(&mut archive, snapshot.as_file(), &name)?;
                }
                Some(_) => append(&mut archive, &files::open(path)?, &name)?,
                None => {}
            }
        }
    }
    archive.into_inner()?.finish()?;
    Ok(())
}

/// Writes just as many bytes as the header says, or a log that grows meanwhile would garble the rest of the archive.
fn append(archive: &mut tar::Builder<impl Write>, file: &File, name: &Path) -> io::Result<()> {
    let (mut header, metadata) = (tar::Header::new_gnu(), file.metadata()?);
    header.set_metadata(&metadata);
    archive.append_data(&mut header, name, file.chain(io::repeat(0)).take(metadata.len()))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_longer_than_it_was_leaves_the_archive_readable() {
        // Its size is given as zero.
        let grown = File::open("/proc/version").unwrap();
        let mut archive = tar::Builder::new(Vec::new());
        ["log", "next"].iter().for_each(|name| append(&mut archive, &grown, Path::new(name)).unwrap());
        let bytes = archive.into_inner().unwrap();
        assert_eq!(tar::Archive::new(&bytes[..]).entries().unwrap().map(Result::unwrap).count(), 2);
    }
}
