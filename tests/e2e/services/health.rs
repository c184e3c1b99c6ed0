//! Asking the gateway, and who holds its port.

use std::net::TcpListener;
use std::sync::Arc;

use serde_json::json;

use super::machine::{Machine, UNIT, stock_unit};
use super::mock::{Manner, Mock, TOKEN, free_port};
use crate::support::Ran;

const HEALTHY: &str = "info: the gateway at ws://127.0.0.1:PORT is healthy";

fn machine() -> Machine {
    Machine::bare("2026.6.35")
}

fn remote(machine: &Machine, remote: serde_json::Value) {
    machine.configure(json!({ "gateway": { "mode": "remote", "remote": remote } }));
}

#[test]
fn a_healthy_gateway_is_only_asked_and_no_device_is_offered() {
    let machine = machine();
    let (gateway, before) = (Mock::default().listen(machine.port), machine.tree());
    machine.finds("gateway", &[HEALTHY]);
    let requests = gateway.requests.lock().unwrap();
    assert_eq!(
        requests.iter().map(|request| &request["method"]).collect::<Vec<_>>(),
        ["connect", "health", "channels.status"]
    );
    assert_eq!(
        (&requests[0]["params"]["scopes"], requests[0]["params"].get("device")),
        (&json!(["operator.read"]), None)
    );
    assert_eq!(machine.tree(), before);
}

#[test]
fn down_starting_and_wrong_token_are_told_apart() {
    let machine = machine();
    machine.finds("gateway", &["info: the gateway is not running: nothing listens at ws://127.0.0.1:PORT"]);
    let _starting = Mock::that_is(Manner::Starting).listen(machine.port);
    machine.finds("gateway", &["warning: the gateway is still starting"]);

    let machine = self::machine();
    let _gateway = Mock::default().listen(machine.port);
    machine.configure(json!({ "gateway": { "auth": { "token": "wrong-token-0123456789" } } }));
    machine.finds("gateway", &["error: the gateway at ws://127.0.0.1:PORT is up, but rejects the configured token"]);
}

#[test]
fn with_no_service_and_nothing_listening_no_program_is_run() {
    let machine = machine();
    for program in ["systemctl", "loginctl", "journalctl", "docker", "git", "lsof"] {
        machine.stand_in(program, r#"echo "$0" >>"$HOME/sim/calls""#);
    }
    machine.run("--lint --only service,gateway,sandbox,install").exits(0);
    assert!(machine.calls().is_empty());
}

#[test]
fn a_trickle_of_bytes_does_not_put_off_the_deadline() {
    let machine = machine();
    let _trickle = Mock::that_is(Manner::Trickle).listen(machine.port);
    remote(&machine, json!({ "url": format!("ws://127.0.0.1:{}", machine.port) }));
    machine.finds("gateway", &["error: the gateway at ws://127.0.0.1:PORT is hung"]);
}

#[test]
fn credentials_come_from_wherever_the_gateway_takes_them() {
    let machine = machine();
    let _gateway = Mock::default().listen(machine.port);
    for (auth, dotenv) in [
        (json!({ "mode": "password", "password": TOKEN, "token": "unused-token" }), String::new()),
        (json!({ "token": TOKEN }), "OPENCLAW_GATEWAY_TOKEN=overridden".to_owned()),
        (json!({ "mode": "token" }), format!("OPENCLAW_GATEWAY_TOKEN={TOKEN}")),
        (json!({ "token": "${MINE}" }), format!("MINE={TOKEN}")),
        (json!({ "token": { "source": "env", "provider": "default", "id": "MINE" } }), format!("MINE={TOKEN}")),
    ] {
        machine.configure(json!({ "gateway": { "auth": auth } }));
        machine.write(".openclaw/.env", dotenv);
        machine.finds("gateway", &[HEALTHY]);
    }
    machine.configure(
        json!({ "gateway": { "auth": { "token": { "source": "exec", "provider": "vault", "id": "MINE" } } } }),
    );
    machine.finds("gateway", &["info: the gateway at ws://127.0.0.1:PORT is up, but there is no token"]);
    Ran::from(machine.command("--only gateway").env("OPENCLAW_GATEWAY_TOKEN", TOKEN)).says("is healthy");
}

#[test]
fn a_service_is_not_asked_with_a_token_that_only_this_shell_has() {
    let machine = Machine::systemd("2026.6.35");
    machine.define(UNIT, &stock_unit());
    machine.configure(json!({ "gateway": { "auth": { "mode": "token" } } }));
    machine.write(".openclaw/.env", format!("OPENCLAW_GATEWAY_TOKEN={TOKEN}"));
    machine.start();
    let _gateway = machine.gateway();
    Ran::from(machine.command("--only gateway").env("OPENCLAW_GATEWAY_TOKEN", "stale")).exits(0).says("is healthy");
}

#[test]
fn old_files_stay_while_the_gateway_runs() {
    let machine = Machine::bare("2026.2.12");
    for file in ["sessions/a.jsonl", "agent/models.json", "credentials/creds.json"] {
        machine.write(format!(".openclaw/{file}"), "{}");
    }
    let (_gateway, before) = (Mock::default().listen(machine.port), machine.tree());
    machine.run("--repair --force --only state/legacy-layout").says("the gateway is running; stop it");
    assert_eq!(machine.tree(), before);
}

#[test]
fn channels_with_a_problem_are_named_even_from_another_machine() {
    let accounts = json!({
        "telegram": [{ "accountId": "default", "enabled": true, "configured": true, "running": false, "lastError": "401: Unauthorized" }],
        "whatsapp": [{ "accountId": "default", "enabled": true, "linked": false, "lastError": "not linked" }],
        "discord": [{ "accountId": "default", "enabled": true, "configured": true, "running": true, "connected": true }],
        "slack": [{ "accountId": "default", "enabled": false, "configured": false }],
        "signal": [{ "accountId": "default", "enabled": true, "configured": false }],
    });
    for unscoped in [false, true] {
        let machine = machine();
        let _gateway = Mock { accounts: accounts.clone(), unscoped, ..Mock::default() }.listen(machine.port);
        machine.configure(
            json!({ "channels": { "telegram": {}, "whatsapp": {}, "discord": {}, "slack": { "enabled": false } } }),
        );
        let expected = [
            "warning: the channel telegram is not running: 401: Unauthorized",
            "warning: the channel whatsapp is not logged in",
        ];
        machine.finds("gateway/channels", &expected);
    }
}

#[test]
fn a_channel_that_the_gateway_never_loaded_is_named() {
    let machine = machine();
    let _gateway = Mock::default().listen(machine.port);
    let channels = json!({ "telegram": { "botToken": "1:x" }, "imessage": { "dmPolicy": "pairing" }, "defaults": {} });
    machine.configure(json!({ "channels": channels }));
    machine
        .finds("gateway/channels", &["warning: the channel telegram is configured, but the gateway has not loaded it"]);
}

#[test]
fn a_redirect_is_not_followed() {
    let (machine, elsewhere) = (machine(), free_port());
    let other = Mock::default().listen(elsewhere);
    let redirect = format!("HTTP/1.1 302 Found\r\nLocation: ws://127.0.0.1:{elsewhere}/\r\n\r\n");
    let _redirect = Mock::that_is(Manner::Raw(redirect)).listen(machine.port);
    machine.finds("gateway/health", &["error: what listens at ws://127.0.0.1:PORT is not an OpenClaw gateway"]);
    assert!(other.requests.lock().unwrap().is_empty());
}

#[test]
fn a_remote_gateway_gets_its_own_token_and_never_the_local_one() {
    let machine = machine();
    let gateway = Mock::default().listen(machine.port);
    let url = format!("ws://localhost:{}/path", machine.port);
    remote(&machine, json!({ "url": url }));
    machine.finds("gateway", &["info: the gateway at ws://localhost:PORT is up, but there is no token"]);
    assert_eq!(gateway.requests.lock().unwrap()[0]["params"]["auth"], json!({}));
    remote(&machine, json!({ "url": url, "token": TOKEN }));
    machine.finds("gateway", &["info: the gateway at ws://localhost:PORT is healthy"]);
    remote(&machine, json!({ "url": format!("ws://127.0.0.1:{}", free_port()) }));
    machine.finds("gateway", &["error: the remote gateway at ws://127.0.0.1:"]);
    remote(&machine, json!({}));
    machine.finds("gateway", &["error: gateway.mode is \"remote\", but gateway.remote.url is not set"]);
}

#[test]
fn over_tls_the_token_goes_only_to_a_certificate_that_is_trusted() {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivateKeyDer::try_from(made.signing_key.serialize_der()).unwrap();
    #[expect(deprecated, reason = "it is the provider that the product is built with")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key)
        .unwrap();
    let machine = machine();
    let gateway = Mock { tls: Some(Arc::new(tls)), ..Mock::default() }.listen(machine.port);
    let url = format!("wss://localhost:{}", machine.port);

    for pin in [json!(null), json!("sha256:".to_owned() + &"ab".repeat(32))] {
        remote(&machine, json!({ "url": url, "token": TOKEN, "tlsFingerprint": pin }));
        machine.finds("gateway", &["error: TLS to wss://localhost:PORT failed, and no credentials were sent"]);
    }
    assert!(gateway.requests.lock().unwrap().is_empty());

    let der = machine.write("certificate.der", made.cert.der());
    let sum =
        Ran::from(std::process::Command::new("sh").args(["-c", r#"sha256sum "$0" || shasum -a 256 "$0""#]).arg(der))
            .stdout;
    remote(
        &machine,
        json!({ "url": url, "token": TOKEN, "tlsFingerprint": format!("SHA256:{}", sum[..64].to_uppercase()) }),
    );
    machine.finds("gateway", &["info: the gateway at wss://localhost:PORT is healthy"]);

    let pem = machine.write(".openclaw/gateway/tls/gateway-cert.pem", made.cert.pem());
    remote(&machine, json!({ "url": url, "token": TOKEN }));
    Ran::from(machine.command("--only gateway").env("SSL_CERT_FILE", pem)).says("is healthy");
    machine.configure(json!({ "gateway": { "tls": { "enabled": true } } }));
    machine.finds("gateway", &["info: the gateway at wss://127.0.0.1:PORT is healthy"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_stranger_is_named_by_pid_command_and_user_on_either_address_family() {
    let (machine, who) = (machine(), format!("is held by another program: pid {} (", std::process::id()));
    if let Ok(_v6) = TcpListener::bind(("::1", machine.port)) {
        machine.finds("gateway/port", &[&format!("warning: [::1]:PORT {who}")]);
    }
    let machine = self::machine();
    let _v4 = Mock::that_is(Manner::Raw("SSH-2.0-OpenSSH\r\n".into())).listen(machine.port);
    machine.finds("gateway/port", &[&format!("error: 127.0.0.1:PORT {who}")]);
    machine.run("--repair --force --only gateway").exits(1).says("e2e").says(", user ");
}

#[test]
#[cfg(target_os = "linux")]
fn our_gateway_is_told_from_an_orphan() {
    let machine = Machine::systemd("2026.6.35");
    machine.define(UNIT, &stock_unit());
    let _gateway = Mock::default().listen(machine.port);
    machine.finds("gateway", &["warning: 127.0.0.1:PORT is held by an orphan", HEALTHY]);
    machine.run("--repair --only service,gateway").exits(0);
    assert!(machine.calls().is_empty());
    machine.start();
    machine.finds("gateway", &[HEALTHY]);
}

/// A process of this name that holds the port, and never accepts.
#[cfg(target_os = "linux")]
struct Holder(std::process::Child);

#[cfg(target_os = "linux")]
impl Holder {
    fn named(name: &str, machine: &Machine) -> Self {
        machine.link(name, "/bin/sh");
        let socket = std::os::fd::OwnedFd::from(TcpListener::bind(("127.0.0.1", machine.port)).unwrap());
        let mut shell = machine.program(machine.path(name));
        Self(shell.args(["-c", "read line"]).stdin(std::process::Stdio::piped()).stdout(socket).spawn().unwrap())
    }
}

#[cfg(target_os = "linux")]
impl Drop for Holder {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_ssh_tunnel_is_named_and_left_running() {
    let machine = machine();
    let mut tunnel = Holder::named("ssh", &machine);
    machine.run("--repair --force --only gateway/port").exits(1).says("is held by an SSH tunnel").says("\"remote\"");
    assert!(tunnel.0.try_wait().unwrap().is_none());
}

#[test]
#[cfg(target_os = "linux")]
fn a_frozen_gateway_is_offered_a_restart() {
    use nix::sys::signal::{Signal, kill};
    let machine = Machine::systemd("2026.6.35");
    machine.define(UNIT, &stock_unit());
    let gateway = Holder::named("openclaw-gateway", &machine);
    machine.write("sim/pid", gateway.0.id().to_string());
    machine.start();
    kill(nix::unistd::Pid::from_raw(gateway.0.id().cast_signed()), Signal::SIGSTOP).unwrap();
    machine
        .run("--dry-run --only gateway")
        .says("is frozen")
        .says("systemctl --user restart")
        .says("wait until the gateway is healthy");
}
