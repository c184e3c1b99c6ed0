use openclaw::Install;
use repairs::state::legacy_layout::{self, Relocation};
use repairs::{Class, Repair};

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "state/legacy-layout",
    what: "Sessions, the agent folder and the WhatsApp login are where the gateway now looks for them, and no sessions or \
           logins wait in JSON files that the release keeps in SQLite.",
    why: "The first releases kept them at the top of the state folder. Left there, chats lose their history and logins are not found.",
    repair: "Moves them under the default agent and the default WhatsApp account, and updates session keys and transcript \
             paths. A file whose name is taken is kept beside the other, with `.legacy` in its name. For SQLite it runs \
             the installed release's own import under a snapshot, with the gateway stopped, and keeps the config as it was.",
    run,
};

fn run(install: &Install) -> Outcome {
    // Only the config says which agent is the default one.
    install.config()?;
    let kinds = [
        ("sessions", legacy_layout::sessions(install)),
        ("agent files", legacy_layout::agent_folder(install)),
        ("WhatsApp credentials", legacy_layout::whatsapp_login(install)),
    ];
    let finding = |(kind, planned)| match planned {
        Ok(relocation) => Option::map(relocation, |relocation| movable(kind, relocation)),
        Err(legacy_layout::Error::InUse(why)) => Some(
            Finding::warning(format!("the old {kind} cannot be moved while {why}")).hint("stop it, then run again"),
        ),
        Err(error) => Some(
            Finding::warning(format!("the old {kind} cannot be moved: {error}"))
                .hint("mend that file or move it aside, then run again"),
        ),
    };
    Ok(kinds.into_iter().filter_map(finding).chain(super::unimported::findings(install)).collect())
}

fn movable(kind: &str, Relocation { from, to, actions, set_aside }: Relocation) -> Finding {
    let kept = match set_aside.as_slice() {
        [] => String::new(),
        [one] => format!(", keeping what collides as {}", one.display()),
        many => format!(", keeping {} files that collide under .legacy names", many.len()),
    };
    let repair = Repair::new(Class::Safe, format!("Move the {kind} to {}{kept}", to.display()), actions);
    Finding::warning(format!("{kind} are still in their old place")).in_file(from).repair(repair)
}
