//! User units, after systemd.service(5) and systemd.syntax(7).

use crate::{Gateway, Release, Unwritable, fill, lines};

/// The values that a directive has had in OpenClaw's own units, each with the release it came in.
type History = (&'static str, &'static [(Release, &'static str)]);

const START_LIMIT: &[History] = &[
    ("StartLimitBurst", &[((2026, 4, 10), "5"), ((2026, 9, 5), "10")]),
    ("StartLimitIntervalSec", &[((2026, 4, 10), "60"), ((2026, 9, 5), "300")]),
];

const POLICY: &[History] = &[
    ("RestartPreventExitStatus", &[((2026, 4, 10), "78")]),
    ("TimeoutStopSec", &[((2026, 3, 7), "30"), ((2026, 8, 1), "330")]),
    ("TimeoutStartSec", &[((2026, 3, 7), "30")]),
    ("SuccessExitStatus", &[((2026, 3, 7), "0 143")]),
    ("OOMPolicy", &[((2026, 6, 11), "continue")]),
    ("KillMode", &[((2026, 2, 2), "process"), ((2026, 3, 7), "control-group"), ((2026, 9, 3), "mixed")]),
];

/// The value that `release` gives a directive whose value has changed over time.
pub fn policy(key: &str, release: Release) -> Option<&'static str> {
    let (_, values) = START_LIMIT.iter().chain(POLICY).find(|(name, _)| *name == key)?;
    values.iter().rfind(|(since, _)| *since <= release).map(|(_, value)| *value)
}

/// Whether some release's installer writes this line.
pub fn is_stock(key: &str, value: &str) -> bool {
    let line = format!("{key}={value}");
    include_str!("../templates/gateway.service").lines().any(|stock| stock == line)
        || START_LIMIT
            .iter()
            .chain(POLICY)
            .any(|(name, values)| *name == key && values.iter().any(|(_, stock)| *stock == value))
}

/// `environment_files` are values of `EnvironmentFile=`, as an earlier unit spelled them.
pub fn unit(gateway: &Gateway, environment_files: &[String]) -> Result<String, Unwritable> {
    gateway.check()?;
    let directives = |table: &[History]| {
        lines(table.iter().filter_map(|(key, _)| policy(key, gateway.release).map(|value| format!("{key}={value}"))))
    };
    let files = environment_files.iter().map(|file| format!("EnvironmentFile={file}"));
    let variables = gateway.environment.iter();
    let variables = variables.map(|(name, value)| format!("Environment={}", assignment(name, value)));
    Ok(fill(
        include_str!("../templates/gateway.service"),
        "\n",
        &[
            ("description", &gateway.description.replace('%', "%%")),
            ("start_limit", &directives(START_LIMIT)),
            ("command", &command(&gateway.command)),
            ("policy", &directives(POLICY)),
            ("environment", &lines(files.chain(variables))),
        ],
    ))
}

/// A drop-in that runs `words` before every start, and ignores how that ends.
pub fn guard(words: &[String]) -> String {
    fill(include_str!("../templates/guard.conf"), "\n", &[("command", &command(words))])
}

fn command(words: &[String]) -> String {
    let quote = |(index, word): (usize, &String)| match index {
        0 => program(word),
        _ => argument(word),
    };
    words.iter().enumerate().map(quote).collect::<Vec<_>>().join(" ")
}

/// The first word of a command. systemd takes no quotes, backslashes or `$$` there, however they
/// are escaped, so such a path becomes an argument of `env`.
pub fn program(path: &str) -> String {
    if path.contains(|c: char| c.is_control() || "\"'\\$".contains(c)) {
        format!("/usr/bin/env {}", argument(path))
    } else {
        quote(path)
    }
}

pub fn argument(word: &str) -> String {
    quote(&word.replace('$', "$$"))
}

/// One word of `Environment=`, where `$` has no meaning.
pub fn assignment(name: &str, value: &str) -> String {
    quote(&format!("{name}={value}"))
}

/// A value in an `EnvironmentFile=`. Unlike a shell, systemd takes every quote after `\'` for text.
pub fn file_value(value: &str) -> String {
    if !value.contains('\'') {
        return format!("'{value}'");
    }
    let escaped = ['\\', '"', '`', '$'].iter().fold(value.to_owned(), |text, c| text.replace(*c, &format!("\\{c}")));
    format!("\"{escaped}\"")
}

fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+=:,@~".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    let mut quoted = String::from('"');
    for c in word.chars() {
        match c {
            '%' => quoted.push_str("%%"),
            '"' | '\\' => quoted.extend(['\\', c]),
            c if c.is_ascii_control() => quoted.push_str(&format!("\\x{:02x}", u32::from(c))),
            c => quoted.push(c),
        }
    }
    quoted + "\""
}
