//! Each release's running gateway, in a network of its own.

use serde_json::json;

use super::{PRELUDE, TOKEN, home};
use crate::peer::{Peer, RELEASES};
use crate::support::{Home, Ran};

/// Runs `script` beside a starting gateway. Their processes are their own too, and end with it.
fn beside_gateway(release: &str, home: &Home, script: &str) -> Ran {
    let peer = Peer::openclaw(release);
    peer.install_in(home);
    let script = format!("{PRELUDE}\nopenclaw gateway >gateway.out 2>&1 &\n{script}");
    let own_processes = ["--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", &script];
    Ran::from(peer.jail(home, "unshare").args(own_processes)).exits(0)
}

fn paired_devices(home: &Home) -> usize {
    let in_files = ["paired.json", "pending.json"]
        .iter()
        .filter(|name| home.path(".openclaw/devices").join(name).exists())
        .count();
    let in_rows = || {
        let database = rusqlite::Connection::open(home.path(".openclaw/state/openclaw.sqlite")).ok()?;
        let count =
            "SELECT (SELECT count(*) FROM device_pairing_paired) + (SELECT count(*) FROM device_pairing_pending)";
        Some(database.query_row(count, [], |row| row.get::<_, u32>(0)).unwrap() as usize)
    };
    in_files + in_rows().unwrap_or(0)
}

#[test]
#[ignore = "needs the real programs"]
fn healthy_misconfigured_wrong_token_frozen_and_stopped_are_each_diagnosed() {
    for release in RELEASES {
        let home = home(json!({}), json!({ "telegram": { "enabled": true, "tokenFile": "/no/such/token" } }));
        home.write(
            "wrong.json",
            json!({ "gateway": { "mode": "local", "auth": { "token": "wrong-token-0123456789" } } }).to_string(),
        );
        let script = r#"
            await 'is healthy' --only gateway/health
            await 'the channel telegram is \(not running\|switched on but\)' --only gateway; cat said
            (export OPENCLAW_CONFIG_PATH=$HOME/wrong.json; await 'rejects the configured token' --only gateway)
            pid=$(ss -Hltnp 'sport = 18789' | sed -n '1s/.*pid=\([0-9]*\).*/\1/p')
            kill -STOP $pid; await "hung: its process $pid is frozen" --only gateway
            kill -CONT $pid; await 'is healthy' --only gateway
            kill -KILL $pid; await 'is not running' --only gateway"#;
        beside_gateway(release, &home, script).never_says("gateway/port").never_says(TOKEN);
        assert_eq!(paired_devices(&home), 0, "{release}");
    }
}

#[test]
#[ignore = "needs the real programs"]
fn a_password_over_tls_works_locally_and_as_a_remote_client() {
    for release in [RELEASES[0], RELEASES[2]] {
        let gateway = json!({
            "bind": "lan", "auth": { "mode": "password", "password": TOKEN }, "tls": { "enabled": true, "autoGenerate": true },
        });
        let home = home(gateway, json!({}));
        // The second address is this private network's own. To the gateway it is not loopback.
        let script = format!(
            r#"
            ip addr add 10.99.0.1/32 dev lo
            await 'wss://127.0.0.1:18789 is healthy' --only gateway
            pin=$(openssl x509 -noout -fingerprint -sha256 -in .openclaw/gateway/tls/gateway-cert.pem | cut -d= -f2)
            remote() {{ echo "{{ gateway: {{ mode: 'remote', remote: {{ url: 'wss://10.99.0.1:18789', $1 }} }} }}" >remote.json; }}
            export OPENCLAW_CONFIG_PATH=$HOME/remote.json
            remote "password: '{TOKEN}', tlsFingerprint: '$pin'"; await 'is healthy' --only gateway
            remote "password: '{TOKEN}'"; await 'no credentials were sent' --only gateway
            remote "password: 'wrong-password', tlsFingerprint: '$pin'"; await 'rejects the configured' --only gateway"#
        );
        beside_gateway(release, &home, &script);
        assert_eq!(paired_devices(&home), 0, "{release}");
    }
}
