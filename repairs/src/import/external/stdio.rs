//! A provider in any language: each call starts it, writes one JSON request and reads one JSON answer.

use std::path::{Path, PathBuf};
use std::time::Duration;

use openclaw::Install;
use openclaw::process::Command;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::contract::{self, Applied, Detected, Planned};
use crate::import::fields::{Fields, JsonError};
use crate::import::{About, Error, Import, Provider, Survey};

const DEADLINE: Duration = Duration::from_secs(60);

pub struct Program {
    about: About,
    /// A mistake in the plugin's file only matters once this provider is chosen.
    command: Result<Command, String>,
}

impl Program {
    pub fn new(about: About, file: &Path, commands: &Result<Value, JsonError>) -> Self {
        let command = match commands {
            Ok(commands) => command_of(&about.id, file, commands),
            Err(error) => Err(error.to_string()),
        };
        Self { about, command }
    }

    fn call<Answer: DeserializeOwned>(&self, method: &str, mut request: Value) -> Result<Answer, Error> {
        let failed = |why: String| Error::Provider(self.about.id.clone(), why);
        request["version"] = contract::VERSION.into();
        request["method"] = method.into();
        request["provider"] = self.about.id.as_str().into();
        let command = self.command.clone().map_err(failed)?.input(format!("{request}\n"));
        let output = command.run().map_err(|error| failed(error.to_string()))?;
        serde_json::from_str(&output)
            .map_err(|error| failed(format!("its answer to `{method}` breaks the contract: {error}")))
    }
}

fn command_of(provider: &str, file: &Path, commands: &Value) -> Result<Command, String> {
    if commands["version"] != contract::VERSION {
        return Err(format!("{} must have \"version\": {}", file.display(), contract::VERSION));
    }
    let words = commands["providers"][provider]["command"].texts();
    let (program, arguments) = words.split_first().ok_or_else(|| format!("{} gives it no command", file.display()))?;
    let folder = file.with_file_name("");
    let program = if program.contains('/') { folder.join(program) } else { program.into() };
    Ok(Command::new(program, arguments).in_folder(&folder).as_owner_of(&folder).within(DEADLINE))
}

impl Provider for Program {
    fn about(&self) -> About {
        self.about.clone()
    }

    fn detect(&self, install: &Install, from: Option<&Path>) -> Result<PathBuf, Error> {
        let home = &install.paths.user_home;
        let Detected { source } =
            self.call("detect", json!({ "home": home.to_string_lossy(), "from": from.map(Path::to_string_lossy) }))?;
        source
            .map(|source| home.join(source))
            .ok_or_else(|| Error::NotFound(self.about.label.clone(), from.unwrap_or(home).to_owned()))
    }

    fn plan(&self, survey: &mut Survey) -> Result<(), Error> {
        let request =
            json!({ "source": survey.source.to_string_lossy(), "release": survey.release, "agent": survey.agent.id });
        let Planned { items, warnings } = self.call("plan", request)?;
        survey.warnings.extend(warnings);
        for planned in items {
            let item = planned.into_item(survey);
            survey.add(item);
        }
        Ok(())
    }

    fn prepare(&self, import: &mut Import) -> Result<(), Error> {
        let selected: Vec<_> = import.numbered().map(|(position, item)| (position, item.id.clone())).collect();
        let ids: Vec<_> = selected.iter().map(|(_, id)| id).collect();
        let Applied { mut errors } =
            self.call("apply", json!({ "source": import.source().to_string_lossy(), "items": ids }))?;
        import.fail(selected.into_iter().filter_map(|(position, id)| Some((position, errors.remove(&id)?))));
        Ok(())
    }
}
