use std::path::Path;
use std::time::SystemTime;

use openclaw::Install;
use repairs::{Action, Class, Repair};

use crate::{Check, Finding, Outcome, Skip};

pub const CHECK: Check = Check {
    id: "install/ui",
    what: "The Control UI is built, and in a checkout, not older than the gateway's protocol.",
    why: "Without it the dashboard does not load. One that was built for an earlier protocol cannot connect.",
    repair: "Runs `pnpm ui:build` in a checkout. Undo leaves the build, which is made from the sources alone.",
    run,
};

/// Where the protocol is defined, now and in earlier releases.
const SCHEMAS: [&str; 2] = ["packages/gateway-protocol/src/schema.ts", "src/gateway/protocol/schema.ts"];

fn run(install: &Install) -> Outcome {
    let root = &super::package(install)?.root;
    let is_off = install.setting("gateway.controlUi.enabled").is_some_and(|enabled| enabled == false);
    if is_off || install.setting("gateway.controlUi.root").is_some() {
        return Err(Skip::NotApplicable("the bundled Control UI is not used"));
    }
    let page = root.join("dist/control-ui/index.html");
    let has_sources = root.join("ui/package.json").is_file();
    let message = match (modified(&page), SCHEMAS.iter().find_map(|schema| modified(&root.join(schema)))) {
        (None, _) if has_sources || root.join("dist/entry.js").is_file() => "the Control UI is not built",
        (Some(built), Some(changed)) if has_sources && changed > built => {
            "the Control UI was built before the gateway's protocol last changed"
        }
        _ => return Ok(Vec::new()),
    };
    let finding = Finding::warning(message).in_file(page);
    let build = Action::run(super::step(root, "pnpm", &["ui:build"]), None);
    Ok(vec![match has_sources {
        true => finding.repair(Repair::new(Class::Service, "Build the Control UI", [build])),
        false => finding.hint("the package is incomplete; install it again"),
    }])
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
