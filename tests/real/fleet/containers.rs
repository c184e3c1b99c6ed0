//! No container engine is needed: the entrypoint is run as the script that it is.

use std::process::Command;

use super::recipe;
use crate::peer::Peer;
use crate::support::{BINARY, CONFIG, Home, Ran};

const BEYOND_MENDING: &str = "{ gateway: [ }";

/// A home whose `openclaw` says what it was asked, and whether the config had been repaired by then.
fn volume(home: Home) -> Home {
    home.link("bin/clawdoctor", BINARY);
    home.link("bin/timeout", "/usr/bin/timeout");
    let script = r#"grep -q 'routing: {' ~/.openclaw/openclaw.json && echo old config; printf '[%s]' "$@"; exit 7"#;
    home.stand_in("openclaw", script);
    home
}

fn entrypoint(home: &Home, command: &[&str]) -> Command {
    let mut entrypoint = home.program(recipe("docker/entrypoint.sh"));
    entrypoint.args(command);
    entrypoint
}

#[test]
fn a_start_is_repaired_first_and_keeps_its_arguments_and_exit_code() {
    for (command, arguments) in [
        (&["openclaw", "gateway"][..], "[gateway]"),
        (&["openclaw", "gateway", "run", "two words", "*"], "[gateway][run][two words][*]"),
        (&["openclaw", "gateway", "--bind", "lan"], "[gateway][--bind][lan]"),
    ] {
        let home = volume(Home::from_fixture("old-home"));
        Ran::from(&mut entrypoint(&home, command)).exits(7).says(arguments).never_says("old config");
    }
}

#[test]
fn other_commands_find_the_volume_untouched() {
    let home = volume(Home::from_fixture("old-home"));
    let before = home.tree();
    Ran::from(&mut entrypoint(&home, &["openclaw", "gateway", "status"])).exits(7).says("old config");
    Ran::from(&mut entrypoint(&home, &["clawdoctor", "explain", "gateway"])).exits(0);
    assert_eq!(home.tree(), before);
}

#[test]
fn without_a_command_it_only_repairs() {
    let home = volume(Home::from_fixture("old-home"));
    Ran::from(&mut entrypoint(&home, &[])).exits(0).never_says("letting the gateway try");
    assert!(home.config().get("routing").is_none());
}

#[test]
fn a_remaining_error_stops_the_start_only_on_request() {
    let home = volume(Home::with_config(BEYOND_MENDING));
    let mut start = entrypoint(&home, &["openclaw", "gateway"]);
    Ran::from(&mut start).exits(7).says("letting the gateway try");
    Ran::from(start.env("CLAWDOCTOR_STRICT", "1")).exits(1).never_says("[gateway]");
    assert_eq!(home.read(CONFIG), BEYOND_MENDING);
}

#[test]
#[ignore = "needs the real programs"]
fn the_real_gateway_starts_behind_the_entrypoint_on_a_volume_that_it_refuses() {
    let (openclaw, home) = (Peer::openclaw("2026.9.6"), Home::from_fixture("old-home"));
    openclaw.install_in(&home);
    home.link("bin/clawdoctor", BINARY);
    openclaw.run(&home, "config validate").exits(1);

    let script = r#"
        "$0" openclaw gateway run & gateway=$!
        for second in $(seq 240); do
            node -e 'fetch("http://127.0.0.1:18789/healthz").then(r => r.text()).then(console.log)' 2>/dev/null && break
            kill -0 $gateway || exit 1
            sleep 1
        done
        kill $gateway && wait $gateway"#;
    let mut start = openclaw.jail(&home, "sh");
    start.args(["-c", script]).arg(recipe("docker/entrypoint.sh")).env("CLAWDOCTOR_STRICT", "1");
    Ran::from(&mut start).says(r#""ok":true"#).exits(0);
}

#[test]
#[ignore = "needs the real programs"]
fn the_manifest_fits_the_schema_of_kubernetes() {
    let (validator, home) = (Peer::named("kubernetes-validate"), Home::new());
    let mut validate = validator.jail(&home, validator.launcher());
    Ran::from(validate.arg("--strict").arg(recipe("kubernetes/openclaw.yaml"))).exits(0).says("passed");
}
