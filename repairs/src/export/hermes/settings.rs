//! The smaller settings that Hermes has too.

use openclaw::config;
use openclaw::files::{self, MIB, Optional};
use openclaw::sqlite::{self, Cause, Database, StoreError};
use openclaw::wording::count;
use serde_json::{Value, json};

use super::keys::Lifter;
use super::profile::Profile;
use super::providers;
use crate::export::ledger::{Kind, Status};
use crate::export::source::Source;

/// Hermes's setting, where OpenClaw's releases keep it, and how the value changes. `None` leaves Hermes's default.
type Row = (&'static str, &'static [&'static str], fn(&Value) -> Option<Value>);

const ROWS: [Row; 18] = [
    ("agent.reasoning_effort", &["thinkingDefault"], |level| match level.as_str()? {
        "off" => Some("none".into()),
        "adaptive" => None,
        same => Some(same.into()),
    }),
    ("agent.verbose", &["verboseDefault"], |level| (level != "off").then_some(true.into())),
    ("agent.gateway_timeout", &["timeoutSeconds"], same),
    ("compression.enabled", &["compaction.enabled", "compaction.mode"], |mode| {
        (mode == false || mode == "off").then_some(false.into())
    }),
    ("terminal.timeout", &["tools.exec.timeoutSeconds", "tools.exec.timeoutSec"], same),
    ("session_reset.mode", &["session.reset"], |reset| match (reset["mode"].as_str(), reset.get("idleMinutes")) {
        (Some("daily") | None, Some(_)) => Some("both".into()),
        (mode, _) => Some(mode.unwrap_or("daily").into()),
    }),
    ("session_reset.at_hour", &["session.reset.atHour"], same),
    ("session_reset.idle_minutes", &["session.reset.idleMinutes"], same),
    ("browser.cdp_url", &["browser.cdpUrl"], same),
    ("browser.headed", &["browser.headless"], |headless| Some((!headless.as_bool()?).into())),
    ("approvals.mode", &["tools.exec.mode", "tools.exec.security", "tools.exec.ask", "approvals.exec.mode"], |mode| {
        (!["full", "off", "auto"].contains(&mode.as_str()?)).then(|| "manual".into())
    }),
    ("tts.provider", &["tts.provider", "messages.tts.provider"], |provider| match provider.as_str()? {
        "microsoft" => Some("edge".into()),
        same @ ("edge" | "elevenlabs" | "openai" | "minimax" | "xai") => Some(same.into()),
        _ => None,
    }),
    (
        "tts.elevenlabs.voice_id",
        &["SPEECH.elevenlabs.speakerVoiceId", "SPEECH.elevenlabs.voiceId", "talk.voiceId"],
        same,
    ),
    ("tts.elevenlabs.model_id", &["SPEECH.elevenlabs.modelId", "SPEECH.elevenlabs.model", "talk.modelId"], same),
    ("tts.openai.model", &["SPEECH.openai.model", "SPEECH.openai.modelId"], same),
    ("tts.openai.voice", &["SPEECH.openai.speakerVoice", "SPEECH.openai.voice"], same),
    ("tts.edge.voice", &["SPEECH.microsoft.speakerVoice", "SPEECH.microsoft.voice", "SPEECH.edge.voice"], same),
    ("discord.auto_thread", &["channels.discord.autoThread"], same),
];
/// What `SPEECH` stands for in a row.
const SPEECH: [&str; 4] = ["tts.providers", "messages.tts.providers", "talk.providers", "messages.tts"];
/// Hermes's gateway reads these from the environment only.
const DELAYS: [(&str, &str); 3] = [
    ("HERMES_HUMAN_DELAY_MODE", "humanDelay.mode"),
    ("HERMES_HUMAN_DELAY_MIN_MS", "humanDelay.minMs"),
    ("HERMES_HUMAN_DELAY_MAX_MS", "humanDelay.maxMs"),
];

fn same(value: &Value) -> Option<Value> {
    Some(value.clone())
}

pub fn carry(source: &Source, profile: &mut Profile) {
    for (target, places, convert) in ROWS {
        let mut places = places.iter().flat_map(|place| SPEECH.map(|section| place.replace("SPEECH", section)));
        if let Some((place, value)) = places.find_map(|place| Some((place.clone(), convert(source.setting(&place)?)?)))
        {
            let value = Lifter { source, profile, owner: "hermes".into() }.lift(target, &value);
            let status = profile.set(target, value);
            profile.ledger.add(Kind::Setting, place, status).to(target);
        }
    }
    for (variable, place) in DELAYS {
        if let Some(value) = source.setting(place) {
            let status = profile.set_variable(variable, value.to_string().trim_matches('"'));
            profile.ledger.add(Kind::Setting, place, status).to(variable);
        }
    }
    if let Some(choice) =
        source.text("compaction.model").and_then(|name| providers::choose(source, profile.config(), name))
    {
        let status = profile.set_together([
            ("auxiliary.compression.model", choice.model.into()),
            ("auxiliary.compression.provider", choice.provider.into()),
        ]);
        profile.ledger.add(Kind::Setting, "compaction.model", status).to("auxiliary.compression");
    }
    carry_confinement(source, profile);
    carry_command_allowlist(source, profile);
}

/// An agent that was held back in OpenClaw must not gain the run of the machine by moving.
fn carry_confinement(source: &Source, profile: &mut Profile) {
    if source.text("sandbox.mode").map_or(source.text("sandbox.backend") == Some("docker"), |mode| mode != "off") {
        let mut status = profile.set("terminal.backend", "docker");
        status = source
            .text("sandbox.docker.image")
            .map_or(status, |image| status.max(profile.set("terminal.docker_image", image)));
        if source.text("sandbox.workspaceAccess") == Some("rw") {
            status = status.max(profile.set("terminal.docker_mount_cwd_to_workspace", true));
        }
        profile
            .ledger
            .add(Kind::Setting, "sandbox", status)
            .to("terminal.backend")
            .because("Hermes runs the commands of every chat in Docker");
    }
    let is_limited = source.text("tools.profile").is_some_and(|profile| matches!(profile, "minimal" | "messaging"));
    if is_limited
        || ["tools.allow", "tools.deny"].iter().any(|list| source.setting(list).is_some_and(|list| *list != json!([])))
    {
        let why = "Hermes has other tools, and all are on; limit them before the gateway starts, with: hermes tools";
        profile.ledger.add(Kind::Setting, "tool policy", Status::Manual).because(why);
    }
}

fn carry_command_allowlist(source: &Source, profile: &mut Profile) {
    let Some(approvals) = profile.ledger.attempt(Kind::Setting, "approved commands", exec_approvals(source)) else {
        return;
    };
    let entries = ["*", source.agent.id.as_str()]
        .into_iter()
        .filter_map(|agent| approvals["agents"][agent]["allowlist"].as_array())
        .flatten();
    let patterns = entries
        .filter(|entry| entry.get("argPattern").is_none())
        .filter_map(|entry| entry["pattern"].as_str().or(entry.as_str()));
    let statuses: Vec<Status> = patterns.map(|pattern| profile.append("command_allowlist", pattern.into())).collect();
    if let Some(status) = statuses.iter().max() {
        profile.ledger.add(Kind::Setting, count(statuses.len(), "approved command"), *status).to("command_allowlist");
    }
}

fn exec_approvals(source: &Source) -> Result<Value, StoreError> {
    let (paths, table) = (&source.install.paths, "exec_approvals_config");
    let stored = Database::read(&sqlite::state_database(paths), |database| {
        let row = || {
            database.query_row(&format!("SELECT max(raw_json) FROM {table}"), [], |row| row.get::<_, Option<String>>(0))
        };
        Ok(if database.has_table(table)? { row()? } else { None })
    })?;
    let file = paths.state.join("exec-approvals.json");
    let text = stored.flatten().map_or_else(|| files::read_text(&file, 8 * MIB).optional(), |text| Ok(Some(text)))?;
    text.map_or(Ok(Value::Null), |text| config::parse_value(&text).map_err(|_| Cause::Shape.at(&file)))
}
