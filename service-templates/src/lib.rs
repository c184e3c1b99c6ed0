//! What a fresh OpenClaw gateway service looks like under systemd, launchd and the Windows Task
//! Scheduler, and how text is quoted for each so that it stays text.

pub mod launchd;
pub mod schtasks;
pub mod systemd;

/// An OpenClaw release as year, month and patch.
pub type Release = (u16, u8, u16);

/// How long a guard may hold up a start. Below the 30 s that current units allow a start to take.
pub const GUARD_SECONDS: u32 = 20;

/// A gateway to be run as a service.
#[derive(Debug, Clone)]
pub struct Gateway {
    pub release: Release,
    pub description: String,
    pub command: Vec<String>,
    pub environment: Vec<(String, String)>,
}

/// Text that a definition cannot hold. The text itself is left out, since it may be a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} holds a line break or another control character, which a service definition cannot")]
pub struct Unwritable(String);

impl Gateway {
    fn check(&self) -> Result<(), Unwritable> {
        let words = self.command.iter().map(|word| ("the command", word));
        let variables =
            self.environment.iter().flat_map(|(name, value)| [("a variable's name", name), (name.as_str(), value)]);
        words
            .chain(variables)
            .chain([("the description", &self.description)])
            .find(|(_, text)| {
                text.contains(|c: char| (c.is_control() && c != '\t') || matches!(c, '\u{fffe}' | '\u{ffff}'))
            })
            .map_or(Ok(()), |(what, _)| Err(Unwritable(what.to_owned())))
    }
}

/// Text as the content of an XML element.
pub fn xml_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Fills `{name}` slots in one pass, so that braces in a value are never taken for a slot.
/// A line that holds only an empty slot is dropped.
fn fill(template: &str, line_end: &str, slots: &[(&str, &str)]) -> String {
    let mut filled = String::new();
    for line in template.lines() {
        let slot = line.split_once('{').and_then(|(before, rest)| {
            let (name, after) = rest.split_once('}')?;
            let (_, value) = slots.iter().find(|(slot, _)| *slot == name)?;
            Some([before, value, after].concat())
        });
        for line in slot.as_deref().map_or_else(|| vec![line], |text| text.lines().collect()) {
            filled.push_str(line);
            filled.push_str(line_end);
        }
    }
    filled
}

fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gateway(release: Release, word: &str) -> Gateway {
        Gateway {
            release,
            description: "OpenClaw Gateway".into(),
            command: vec!["/usr/bin/node".into(), word.into(), "gateway".into()],
            environment: vec![("HOME".into(), "/home/a b".into())],
        }
    }

    #[test]
    fn a_value_is_never_taken_for_a_slot() {
        let unit = systemd::unit(&gateway((2026, 9, 6), "/{policy}"), &[]).unwrap();
        assert!(unit.contains("ExecStart=/usr/bin/node \"/{policy}\" gateway\n"), "{unit}");
    }

    #[test]
    fn a_line_break_is_refused() {
        let gateway = gateway((2026, 9, 6), "a\nExecStartPre=/bin/false");
        assert!(systemd::unit(&gateway, &[]).is_err());
        assert!(launchd::plist(&gateway, "label", "/log").is_err());
        assert!(schtasks::script(&gateway).is_err());
    }

    #[test]
    fn what_xml_cannot_hold_is_refused() {
        assert!(launchd::plist(&gateway((2026, 9, 6), "\u{ffff}"), "label", "/log").is_err());
    }

    #[test]
    fn an_apostrophe_in_an_environment_file_is_in_double_quotes() {
        assert_eq!(systemd::file_value("a $b"), "'a $b'");
        assert_eq!(systemd::file_value(r#"it's "$b\""#), r#""it's \"\$b\\\"""#);
    }

    #[test]
    fn the_stop_policy_follows_the_release() {
        for (release, kill_mode, timeout) in [
            ((2026, 2, 12), "process", None),
            ((2026, 6, 35), "control-group", Some("30")),
            ((2026, 9, 6), "mixed", Some("330")),
        ] {
            let unit = systemd::unit(&gateway(release, "/index.js"), &[]).unwrap();
            let value = |key| unit.lines().find_map(|line| line.strip_prefix(key));
            assert_eq!(value("KillMode="), Some(kill_mode));
            assert_eq!(value("TimeoutStopSec="), timeout);
        }
    }
}
