//! Large workspaces and histories pass through in little memory. `EXPORT_TEST_MIB=1024` makes each of the two that large.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::{BufWriter, Write};

use super::fleet::*;
use crate::support::{BINARY, Home, Ran};

/// With less memory than the input is large, or at most 96 MiB. `ulimit -d` counts the heap and every private mapping.
fn run_confined(home: &Home, mebibytes: usize, args: &str) -> Ran {
    let script = format!("ulimit -d {} && exec \"$0\" {args}", mebibytes.min(96) * 1024);
    Ran::from(home.program("/bin/sh").env("RAYON_NUM_THREADS", "2").args(["-c", &script, BINARY]))
}

fn mebibytes() -> usize {
    std::env::var("EXPORT_TEST_MIB").map_or(32, |size| size.parse().unwrap())
}

fn fill(home: &Home, file: &str, piece: &str) -> u64 {
    let mut writer = BufWriter::new(File::create(home.path(file)).unwrap());
    let pieces = (mebibytes() << 20) / piece.len();
    (0..pieces).for_each(|_| writer.write_all(piece.as_bytes()).unwrap());
    (pieces * piece.len()) as u64
}

#[test]
fn a_workspace_and_a_history_larger_than_memory_reach_hermes() {
    let home = fleet();
    let size = fill(&home, &format!("{WORKSPACE}/data.csv"), &"12,apples\n".repeat(100));
    // One speaker throughout, so that merging has no natural end.
    fill(&home, MAIN_TRANSCRIPT, &message("assistant", &"All is well. ".repeat(4000)));
    run_confined(&home, mebibytes(), "export hermes --yes --agent main").exits(0);
    assert_eq!(home.path(".hermes/workspace/data.csv").metadata().unwrap().len(), size);
    let stored = query(&home, ".hermes/state.db", "SELECT CAST(sum(length(content)) AS TEXT) FROM messages");
    assert!(stored[0].parse::<u64>().unwrap() > size * 99 / 100);
}

#[test]
#[ignore = "slow in a debug build; run it with --release"]
fn a_file_larger_than_memory_is_searched_and_packed() {
    let home = fleet();
    fill(&home, &format!("{WORKSPACE}/data.csv"), &format!("{}made-up-secret-box\n", "12,apples\n".repeat(1000)));
    run_confined(&home, mebibytes(), "export starchild --file data.csv").exits(0).says("blanked out");
}
