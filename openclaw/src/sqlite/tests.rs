#![allow(clippy::disallowed_methods)]

use std::collections::BTreeMap;
use std::fs;

use rusqlite::Connection;
use tempfile::TempDir;

use super::*;

/// A writer whose only row is still in the WAL.
fn writer(path: &Path) -> Connection {
    let connection = Connection::open(path).unwrap();
    connection.execute_batch("PRAGMA journal_mode = wal; CREATE TABLE t (n); INSERT INTO t VALUES (7)").unwrap();
    connection
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    files::list(folder).unwrap().into_iter().map(|file| (file.clone(), fs::read(file).unwrap())).collect()
}

fn row(path: &Path) -> Result<Option<i32>, StoreError> {
    Database::read(path, |database| Ok(database.query_row("SELECT n FROM t", [], |row| row.get(0))?))
}

#[test]
fn reading_sees_the_wal_and_leaves_every_file_as_it_was() {
    for sidecars in [&[Sidecar::Wal, Sidecar::Shm][..], &[Sidecar::Wal]] {
        let (live, crashed) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let (original, copy) = (live.path().join("a.sqlite"), crashed.path().join("100% odd #name.sqlite"));
        let _writer = writer(&original);
        fs::copy(&original, &copy).unwrap();
        for sidecar in sidecars {
            fs::copy(sidecar.of(&original), sidecar.of(&copy)).unwrap();
        }
        let before = contents(crashed.path());
        assert_eq!(row(&copy).unwrap(), Some(7));
        assert_eq!(contents(crashed.path()), before);
    }
}

#[test]
fn a_closed_database_gets_no_sidecars() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("a.sqlite");
    drop(writer(&path));
    assert_eq!(row(&path).unwrap(), Some(7));
    assert_eq!(family(&path), [path]);
}

#[test]
fn a_snapshot_holds_what_was_committed() {
    let folder = TempDir::new().unwrap();
    let (path, copy) = (folder.path().join("a.sqlite"), folder.path().join("copy"));
    let writer = writer(&path);
    writer.execute_batch("BEGIN; UPDATE t SET n = 8").unwrap();
    snapshot(&path, &copy).unwrap();
    assert_eq!(row(&copy).unwrap(), Some(7));
    assert_eq!(family(&copy), [copy]);
}

#[test]
fn garbage_is_an_error_and_absence_is_not() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("a.sqlite");
    assert_eq!(row(&path).unwrap(), None);
    fs::write(&path, "garbage ".repeat(100)).unwrap();
    assert!(matches!(*row(&path).unwrap_err().cause, Cause::NotADatabase));
}
