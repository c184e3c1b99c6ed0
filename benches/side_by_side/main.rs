//! Times every command beside the real program that does the same job: `cargo bench [-- WORD]`.
//!
//! It prints the table of `docs/performance.md`. A word keeps only the rows whose name holds it.
//! `CLAWDOCTOR=/path/to/binary` times another build, such as the static one.
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]
#![cfg_attr(not(target_os = "linux"), allow(unused))]

#[cfg(target_os = "linux")]
mod homes;
#[cfg(target_os = "linux")]
mod jobs;
#[cfg(target_os = "linux")]
mod measure;
#[cfg(target_os = "linux")]
#[path = "../../tests/real/peer.rs"]
mod peer;
#[cfg(target_os = "linux")]
#[path = "../../tests/support/mod.rs"]
mod support;

fn main() {
    #[cfg(target_os = "linux")]
    jobs::run(&std::env::args().skip(1).find(|arg| !arg.starts_with("--")).unwrap_or_default());
}
