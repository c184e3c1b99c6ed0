//! Asking a release that has no pack for its own schema.

use std::time::Duration;

use openclaw::Install;
use openclaw::process::Command;
use openclaw::schema::Schema;

use crate::{Action, Class, Content, Repair, Replaces};

/// The repair that keeps what `openclaw config schema` prints, for this and every later run.
pub fn keep(install: &Install) -> Option<Repair> {
    let (release, script) = (install.release(), install.package()?.root.join("openclaw.mjs"));
    let file = Schema::kept_at(&install.paths, release);
    let ask = Action::task(format!("run `openclaw config schema`, and keep it in {}", file.display()), move || {
        // It is started on an empty home, so that it neither trips over the config nor touches the state.
        let home = tempfile::tempdir()?;
        let command = Command::new("node", [script.as_os_str(), "config".as_ref(), "schema".as_ref()])
            .env("OPENCLAW_HOME", home.path())
            .env("OPENCLAW_STATE_DIR", home.path())
            .env("OPENCLAW_CONFIG_PATH", home.path().join("openclaw.json"))
            .within(Duration::from_secs(60));
        let schema = Schema::without_prose(&command.run()?).ok_or("`openclaw config schema` printed no schema")?;
        Ok(vec![Action::write(&file, Content::Opaque(schema.into_bytes()), Replaces::Anything)])
    });
    Some(Repair::new(Class::Recommended, format!("Ask OpenClaw {release} for its schema"), [ask]))
}
