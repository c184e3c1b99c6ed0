use std::sync::Arc;

use openclaw::Install;
use openclaw::service::{self, Service};
use repairs::service::retire;

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "service/legacy",
    what: "No service is left from when the product was called Clawdbot or Moltbot.",
    why: "It runs the old program on today's state, and competes with the current gateway for its port and its chat logins.",
    repair: "Stops and removes it. If there is no current service, it installs one on the configured port with the old one's \
             own variables, and brings the old one back unless the new gateway turns out healthy.",
    run,
};

fn run(install: &Install) -> Outcome {
    let services = super::all(install)?;
    let legacy = services.iter().filter(|service| service.is_legacy() && service.serves(&install.paths));
    // Only the first may install the successor. The others have their turn once that is there.
    let has_turn = |position| position == 0 || service::of(install).is_some();
    let judge = |(position, old): (_, &Arc<Service>)| {
        if has_turn(position) { with_repair(install, old) } else { finding(old) }
    };
    Ok(legacy.enumerate().map(judge).collect())
}

fn finding(old: &Service) -> Finding {
    Finding::warning(format!("the service {} is from before the product was called OpenClaw", old.name()))
        .in_file(old.file())
}

fn with_repair(install: &Install, old: &Service) -> Finding {
    match retire(install, old) {
        Ok(repair) => finding(old).repair(repair),
        Err(obstacle) => finding(old).hint(obstacle.to_string()),
    }
}
