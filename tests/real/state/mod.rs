//! Homes that the real releases wrote, and what those releases make of our repairs.

mod fresh;
mod upgrade;
mod used;

use serde_json::Value;

use crate::peer::Peer;
use crate::support::{BINARY, CONFIG, Home, Ran};

/// The made-up accounts are never tried, and nothing is downloaded.
const OFFLINE: [(&str, &str); 3] =
    [("OPENCLAW_SKIP_CHANNELS", "1"), ("OPENCLAW_NO_AUTO_UPDATE", "1"), ("npm_config_offline", "true")];

/// Our binary, in the release's network, where nothing else listens.
fn clawdoctor(peer: &Peer, home: &Home, args: &str) -> Ran {
    Ran::from(peer.jail(home, BINARY).args(args.split_whitespace()))
}

/// Runs `script` while the release's gateway is up. `$oc` is its command line, and `$cd` is ours.
fn with_gateway(peer: &Peer, home: &Home, script: &str) -> Ran {
    let port = &home.read_json(CONFIG)["gateway"]["port"];
    let whole = format!(
        r#""$oc" gateway run >gateway.log 2>&1 & gateway=$!
        trap 'kill $gateway; wait' EXIT
        tries=0
        until node -e 'fetch("http://127.0.0.1:{port}/readyz").then(r => process.exit(+!r.ok), () => process.exit(1))'; do
            kill -0 $gateway && [ $((tries += 1)) -lt 120 ] || {{ cat gateway.log; exit 1; }}
            sleep 1
        done
        set -e
        {script}"#
    );
    Ran::from(peer.jail(home, "sh").args(["-c", &whole]).envs(OFFLINE).env("oc", peer.launcher()).env("cd", BINARY))
        .exits(0)
}

fn edit_config(home: &Home, edit: impl FnOnce(&mut Value)) {
    let mut config = home.read_json(CONFIG);
    edit(&mut config);
    home.write(CONFIG, format!("{config:#}\n"));
}

/// Keeps a gateway from looking for updates and embeddings on the internet.
fn stay_offline(config: &mut Value) {
    config["update"]["checkOnStart"] = false.into();
    config["plugins"]["slots"]["memory"] = "none".into();
}
