//! Where the config says that the gateway is, and what lets us in.

use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;

use serde_json::Value;
use url::{Host, Url};

use super::auth::Kind;
use crate::release::Version;
use crate::{Install, service};

pub(crate) const DEFAULT_PORT: u16 = 18789;

/// From this release on, a profile without a port of its own gets one from its name.
const PROFILE_PORTS: Version = Version::new(2026, 8, 1);

#[derive(Debug, Clone)]
pub struct Endpoint {
    pub url: Url,
    pub(super) trust: Trust,
    pub(super) credentials: Credentials,
}

/// How the certificate of a `wss://` gateway is judged.
#[derive(Debug, Clone)]
pub(super) enum Trust {
    Authorities,
    Fingerprint(String),
    /// A local gateway's own certificate file.
    File(PathBuf),
}

#[derive(Clone, Default, serde::Serialize)]
pub(super) struct Credentials {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub password: Option<String>,
}

impl Credentials {
    fn of(install: &Install, section: &str) -> Self {
        Self { token: Kind::Token.to_send(install, section), password: Kind::Password.to_send(install, section) }
    }

    pub fn is_empty(&self) -> bool {
        self.token.is_none() && self.password.is_none()
    }
}

impl std::fmt::Debug for Credentials {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Credentials")
    }
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum EndpointError {
    #[error("gateway.mode is \"remote\", but gateway.remote.url is not set")]
    NoUrl,
    #[error("gateway.remote.url is not a ws:// or wss:// address")]
    BadUrl,
    #[error(
        "gateway.remote.url is a ws:// address outside the private network, so the token would travel in the clear"
    )]
    Plaintext,
}

pub fn is_remote(install: &Install) -> bool {
    text(install, "gateway.mode") == Some("remote")
}

/// The port on which this shell's `openclaw` commands look for the gateway.
pub fn configured_port(install: &Install) -> u16 {
    let from_env = ["OPENCLAW_GATEWAY_PORT", "CLAWDBOT_GATEWAY_PORT"].iter().find_map(|name| install.env().get(name));
    let written = || match install.setting("gateway.port")? {
        Value::String(port) => port.trim().parse().ok(),
        port => u16::try_from(port.as_u64()?).ok(),
    };
    let chosen = from_env.and_then(|port| port.trim().parse().ok()).or_else(written);
    chosen.filter(|port| *port != 0).or_else(|| port_of_profile(install)).unwrap_or(DEFAULT_PORT)
}

/// From the FNV-1a hash of the profile's name.
fn port_of_profile(install: &Install) -> Option<u16> {
    let name = install.paths.profile.as_ref().filter(|_| install.release() >= PROFILE_PORTS)?.as_str();
    let hash = name.bytes().fold(2_166_136_261_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(16_777_619));
    u16::try_from(20_000 + hash % 40_000).ok()
}

/// The port on which the local gateway listens: a service's own overrides the config.
pub fn port(install: &Install) -> u16 {
    service::of(install).and_then(|service| service.port()).unwrap_or_else(|| configured_port(install))
}

impl Endpoint {
    pub fn of(install: &Install) -> Result<Self, EndpointError> {
        if is_remote(install) { Self::remote(install) } else { Self::local(install) }
    }

    fn local(install: &Install) -> Result<Self, EndpointError> {
        let host = match text(install, "gateway.bind") {
            Some("custom") => text(install, "gateway.customBindHost").and_then(|host| host.parse().ok()),
            Some("tailnet") => super::listeners(install).first().map(|listener| listener.address.ip()),
            _ => None,
        };
        // A token must not leave this machine because the config names an address that is no longer ours.
        let host = host.filter(|host: &IpAddr| !host.is_unspecified() && std::net::UdpSocket::bind((*host, 0)).is_ok());
        let address = std::net::SocketAddr::new(host.unwrap_or(Ipv4Addr::LOCALHOST.into()), port(install));
        let scheme = if install.setting("gateway.tls.enabled").is_some_and(|on| on == true) { "wss" } else { "ws" };
        let certificate = text(install, "gateway.tls.certPath").map(|path| install.paths.expand(path));
        let mut credentials = Credentials::of(install, "gateway.auth");
        match text(install, "gateway.auth.mode") {
            Some("none") => credentials = Credentials::default(),
            Some("token") => credentials.password = None,
            Some("password" | "trusted-proxy") => credentials.token = None,
            _ => {}
        }
        Ok(Self {
            url: format!("{scheme}://{address}").parse().map_err(|_| EndpointError::BadUrl)?,
            trust: Trust::File(certificate.unwrap_or_else(|| install.paths.state.join("gateway/tls/gateway-cert.pem"))),
            credentials,
        })
    }

    fn remote(install: &Install) -> Result<Self, EndpointError> {
        let url = text(install, "gateway.remote.url").ok_or(EndpointError::NoUrl)?;
        let url: Url = url.parse().map_err(|_| EndpointError::BadUrl)?;
        match (url.scheme(), url.host()) {
            ("ws", Some(host))
                if !is_private(&host) && install.env().get("OPENCLAW_ALLOW_INSECURE_PRIVATE_WS").is_none() =>
            {
                return Err(EndpointError::Plaintext);
            }
            ("ws" | "wss", Some(_)) => {}
            _ => return Err(EndpointError::BadUrl),
        }
        let pinned = text(install, "gateway.remote.tlsFingerprint");
        let trust = pinned.map_or(Trust::Authorities, |fingerprint| Trust::Fingerprint(fingerprint.to_owned()));
        Ok(Self { url, trust, credentials: Credentials::of(install, "gateway.remote") })
    }
}

/// Without a user name, password, path or query, any of which may be a secret.
impl std::fmt::Display for Endpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.url.origin().ascii_serialization())
    }
}

fn text<'a>(install: &'a Install, path: &str) -> Option<&'a str> {
    install.setting(path)?.as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// The hosts to which OpenClaw's own client talks without TLS.
fn is_private(host: &Host<&str>) -> bool {
    match host {
        Host::Domain(name) => {
            let name = name.trim_end_matches('.');
            name == "localhost" || name.ends_with(".local") || name.ends_with(".ts.net") || !name.contains('.')
        }
        Host::Ipv4(ip) => {
            let is_tailnet = matches!(ip.octets(), [100, 64..=127, ..]);
            ip.is_loopback() || ip.is_private() || ip.is_link_local() || is_tailnet
        }
        Host::Ipv6(ip) => ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_private_hosts_get_a_token_without_tls() {
        let judge = |host| is_private(&Url::parse(&format!("ws://{host}")).unwrap().host().unwrap());
        for host in ["127.0.0.1", "localhost", "[::1]", "192.168.1.4", "100.101.1.2", "box.tail12.ts.net", "nas.local"]
        {
            assert!(judge(host), "{host}");
        }
        for host in ["203.0.113.9", "100.128.0.1", "example.com", "127.0.0.1.example.com", "[2001:db8::1]"] {
            assert!(!judge(host), "{host}");
        }
    }
}
