//! Shapes from before 2026, when the program was Clawdbot or Moltbot. No OpenClaw release accepts them.

use openclaw::config::KeyPath;
use openclaw::release::Version;
use serde_json::{Value, json};

use super::roster::{Roster, default_agent_id};
use crate::migrations::rule::{ALWAYS, Migration};
use crate::migrations::scope::{channels, keys};
use crate::migrations::site::Site;

const CHANNELS: &[&str] = &["whatsapp", "telegram", "discord", "slack", "signal", "imessage", "msteams"];
const MODEL_LISTS: &[&str] = &["allowedModels", "modelAliases", "modelFallbacks", "imageModelFallbacks"];

/// Containers move first, so that the rows after them find a key in one place only.
#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    ALWAYS.runs(CHANNELS, "a section of `channels`", top_level_channels),
    ALWAYS.within(keys!("providers")).runs(CHANNELS, "a section of `channels`", provider_channels),
    ALWAYS.within(channels!(["whatsapp", "telegram", "signal", "imessage"])).moves("dm.policy", "dmPolicy"),
    ALWAYS.within(channels!(["whatsapp", "telegram", "signal", "imessage"])).moves("dm.allowFrom", "allowFrom"),
    ALWAYS.runs(&["routing.allowFrom"], "`channels.whatsapp.allowFrom`", allow_from),
    ALWAYS.within(channels!(["telegram"])).runs(&["requireMention"], "`groups.\"*\".requireMention`", |site| mention_rule(site, "requireMention")),
    ALWAYS.runs(&["routing.groupChat.requireMention"], "`groups.\"*\".requireMention` of WhatsApp, Telegram and iMessage", require_mention),
    ALWAYS.moves("routing.groupChat.historyLimit", "messages.groupChat.historyLimit"),
    ALWAYS.moves("routing.groupChat.mentionPatterns", "messages.groupChat.mentionPatterns"),
    ALWAYS.moves("routing.queue", "messages.queue"),
    ALWAYS.moves("routing.bindings", "bindings"),
    ALWAYS.moves("routing.agentToAgent", "tools.agentToAgent"),
    ALWAYS.runs(&["routing.agents"], "`agents.list`", routing_agents),
    ALWAYS.runs(&["routing.defaultAgentId"], "`default: true` on that agent", default_agent),
    ALWAYS.runs(&["routing.transcribeAudio", "audio.transcription"], "an audio model under `tools.media`", transcription),
    ALWAYS.within(keys!("bindings.*.match")).moves("accountID", "accountId"),
    ALWAYS.within(keys!("bindings.*.match", "session.sendPolicy.rules.*.match")).moves("provider", "channel"),
    ALWAYS.within(keys!("messages.queue")).moves("byProvider", "byChannel"),
    ALWAYS.within(keys!("gateway")).runs(&["token"], "`gateway.auth.token`", gateway_token),
    ALWAYS.within(keys!("tools")).moves("bash", "exec"),
    ALWAYS.within(keys!("agent")).runs(&["model", "imageModel"], "an object with `primary`, and listed in `models`", list_models),
    ALWAYS.within(keys!("agent", "agents.defaults")).runs(MODEL_LISTS, "part of `models`, and of `fallbacks` in `model` and `imageModel`", model_lists),
    ALWAYS.merges("agent.tools", "tools"),
    ALWAYS.moves("agent.elevated", "tools.elevated"),
    ALWAYS.merges("agent.exec", "tools.exec"),
    ALWAYS.moves("agent.bash", "tools.exec"),
    ALWAYS.merges("agent.sandbox.tools", "tools.sandbox.tools"),
    ALWAYS.merges("agent.subagents.tools", "tools.subagents.tools"),
    ALWAYS.merges("agent", "agents.defaults"),
    ALWAYS.moves("defaultModel", "agents.defaults.model"),
    ALWAYS.until(2026, 2, 23).within(keys!("agents.defaults")).runs(&["model", "imageModel"], "an object with `primary`", spell_out_primaries),
    ALWAYS.runs(&["identity"], "the default agent's `identity`", identity),
];

fn top_level_channels(site: &mut Site) {
    for channel in CHANNELS {
        site.merge(*channel, &KeyPath::from("channels").key(channel));
    }
}

fn provider_channels(site: &mut Site) {
    top_level_channels(site);
    site.root().drop_if_empty("providers");
}

fn allow_from(site: &mut Site) {
    site.move_to_whatsapp("routing.allowFrom", "allowFrom");
}

fn require_mention(site: &mut Site) {
    const OLD: &str = "routing.groupChat.requireMention";
    let mut places = Vec::new();
    for channel in ["whatsapp", "telegram", "imessage"] {
        let section = KeyPath::from("channels").key(channel);
        if site.is_object(&section) || channel == "whatsapp" && site.has_whatsapp() {
            places.extend(open_mention_rules(&site.enter(section)));
        }
    }
    site.spread(OLD, &places);
}

/// Turns a channel-wide mention switch into the rule of its groups.
pub fn mention_rule(site: &mut Site, old: &str) {
    site.spread(old, &open_mention_rules(site));
}

/// `groups` doubles as an allowlist, and `"*"` admits every group. So where only some are listed, each gets the rule.
fn open_mention_rules(channel: &Site) -> Vec<KeyPath> {
    let listed = channel.children("groups");
    let groups = if listed.is_empty() || channel.has("groups.*") { vec![channel.path("groups.*")] } else { listed };
    groups.iter().map(|group| group.key("requireMention")).filter(|rule| channel.is_free(rule)).collect()
}

fn routing_agents(site: &mut Site) {
    let mut roster = Roster::of(site);
    for id in site.keys("routing.agents") {
        let old = site.path("routing.agents").key(&id);
        if !site.is_object(&old) || id.trim().is_empty() {
            continue;
        }
        let mut agent = site.enter(old.clone());
        agent.shift("mentionPatterns", "groupChat.mentionPatterns");
        agent.merge("sandbox.tools", "tools.sandbox.tools");
        roster.merge_into(site, &old, id.trim());
    }
    site.drop_if_empty("routing.agents");
}

fn default_agent(site: &mut Site) {
    const OLD: &str = "routing.defaultAgentId";
    let chosen = site.find("agents.*.*.default").iter().any(|mark| site.flag(mark) == Some(true));
    let id = site.text(OLD).map(|id| id.trim().to_owned()).filter(|id| !id.is_empty() && !chosen);
    match id.map(|id| Roster::of(site).entry(site, &id)) {
        Some(entry) => {
            site.rewrite(&entry.key("default"), true);
            site.discard(OLD);
        }
        None => site.retire(OLD, "the list of agents says which one is the default"),
    }
}

fn transcription(site: &mut Site) {
    for old in ["routing.transcribeAudio", "audio.transcription"] {
        let command = site.path(old).key("command");
        let words = site.get(&command).and_then(Value::as_array);
        if !words.is_some_and(|words| !words.is_empty() && words.iter().all(Value::is_string)) {
            site.retire(old, "it names no command");
        } else if site.is_filled("tools.media.audio.models") {
            site.retire(old, "`tools.media.audio.models` is already set");
        } else {
            site.fill("tools.media.audio.enabled", true);
            let model = site.append(old, "tools.media.audio.models");
            command_model(&mut site.enter(model));
        }
    }
}

fn command_model(model: &mut Site) {
    let placeholder = if model.target() < Version::new(2026, 8, 1) { "{{MediaPath}}" } else { "{{AttachmentPath}}" };
    model.shift("command", "args");
    model.shift(&model.path("args").index(0), "command");
    model.fill("type", "cli");
    for argument in model.children("args") {
        if let Some(text) = model.text(&argument) {
            model.rewrite(&argument, text.replace("{input}", placeholder));
        }
    }
}

fn gateway_token(gateway: &mut Site) {
    if gateway.shift("token", "auth.token") && !gateway.has("auth.password") {
        gateway.fill("auth.mode", "token");
    }
}

fn spell_out_primaries(agent: &mut Site) {
    for slot in ["model", "imageModel"] {
        if agent.text(slot).is_some() {
            agent.shift(slot, &agent.path(slot).key("primary"));
        }
    }
}

/// OpenClaw's own migration lists every model that the old keys named.
fn list_models(agent: &mut Site) {
    for slot in ["model", "imageModel"] {
        if let Some(model) = agent.text(slot) {
            list_model(agent, &model);
        }
    }
    spell_out_primaries(agent);
}

fn list_model(agent: &mut Site, model: &str) -> KeyPath {
    let entry = agent.path("models").key(model.trim());
    agent.fill(&entry, json!({}));
    entry
}

fn model_lists(agent: &mut Site) {
    list_models(agent);
    for list in ["allowedModels", "modelFallbacks", "imageModelFallbacks"] {
        for model in agent.texts(list) {
            list_model(agent, &model);
        }
    }
    for (old, new) in [("modelFallbacks", "model.fallbacks"), ("imageModelFallbacks", "imageModel.fallbacks")] {
        if agent.has(old) {
            agent.drop_if_empty(new);
            agent.shift(old, new);
        }
    }
    for alias in agent.keys("modelAliases") {
        let old = agent.path("modelAliases").key(&alias);
        let Some(model) = agent.text(&old) else { continue };
        let entry = list_model(agent, &model);
        if agent.fill(&entry.key("alias"), alias) {
            agent.discard(&old);
        }
    }
    if agent.texts("allowedModels").len() == agent.children("allowedModels").len() && agent.is_array("allowedModels") {
        agent.discard("allowedModels");
    }
    agent.drop_if_empty("modelAliases");
    agent.retire("modelAliases", "a model has one alias");
    agent.retire("allowedModels", "it is not a list of models");
}

fn identity(site: &mut Site) {
    if site.is_object("identity") {
        let entry = Roster::of(site).entry(site, &default_agent_id(site));
        site.shift("identity", &entry.key("identity"));
    }
}
