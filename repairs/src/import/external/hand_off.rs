//! Letting the installed `openclaw migrate` write, under our snapshot.

use std::path::{Path, PathBuf};
use std::time::Duration;

use openclaw::process::Command;
use openclaw::{Install, files};
use serde::Deserialize;
use serde_json::json;

use crate::import::change::Change;
use crate::import::item::{Item, Kind, Status};
use crate::import::scratch::Scratch;
use crate::import::{About, Error, Import, Provider, Survey};
use crate::state::sqlite_import::{self, Scope};
use crate::{Action, HandOff, TaskError};

const DEADLINE: Duration = Duration::from_secs(10 * 60);

/// `openclaw migrate ...`, if OpenClaw is installed. The config stays as we left it.
pub fn openclaw_migrate(install: &Install, arguments: &[String]) -> Option<HandOff> {
    let package = install.package()?;
    let arguments: Vec<_> = ["migrate"].into_iter().chain(arguments.iter().map(String::as_str)).collect();
    let command = sqlite_import::command(install, package, &arguments).within(DEADLINE);
    Some(HandOff { command, ..sqlite_import::hand_off(install, package, Scope::Everything) })
}

/// A provider that exists only as JavaScript inside OpenClaw. OpenClaw plans, and applies the selection as one step.
pub struct InOpenClaw(pub About);

#[derive(Deserialize)]
struct Plan {
    source: PathBuf,
    items: Vec<PlannedItem>,
    #[serde(default)]
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct PlannedItem {
    id: String,
    kind: Kind,
    status: String,
    source: Option<PathBuf>,
    target: Option<String>,
    reason: Option<String>,
    message: Option<String>,
}

impl InOpenClaw {
    fn hand_off(&self, survey: &Survey, verb: &str, mut flags: Vec<String>) -> Result<HandOff, Error> {
        flags.splice(0..0, [verb.to_owned(), self.0.id.clone()]);
        let from = survey.request.from.as_ref().map(|from| survey.install.paths.expand_user(from));
        flags.extend(from.map(|from| format!("--from={}", from.display())));
        flags.extend(survey.request.agent.as_ref().map(|_| format!("--agent={}", survey.agent.id)));
        openclaw_migrate(survey.install, &flags)
            .ok_or_else(|| self.failed("it runs inside OpenClaw, which is not installed"))
    }

    fn failed(&self, why: impl ToString) -> Error {
        Error::Provider(self.0.id.clone(), why.to_string())
    }
}

impl Provider for InOpenClaw {
    fn about(&self) -> About {
        self.0.clone()
    }

    /// Only its plan tells.
    fn detect(&self, install: &Install, from: Option<&Path>) -> Result<PathBuf, Error> {
        Ok(from.unwrap_or(&install.paths.user_home).to_owned())
    }

    fn plan(&self, survey: &mut Survey) -> Result<(), Error> {
        let command = self.hand_off(survey, "plan", vec!["--json".to_owned()])?.command;
        let output = run_aside(survey.install, command).map_err(|error| self.failed(error))?;
        let Plan { source, items, warnings } = serde_json::from_str(&output).map_err(|error| self.failed(error))?;
        (survey.source, survey.warnings) = (source, warnings);
        for planned in items {
            let mut item = Item::new(&planned.id, planned.kind, planned.source.as_ref().unwrap_or(&survey.source));
            (item.message, item.name) = (planned.message, planned.id.strip_prefix("skill:").map(str::to_owned));
            let (target, reason) =
                (planned.target.unwrap_or_default(), planned.reason.unwrap_or_else(|| planned.status.clone()));
            let step = Change::Steps { target, actions: Vec::new(), overwrites: planned.status == "conflict" };
            survey.add(match planned.status.as_str() {
                "error" => item.failed(reason),
                _ if item.is_sensitive() => item.secret(step),
                "planned" | "conflict" => item.change(step),
                _ => item.skipped(reason),
            });
        }
        Ok(())
    }

    fn prepare(&self, import: &mut Import) -> Result<(), Error> {
        let secrets = if import.choices.include_secrets { "--include-secrets" } else { "--no-auth-credentials" };
        let mut flags = ["--yes", "--no-backup", "--force", secrets].map(String::from).to_vec();
        flags.extend(import.choices.overwrite.then(|| "--overwrite".to_owned()));
        // Older releases have no `--item`, so it is only given when it is needed.
        if import.items().iter().any(|item| item.status == Status::Unselected) {
            flags.extend(import.planned().map(|item| format!("--item={}", item.id)));
        }
        let mut hand_off = self.hand_off(&import.survey, "apply", flags)?;
        // Here its changes to the config and to the whole workspace are the point.
        hand_off.watched.append(&mut hand_off.kept);
        hand_off.ignored.retain(|folder| !folder.starts_with(&import.survey.agent.workspace));
        let actions = vec![Action::HandOff(hand_off)];
        let planned: Vec<_> = import.numbered().map(|(position, _)| position).collect();
        import.share(&planned, Change::Steps { target: String::new(), actions, overwrites: false });
        Ok(())
    }
}

/// OpenClaw writes to its state folder whatever it is asked. So a command that should change nothing gets another,
/// which shows only the plugins and workspaces: any older store that it saw, it might move in there.
fn run_aside(install: &Install, command: Command) -> Result<String, TaskError> {
    let (state, stand_in) = (&install.paths.state, Scratch::new()?);
    stand_in.copy(state, &[".env", "plugins/installs.json", "state/openclaw.sqlite"])?;
    let is_shown = |folder: &PathBuf| {
        ["extensions", "git", "npm", "skills"].iter().any(|name| folder.ends_with(name))
            || install.agents().iter().any(|agent| agent.workspace == *folder)
    };
    files::list(state)?.into_iter().filter(is_shown).try_for_each(|folder| stand_in.link(&folder))?;
    command.user.map_or(Ok(()), |user| stand_in.give_to(user))?;
    let command = command
        .env("OPENCLAW_STATE_DIR", stand_in.path())
        .env("OPENCLAW_CONFIG_PATH", &install.paths.config)
        .env("OPENCLAW_CONFIG_READONLY", "1");
    let in_json = |path: &Path| json!(path.to_string_lossy()).to_string().trim_matches('"').to_owned();
    Ok(command.run()?.replace(&in_json(stand_in.path()), &in_json(state)))
}
