//! systemd. Input: a value to write, the unit, a drop-in, and the environment file `~/env`.
//! Words: `openclaw/src/service`
#![no_main]

use clawdoctor_fuzz::{Home, parts, service, text};
use openclaw::service::systemd::{Systemd, time_span};

const UNIT: &str = ".config/systemd/user/openclaw-gateway.service";
const DROP_IN: &str = ".config/systemd/user/openclaw-gateway.service.d/own.conf";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [value, unit, drop_in, environment] = parts(input);
    let value = &text(value);
    _ = time_span(value);
    service::fresh_reads_back(&Systemd, value, |gateway| service_templates::systemd::unit(gateway, &[]));
    // No other environment file is read, and this one only once.
    if !text(input).replacen("EnvironmentFile=-%h/env\n", "\n", 1).contains("EnvironmentFile") {
        let home = Home::with([(UNIT, unit), (DROP_IN, drop_in), ("env", environment)]);
        service::edits_read_back(&home, &Systemd, value);
    }
});
