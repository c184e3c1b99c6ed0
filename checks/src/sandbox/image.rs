use std::time::Duration;

use openclaw::config::{Draft, KeyPath};
use openclaw::process::{Command, quote};
use openclaw::{Install, gateway, service};
use repairs::{Action, Class, Repair};
use serde_json::Value;

use crate::{Check, Finding, Outcome, Severity, Skip};

pub const CHECK: Check = Check {
    id: "sandbox/image",
    what: "Where agents are sandboxed, Docker (or Podman) answers and has their images.",
    why: "Without its image, every tool call of a sandboxed agent fails.",
    repair: "Switches the config to the same image under the product's other name, if that exists. Otherwise builds a standard \
             image, which needs the network.",
    run,
};

const PATIENCE: Duration = Duration::from_millis(2500);
const BUILD_PATIENCE: Duration = Duration::from_secs(30 * 60);

/// One of OpenClaw's own images.
struct Standard {
    /// What follows the product's name.
    suffix: &'static str,
    /// What builds it in a checkout.
    script: &'static str,
}

const BASE: Standard = Standard { suffix: "-sandbox:bookworm-slim", script: "sandbox-setup.sh" };
const BROWSER: Standard = Standard { suffix: "-sandbox-browser:bookworm-slim", script: "sandbox-browser-setup.sh" };
const COMMON: Standard = Standard { suffix: "-sandbox-common:bookworm-slim", script: "sandbox-common-setup.sh" };

/// The base image for an install from npm, which has no script. The gateway's file tools need Python in it.
const DOCKERFILE: &str = "\
FROM debian:bookworm-slim
RUN apt-get update \\
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends bash ca-certificates curl git jq python3 ripgrep \\
 && apt-get clean && useradd -m -s /bin/bash sandbox
USER sandbox
WORKDIR /home/sandbox
CMD [\"sleep\", \"infinity\"]
";

/// An image that an agent needs, and the setting that names it or would.
struct Need {
    engine: &'static str,
    image: String,
    setting: KeyPath,
}

fn run(install: &Install) -> Outcome {
    let config = install.config()?;
    let needs = needs(install);
    if needs.is_empty() || gateway::is_remote(install) {
        return Err(Skip::NotApplicable("no agent here is sandboxed in a container"));
    }
    let mut findings = Vec::new();
    for need in &needs {
        let Need { engine, image, setting } = need;
        if which::which(engine).is_err() {
            // With no gateway in sight, this may not be the machine or the PATH that it runs with.
            let is_here = service::of(install).is_some_and(|service| service.which(engine).is_none())
                || gateway::is_running(install);
            let finding = Finding::new(
                if is_here { Severity::Warning } else { Severity::Info },
                format!("agents are sandboxed, but {engine} is not on PATH"),
            );
            return Ok(vec![finding.hint(format!("install {engine}, or set sandbox.mode to \"off\""))]);
        }
        match has(engine, image) {
            Ok(true) => {}
            Ok(false) => findings.push(missing(install, need)?.at(config, setting.clone())),
            Err(why) => {
                let hint = if why.contains("permission denied") {
                    "add this user to the docker group, and log in again"
                } else {
                    "start it"
                };
                return Ok(vec![
                    Finding::warning(format!("agents are sandboxed, but {engine} does not answer: {why}")).hint(hint),
                ]);
            }
        }
    }
    Ok(findings)
}

fn needs(install: &Install) -> Vec<Need> {
    let mut needs = Vec::new();
    for agent in install.agents() {
        let layers =
            || agent.entry.iter().map(|entry| entry.key("sandbox")).chain([KeyPath::from("agents.defaults.sandbox")]);
        let find = |key: &str| {
            layers().map(|layer| layer.join(key)).find_map(|path| Some((install.setting(path.clone())?, path)))
        };
        let text = |key| find(key).and_then(|(value, _)| value.as_str());
        let engine = match (text("mode"), text("backend")) {
            (Some("all" | "non-main"), None | Some("docker")) => "docker",
            (Some("all" | "non-main"), Some("podman")) => "podman",
            _ => continue,
        };
        let browses = find("browser.enabled").is_some_and(|(enabled, _)| *enabled == Value::Bool(true));
        for (key, Standard { suffix, .. }) in
            [("docker.image", BASE)].into_iter().chain(browses.then_some(("browser.image", BROWSER)))
        {
            let image = text(key).map_or_else(|| format!("openclaw{suffix}"), |image| image.trim().to_owned());
            let setting =
                find(key).map_or_else(|| KeyPath::from("agents.defaults.sandbox").join(key), |(_, path)| path);
            if needs.iter().all(|need: &Need| (need.engine, &need.image) != (engine, &image)) {
                needs.push(Need { engine, image, setting });
            }
        }
    }
    needs
}

/// An error is why the engine could not say.
fn has(engine: &str, image: &str) -> Result<bool, String> {
    let inspect = Command::new(engine, ["image", "inspect", "--format", "{{.Id}}", "--", image]).within(PATIENCE);
    let output = inspect.output().map_err(|error| error.to_string())?;
    let said = output.stderr.to_lowercase();
    let is_absent = ["no such image", "no such object", "image not known", "invalid reference"]
        .iter()
        .any(|sign| said.contains(sign));
    if output.status.success() || is_absent {
        Ok(output.status.success())
    } else {
        Err(output.stderr.trim().lines().next().unwrap_or_default().to_owned())
    }
}

fn missing(install: &Install, Need { engine, image, setting }: &Need) -> Result<Finding, Skip> {
    let finding = Finding::warning(format!("the sandbox image {image} is missing"));
    let suffix = service::PRODUCTS.iter().find_map(|product| image.strip_prefix(product));
    let Some(standard) = [BASE, BROWSER, COMMON].into_iter().find(|standard| Some(standard.suffix) == suffix) else {
        return Ok(finding.hint(format!("build it, or fetch it: {engine} pull {}", quote(image))));
    };
    let names = service::PRODUCTS.map(|product| format!("{product}{}", standard.suffix));
    let config = install.config()?;
    let is_plain = config.get(setting.clone()).is_none_or(|written| written == image.as_str());
    if let Some(other) = names.iter().find(|name| is_plain && *name != image && has(engine, name) == Ok(true)) {
        let mut draft = Draft::new(config);
        draft.set(setting, other.as_str());
        return Ok(finding.repair(Repair::edit(
            Class::Service,
            format!("Use the image {other}, which is there"),
            &draft,
        )));
    }
    let script = install.package().map(|package| (package.root.join("scripts").join(standard.script), &package.root));
    let build = match script.filter(|(script, _)| script.is_file() && *engine == "docker" && *image == names[0]) {
        Some((script, root)) => Command::new("bash", [script]).in_folder(root),
        None if standard.suffix == BASE.suffix => {
            Command::new(engine, ["build", "--tag", image, "-"]).input(DOCKERFILE.to_owned())
        }
        None => {
            return Ok(
                finding.hint("only a source checkout of OpenClaw can build it, with the sandbox scripts in scripts/")
            );
        }
    };
    let remove = Command::new(engine, ["image", "rm", image]).within(Duration::from_secs(60));
    // A build that is cut short leaves no image for undo to remove.
    let actions =
        [Action::run(build.within(BUILD_PATIENCE), None), Action::Run { command: None, inverse: Some(remove) }];
    Ok(finding.repair(Repair::new(Class::Service, format!("Build {image}"), actions)))
}
