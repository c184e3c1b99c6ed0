//! What gateways and system tools say. Input: a log or a tool's output; or the gateway's greeting, `health` and `channels.status`.
//! Words: `openclaw/src/gateway openclaw/src/service`
#![no_main]

use clawdoctor_fuzz::{parts, text};
use openclaw::gateway::log::last_error_in;
use openclaw::gateway::{Health, Rejection, sockets};
use openclaw::service::{launchd, schtasks, systemd};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    reads_answers(parts(input).map(|part| serde_json::from_slice(part).unwrap_or_default()));
    let said = &text(input);
    reads_log(said);
    let with_lf = read_as_output(said);
    if !said.contains('\r') {
        assert_eq!(read_as_output(&said.replace('\n', "\r\n")), with_lf);
    }
});

fn reads_answers([hello, health, channels]: [Value; 3]) {
    _ = Rejection::of(&hello["error"]);
    let Health { accounts, channels, .. } = Health::of(&hello["payload"], &health, &channels);
    if let Some(loaded) = channels {
        assert!(accounts.unwrap().iter().all(|account| loaded.contains(&account.channel)));
    }
}

fn reads_log(log: &str) {
    if let Some(error) = last_error_in(log) {
        assert!(error.line.len() < 400 && !error.line.contains('\n'), "{error:?}");
    }
    assert_eq!(last_error_in(&format!("{log}\n[gateway] listening on ws://127.0.0.1:1\n")), None);
    assert_eq!(last_error_in(&format!("{log}\nConfig invalid\n")).unwrap().line, "Config invalid");
}

/// What each reader of lines makes of the text.
fn read_as_output(said: &str) -> String {
    let statuses = (systemd::parse_status(said), launchd::parse_status(said), schtasks::parse_status(said));
    let in_proc: Vec<_> = said.lines().filter_map(sockets::proc_row).collect();
    let listeners = (in_proc, sockets::from_netstat(said), sockets::from_lsof(said));
    format!("{:?}", (statuses, listeners, last_error_in(said)))
}
