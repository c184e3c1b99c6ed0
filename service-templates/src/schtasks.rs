//! A logon task and the batch script that it runs.

use crate::{Gateway, Unwritable, fill, lines, xml_text};

pub fn script(gateway: &Gateway) -> Result<String, Unwritable> {
    gateway.check()?;
    let variables = gateway.environment.iter();
    let environment = lines(variables.map(|(name, value)| assignment(name, value)));
    let command = command(&gateway.command);
    Ok(fill(
        include_str!("../templates/gateway.cmd"),
        "\r\n",
        &[
            ("code_page", code_page(&[environment.as_str(), &command].concat())),
            ("description", &gateway.description.replace('%', "%%")),
            ("environment", &environment),
            ("command", &command),
        ],
    ))
}

/// What must follow `@echo off` for cmd.exe to read `text`, which is UTF-8, as it is meant.
pub fn code_page(text: &str) -> &'static str {
    if text.is_ascii() { "" } else { " & chcp 65001 >nul" }
}

/// The task's XML, to be saved with [`utf16`].
pub fn task(description: &str, user: &str, script: &str) -> String {
    fill(
        include_str!("../templates/task.xml"),
        "\r\n",
        &[("description", &xml_text(description)), ("user", &xml_text(user)), ("script", &xml_text(script))],
    )
}

/// Little-endian with a byte order mark, as `schtasks /XML` takes it.
pub fn utf16(xml: &str) -> Vec<u8> {
    [0xfeff].into_iter().chain(xml.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

/// A line that runs `words` and goes on, however that ends. It starts with `@echo` because
/// OpenClaw takes the first line of any other kind for the gateway's command.
pub fn guard(words: &[String], mark: &str) -> String {
    format!("@echo off & {} <nul & rem {mark}", command(words))
}

fn command(words: &[String]) -> String {
    words.iter().map(|text| word(text)).collect::<Vec<_>>().join(" ")
}

pub fn word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "\\/:._-@~".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("\"{}\"", text.replace('%', "%%").replace('"', "\"\""))
    }
}

pub fn assignment(name: &str, value: &str) -> String {
    // A quote in the value ends the quoted stretch, and what follows it needs carets.
    let mut quoted = true;
    let mut line = String::from("set \"");
    for c in format!("{name}={value}").chars() {
        match c {
            '"' => quoted = !quoted,
            '%' => line.push('%'),
            '&' | '|' | '<' | '>' | '^' if !quoted => line.push('^'),
            _ => {}
        }
        line.push(c);
    }
    line + "\""
}
