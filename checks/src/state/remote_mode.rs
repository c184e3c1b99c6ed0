use openclaw::Install;

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "state/remote-mode",
    what: "Whether the gateway runs on another host.",
    why: "Its sessions, logins and credentials are then on that host, and a clean result here says nothing about them.",
    repair: "None.",
    run,
};

fn run(install: &Install) -> Outcome {
    let config = install.config()?;
    let finding = || {
        Finding::info("the gateway runs on another host, and its state lives there")
            .at(config, "gateway.mode")
            .hint("run clawdoctor on that host as well")
    };
    Ok(openclaw::gateway::is_remote(install).then(finding).into_iter().collect())
}
