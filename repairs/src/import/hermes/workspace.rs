//! What goes from Hermes into the agent's workspace: persona, memories and skills, each with its settings.

use std::collections::BTreeSet;
use std::path::Path;

use openclaw::config::KeyPath;
use openclaw::files::{self, Optional};
use openclaw::hermes::{self, Home, yaml};
use serde_json::Value;

use crate::import::change::{Body, Change};
use crate::import::fields::Fields;
use crate::import::item::{Item, Kind};
use crate::import::notes::{self, Note};
use crate::import::{Survey, names};

pub fn persona(survey: &mut Survey, home: &Home, config: &Value) {
    survey.copy("workspace:SOUL.md", Kind::Workspace, &home.soul_file(), "SOUL.md");

    // Hermes reads AGENTS.md from the folder that it works in.
    let working = config["terminal"]
        .text(&["cwd"])
        .map(Path::new)
        .filter(|folder| folder.is_absolute() || folder.starts_with("~"));
    let working = working
        .map(|folder| hermes::users_path(survey.install, folder))
        .filter(|folder| *folder != home.dir && *folder != survey.agent.workspace);
    let files: Vec<_> = [home.dir.clone()]
        .into_iter()
        .chain(working)
        .map(|folder| folder.join("AGENTS.md"))
        .filter(|file| files::occupied(file))
        .collect();
    match &files[..] {
        [first, second] => {
            let path = survey.agent.workspace.join("AGENTS.md");
            let joined = notes::read(first).and_then(|own| {
                Ok(Note::Section { label: survey.label(second), text: notes::read(second)? }.added_to(&own))
            });
            let item = Item::new("workspace:AGENTS.md", Kind::Workspace, first)
                .note(format_args!("Followed by {}.", second.display()));
            survey.add(item.try_change(joined.map(|text| Change::File { path, body: Body::Text(text) })));
        }
        files => files.iter().for_each(|file| survey.copy("workspace:AGENTS.md", Kind::Workspace, file, "AGENTS.md")),
    }
}

pub fn memories(survey: &mut Survey, home: &Home, settings: &Value) {
    const FILES: &[&str] = &["MEMORY.md", "USER.md"];
    let mut has_memories = false;
    for name in FILES {
        let file = home.memories_dir().join(name);
        let Some(text) = notes::read(&file).optional().transpose() else { continue };
        let (path, label) = (survey.agent.workspace.join(name), survey.label(&file));
        let entries = text.map(|text| text.split("\n§\n").map(str::to_owned).collect());
        let change = entries.map(|entries| Change::Append { path, note: Note::Entries { label, entries } });
        survey.add(Item::new(format!("memory:{name}"), Kind::Memory, &file).try_change(change));
        has_memories = true;
    }
    survey.list_rest(&home.memories_dir(), &[FILES, &["MEMORY.md.lock", "USER.md.lock"]]);

    let (file, provider) = (home.config_file(), settings.text(&["provider"]));
    if has_memories || provider.is_some() {
        survey.add(
            Item::new("config:memory-plugin-slot", Kind::Config, &file)
                .change(Change::default("plugins.slots.memory", "memory-core")),
        );
    }
    // Its settings are archived: an entry for a plugin that is not installed stops some releases from starting.
    if let Some(provider) = provider.filter(|provider| !matches!(*provider, "builtin" | "file" | "files")) {
        survey.archive_settings("memory-settings.json", &file, settings);
        let reason = format!(
            "what {provider} remembers stays there; install its OpenClaw plugin and select it in plugins.slots.memory"
        );
        survey.add(Item::manual(format_args!("memory-provider:{}", names::slug(provider)), &file, reason));
    }
}

pub fn skills(survey: &mut Survey, home: &Home, settings: &Value) {
    let organisations = home.skills_dir().join("_org");
    let active = notes::read(&organisations.join(".active_org")).unwrap_or_default();
    survey.skills(&home.skills_dir(), &|folder| {
        folder.parent() != Some(&organisations) || names::file_name(folder) == active.trim()
    });
    for folder in settings["external_dirs"].texts() {
        let folder = if folder.starts_with('~') {
            hermes::users_path(survey.install, Path::new(&folder))
        } else {
            home.dir.join(folder)
        };
        survey.skills(&folder, &|_| true);
    }

    // `hermes config set` stores a list as the text of one.
    let spelled_out = settings["disabled"].as_str().and_then(|text| yaml::parse(text).ok());
    let disabled = spelled_out.map_or_else(|| settings["disabled"].texts(), |list| list.value.texts());
    let configured = settings["config"].entries().filter(|(_, values)| !values.is_null()).map(|(name, _)| name);
    for name in configured.chain(disabled.iter().map(String::as_str)).collect::<BTreeSet<_>>() {
        let path = KeyPath::from("skills.entries").key(name);
        let mut item =
            Item::new(format!("config:skill-entry:{}", names::slug(name)), Kind::Config, &home.config_file());
        item.needs = survey
            .items
            .iter()
            .find(|skill| skill.kind == Kind::Skill && skill.name.as_deref() == Some(name))
            .map(|skill| skill.id.clone());
        let mut scope = survey.vault.scope(&format!("SKILL {name}"));
        if let Some(values) = settings["config"].get(name).filter(|values| !values.is_null()) {
            item = item.change(Change::setting(path.key("config"), scope.tree("", values)));
        }
        if disabled.iter().any(|off| off == name) {
            item = item.change(Change::setting(path.key("enabled"), false));
        }
        let item = scope.attach(item);
        survey.add(item);
    }
}
