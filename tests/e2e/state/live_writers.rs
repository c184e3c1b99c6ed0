//! Checks and repairs while another process writes.

use std::fs::{self, File};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use rusqlite::Connection;
use serde_json::json;

use super::hand_off::REPAIR;
use super::homes::*;

/// Calls `write` with 0, 1, 2 and so on until `work` has ended, and gives the number of calls.
fn while_writing<T>(mut write: impl FnMut(u32) + Send, work: impl FnOnce() -> T) -> (u32, T) {
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        let writer = scope.spawn(|| (0..).take_while(|_| !is_done.load(Ordering::Relaxed)).map(&mut write).count());
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        is_done.store(true, Ordering::Relaxed);
        (writer.join().unwrap() as u32, result.unwrap())
    })
}

#[test]
fn a_database_that_is_opened_written_and_closed_all_the_time_raises_no_alarm() {
    let home = home(SQLITE_ERA, json!({}));
    home.state_database(json!({})).execute_batch("CREATE TABLE log (n INTEGER PRIMARY KEY, filler)").unwrap();
    let (path, mut connection) = (home.path(STATE_DB), None);
    let write = |number: u32| {
        let open = connection.get_or_insert_with(|| Connection::open(&path).unwrap());
        let checkpoint = if number.is_multiple_of(3) { "PRAGMA wal_checkpoint(PASSIVE)" } else { "" };
        let insert = format!("INSERT INTO log VALUES ({number}, zeroblob(300))");
        open.execute_batch(&format!("PRAGMA synchronous = off; {insert}; {checkpoint}")).unwrap();
        if number.is_multiple_of(5) {
            connection = None;
        }
        thread::sleep(Duration::from_micros(300));
    };
    let look = |_| lines(&home.run("--repair --deep --json --only state/databases,auth").findings(""));
    let (written, mut found) = while_writing(write, || (0..25).flat_map(look).collect::<Vec<_>>());
    found.retain(|finding| !finding.starts_with("info: the database is being written"));
    assert_eq!(found, [""; 0]);
    let count = Connection::open(&path).unwrap().query_row("SELECT count(*) FROM log", [], |row| row.get(0));
    assert_eq!(count, Ok(written));
}

/// It is no gateway, so nothing tells that it runs.
#[test]
fn no_line_is_lost_that_a_process_appends_while_the_sessions_move() {
    for _ in 0..3 {
        let home = home(JSON_ERA, json!({}));
        let old = home.mkdir(".openclaw/sessions");
        let mut appended = Vec::new();
        let mut write = |number: u32| {
            _ = fs::create_dir(&old);
            let transcript = File::options().create(true).append(true).open(old.join(format!("{}.jsonl", number % 2)));
            appended.extend(
                transcript.and_then(|mut file| file.write_all(format!("{number}\n").as_bytes())).map(|()| number),
            );
            let index = json!({ "main": { "sessionId": "0", "updatedAt": number } }).to_string();
            _ = fs::write(home.path("index"), index)
                .and_then(|()| fs::rename(home.path("index"), old.join("sessions.json")));
            thread::sleep(Duration::from_millis(u64::from(number % 40)));
        };
        write(u32::MAX);
        while_writing(write, || home.run(REPAIR).never_says("panicked"));

        home.run(REPAIR).exits(0);
        assert!(!old.exists());
        let files = fs::read_dir(home.path(SESSIONS)).unwrap().map(|entry| entry.unwrap().path());
        let transcripts: String =
            files.filter(|file| file.extension().unwrap() == "jsonl").map(|file| home.read(file)).collect();
        let mut kept: Vec<u32> = transcripts.lines().map(|line| line.parse().unwrap()).collect();
        kept.sort();
        appended.sort();
        assert_eq!(kept, appended);
        let main = &home.read_json(format!("{SESSIONS}/sessions.json"))["agent:main:main"];
        assert_eq!(main["sessionId"], "0");
    }
}
