//! One agent as every export sees it, whichever release wrote its files.

mod bindings;
pub mod channels;
mod common;
pub mod entries;
pub mod keys;
pub mod models;
pub mod platforms;
pub mod tasks;
pub mod template;
pub mod tree;
mod unread;
pub mod zone;

use std::path::{Path, PathBuf};

pub use common::Common;
use jiff::tz::TimeZone;
pub use keys::known_secrets;
use openclaw::Install;
use openclaw::agents::Agent;
use openclaw::config::KeyPath;
use openclaw::cron::Job;
use openclaw::files::{self, MIB};
use openclaw::logins::{self, Login};
use openclaw::secrets::Secrets;
use openclaw::skills::{self, Skill};
use openclaw::sqlite::{self, Database, StoreError};
use openclaw::wording::count;
use serde::Serialize;
use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use self::channels::Channel;
use self::entries::Entry;
use self::tasks::{Task, Timing};
use super::ledger::{Kind, Ledger, Status};

/// The largest Markdown file that is read as text. A larger one still travels as a file.
pub const TEXT_LIMIT: u64 = 8 * MIB;

pub const HEARTBEAT: &str = "HEARTBEAT.md";

pub struct Source<'a> {
    pub install: &'a Install,
    pub agent: &'a Agent,
    pub secrets: &'a Secrets,
    pub soul: Option<String>,
    pub identity: Identity,
    pub user: Vec<Entry>,
    pub memory: Vec<Entry>,
    /// The user's own skills, without those that come with OpenClaw or a plugin.
    pub skills: Vec<Skill>,
    /// Every cron job of the agent, and those of them that another program can run.
    pub jobs: Vec<Job>,
    pub tasks: Vec<Task>,
    pub channels: Vec<&'a Channel<'a>>,
    pub logins: Vec<Login>,
    /// The dated and topical notes under `memory/`, and the agent's notes on its tools and mistakes.
    pub notes: Vec<PathBuf>,
    common: &'a Common<'a>,
    /// With links resolved.
    workspace: PathBuf,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize)]
pub struct Identity {
    pub name: Option<String>,
    pub vibe: Option<String>,
    pub emoji: Option<String>,
    pub creature: Option<String>,
}

impl<'a> Source<'a> {
    /// What cannot be read, or suits no target, goes into the ledger.
    pub fn read(common: &'a Common<'a>, agent: &'a Agent, ledger: &mut Ledger) -> Self {
        let Common { install, secrets, .. } = *common;
        unread::account(install, agent, ledger);
        let mut document = |kind, names: &[&str]| {
            let name = names.iter().find(|name| files::occupied(&agent.workspace.join(name)))?;
            let text = ledger.attempt(kind, name, files::read_text(&agent.workspace.join(name), TEXT_LIMIT))?;
            Some(with_line_feeds(&text))
        };
        let soul = document(Kind::Persona, &["SOUL.md"]).filter(|soul| !soul.trim().is_empty());
        let [identity, user, memory] = [
            (Kind::Persona, &["IDENTITY.md"][..]),
            (Kind::Memory, &["USER.md"]),
            (Kind::Memory, &["MEMORY.md", "memory.md"]),
        ]
        .map(|(kind, names)| entries::entries(&document(kind, names).unwrap_or_default()));

        let is_own = |skill: &Skill| !matches!(skill.source, skills::Source::Bundled | skills::Source::Plugin);
        let (skills, built_in): (Vec<_>, Vec<_>) = common.skills.of_agent(agent).into_iter().partition(is_own);
        unread::account_for_skills(install, agent, &skills, ledger);
        if !built_in.is_empty() {
            let name = count(built_in.len(), "built-in skill");
            ledger
                .add(Kind::Skill, name, Status::Skipped)
                .because("they come with OpenClaw or a plugin, and use its tools");
        }
        let jobs = ledger.attempt(Kind::Task, "cron jobs", common.jobs_of(agent)).unwrap_or_default();
        Self {
            identity: Identity::read(&identity, &entry_of(install, agent)["identity"], &agent.id),
            tasks: tasks::portable(&jobs, ledger),
            jobs,
            channels: common.channels.of_agent(agent, ledger),
            logins: ledger.attempt(Kind::Key, "logins", logins::of_agent(install, agent)).unwrap_or_default(),
            notes: notes_in(&agent.workspace),
            workspace: files::resolve(&agent.workspace),
            common,
            install,
            agent,
            secrets,
            soul,
            user,
            memory,
            skills,
        }
    }

    /// The agent's own value of a setting, else the one that all agents share.
    pub fn setting(&self, path: &str) -> Option<&'a Value> {
        let shared = [&self.install.settings()["agents"]["defaults"], self.install.settings()];
        let mut sections = [entry_of(self.install, self.agent)].into_iter().chain(shared);
        sections.find_map(|section| KeyPath::from(path).get(section).filter(|value| !value.is_null()))
    }

    /// The config as it is spelled, with its references not filled in.
    pub fn written(&self) -> &'a Value {
        self.install.config().map_or(&Value::Null, |config| config.value())
    }

    pub fn text(&self, path: &str) -> Option<&'a str> {
        self.setting(path)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    /// A field of USER.md, such as the name.
    pub fn user_field(&self, labels: &[&str]) -> Option<&str> {
        self.user.iter().find_map(|entry| entry.field(labels))
    }

    /// The user's time zone, if the config or USER.md names it.
    pub fn timezone(&self) -> Option<TimeZone> {
        self.text("userTimezone").into_iter().chain(self.user_field(zone::LABELS)).find_map(zone::parse)
    }

    /// The zone of its first cron job.
    pub fn zone_of_jobs(&self) -> Option<TimeZone> {
        self.tasks.iter().find_map(|task| match &task.timing {
            Timing::Cron(recurrence) => Some(recurrence.zone.clone()),
            Timing::Every { .. } | Timing::At(_) => None,
        })
    }

    /// By name, with their references not filled in.
    pub fn mcp_servers(&self) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
        self.written()["mcp"]["servers"].as_object().into_iter().flatten()
    }

    pub fn is_enabled(&self, skill: &Skill) -> bool {
        let allowed = self.setting("skills").and_then(Value::as_array);
        self.install.settings()["skills"]["entries"][skill.key()]["enabled"] != false
            && allowed.is_none_or(|names| names.iter().any(|name| *name == *skill.name))
    }

    /// Whether a workspace file holds more than OpenClaw's template.
    pub fn has_written(&self, name: &str) -> bool {
        is_written(&self.agent.workspace.join(name))
    }

    /// The checklist of the agent's heartbeat, for releases that have moved HEARTBEAT.md into their database.
    pub fn stored_heartbeat(&self) -> Result<Option<String>, StoreError> {
        let job = self.jobs.iter().find(|job| job.raw["payload"]["kind"] == "heartbeat");
        let Some(job) = job.filter(|_| !self.has_written(HEARTBEAT)) else { return Ok(None) };
        let text = Database::read(&sqlite::state_database(&self.install.paths), |database| {
            let query = "SELECT max(content) FROM cron_job_scratch WHERE job_id = ?";
            let read = || database.query_row(query, [&job.id], |row| row.get::<_, Option<String>>(0));
            Ok(if database.has_table("cron_job_scratch")? { read()? } else { None })
        })?;
        Ok(text.flatten().filter(|text| !template::covers(text)))
    }

    /// A path as the agent knows it.
    pub fn in_workspace<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.agent.workspace).unwrap_or(path)
    }

    /// `text` with the paths in it that lead into the workspace leading into `copy`.
    pub fn relocate(&self, text: &str, copy: &Path) -> String {
        let workspace = &self.agent.workspace;
        let from_home = workspace.strip_prefix(&self.install.paths.user_home).map(|rest| Path::new("~").join(rest));
        let spellings = [workspace.clone()].into_iter().chain(from_home).map(|folder| folder.join(""));
        spellings.fold(text.to_owned(), |text, folder| {
            text.replace(&*folder.to_string_lossy(), &copy.join("").to_string_lossy())
        })
    }

    /// Whether a folder, by its resolved path, belongs to another agent or to OpenClaw, even inside this workspace.
    pub fn is_foreign(&self, folder: &Path) -> bool {
        self.common.is_claimed(folder) && folder != self.workspace
    }
}

fn notes_in(workspace: &Path) -> Vec<PathBuf> {
    let walk = |name| WalkDir::new(workspace.join(name)).sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
    let is_note = |entry: &DirEntry| {
        let is_markdown = entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
        is_markdown && (entry.file_type().is_file() || entry.path().is_file())
    };
    let found = ["memory", ".learnings"].into_iter().flat_map(walk).flatten().filter(is_note);
    found.map(DirEntry::into_path).chain(Some(workspace.join("TOOLS.md")).filter(|tools| is_written(tools))).collect()
}

/// `text` with every line ending in a line feed, however it was saved.
pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// One that cannot be read counts, so that it is not passed over in silence.
fn is_written(file: &Path) -> bool {
    let is_template = |text: String| template::covers(&with_line_feeds(&text));
    files::occupied(file) && !files::read_text(file, TEXT_LIMIT).is_ok_and(is_template)
}

fn entry_of<'a>(install: &'a Install, agent: &Agent) -> &'a Value {
    agent.entry.as_ref().and_then(|entry| entry.get(install.settings())).unwrap_or(&Value::Null)
}

impl Identity {
    /// The config wins over IDENTITY.md, as it does in OpenClaw. Onboarding puts the id there for want of a name.
    fn read(form: &[Entry], configured: &Value, id: &str) -> Self {
        let field = |labels: &[&str]| {
            let set = labels.first().and_then(|key| configured[key].as_str()).filter(|value| *value != id);
            set.or_else(|| form.iter().find_map(|entry| entry.field(labels))).map(str::to_owned)
        };
        let vibe = field(&["vibe"]).or_else(|| field(&["theme"]));
        Self { name: field(&["name"]), vibe, emoji: field(&["emoji"]), creature: field(&["creature"]) }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
