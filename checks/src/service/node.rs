use std::path::Path;

use openclaw::Install;
use openclaw::release::{Pack, Source, Version};
use openclaw::service::node::{self, Node};
use openclaw::service::{Runtime, Service, Word};
use repairs::service::Edits;

use crate::{Check, Finding, Outcome, Skip};

pub const CHECK: Check = Check {
    id: "service/node",
    what: "The service runs on a Node that exists, that this release supports, and that no version manager will take away.",
    why: "A service does not read your shell's setup. When nvm, fnm, Volta, asdf or mise removes that version, the gateway no \
          longer starts. On Bun, WhatsApp and Telegram fail before release 2026.8.1.",
    repair: "Changes that one path to a Node on your PATH that the release supports, a system one if there is one.",
    run,
};

/// From this release on, the gateway also runs on these versions of Bun.
const BUN: (Version, &str) = (Version::new(2026, 8, 1), ">=1.4");

fn run(install: &Install) -> Outcome {
    let service = super::own(install)?;
    let range = install.package().map_or(Pack::nearest(install.release()).node, |package| &package.node_range);
    let Some((runtime, word)) = service.runtime() else { return by_search_path(&service, range) };
    if !word.is_known {
        return Err(Skip::NotApplicable("the service's Node is only named at its start"));
    }
    let path = service.path_of(word).filter(|path| path.try_exists().unwrap_or(true));
    let (shown, release) = (&word.value, install.release());
    let finding = match (runtime, path.as_deref().map(|path| (path, Node::at(path)))) {
        (_, None) => Finding::error(format!("the service runs {shown}, which no longer exists")),
        (Runtime::Bun, Some((_, Some(bun)))) if release >= BUN.0 && bun.satisfies(BUN.1) => return Ok(Vec::new()),
        (Runtime::Bun, _) => {
            Finding::warning(format!("the service runs on a Bun that OpenClaw {release} does not support"))
        }
        (Runtime::Node, Some((_, Some(node)))) if !node.satisfies(range) => {
            Finding::error(format!("the service runs on Node {}, and OpenClaw {release} needs {range}", node.version))
        }
        (Runtime::Node, Some((path, _))) => return Ok(managed(install, word, path, range).into_iter().collect()),
    };
    let finding = match Node::best(range) {
        Some(node) => move_to(install, finding, word, &node),
        None => finding
            .hint(format!("install Node {range}, best from your system's packages, and run `clawdoctor --repair`")),
    };
    Ok(vec![finding.at_place(&word.place)])
}

/// A Node that works today is only left for one that no manager owns.
fn managed(install: &Install, word: &Word, path: &Path, range: &str) -> Option<Finding> {
    let finding = Finding::warning(format!(
        "the service's Node belongs to {}, which may remove it in an upgrade",
        node::manager(path)?
    ));
    let finding = match Node::best(range).filter(|node| node::manager(&node.path).is_none()) {
        Some(_) if install.target().source == Source::Inferred => {
            finding.hint("OpenClaw was not found, so there is no telling which Node it needs")
        }
        Some(node) => move_to(install, finding, word, &node),
        None => {
            finding.hint(format!("there is no system Node {range} on PATH; install one, and run `clawdoctor --repair`"))
        }
    };
    Some(finding.at_place(&word.place))
}

fn move_to(install: &Install, finding: Finding, word: &Word, node: &Node) -> Finding {
    let path = node.path.to_string_lossy();
    let summary = format!("Run the gateway on Node {} at {path}", node.version);
    let repair = Edits::set_word(word, &path).and_then(|edit| edit.repair(install, summary));
    finding.hint(format!("use {path}")).repairable(repair)
}

/// The `openclaw` program is a script that takes the first Node on the service's PATH.
fn by_search_path(service: &Service, range: &str) -> Outcome {
    let script = service.entry().and_then(|word| Some((word, service.path_of(word)?)));
    let asks_env = |path: &Path| {
        openclaw::files::read(path, openclaw::files::MIB).is_ok_and(|text| text.starts_with(b"#!/usr/bin/env node"))
    };
    let (word, _) =
        script.filter(|(_, path)| asks_env(path)).ok_or(Skip::NotApplicable("the service does not name its Node"))?;
    let message = match service.which("node").map(|path| Node::at(&path)) {
        // Without a PATH of its own it has its supervisor's, which may be longer than we think.
        None if service.variable("PATH").is_some() => "there is no Node on the service's PATH".to_owned(),
        Some(Some(node)) if !node.satisfies(range) && service.variable("PATH").is_some() => {
            format!("the first Node on the service's PATH is {}, and OpenClaw needs {range}", node.version)
        }
        _ => return Ok(Vec::new()),
    };
    Ok(vec![
        Finding::error(message)
            .hint(format!("put the folder of a Node {range} first on that PATH"))
            .at_place(&word.place),
    ])
}
