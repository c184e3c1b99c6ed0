use std::sync::Arc;

use openclaw::config::Document;
use openclaw::gateway::auth::{self, Auth, Held, Kind, Place, Secret};
use openclaw::release::Version;
use openclaw::{Install, service};
use repairs::auth::gateway_token;
use repairs::{Class, Repair};

use crate::{Check, Finding, Outcome, Severity, Skip};

pub const CHECK: Check = Check {
    id: "auth/gateway-token",
    what: "A local gateway has a token or password that is hard to guess, and the config, `.env`, the service and this shell agree on it.",
    why: "Whoever has it controls the agents. Where two places disagree, some clients send the wrong one and are turned away.",
    repair: "Generates a missing token from the system's randomness. `--generate-gateway-token` does so without asking, and also \
             replaces a weak one in the config. A secret reference is never replaced: an unset variable is set in `.env`.",
    run,
};

/// From this release on, a gateway without a token makes one up for each start.
const MAKES_ONE_UP_SINCE: Version = Version::new(2026, 2, 19);
const REFUSES_PLACEHOLDERS_SINCE: Version = Version::new(2026, 4, 12);
const GENERATE: &str = "`clawdoctor --generate-gateway-token`";

fn run(install: &Install) -> Outcome {
    let config = install.config()?;
    let requested = install.options.generate_gateway_token;
    let gateway = &install.settings()["gateway"];
    if openclaw::gateway::is_remote(install) || !(config.exists() || requested) {
        return Err(Skip::NotApplicable("no gateway runs here"));
    }
    if [gateway, &gateway["auth"]].iter().any(|section| !section.is_object() && !section.is_null()) {
        return Err(Skip::NotApplicable("`config/schema` reports the gateway's settings"));
    }
    let generate = |class| {
        let action = gateway_token::in_config(config).map_err(Skip::failed)?;
        Ok::<_, Skip>(
            Repair::new(class, "Generate a gateway token, which clients need after the next restart", [action])
                .requested(requested),
        )
    };
    // Without `mode: "local"` no gateway starts here, so nobody needs a token yet.
    let is_wanted = gateway["mode"] == "local" || requested;

    let may_be_out_of_sight = !requested && service::of(install).is_some_and(|service| service.may_hide_variables());

    let finding = match Auth::of(install) {
        // A token in the config would win over that one, and lock its clients out.
        Auth::Secret(kind, Secret::Missing) if may_be_out_of_sight => {
            Finding::info(format!("the gateway has no {kind} here, but its service may give it one"))
                .hint(format!("its script or environment file was not read; see that it sets {}", kind.variable()))
        }
        Auth::Secret(Kind::Token, Secret::Missing) if is_wanted => {
            missing(install).repair(generate(Class::Recommended)?)
        }
        Auth::Secret(Kind::Password, Secret::Missing) => {
            Finding::error("the gateway is to ask for a password, but has none, and will not start")
                .hint("set gateway.auth.password or OPENCLAW_GATEWAY_PASSWORD")
        }
        Auth::Secret(Kind::Token, Secret::Unset(variable)) if requested && openclaw::env::is_name(&variable) => {
            let action = gateway_token::in_dotenv(&install.paths, &variable).map_err(Skip::failed)?;
            let repair = Repair::new(Class::Recommended, format!("Generate a token as {variable} in .env"), [action]);
            Finding::warning(format!("the gateway's token is the variable {variable}, which is not set"))
                .repair(repair.requested(true))
        }
        Auth::Off if requested => {
            Finding::warning("the gateway asks for no token").repair(generate(Class::Recommended)?)
        }
        Auth::Secret(kind, Secret::Set(held)) => {
            let replaceable = kind == Kind::Token && held.place == Place::Config;
            let mut weak =
                weak(install, kind, &held, replaceable).map(|finding| finding.at(config, kind.setting().as_str()));
            if let Some(weak) = weak.as_mut().filter(|_| replaceable && requested) {
                weak.repair = Some(generate(Class::Aggressive)?.shared());
            }
            return Ok(weak.into_iter().chain(disagreements(install, config, kind, &held)).collect());
        }
        _ => return Ok(Vec::new()),
    };
    Ok(vec![finding.at(config, "gateway.auth")])
}

fn missing(install: &Install) -> Finding {
    let effect = if install.release() < MAKES_ONE_UP_SINCE {
        "will not start without one"
    } else {
        "makes one up that no client knows"
    };
    Finding::warning(format!("the gateway has no token, and {effect}")).hint(format!("unattended, use {GENERATE}"))
}

fn weak(install: &Install, kind: Kind, held: &Held, replaceable: bool) -> Option<Finding> {
    let weakness = kind.weakness(&held.value)?;
    let is_refused = auth::is_published(&held.value) && install.release() >= REFUSES_PLACEHOLDERS_SINCE;
    let severity = if is_refused { Severity::Error } else { Severity::Warning };
    let hint = if replaceable {
        format!("{GENERATE} replaces it")
    } else {
        "replace it there with a long random one".to_owned()
    };
    let finding = Finding::new(severity, format!("the gateway's {kind} in {} is {weakness}", held.place));
    Some(finding.hint(format!("{hint}; then restart the gateway and update its clients")))
}

fn disagreements(install: &Install, config: &Arc<Document>, kind: Kind, winner: &Held) -> Vec<Finding> {
    let variable = kind.variable();
    let finding = |other: Held| {
        let message = format!(
            "{variable} in {} differs from the {kind} in {}, which wins at the gateway",
            other.place, winner.place
        );
        let finding = Finding::warning(message)
            .hint("clients that read the other one are turned away; remove it, or make the two the same");
        match other.place {
            Place::Service(file) | Place::Dotenv(file) => finding.in_file(file),
            _ => finding.at(config, kind.setting().as_str()),
        }
    };
    // `service/supervisor` holds the service to a secret that is written in the config, and can repair it.
    let is_written = kind.in_config(install).is_some();
    let is_reported =
        |other: &Held| matches!(other.place, Place::Service(_)) && is_written && service::supervisor().is_present();
    let others = auth::sources(install, variable).into_iter();
    others.filter(|other| other.value != winner.value && !is_reported(other)).map(finding).collect()
}
