//! The `service/` checks: the definition that runs the gateway, and its supervisor.

mod extra;
mod legacy;
mod linger;
mod node;
mod runtime;
mod supervisor;

use std::sync::Arc;

use openclaw::Install;
use openclaw::gateway::log::LoggedError;
use openclaw::service::{self, Place, Service};
use repairs::Repair;

use crate::{Check, Finding, Skip};

/// A start comes last, when the definition has been put right.
pub const CHECKS: &[Check] =
    &[legacy::CHECK, extra::CHECK, supervisor::CHECK, node::CHECK, linger::CHECK, runtime::CHECK];

/// Every gateway service in sight. Without a supervisor, as in a container, none of them runs.
fn all(install: &Install) -> Result<Vec<Arc<Service>>, Skip> {
    let services = service::all(install);
    match services.first() {
        Some(service) if !service.handle.supervisor.is_present() => {
            Err(Skip::NotApplicable("there is no service manager here"))
        }
        _ => Ok(services),
    }
}

fn own(install: &Install) -> Result<Arc<Service>, Skip> {
    all(install)?;
    service::of(install).ok_or(Skip::NotApplicable("no service is installed"))
}

pub(crate) fn logged(error: LoggedError) -> Finding {
    Finding {
        hint: error.meaning.map(str::to_owned),
        ..Finding::warning(format!("the gateway's last error: {}", error.line))
    }
}

impl Finding {
    fn at_place(self, place: &Place) -> Self {
        self.on(place.location())
    }

    /// With the repair, if there is one that we may make.
    pub(crate) fn repairable(self, repair: Option<impl Into<Arc<Repair>>>) -> Self {
        Self { repair: repair.map(Into::into), ..self }
    }

    /// With a start or restart of the gateway, or else a hint at what stands in the way of one.
    pub(crate) fn or_restart(self, install: &Install) -> Self {
        match repairs::service::restart(install) {
            Ok(repair) => self.repair(repair),
            Err(obstacle) => {
                let hint = self.hint.iter().cloned().chain([obstacle.to_string()]).collect::<Vec<_>>().join("; ");
                self.hint(hint)
            }
        }
    }
}
