//! The Codex CLI. The source is its `CODEX_HOME`, with the personal skills in `~/.agents/skills`.

mod app_server;
mod copy;
mod gate;
mod install;
mod plugins;

use std::path::{Path, PathBuf};

use openclaw::Install;
use openclaw::files::Optional;
use serde_json::{Value, json};

use super::change::Change;
use super::fields::Fields;
use super::item::{Item, Kind};
use super::logins::ChatGpt;
use super::mcp::{self, Server};
use super::notes::{self, Note};
use super::{About, Depth, Error, Import, Provider, Survey};

const CONFIG: &str = "config.toml";
const AUTH: &str = "auth.json";
const PERSONAL_SKILLS: &str = ".agents/skills";
const IMPORTED: &[&str] = &[AUTH, "AGENTS.md", "AGENTS.override.md", "skills", "prompts", "memories", "plugins"];
const ARCHIVED: &[&str] = &[CONFIG, "hooks/hooks.json", "hooks.json", "rules"];
const MEMORIES: &[&str] = &["MEMORY.md", "memory_summary.md"];

pub struct Codex;

impl Provider for Codex {
    fn about(&self) -> About {
        About::new("codex", "Codex", "Skills, curated plugins, memory and the login of the Codex CLI")
    }

    fn detect(&self, install: &Install, from: Option<&Path>) -> Result<PathBuf, Error> {
        let usual =
            || install.paths.folder_from("CODEX_HOME").unwrap_or_else(|| install.paths.user_home.join(".codex"));
        let home = from.map_or_else(usual, Path::to_owned);
        let has_own = home.is_dir() && IMPORTED.iter().chain(ARCHIVED).any(|name| home.join(name).exists());
        let has_personal = from.is_none() && install.paths.user_home.join(PERSONAL_SKILLS).is_dir();
        if has_own || has_personal { Ok(home) } else { Err(Error::NotFound("Codex".into(), home)) }
    }

    fn plan(&self, survey: &mut Survey) -> Result<(), Error> {
        let home = survey.source.clone();
        let config = read_config(&home.join(CONFIG)).unwrap_or_else(|error| {
            survey.add(Item::new("config:config.toml", Kind::Config, &home.join(CONFIG)).failed(error));
            Value::Null
        });
        for name in MEMORIES {
            let (from, to) = (home.join("memories").join(name), Path::new("memory/imports/codex").join(name));
            survey.copy_text(&format!("memory:codex:{name}"), Kind::Memory, &from, to);
        }
        credentials(survey, &home.join(AUTH), &config);
        skills(survey, &home, &config);
        // All that follows is only offered, archived or listed, unless the app-server is asked.
        if survey.request.depth == Depth::Glance {
            return Ok(());
        }
        plugins::add(survey, &config);

        // These shape how Codex writes code, which a chat assistant may not want: they are offered, not selected.
        instructions(survey, &home);
        let prompts = survey.commands(&home.join("prompts"), "codex-prompt");
        survey.add_all(prompts.into_iter().map(Item::optional));
        servers(survey, &config, &home.join(CONFIG));

        survey.archive_all("", &home, ARCHIVED);
        survey.list_rest(&home.join("memories"), &[MEMORIES]);
        survey.list_rest(&home.join("hooks"), &[&["hooks.json"]]);
        survey.list_rest(&home, &[IMPORTED, ARCHIVED, &["hooks"]]);
        Ok(())
    }

    fn prepare(&self, import: &mut Import) -> Result<(), Error> {
        install::selected_plugins(import);
        Ok(())
    }
}

fn read_config(file: &Path) -> Result<Value, String> {
    let text = notes::read(file).optional().map_err(|error| error.to_string())?.unwrap_or_default();
    // The error's own text quotes the line, which may hold a key.
    toml_edit::de::from_str(&text).map_err(|error| {
        let line =
            error.span().and_then(|span| text.get(..span.start)).map_or(1, |before| before.matches('\n').count() + 1);
        format!("{} is not valid TOML at line {line}: {}", file.display(), error.message())
    })
}

fn uses_keyring(config: &Value) -> bool {
    matches!(config.text(&["cli_auth_credentials_store"]), Some("keyring" | "auto"))
}

fn credentials(survey: &mut Survey, file: &Path, config: &Value) {
    let auth = survey.json(file);
    if let Some(login) = ChatGpt::read(&auth["tokens"]) {
        survey.chatgpt_login(&login, file);
    }
    if let Some(key) = auth.text(&["OPENAI_API_KEY"]) {
        let change = Change::Variable { name: "OPENAI_API_KEY".to_owned(), value: key.to_owned() };
        survey.add(Item::new("auth:openai:api-key", Kind::Secret, file).secret(change));
    }
    if auth.is_null() && uses_keyring(config) {
        let reason =
            "the login is in the system's keyring; sign in with `openclaw models auth login --provider openai`";
        survey.add(Item::manual("credentials", &file.with_file_name(CONFIG), reason));
    }
}

/// Those that are switched off in Codex start unselected.
fn skills(survey: &mut Survey, home: &Path, config: &Value) {
    survey.skills(&home.join("skills"), &|_| true);
    survey.skills(&survey.install.paths.user_home.join(PERSONAL_SKILLS), &|_| true);
    let switched_off = config["skills"]["config"].elements().iter().filter(|skill| skill["enabled"] == false);
    for path in switched_off.filter_map(|skill| skill.text(&["path"])) {
        let folder = Path::new(path.trim_end_matches(super::skills::MANIFEST));
        let is_it = |item: &&mut Item| item.source.as_deref() == Some(folder);
        survey.items.iter_mut().filter(is_it).for_each(|item| item.selected = false);
    }
}

fn instructions(survey: &mut Survey, home: &Path) {
    for name in ["AGENTS.md", "AGENTS.override.md"] {
        let file = home.join(name);
        let Some(text) = notes::read(&file).optional().transpose() else { continue };
        let (path, label) = (survey.agent.workspace.join("AGENTS.md"), survey.label(&file));
        let change = text.map(|text| Change::Append { path, note: Note::Section { label, text } });
        survey.add(Item::new(format!("workspace:{name}"), Kind::Workspace, &file).try_change(change).optional());
    }
}

fn servers(survey: &mut Survey, config: &Value, file: &Path) {
    const TRANSLATED: &[&str] = &[
        "http_headers",
        "env_http_headers",
        "bearer_token_env_var",
        "env_vars",
        "startup_timeout_sec",
        "tool_timeout_sec",
        "enabled_tools",
        "disabled_tools",
    ];
    let reference = |name: &str| json!(format!("${{{name}}}"));
    for (name, written) in config["mcp_servers"].entries().filter(|(_, fields)| fields.is_object()) {
        let literal = |key: &'static str| written[key].entries().map(|(name, value)| (name.to_owned(), value.clone()));
        let from_variables = written["env_http_headers"]
            .entries()
            .filter_map(|(header, name)| Some((header.to_owned(), reference(name.as_str()?))));
        let bearer = written
            .text(&["bearer_token_env_var"])
            .map(|name| ("Authorization".to_owned(), json!(format!("Bearer ${{{name}}}"))));
        let passed_on = written["env_vars"].texts().into_iter().map(|name| (name.clone(), reference(&name)));
        let mut fields = written.clone();
        fields["headers"] = literal("http_headers").chain(from_variables).chain(bearer).collect();
        fields["env"] = passed_on.chain(literal("env")).collect();

        let mut extra = mcp::timeouts(&written["startup_timeout_sec"], &written["tool_timeout_sec"]);
        extra.extend(mcp::tool_filter(
            written.get("enabled_tools").map(Value::texts),
            written["disabled_tools"].texts(),
        ));
        let item = survey.mcp_server(Server {
            id_prefix: "config:mcp-server",
            name,
            file,
            fields: &fields,
            extra,
            translated: TRANSLATED,
        });
        survey.add(item.optional());
    }
}
