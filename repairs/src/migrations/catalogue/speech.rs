//! Text to speech, Talk mode and voice calls.

use serde_json::json;

use crate::migrations::rule::{ALWAYS, Migration, since};
use crate::migrations::scope::{Scope, channels, keys};
use crate::migrations::site::Site;

macro_rules! speech {
    ($($below:literal),+) => {
        keys!($(
            concat!("tts", $below),
            concat!("messages.tts", $below),
            concat!("agents.list.*.tts", $below),
            concat!("agents.entries.*.tts", $below),
            concat!("channels.*.tts", $below),
            concat!("channels.*.voice.tts", $below),
            concat!("channels.*.accounts.*.tts", $below),
            concat!("channels.*.accounts.*.voice.tts", $below),
            concat!("plugins.entries.voice-call.config.tts", $below)
        ),+)
    };
}

const TTS: Scope = speech!("").named("<tts>");
const VOICES: Scope = speech!(".providers.*", ".personas.*.providers.*").named("<tts>.providers.*");
const TALK: Scope = keys!("talk");
const CALLS: Scope = keys!("plugins.entries.voice-call.config");
const TALK_SPEECH: &[&str] = &["voiceId", "voiceAliases", "modelId", "outputFormat", "apiKey"];

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    ALWAYS.within(keys!("messages.tts")).converts("enabled", "auto", auto_mode),
    since(2026, 4, 29).within(TTS).converts("enabled", "auto", auto_mode),
    since(2026, 3, 28).within(TTS).merges("openai", "providers.openai"),
    since(2026, 3, 28).within(TTS).merges("elevenlabs", "providers.elevenlabs"),
    since(2026, 3, 28).within(TTS).merges("microsoft", "providers.microsoft"),
    since(2026, 4, 24).within(TTS).merges("providers.edge", "providers.microsoft"),
    since(2026, 3, 28).within(TTS).merges("edge", "providers.microsoft"),
    since(2026, 4, 24).within(TTS).renames("provider", &[("edge", "microsoft")]),
    since(2026, 5, 28).within(VOICES).moves("voice", "speakerVoice"),
    since(2026, 5, 28).within(VOICES).moves("voiceName", "speakerVoice"),
    since(2026, 5, 28).within(VOICES).moves("voiceId", "speakerVoiceId"),
    since(2026, 8, 1).moves("messages.tts.realtime.speakerVoice", "talk.realtime.speakerVoice"),
    since(2026, 8, 1).moves("messages.tts.realtime.voice", "talk.realtime.speakerVoice"),
    since(2026, 8, 1).retires(&["messages.tts.realtime"], "realtime speech is set under `talk.realtime`"),
    since(2026, 8, 1).merges("messages.tts", "tts"),
    since(2026, 8, 1).within(speech!(".personas.*").named("<tts>.personas.*")).retires(&["prompt"], "only a speech plugin can shape a persona's delivery"),
    since(2026, 8, 1).retires(&["tts.prefsPath"], "the config no longer says where speech preferences are kept"),

    since(2026, 3, 22).within(TALK).runs(TALK_SPEECH, "a setting of the provider under `talk.providers`", talk_provider),
    since(2026, 5, 12).within(TALK).runs(&["model", "voice", "mode", "transport", "brain"], "a setting of `talk.realtime`", realtime_talk),
    since(2026, 8, 1).within(keys!("talk.realtime")).moves("voice", "speakerVoice"),
    since(2026, 8, 1).within(channels!(["discord"], "voice.realtime")).moves("voice", "speakerVoice"),

    since(2026, 4, 5).within(CALLS).renames("provider", &[("log", "mock")]),
    since(2026, 4, 5).within(CALLS).moves("twilio.from", "fromNumber"),
    since(2026, 4, 5).within(CALLS).moves("streaming.sttProvider", "streaming.provider"),
    since(2026, 4, 5).within(CALLS).moves("streaming.openaiApiKey", "streaming.providers.openai.apiKey"),
    since(2026, 4, 5).within(CALLS).moves("streaming.sttModel", "streaming.providers.openai.model"),
    since(2026, 4, 5).within(CALLS).moves("streaming.silenceDurationMs", "streaming.providers.openai.silenceDurationMs"),
    since(2026, 4, 5).within(CALLS).moves("streaming.vadThreshold", "streaming.providers.openai.vadThreshold"),
    since(2026, 5, 28).within(CALLS).retires(&["realtime.agentContext.includeSystemPrompt"], "calls use the agent's generated prompt"),
];

fn auto_mode(enabled: &serde_json::Value) -> Option<serde_json::Value> {
    Some(json!(if enabled.as_bool()? { "always" } else { "off" }))
}

fn talk_provider(talk: &mut Site) {
    let provider = match (talk.text("provider"), talk.keys("providers").as_slice()) {
        (Some(chosen), _) => chosen,
        (None, [only]) => only.clone(),
        (None, []) => "elevenlabs".to_owned(),
        (None, _) => return talk.hold("Set `talk.provider` to the provider that these settings belong to."),
    };
    for key in TALK_SPEECH {
        talk.shift(*key, &talk.path("providers").key(&provider).key(key));
    }
}

fn realtime_talk(talk: &mut Site) {
    if !talk.has("realtime") {
        talk.copy("provider", "realtime.provider");
        talk.copy("providers", "realtime.providers");
    }
    for key in ["model", "voice", "mode", "transport", "brain"] {
        talk.shift(key, &talk.path("realtime").key(key));
    }
}
