//! Real gateways and a real systemd judge the service and gateway checks.

mod gateways;
mod systemd;

use serde_json::{Value, json};

use crate::support::{BINARY, CONFIG, Home};

const TOKEN: &str = "right-token-0123456789abcdef";

/// Shell functions for the scripts. `await TEXT ARGS...` runs the doctor, three seconds at a time, until it says TEXT.
const PRELUDE: &str = r#"
set -eu
await() {
  wanted=$1; shift
  end=$(($(date +%s) + 240))
  until timeout 3 clawdoctor --lint --severity-min info "$@" >said 2>&1; grep -q "$wanted" said; do
    [ "$(date +%s)" -lt $end ] || { echo "never said: $wanted"; cat said gateway.out; exit 1; }
    sleep 0.5
  done
}
"#;

/// A home whose gateway looks for nothing outside this machine, with `gateway` on top.
fn home(gateway: Value, channels: Value) -> Home {
    let home = Home::new();
    let mut config = json!({
        "gateway": { "mode": "local", "bind": "loopback", "auth": { "mode": "token", "token": TOKEN } },
        "channels": channels,
        "discovery": { "mdns": { "mode": "off" } },
        "update": { "checkOnStart": false },
        "logging": { "file": home.path("gateway.log") },
    });
    for channel in channels.as_object().unwrap().keys() {
        config["plugins"]["entries"][channel] = json!({ "enabled": true });
    }
    config["gateway"].as_object_mut().unwrap().extend(gateway.as_object().unwrap().clone());
    home.write(CONFIG, format!("{config:#}"));
    home.link("bin/clawdoctor", BINARY);
    home
}
