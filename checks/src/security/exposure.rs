use std::net::IpAddr;

use openclaw::Install;
use openclaw::config::{Document, KeyPath};
use openclaw::gateway::auth::{Auth, Kind, Secret};
use serde_json::Value;

use crate::{Check, Finding, Outcome, Skip};

pub const CHECK: Check = Check {
    id: "security/exposure",
    what: "Who can reach the gateway over the network, what it asks of them, and which proxies and browsers it trusts.",
    why: "The gateway's port gives full control of the agents, and through them of this machine.",
    repair: "None. Each finding names the setting that closes it.",
    run,
};

/// Switches that turn a safeguard off, and what that allows.
const SAFEGUARDS_OFF: [(&str, &str); 4] = [
    (
        "gateway.controlUi.dangerouslyDisableDeviceAuth",
        "anyone with the token can use the Control UI from a device that was never approved",
    ),
    (
        "gateway.controlUi.allowInsecureAuth",
        "the Control UI accepts the token over plain HTTP, where others on the network can read it",
    ),
    (
        "gateway.controlUi.dangerouslyAllowHostHeaderOriginFallback",
        "a web page that you visit can pose as the Control UI by DNS rebinding",
    ),
    ("gateway.allowRealIpFallback", "a client behind your proxy can choose its own address with an X-Real-IP header"),
];

/// Who can connect, beyond this machine, and the setting that lets them.
struct Audience {
    who: &'static str,
    setting: &'static str,
    closed: &'static str,
}

fn run(install: &Install) -> Outcome {
    let config = install.config()?;
    if openclaw::gateway::is_remote(install) {
        return Ok(Vec::from_iter(cleartext_remote(install).map(|finding| finding.at(config, "gateway.remote.url"))));
    }
    if !config.exists() {
        return Err(Skip::NotApplicable("no gateway runs here"));
    }
    let (gateway, auth) = (&install.settings()["gateway"], Auth::of(install));
    let mut findings = Vec::from_iter(reach(install, &auth, config));
    findings.extend(proxies(gateway, &auth, config));
    for (setting, effect) in
        SAFEGUARDS_OFF.into_iter().filter(|(setting, _)| install.setting(*setting) == Some(&Value::Bool(true)))
    {
        findings.push(Finding::warning(effect).at(config, setting).hint(format!("set {setting} to false")));
    }
    if gateway["controlUi"]["allowedOrigins"].as_array().is_some_and(|origins| origins.contains(&"*".into())) {
        let finding = Finding::warning("any web page that you visit may connect to the gateway as the Control UI");
        findings.push(
            finding
                .at(config, "gateway.controlUi.allowedOrigins")
                .hint("list your own origins in gateway.controlUi.allowedOrigins"),
        );
    }
    let hooks = &install.settings()["hooks"];
    if matches!(&auth, Auth::Secret(_, Secret::Set(held)) if hooks["enabled"] == true && hooks["token"] == held.value.as_str())
    {
        let finding = Finding::warning(
            "every service that calls a webhook holds the gateway's own secret, and so controls the agents",
        );
        findings.push(finding.at(config, "hooks.token").hint("give hooks.token a value of its own"));
    }
    Ok(findings)
}

/// `option` is the `--bind` of the service's command, which wins over the config.
fn audience(gateway: &Value, option: Option<&str>) -> Option<Audience> {
    let by_bind = |who| Some(Audience { who, setting: "gateway.bind", closed: "loopback" });
    let by_tailscale = |who| Some(Audience { who, setting: "gateway.tailscale.mode", closed: "off" });
    match (option.or(gateway["bind"].as_str()), gateway["tailscale"]["mode"].as_str()) {
        (_, Some("funnel")) => by_tailscale("anyone on the internet"),
        (Some("tailnet"), _) => by_bind("anyone on your tailnet"),
        (Some("custom"), _) if gateway["customBindHost"].as_str().is_some_and(is_loopback) => None,
        (Some(bind), _) if bind != "loopback" && bind != "auto" && !is_loopback(bind) => {
            by_bind("anyone on the network")
        }
        (_, Some("serve")) => by_tailscale("anyone on your tailnet"),
        _ => None,
    }
}

fn is_loopback(host: &str) -> bool {
    host == "localhost"
        || host.trim_matches(['[', ']', ' ']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

fn reach(install: &Install, auth: &Auth, config: &Document) -> Option<Finding> {
    let (gateway, service) = (&install.settings()["gateway"], openclaw::service::of(install));
    let option = service.as_ref().and_then(|service| service.option("--bind")).map(|(_, bind)| bind);
    let Some(Audience { who, setting, closed }) = audience(gateway, option) else {
        let finding = Finding::warning(
            "every program and account on this machine can control the agents: the gateway asks for no secret",
        );
        let hint = "set gateway.auth.mode to \"token\", or run `clawdoctor --generate-gateway-token`";
        return matches!(auth, Auth::Off).then(|| finding.at(config, "gateway.auth.mode").hint(hint));
    };
    let is_funnel = gateway["tailscale"]["mode"] == "funnel";
    let tailscale_identifies = closed == "off" && !is_funnel && gateway["auth"]["allowTailscale"] != false;
    let weakness = match auth {
        Auth::Secret(kind, Secret::Set(held)) => {
            kind.weakness(&held.value).map(|weakness| format!("its {kind} is {weakness}"))
        }
        Auth::Secret(Kind::Token, Secret::Missing) if tailscale_identifies => None,
        Auth::Off | Auth::Secret(_, Secret::Missing) => Some("it has no token or password".to_owned()),
        _ => None,
    };
    let also =
        if option.is_some() && closed == "loopback" { " and take --bind out of the service's command" } else { "" };
    let close = format!("set {setting} to \"{closed}\"{also}");
    let finding = match weakness {
        Some(weakness) => {
            Finding::warning(format!("the gateway is set to let {who} connect and control the agents, and {weakness}"))
                .hint(format!("{close}, or give it a long random secret in gateway.auth"))
        }
        None if is_funnel => Finding::warning(format!("{who} can reach the gateway and try passwords"))
            .hint("set gateway.tailscale.mode to \"serve\""),
        None => Finding::info(format!("{who} can reach the gateway; it asks them to authenticate"))
            .hint(format!("if nobody needs to, {close}")),
    };
    Some(finding.at(config, setting))
}

fn proxies(gateway: &Value, auth: &Auth, config: &Document) -> Vec<Finding> {
    let list = KeyPath::from("gateway.trustedProxies");
    let by_proxy = matches!(auth, Auth::TrustedProxy);
    let effect = match by_proxy {
        true => "anyone can log in as any user by sending one header",
        false => "any client can claim to be on this machine with an X-Forwarded-For header",
    };
    let entries = gateway["trustedProxies"].as_array().into_iter().flatten().enumerate();
    let finding = |(index, _)| {
        Finding::warning(format!("every address counts as a trusted proxy, so {effect}"))
            .at(config, list.index(index))
            .hint("list only your proxy's own address in gateway.trustedProxies")
    };
    let mut findings: Vec<_> =
        entries.filter(|(_, entry)| entry.as_str().is_some_and(is_everyone)).map(finding).collect();
    if by_proxy && gateway["auth"]["trustedProxy"]["allowUsers"].as_array().is_none_or(Vec::is_empty) {
        let finding = Finding::warning("every user that the proxy lets in can control the agents");
        findings.push(
            finding.at(config, "gateway.auth.trustedProxy").hint("name them in gateway.auth.trustedProxy.allowUsers"),
        );
    }
    findings
}

/// No private network is wider than a `/7`.
fn is_everyone(range: &str) -> bool {
    range.trim() == "*"
        || range.trim().rsplit_once('/').and_then(|(_, bits)| bits.parse::<u8>().ok()).is_some_and(|bits| bits < 7)
}

fn cleartext_remote(install: &Install) -> Option<Finding> {
    let remote = &install.settings()["gateway"]["remote"];
    let url = url::Url::parse(remote["url"].as_str()?)
        .ok()
        .filter(|url| url.scheme() == "ws" && remote["transport"] != "ssh")?;
    let host = url.host_str()?;
    let in_tailnet = host.ends_with(".ts.net")
        || matches!(host.parse(), Ok(IpAddr::V4(v4)) if matches!(v4.octets(), [100, 64..128, ..]));
    (!is_loopback(host) && !in_tailnet).then(|| {
        Finding::warning("anyone on the way to the remote gateway can read its token and your chats")
            .hint("use wss:// in gateway.remote.url, or an SSH tunnel to 127.0.0.1")
    })
}
