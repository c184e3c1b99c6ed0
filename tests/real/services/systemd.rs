//! A real `systemd --user`, in namespaces of its own.

use serde_json::json;

use super::{PRELUDE, home};
use crate::peer::{Peer, RELEASES};
use crate::support::{Home, Ran, is_root};

fn in_session(peer: &Peer, home: &Home, script: &str) -> Ran {
    assert!(is_root(), "a private systemd needs root");
    let session = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/real/services/session.sh");
    let script = format!("{PRELUDE}\nunit=openclaw-gateway.service\n{script}");
    Ran::from(peer.jail(home, "sh").args([session, "sh", "-c", &script])).exits(0)
}

/// 2026.9.6 installs a service only in an account's real home, so its unit is among the fixtures alone.
#[test]
#[ignore = "needs the real programs"]
fn the_units_that_the_releases_install_pass_the_audit() {
    for release in &RELEASES[..2] {
        let (peer, home) = (Peer::openclaw(release), home(json!({}), json!({})));
        peer.install_in(&home);
        let script = "openclaw gateway install; clawdoctor --lint --json --only service/supervisor,service/node,service/extra >report";
        in_session(&peer, &home, script);
        let report = home.read_json("report");
        assert_eq!((&report["checksRun"], &report["findings"]), (&json!(3), &json!([])), "{release}");
    }
}

#[test]
#[ignore = "needs the real programs"]
fn systemd_verifies_our_unit_and_passes_odd_paths_on_unchanged() {
    let peer = Peer::openclaw(RELEASES[2]);
    for odd in ["a b", "100%h é", r#"it's "$HOME" ${HOME} $$ \ ;"#] {
        // Without a mode, the gateway is installed and not started, so that it can be started by hand.
        let home = home(json!({ "mode": null }), json!({}));
        let node = home.write(
            format!("{odd}/node"),
            "#!/bin/sh\n[ \"$1\" != --version ] || exec echo v24.16.0\nprintf '%s\\n' \"$1\" \"${PATH%%:*}\" >~/got\n",
        );
        home.chmod(node, 0o755);
        home.write(format!("{odd}/package.json"), json!({ "name": "openclaw", "version": RELEASES[2] }).to_string());
        home.write(format!("{odd}/dist/index.js"), "");
        home.chmod(home.write(format!("{odd}/openclaw"), ""), 0o755);
        home.link("odd", home.path(odd));
        std::fs::copy(crate::support::BINARY, home.path(odd).join("doctor")).unwrap();
        let script = r#"
            odd=$(readlink odd); PATH=$odd:$PATH
            clawdoctor gateway install >&2; "$odd/doctor" gateway guard >&2
            systemd-analyze --user verify .config/systemd/user/$unit 2>&1
            clawdoctor --lint --only service/supervisor,service/node >&2
            systemctl --user start $unit; for _ in $(seq 50); do [ -s got ] || sleep 0.1; done
            systemctl --user show $unit -p ExecStartPre >guard"#;
        assert_eq!(in_session(&peer, &home, script).stdout, "");
        assert_eq!(home.read("got"), format!("{0}/dist/index.js\n{0}\n", home.path(odd).display()));
        assert!(
            home.read("guard").contains("code=exited") && !home.read("guard").contains("status=127"),
            "{}",
            home.read("guard")
        );
    }
}

#[test]
#[ignore = "needs the real programs"]
fn a_real_gateway_is_installed_guarded_brought_back_and_removed() {
    let (peer, home) = (Peer::openclaw(RELEASES[1]), home(json!({}), json!({})));
    peer.install_in(&home);
    let script = r#"
        clawdoctor gateway install; first=$(ls .openclaw/clawdoctor/runs)
        await 'is healthy' --only service,gateway; if grep -E '^(warning|error)' said; then exit 1; fi

        # A key that this release refuses to start with, as after an upgrade.
        clawdoctor gateway guard
        sed -i '1a "routing": { "queue": { "mode": "collect" } },' .openclaw/openclaw.json
        systemctl --user restart $unit
        await 'is healthy' --only gateway; if grep routing .openclaw/openclaw.json; then exit 1; fi
        clawdoctor gateway guard --remove

        sed -i 's|/dist/index.js|/dist/gone.js|' .config/systemd/user/$unit
        systemctl --user daemon-reload; systemctl --user restart $unit
        await 'restart loop\|not running' --only service/runtime
        clawdoctor --repair --only service,gateway | tee said; grep -q 'is healthy' said

        clawdoctor undo --force $first
        await 'is not running' --only gateway; [ ! -e .config/systemd/user/$unit ]"#;
    in_session(&peer, &home, script);
}
