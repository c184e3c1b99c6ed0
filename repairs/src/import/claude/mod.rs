//! Claude Code and Claude Desktop. The source is the user's `~/.claude`, or one project.

mod instructions;
mod servers;

use std::path::{Path, PathBuf};

use openclaw::{Install, files};
use serde_json::Map;
use walkdir::WalkDir;

use super::fields::Fields;
use super::item::{Item, Kind};
use super::{About, Error, Provider, Survey, names, notes};

const FOLDER: &str = ".claude";
const INSTRUCTIONS: &str = "CLAUDE.md";
const SETTINGS: &[&str] = &["settings.json", "settings.local.json"];
const IMPORTED: &[&str] = &[INSTRUCTIONS, "skills", "commands", ".claude.json", ".credentials.json"];
const ARCHIVED: &[&str] = &[
    "agents",
    "rules",
    "hooks",
    "output-styles",
    "projects",
    "plans",
    "cache",
    "history.jsonl",
    "scheduled_tasks.json",
];

pub struct Claude;

impl Provider for Claude {
    fn about(&self) -> About {
        About::new(
            "claude",
            "Claude",
            "Instructions, memory, MCP servers, skills and commands of Claude Code and Desktop",
        )
    }

    fn detect(&self, install: &Install, from: Option<&Path>) -> Result<PathBuf, Error> {
        let source = match from {
            Some(from) if from != install.paths.user_home => from.to_owned(),
            _ => usual_home(install),
        };
        let has = |names: &[&str]| names.iter().any(|name| source.join(name).exists());
        let is_found = if is_home(install, &source) {
            has(IMPORTED)
                || has(SETTINGS)
                || has(ARCHIVED)
                || servers::user_files(install, &source).iter().any(|file| file.exists())
        } else {
            has(&[INSTRUCTIONS, "CLAUDE.local.md", FOLDER, ".mcp.json", servers::DESKTOP_FILE])
        };
        if is_found { Ok(source) } else { Err(Error::NotFound("Claude".into(), source)) }
    }

    fn plan(&self, survey: &mut Survey) -> Result<(), Error> {
        let source = survey.source.clone();
        if is_home(survey.install, &source) {
            plan_home(survey, &source);
        } else {
            plan_project(survey, &source);
        }
        Ok(())
    }
}

fn usual_home(install: &Install) -> PathBuf {
    install.paths.folder_from("CLAUDE_CONFIG_DIR").unwrap_or_else(|| install.paths.user_home.join(FOLDER))
}

fn is_home(install: &Install, source: &Path) -> bool {
    let has = |name| source.join(name).exists();
    let looks_like_one =
        || !has(FOLDER) && !has(".mcp.json") && (has(".claude.json") || has("settings.json") || has("history.jsonl"));
    source.ends_with(FOLDER) || source == usual_home(install) || looks_like_one()
}

fn plan_home(survey: &mut Survey, home: &Path) {
    instructions::add(survey, "memory:user-CLAUDE.md", &home.join(INSTRUCTIONS), "USER.md");
    plan_folder(survey, home, "home:");
    if survey.has_seen_enough() {
        return;
    }
    servers::of_user(survey, home);
    for project in files::list(&home.join("projects")).unwrap_or_default() {
        if survey.has_seen_enough() {
            return;
        }
        auto_memory(survey, &project.join("memory"), &names::file_name(&project));
    }
    let credentials = home.join(".credentials.json");
    if credentials.exists() {
        let reason = "Claude's login stays with Claude; sign in with `openclaw models auth login --provider anthropic`";
        survey.add(Item::manual("credentials", &credentials, reason));
    }
}

fn plan_project(survey: &mut Survey, project: &Path) {
    instructions::add(survey, "workspace:CLAUDE.md", &project.join(INSTRUCTIONS), "AGENTS.md");
    instructions::add(survey, "workspace:.claude/CLAUDE.md", &project.join(FOLDER).join(INSTRUCTIONS), "AGENTS.md");
    servers::of_project(survey, project);
    plan_folder(survey, &project.join(FOLDER), "project:");
    survey.archive_all("", project, &["CLAUDE.local.md"]);
}

/// What the user's `.claude` and a project's have in common.
fn plan_folder(survey: &mut Survey, folder: &Path, id_prefix: &str) {
    survey.skills(&folder.join("skills"), &|_| true);
    if survey.has_seen_enough() {
        return;
    }
    let commands = survey.commands(&folder.join("commands"), "claude-command");
    survey.add_all(commands);
    SETTINGS.iter().for_each(|name| settings(survey, &folder.join(name)));
    survey.archive_all(id_prefix, folder, ARCHIVED);
    survey.list_rest(folder, &[IMPORTED, SETTINGS, ARCHIVED]);
}

/// Settings are listed and never activated: they run commands and grant rights, under rules that OpenClaw does not share.
fn settings(survey: &mut Survey, file: &Path) {
    let (settings, name) = (survey.json(file), names::file_name(file));
    // A cloned project's settings must not pull in a folder of their choosing.
    let memory = settings.text(&["autoMemoryDirectory"]).filter(|_| is_home(survey.install, &survey.source));
    if let Some(folder) = memory.map(|folder| survey.install.paths.expand_user(folder)) {
        auto_memory(survey, &folder, &names::label_of(&folder));
    }
    let rules = settings.entries().filter(|(key, _)| matches!(*key, "hooks" | "permissions"));
    let rules: Map<_, _> = rules.map(|(key, value)| (key.to_owned(), value.clone())).collect();
    if !rules.is_empty() {
        survey.archive_settings(&name, file, &rules.into());
    }
    let mut others = Vec::new();
    for (key, value) in settings.entries() {
        let reason = match key {
            "hooks" => "hooks run commands; read them before you make OpenClaw hooks of them",
            "permissions" => "allow and deny rules are not translated; set OpenClaw's tool policy yourself",
            "env" => "environment defaults are not copied; put those that you need in .env",
            "autoMemoryDirectory" if memory.is_some() => continue,
            _ => {
                others.push(key);
                continue;
            }
        };
        let keys: Vec<_> = value.entries().map(|(key, _)| key).collect();
        survey.add(Item::manual(format_args!("{key}:{name}"), file, reason).detail("names", keys));
    }
    if !others.is_empty() {
        survey.add(Item::manual(&name, file, format!("these settings are not translated: {}", others.join(", "))));
    }
}

/// The notes that Claude keeps about a project go where OpenClaw's memory search finds them.
fn auto_memory(survey: &mut Survey, folder: &Path, project: &str) {
    let collection = names::slug(project);
    let id = |relative: &Path| format!("memory:claude-auto:{collection}:{}", relative.display());
    for entry in folder.is_dir().then(|| WalkDir::new(folder).sort_by_file_name()).into_iter().flatten() {
        match entry.map(walkdir::DirEntry::into_path) {
            Ok(note) if note.is_file() && notes::is_document(&note) => {
                let relative = note.strip_prefix(folder).unwrap_or(&note);
                let to = Path::new("memory/imports/claude-code").join(&collection).join(relative);
                survey.copy_text(&id(relative), Kind::Memory, &note, to);
            }
            Ok(_) => {}
            Err(error) => survey.add(Item::new(id(Path::new("*")), Kind::Memory, folder).failed(error)),
        }
    }
}
