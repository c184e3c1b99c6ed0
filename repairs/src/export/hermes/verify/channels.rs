//! Traps in the channels: no home chat, and one login with two clients.

use openclaw::Install;

use super::Severity::{Error, Warning};
use super::Subject;
use crate::export::hermes::channels::whatsapp_folder;
use crate::export::hermes::gateway_runs;
use crate::export::source::channels::{Channels, whatsapp_identity};
use crate::export::source::platforms::{PLATFORMS, Platform, WHATSAPP};

/// The platforms that a profile has switched on, each with what tells its login from others.
pub fn logins(subject: &Subject) -> Vec<(&'static Platform, Option<String>)> {
    let login = |platform: &'static Platform| {
        let sections = [
            &subject.config[platform.name],
            &subject.config["platforms"][platform.name],
            &subject.config["gateway"]["platforms"][platform.name],
        ];
        let enabled = sections.iter().find_map(|section| section["enabled"].as_bool());
        let switch = subject.env.get(&platform.switch());
        if platform.channel == WHATSAPP {
            let is_on = switch.map_or(enabled == Some(true), |value| {
                matches!(value.to_lowercase().as_str(), "true" | "1" | "yes" | "on")
            });
            return is_on
                .then(|| (platform, whatsapp_identity(&subject.home.dir.join(whatsapp_folder(&subject.home)))));
        }
        let identity = switch.or_else(|| sections.iter().find_map(|section| section["token"].as_str()))?;
        (enabled != Some(false)).then(|| (platform, Some(identity.to_owned())))
    };
    PLATFORMS.iter().filter_map(login).collect()
}

pub fn check(subjects: &mut [Subject], install: &Install) {
    let mut clients: Vec<(&str, String, String)> = Vec::new();
    let in_openclaw: Vec<_> = Channels::read(install)
        .portable
        .iter()
        .filter_map(|channel| Some((channel.platform.name, channel.identity()?)))
        .collect();
    for subject in subjects {
        for (platform, identity) in logins(subject) {
            let name = platform.name;
            let in_config = [&subject.config["platforms"][name], &subject.config["gateway"]["platforms"][name]];
            let variable = platform.home_variable();
            let has_home = subject.env.get(&variable).is_some() || subject.config.get(&variable).is_some();
            if !has_home && in_config.iter().all(|section| section.get("home_channel").is_none()) {
                let message = format!("{name} has no home channel, so Hermes will ask for one inside its first reply.");
                subject.report(Warning, "hermes/home-channel", message, format!("Set {variable} in .env."));
            }
            let Some(identity) = identity else { continue };
            // A server's name is no login.
            if name == "irc" {
                continue;
            }
            if let Some((.., other)) =
                clients.iter().find(|(platform, login, _)| *platform == name && *login == identity)
            {
                let message =
                    format!("Profile {other} uses the same {name} login, and a login can have only one client.");
                subject.report(Error, "hermes/single-client", message, "Keep it in one profile.");
            }
            if in_openclaw.contains(&(name, identity.clone())) && gateway_runs(install) {
                let message = format!("The OpenClaw gateway is running with the same {name} login.");
                subject.report(
                    Error,
                    "hermes/single-client",
                    message,
                    "Stop it before this profile's gateway starts: openclaw gateway stop",
                );
            }
            clients.push((name, identity, subject.name().to_owned()));
        }
    }
}
