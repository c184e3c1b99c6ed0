//! Installing the selected plugins for the agent. The app-server does that in a scratch home, and the engine then
//! copies what it made, so an install is journalled and undone like any other write.

use std::path::Path;
use std::time::{Duration, Instant};

use openclaw::files::{self, Optional};
use serde_json::{Value, json};
use toml_edit::DocumentMut;

use super::CONFIG;
use super::app_server::{self, AppServer};
use super::copy::{CACHE, CATALOGUE, OnCopy};
use super::plugins::{CURATED, Listed};
use crate::TaskError;
use crate::import::change::{Body, Change, Role};
use crate::import::fields::Fields;
use crate::import::item::{Item, Kind};
use crate::import::tree::Tree;
use crate::import::{Import, names, notes};

/// A home without the curated catalogue fetches it in the background.
const CATALOGUE_DEADLINE: Duration = Duration::from_secs(30);

pub fn selected_plugins(import: &mut Import) {
    let positions: Vec<_> =
        import.numbered().filter(|(_, item)| item.kind == Kind::Plugin).map(|(position, _)| position).collect();
    if positions.is_empty() {
        return;
    }
    // The home that OpenClaw gives this agent's app-server.
    let target = import.survey.agent.agent_dir.join("codex-home");
    if let Err(error) = install_all(import, &positions, &target) {
        import.fail(positions.into_iter().map(|position| (position, error.to_string())));
    }
}

fn install_all(import: &mut Import, positions: &[usize], target: &Path) -> Result<(), TaskError> {
    let mut codex = OnCopy::start(import.source(), CATALOGUE, &target.join(CONFIG))?;
    let (catalogue, mut installed) = (catalogue(&mut codex.server)?, Vec::new());
    for &position in positions {
        match install(&mut codex, &catalogue, &mut import.items_mut()[position], target) {
            Ok(()) => installed.push(position),
            Err(error) => import.fail([(position, error.to_string())]),
        }
    }
    drop(codex.server);
    if let Some(change) = with_installed_plugins(&target.join(CONFIG), &codex.home.path().join(CONFIG))? {
        import.share(&installed, change);
    }
    import.survey.temporary.push(codex.home);
    Ok(())
}

fn catalogue(server: &mut AppServer) -> Result<Value, app_server::Error> {
    let deadline = Instant::now() + CATALOGUE_DEADLINE;
    loop {
        let list = server.request("plugin/list", json!({ "cwds": [] }))?;
        if Listed::all(&list).any(|plugin| plugin.is_curated()) || Instant::now() > deadline {
            return Ok(list);
        }
        std::thread::sleep(Duration::from_millis(250));
    }
}

fn install(
    OnCopy { server, home }: &mut OnCopy,
    catalogue: &Value,
    item: &mut Item,
    target: &Path,
) -> Result<(), TaskError> {
    let name = item.name.clone().unwrap_or_default();
    let listed = Listed::all(catalogue).find(|plugin| plugin.is_curated() && plugin.name() == name);
    let answer =
        server.request("plugin/install", listed.ok_or_else(|| format!("{CURATED} no longer offers it"))?.address())?;

    let apps = answer["appsNeedingAuth"].elements();
    if let (false, Some(Change::Setting { value: entry, .. })) = (apps.is_empty(), item.changes.first_mut()) {
        entry["enabled"] = false.into();
        // The rest of an app's description may hold a sign-in link.
        let apps = apps.iter().map(|app| json!({ "id": app["id"], "name": app["name"] }));
        item.details.insert("appsNeedingAuth".to_owned(), apps.collect());
        item.message =
            Some("Its entry is switched off: authorize its apps in Codex, then set `enabled` to true.".to_owned());
        item.unfinished = Some("auth_required".to_owned());
    }
    for marketplace in files::list(&home.path().join(CACHE))?.into_iter().filter(|folder| folder.join(&name).is_dir()) {
        let path = target.join(CACHE).join(names::file_name(&marketplace)).join(&name);
        let files = Tree::read(&marketplace.join(&name), &path, None)?.files;
        item.changes.push(Change::Folder { path, files, role: Role::Mirror });
    }
    Ok(())
}

/// The agent's `config.toml`, with the `[plugins]` that the app-server left in the scratch one.
fn with_installed_plugins(own: &Path, scratch: &Path) -> Result<Option<Change>, TaskError> {
    let read = |file: &Path| -> Result<DocumentMut, TaskError> {
        let text = notes::read(file).optional()?.unwrap_or_default();
        text.parse().map_err(|_| format!("{} is not valid TOML", file.display()).into())
    };
    let (mut settings, Some(plugins)) = (read(own)?, read(scratch)?.remove("plugins")) else { return Ok(None) };
    settings.insert("plugins", plugins);
    Ok(Some(Change::File { path: own.to_owned(), body: Body::Text(settings.to_string()) }))
}
