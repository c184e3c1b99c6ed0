//! Chat accounts. A login has one client at a time, so it moves only once OpenClaw has let go of it.

use std::path::{Path, PathBuf};

use openclaw::hermes::Home;
use openclaw::{files, secrets, sessions};

use super::copy::copy_tree;
use super::profile::Profile;
use crate::export::ledger::{Kind, Status};
use crate::export::source::Source;
use crate::export::source::channels::{Channel, bare_id, whatsapp_identity};
use crate::export::source::platforms::{Platform, TELEGRAM, WHATSAPP};

/// Returns the platforms that the profile has, or will have after the cut-over.
pub fn carry(source: &Source, profile: &mut Profile) -> Vec<&'static Platform> {
    let mut platforms: Vec<&Platform> = Vec::new();
    for channel in &source.channels {
        if platforms.iter().any(|taken| taken.name == channel.platform.name) {
            let why = "a Hermes profile has one account on each platform; give this one a profile of its own";
            profile.ledger.add(Kind::Channel, channel.label(), Status::Manual).because(why);
        } else if has_another_account(channel, profile) {
            profile
                .ledger
                .add(Kind::Channel, channel.label(), Status::Conflict)
                .because("the profile has another account on this platform");
        } else {
            let mut remarks = Vec::new();
            let access = carry_access(source, channel, profile, &mut remarks);
            let login = carry_login(source, channel, profile, access, &mut remarks);
            profile.ledger.add(Kind::Channel, channel.label(), access.max(login)).to(".env").because_of(remarks);
            platforms.push(channel.platform);
        }
    }
    platforms
}

/// Where a profile keeps its WhatsApp keys. The older place wins while it has any.
pub fn whatsapp_folder(home: &Home) -> &'static Path {
    let older = Path::new("whatsapp/session");
    if files::list(&home.dir.join(older)).is_ok_and(|keys| !keys.is_empty()) {
        older
    } else {
        Path::new("platforms/whatsapp/session")
    }
}

fn has_another_account(channel: &Channel, profile: &Profile) -> bool {
    match (channel.platform.channel, channel.identity()) {
        (WHATSAPP, ours) => {
            whatsapp_identity(&profile.path(whatsapp_folder(&profile.home))).is_some_and(|theirs| Some(theirs) != ours)
        }
        (_, Some(ours)) => profile.would_set_variable(&channel.platform.switch(), &ours) == Status::Conflict,
        (_, None) => false,
    }
}

/// Who may write, and where Hermes sends what nobody asked for. Without the latter it asks in its first reply.
fn carry_access(source: &Source, channel: &Channel, profile: &mut Profile, remarks: &mut Vec<String>) -> Status {
    let platform = channel.platform;
    let (names, users): (Vec<_>, Vec<_>) = channel
        .allowed_users(&mut profile.ledger)
        .into_iter()
        .partition(|user| platform.channel == TELEGRAM && user != "*" && user.parse::<i64>().is_err());
    remarks.extend((!names.is_empty()).then(|| format!("Hermes needs numeric ids for {}", names.join(", "))));
    remarks.extend(users.iter().any(|user| user == "*").then(|| "anyone may write to it, as in OpenClaw".into()));
    let home = home_chat(source, channel, &users);
    let has_home = home.is_some() || profile.env.get(&platform.home_variable()).is_some();
    remarks.extend(
        (!has_home)
            .then(|| format!("no home chat is known; set {} before the first message", platform.home_variable())),
    );

    let mut variables = vec![
        (platform.variable("ALLOWED_USERS"), users.join(",")),
        (platform.home_variable(), home.unwrap_or_default()),
    ];
    match platform.channel {
        TELEGRAM => {
            let senders = channel.text(&["groupAllowFrom"]).unwrap_or_default();
            let senders = senders.split(',').map(|id| bare_id(platform, id)).filter(|id| id.parse::<u64>().is_ok());
            variables.push((platform.variable("GROUP_ALLOWED_USERS"), senders.collect::<Vec<_>>().join(",")));
        }
        WHATSAPP => variables.push((
            platform.variable("MODE"),
            if *channel.setting(&["selfChatMode"]) == true { "self-chat" } else { "bot" }.into(),
        )),
        _ => {}
    }
    let set =
        variables.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| profile.set_variable(name, value));
    let status = set.max().unwrap_or(Status::Unchanged);

    // In groups OpenClaw waits to be mentioned, and Hermes on Telegram does not.
    let mention = channel
        .setting(&["requireMention"])
        .as_bool()
        .or(channel.setting(&["groups"])["*"]["requireMention"].as_bool());
    let mention = mention.or((platform.channel == TELEGRAM).then_some(true));
    mention.map_or(status, |required| status.max(profile.set(&format!("{}.require_mention", platform.name), required)))
}

fn home_chat(source: &Source, channel: &Channel, users: &[String]) -> Option<String> {
    let platform = channel.platform;
    let is_here = |name: Option<&str>| name == Some(platform.channel);
    let heartbeat = source.text("heartbeat.to").filter(|_| is_here(source.text("heartbeat.target")));
    let deliveries = source.tasks.iter().filter_map(|task| task.job.delivery.as_ref());
    let delivered =
        deliveries.filter(|delivery| is_here(delivery.channel.as_deref())).filter_map(|delivery| delivery.to.clone());
    let owner = users.iter().find(|user| platform.user_is_chat && *user != "*").cloned();
    let last_chat = || {
        let all = sessions::Store::of(source.install, source.agent).sessions().unwrap_or_default().into_iter().rev();
        let mut direct = all
            .map(|session| session.route)
            .filter(|route| is_here(route.channel.as_deref()) && route.chat_type.as_deref() == Some("direct"));
        // With an open account, the last to write may be a stranger.
        direct.find_map(|route| chat_id(platform, &route.to?)).filter(|_| users.len() == 1 && users != ["*"])
    };
    let mut candidates =
        channel.text(&["defaultTo"]).into_iter().chain(heartbeat.map(str::to_owned)).chain(owner).chain(delivered);
    candidates.find_map(|target| chat_id(platform, &target)).or_else(last_chat)
}

/// One of OpenClaw's targets as Hermes addresses it. `None` for a user whose chat has an id that OpenClaw never stored.
pub fn chat_id(platform: &Platform, target: &str) -> Option<String> {
    let id = bare_id(platform, target);
    let is_user = target.contains("user:") || target.starts_with('@') || target.starts_with("<@");
    match platform.channel {
        _ if id.is_empty() || (is_user && !platform.user_is_chat) => None,
        WHATSAPP if !id.contains('@') => Some(format!("{}@s.whatsapp.net", id.trim_start_matches('+'))),
        TELEGRAM => id.split(':').next().map(str::to_owned),
        _ => Some(id),
    }
}

/// Switches the platform on, unless that is too early or not asked for.
fn carry_login(
    source: &Source,
    channel: &Channel,
    profile: &mut Profile,
    access: Status,
    remarks: &mut Vec<String>,
) -> Status {
    let (login, session) = (channel.login(), channel.session_folder());
    let is_secret = session.is_some() || login.iter().any(|(name, _)| secrets::is_secret_name(name));
    let is_there = profile.env.get(&channel.platform.switch()).is_some();
    let (status, remark) = match channel.identity() {
        _ if is_there && (profile.gateway_runs || (is_secret && !profile.request.include_secrets)) => {
            return Status::Unchanged;
        }
        None => (Status::Manual, "its login is not stored where it can be read; add it with: hermes gateway setup"),
        Some(_) if is_secret && !profile.request.include_secrets => {
            (Status::Withheld, "it stays off without its login")
        }
        Some(_) if profile.gateway_runs => (Status::Waiting, "it stays off while the OpenClaw gateway holds it"),
        Some(_) if access == Status::Conflict => {
            (Status::Conflict, "it stays off, as the profile has other settings for this platform")
        }
        Some(_) => return switch_on(source, channel.platform, profile, &login, session),
    };
    remarks.push(remark.to_owned());
    status
}

fn switch_on(
    source: &Source,
    platform: &Platform,
    profile: &mut Profile,
    login: &[(String, String)],
    session: Option<PathBuf>,
) -> Status {
    let Some(session) = session else {
        return login.iter().map(|(name, value)| profile.set_variable(name, value)).max().unwrap_or(Status::Unchanged);
    };
    // The keys change with every message. Once Hermes has used them, OpenClaw's are stale for good.
    let folder = whatsapp_folder(&profile.home);
    let is_linked = profile.path(folder).join("creds.json").exists();
    let keys =
        if is_linked { Status::Unchanged } else { copy_tree(source, profile, Kind::Channel, &session, folder).status };
    keys.max(profile.set_variable(&platform.switch(), "true"))
}
