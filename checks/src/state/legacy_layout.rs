use openclaw::Install;
use repairs::state::legacy_layout::{self, Relocation};

use super::unimported;
use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "state/legacy-layout",
    what: "Sessions, the agent folder and the WhatsApp login are where the gateway now looks for them, and no sessions or \
           logins wait in JSON files that the release keeps in SQLite.",
    why: "The first releases kept them at the top of the state folder. Left there, chats lose their history and logins are not found.",
    repair: "Moves them under the default agent and the default WhatsApp account, and updates session keys and transcript \
             paths. A file whose name is taken is kept beside the other, with `.legacy` in its name. For SQLite it runs \
             the installed release's own import under a snapshot; the config only changes where it names a login that the \
             import has renamed. Nothing moves while the gateway runs.",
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
        Ok(relocation) => Option::map(relocation, |relocation| movable(install, kind, relocation)),
        Err(error) => Some(
            Finding::warning(format!("the old {kind} cannot be moved: {error}"))
                .hint("mend that file or move it aside, then run again"),
        ),
    };
    let mut findings: Vec<_> = kinds.into_iter().filter_map(finding).collect();
    findings.extend(unimported::findings(install));
    findings.extend(unimported::aftermath(install));
    Ok(findings)
}

fn movable(install: &Install, kind: &str, Relocation { from, to, actions, set_aside, .. }: Relocation) -> Finding {
    let finding = Finding::warning(format!("{kind} are still in their old place")).in_file(from);
    let kept = match set_aside.as_slice() {
        [] => String::new(),
        [one] => format!(", keeping what collides as {}", one.display()),
        many => format!(", keeping {} files that collide under .legacy names", many.len()),
    };
    finding.once_idle(install, format!("Move the {kind} to {}{kept}", to.display()), actions)
}
