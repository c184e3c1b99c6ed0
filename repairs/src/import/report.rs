//! The plan or the result, in the shape of OpenClaw's own migration report.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use openclaw::secrets::Secrets;
use openclaw::{Install, files};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::change::Change;
use super::item::{Item, Kind, Status};
use super::{Import, budget, names, notes};
use crate::{Action, Class, Content, Repair, Replaces};

const FORMAT: u32 = 1;
const JSON_FILE: &str = "report.json";

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    schema_version: u32,
    provider_id: String,
    source: String,
    pub target: String,
    pub summary: Summary,
    items: Vec<Entry>,
    pub warnings: Vec<String>,
    pub next_steps: Vec<String>,
    metadata: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report_dir: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backup_path: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    pub total: usize,
    pub planned: usize,
    pub migrated: usize,
    pub skipped: usize,
    pub conflicts: usize,
    pub errors: usize,
    pub sensitive: usize,
}

#[derive(Debug, Serialize)]
struct Entry {
    id: String,
    kind: Kind,
    action: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    sensitive: bool,
    details: Map<String, Value>,
}

/// Where a provider's reports and archives are. OpenClaw keeps its own reports there too.
pub fn folder(install: &Install, provider: &str) -> PathBuf {
    install.paths.state.join("migration").join(names::slug(provider))
}

/// Whether we or OpenClaw have imported anything from `source`. An undo takes the report with it.
pub fn was_imported(install: &Install, provider: &str, source: &Path) -> bool {
    #[derive(Deserialize)]
    struct Head {
        source: PathBuf,
        summary: Value,
    }
    let read = |run: &PathBuf| serde_json::from_slice(&files::read(&run.join(JSON_FILE), notes::TEXT_LIMIT).ok()?).ok();
    let runs = files::list(&folder(install, provider)).unwrap_or_default();
    runs.iter().rev().filter_map(read).any(|report: Head| report.source == source && report.summary["migrated"] != 0)
}

impl Import<'_> {
    pub fn summary(&self) -> Summary {
        let count = |status| self.items().iter().filter(|item| item.status.name() == status).count();
        Summary {
            total: self.items().len(),
            planned: count("planned"),
            migrated: count("migrated"),
            skipped: count("skipped"),
            conflicts: count("conflict"),
            errors: count("error"),
            sensitive: self.items().iter().filter(|item| item.is_sensitive()).count(),
        }
    }

    pub fn report(&self) -> Report {
        let (survey, items, summary) = (&self.survey, self.items(), self.summary());
        let variables = Vec::from_iter(self.variables_to_set());
        Report {
            schema_version: FORMAT,
            provider_id: survey.about.id.clone(),
            source: survey.source.display().to_string(),
            target: survey.agent.workspace.display().to_string(),
            items: items.iter().map(Entry::of).collect(),
            warnings: self.warnings(),
            next_steps: self.next_steps(&summary, &variables),
            metadata: json!({
                "agentId": survey.agent.id,
                "agentDir": survey.agent.agent_dir.display().to_string(),
                "release": survey.release,
                "variablesToSet": variables,
            }),
            summary,
            report_dir: None,
            backup_path: None,
        }
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = self.survey.warnings.clone();
        let arriving = || self.items().iter().filter(|item| matches!(item.status, Status::Planned | Status::Migrated));
        warnings.extend(budget::overruns(&self.survey, arriving().flat_map(|item| &item.changes)));
        let secrets = || arriving().filter(|_| self.choices.include_secrets).flat_map(|item| &item.secrets);
        if arriving().any(|item| item.kind == Kind::Auth) {
            warnings.push(
                "A refresh token works in one place only: sign in again in the old program before you use both.".into(),
            );
        }
        if self.survey.install.agents().len() > 1 && secrets().any(|change| matches!(change, Change::Variable { .. })) {
            warnings.push("Keys go to the gateway's .env, where every agent can use them.".into());
        }
        warnings
    }

    fn next_steps(&self, summary: &Summary, variables: &[&str]) -> Vec<String> {
        let mut steps = Vec::new();
        if summary.conflicts > 0 {
            steps.push(
                "Add --overwrite to replace what is in conflict, or choose around it with --item or --skill.".into(),
            );
        }
        if !variables.is_empty() {
            steps.push(format!("Set in {}: {}.", self.survey.install.paths.dotenv().display(), variables.join(", ")));
        }
        if !self.choices.include_secrets && self.has_secrets_to_offer() {
            steps.push("The source's credentials were left out; --include-secrets copies them.".into());
        }
        if summary.migrated > 0 {
            steps.push("Restart the gateway, if it is running: openclaw gateway restart".into());
        }
        steps
    }

    /// Writes `report` as JSON and Markdown into a new folder, which it then names.
    pub fn keep(&self, report: &mut Report) -> Repair {
        let name = format!("{:.3}", Timestamp::now()).replace(':', "-");
        let dir = folder(self.survey.install, &self.about().id).join(name);
        report.report_dir = Some(dir.display().to_string());
        let secrets = Secrets::from(self.known_secrets());
        let write = |name, text: String| {
            Action::write(
                dir.join(name),
                Content::Opaque(secrets.mask(&text).into_owned().into_bytes()),
                Replaces::Nothing,
            )
        };
        let files = [
            write(JSON_FILE, format!("{:#}\n", json!(report))),
            write("summary.md", report.markdown(&self.about().label)),
        ];
        Repair::new(Class::Import, "Write the import's report", files)
    }
}

impl Entry {
    fn of(item: &Item) -> Self {
        let mut details = item.details.clone();
        let name_key = if item.kind == Kind::Skill { "skillName" } else { "pluginName" };
        details.extend(item.name.clone().map(|name| (name_key.to_owned(), name.into())));
        details.extend((!item.variables.is_empty()).then(|| ("variables".to_owned(), item.variables.clone().into())));
        if let Some(Change::Setting { path, value, .. }) = item.changes.first() {
            details.extend([("path".to_owned(), path.to_string().into()), ("value".to_owned(), value.clone())]);
        }
        let action = match (item.kind, item.changes.first()) {
            (Kind::Manual, _) => "manual",
            (Kind::Archive, _) => "archive",
            (Kind::Plugin, _) => "install",
            (Kind::Secret | Kind::Auth, _) => "create",
            (Kind::Config, _) => "merge",
            (_, Some(Change::Append { .. })) => "append",
            _ => "copy",
        };
        Self {
            id: item.id.clone(),
            kind: item.kind,
            action,
            source: item.source.as_ref().map(|source| source.display().to_string()),
            target: item.target(),
            status: item.status.name(),
            reason: item.status.reason().map(str::to_owned),
            message: item.message.clone(),
            sensitive: item.is_sensitive(),
            details,
        }
    }
}

impl Report {
    fn markdown(&self, label: &str) -> String {
        let mut page =
            format!("# Import from {}\n\nFrom {} to {}.\n", inert(label), inert(&self.source), inert(&self.target));
        for (title, lines) in [("Warnings", &self.warnings), ("Next steps", &self.next_steps)] {
            if !lines.is_empty() {
                _ = writeln!(page, "\n## {title}\n");
                lines.iter().for_each(|line| _ = writeln!(page, "- {}", inert(line)));
            }
        }
        page += "\n## Items\n\n| Item | Status | From | To | Notes |\n| --- | --- | --- | --- | --- |\n";
        for item in &self.items {
            let notes: Vec<_> = item.reason.iter().chain(&item.message).map(|note| inert(note)).collect();
            let notes = notes.join(". ");
            let [source, target] =
                [&item.source, &item.target].map(|place| inert(place.as_deref().unwrap_or_default()));
            _ = writeln!(page, "| {} | {} | {source} | {target} | {notes} |", inert(&item.id), item.status);
        }
        page
    }
}

/// Text that stays text in a Markdown table.
fn inert(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '|' | '<' | '[' | '`' | '*' => format!("\\{c}"),
        c if c.is_control() => " ".to_owned(),
        c => c.to_string(),
    };
    text.chars().map(escape).collect()
}
