//! Launch agents, after launchd.plist(5).

use crate::{GUARD_SECONDS, Gateway, Unwritable, fill, lines, xml_text};

pub fn plist(gateway: &Gateway, label: &str, log: &str) -> Result<String, Unwritable> {
    gateway.check()?;
    let words = gateway.command.iter().map(|word| format!("      {}", string(word)));
    let variables = gateway
        .environment
        .iter()
        .map(|(name, value)| format!("      <key>{}</key>\n      {}", xml_text(name), string(value)));
    Ok(fill(
        include_str!("../templates/gateway.plist"),
        "\n",
        &[
            ("label", &xml_text(label)),
            ("description", &xml_text(&gateway.description)),
            ("command", &lines(words)),
            ("log", &xml_text(log)),
            ("environment", &lines(variables)),
        ],
    ))
}

pub fn string(text: &str) -> String {
    format!("<string>{}</string>", xml_text(text))
}

/// launchd has no step before a start. These words go in front of the gateway's own: a shell that
/// runs `words` for a limited time and then becomes the gateway, however that ended.
pub fn guard(words: &[String], mark: &str) -> [String; 4] {
    let command = words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ");
    let script = format!(
        "{command} & guard=$!; (sleep {GUARD_SECONDS}; kill $guard) >/dev/null 2>&1 & timer=$!; \
         wait $guard; kill $timer 2>/dev/null; exec \"$@\""
    );
    ["/bin/sh".into(), "-c".into(), script, mark.into()]
}

/// Always in single quotes, the only form that OpenClaw reads back from its environment file.
pub fn shell_word(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
