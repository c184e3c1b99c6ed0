//! The places where Claude keeps MCP servers.

use std::path::{Path, PathBuf};

use openclaw::{Install, files, process};
use serde_json::{Map, Value};

use super::{FOLDER, INSTRUCTIONS, SETTINGS, usual_home};
use crate::import::fields::{self, Fields};
use crate::import::item::Item;
use crate::import::mcp::Server;
use crate::import::{Survey, names};

pub const DESKTOP_FILE: &str = "claude_desktop_config.json";
const STATE_FILE: &str = ".claude.json";

/// `.claude.json`, then Claude Desktop's config on each system: a home may have been copied from another.
pub fn user_files(install: &Install, home: &Path) -> [PathBuf; 4] {
    let is_ours = home == usual_home(install);
    let account = if is_ours { &install.paths.user_home } else { home.parent().unwrap_or(home) };
    let chosen = |variable, usual| {
        install.paths.folder_from(variable).filter(|_| is_ours).unwrap_or_else(|| account.join(usual))
    };
    let desktop = |folder: PathBuf| folder.join("Claude").join(DESKTOP_FILE);
    [
        Some(home.join(STATE_FILE)).filter(|inside| inside.exists()).unwrap_or_else(|| account.join(STATE_FILE)),
        desktop(account.join("Library/Application Support")),
        desktop(chosen("XDG_CONFIG_HOME", ".config")),
        desktop(chosen("APPDATA", "AppData/Roaming")),
    ]
}

pub fn of_user(survey: &mut Survey, home: &Path) {
    for file in user_files(survey.install, home) {
        let config = survey.json(&file);
        let origin = if file.ends_with(STATE_FILE) { "user-claude-json" } else { "desktop" };
        let everywhere = items(survey, origin, &file, &config["mcpServers"], None);
        survey.add_all(everywhere);
        for (project, entry) in config["projects"].entries().map(|(path, entry)| (Path::new(path), entry)) {
            let own = items(survey, "user-claude-json-project", &file, &entry["mcpServers"], Some(project));
            let only_there = format!("Claude starts it only in {}.", project.display());
            survey.add_all(own.into_iter().map(|item| item.optional().note(&only_there)));
            mention_project(survey, project);
        }
    }
}

fn mention_project(survey: &mut Survey, project: &Path) {
    let has_own_files = [INSTRUCTIONS, FOLDER, ".mcp.json"].iter().any(|name| project.join(name).exists());
    if has_own_files && project != survey.install.paths.user_home {
        let name = names::slug(&names::file_name(project));
        let reason = format!("a project is imported on its own, with --from {}", process::quote(project));
        survey.add(Item::manual(format_args!("project:{name}"), project, reason));
    }
}

pub fn of_project(survey: &mut Survey, project: &Path) {
    survey.vault.source.insert("CLAUDE_PROJECT_DIR".to_owned(), project.display().to_string());
    let [state_file, ..] = user_files(survey.install, &usual_home(survey.install));
    let state = survey.json(&state_file);
    let real = files::resolve(project);
    let entry = state["projects"]
        .entries()
        .find(|(path, _)| files::resolve(Path::new(path)) == real)
        .map_or(&Value::Null, |(_, entry)| entry);
    let mut all = items(survey, "user-claude-json-project", &state_file, &entry["mcpServers"], Some(project));

    let file = project.join(".mcp.json");
    let shared = survey.json(&file);
    let mut servers = shared.get("mcpServers").unwrap_or(&shared).clone();
    let settings = SETTINGS.iter().flat_map(|name| fields::read_json(&project.join(FOLDER).join(name)));
    for refused in settings.chain([entry.clone()]).flat_map(|settings| settings["disabledMcpjsonServers"].texts()) {
        if let Some(Value::Object(server)) = servers.get_mut(refused) {
            server.insert("enabled".to_owned(), false.into());
        }
    }
    all.extend(items(survey, "project-mcp", &file, &servers, Some(project)));

    let file = project.join(DESKTOP_FILE);
    let desktop = survey.json(&file);
    all.extend(items(survey, "desktop", &file, &desktop["mcpServers"], None));
    survey.add_all(all);
}

fn items(survey: &mut Survey, origin: &str, file: &Path, servers: &Value, project: Option<&Path>) -> Vec<Item> {
    let id_prefix = &format!("config:mcp-server:{origin}");
    let item = |(name, fields): (&str, &Value)| {
        // Claude starts a project's servers in the project, and their paths count on that.
        let folder = project.filter(|_| fields["command"].is_string() && fields["cwd"].is_null());
        let extra = Map::from_iter(folder.map(|folder| ("cwd".to_owned(), folder.display().to_string().into())));
        survey.mcp_server(Server { id_prefix, name, file, fields, extra, translated: &[] })
    };
    servers.entries().map(item).collect()
}
