//! What goes from Hermes into the agent's workspace: persona, memories and skills, each with its settings.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use openclaw::config::KeyPath;
use openclaw::files::{self, Optional};
use openclaw::hermes::{Home, yaml};
use serde_json::Value;

use crate::import::change::{Body, Change};
use crate::import::fields::Fields;
use crate::import::item::{Item, Kind};
use crate::import::notes::{self, Note};
use crate::import::{Survey, names};

pub fn persona(survey: &mut Survey, home: &Home, config: &Value) {
    survey.copy_text("workspace:SOUL.md", Kind::Workspace, &home.soul_file(), "SOUL.md");

    // Hermes reads AGENTS.md from the folder that it works in.
    let working = config["terminal"].text(&["cwd"]).map(Path::new);
    let working = working
        .filter(|folder| folder.is_absolute() || folder.starts_with("~"))
        .map(|folder| survey.install.paths.expand_user(folder))
        .filter(|folder| *folder != home.dir && *folder != survey.agent.workspace);
    let files = [&home.dir].into_iter().chain(&working).map(|folder| folder.join("AGENTS.md"));
    let files: Vec<_> = files.filter(|file| files::occupied(file)).collect();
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
        files => {
            files.iter().for_each(|file| survey.copy_text("workspace:AGENTS.md", Kind::Workspace, file, "AGENTS.md"))
        }
    }
}

pub fn memories(survey: &mut Survey, home: &Home, settings: &Value) {
    const FILES: &[&str] = &["MEMORY.md", "USER.md"];
    let mut has_memories = false;
    for name in FILES {
        let file = home.memories_dir().join(name);
        let Some(text) = notes::read(&file).optional().transpose() else { continue };
        let (path, label) = (survey.agent.workspace.join(name), survey.label(&file));
        let change = text.map(|text| Change::Append { path, note: Note::Entries { label, entries: entries(&text) } });
        survey.add(Item::new(format!("memory:{name}"), Kind::Memory, &file).try_change(change));
        has_memories = true;
    }
    survey.list_rest(&home.memories_dir(), &[FILES, &["MEMORY.md.lock", "USER.md.lock"]]);

    let (file, provider) = (home.config_file(), settings.text(&["provider"]));
    if has_memories || provider.is_some() {
        survey.add(
            Item::new("config:memory-plugin-slot", Kind::Config, &file)
                .change(Change::unless_set("plugins.slots.memory", "memory-core")),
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

/// A line that holds only `§` stands between two memories.
fn entries(text: &str) -> Vec<String> {
    Vec::from_iter(text.lines()).split(|line| line.trim() == "§").map(|lines| lines.join("\n")).collect()
}

pub fn skills(survey: &mut Survey, home: &Home, settings: &Value) {
    let organisations = home.skills_dir().join("_org");
    let active = notes::read(&organisations.join(".active_org")).unwrap_or_default();
    survey.skills(&home.skills_dir(), &|folder| {
        folder.parent() != Some(&organisations) || names::file_name(folder) == active.trim()
    });
    for folder in settings["external_dirs"].texts() {
        let folder =
            if folder.starts_with('~') { survey.install.paths.expand_user(&folder) } else { home.dir.join(folder) };
        survey.skills(&folder, &|_| true);
    }

    // `hermes config set` stores a list as the text of one.
    let spelled_out = settings["disabled"].as_str().and_then(|text| yaml::parse(text).ok());
    let disabled = spelled_out.map_or_else(|| settings["disabled"].texts(), |list| list.value.texts());
    let skills = survey.items.iter().filter(|item| item.kind == Kind::Skill).rev();
    let skills: HashMap<_, _> = skills.filter_map(|skill| Some((skill.name.clone()?, skill.id.clone()))).collect();
    let configured = settings["config"].entries().filter(|(_, values)| !values.is_null()).map(|(name, _)| name);
    for name in configured.chain(disabled.iter().map(String::as_str)).collect::<BTreeSet<_>>() {
        let path = KeyPath::from("skills.entries").key(name);
        let mut item =
            Item::new(format!("config:skill-entry:{}", names::slug(name)), Kind::Config, &home.config_file());
        item.needs = skills.get(name).cloned();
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
