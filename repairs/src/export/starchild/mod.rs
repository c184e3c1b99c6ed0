//! Moving to Starchild: one agent as the tar.gz that Starchild's `agent-import` skill loads.

mod bundle;
mod files;
mod guard;
mod language;
mod memory;
mod relay;
mod scrub;
mod soul;
mod tasks;

use std::path::{Path, PathBuf};

pub use guard::{Refusal, check_bundle, check_machine};
use jiff::tz::TimeZone;
use openclaw::Install;
use openclaw::secrets::{self, Secrets};
use openclaw::sessions::Store;
use openclaw::wording::count;
pub use relay::{PUBLIC_RELAY, Relay, RelayError, Ticket};
use serde_json::{Value, json};

use self::bundle::Bundle;
use super::ledger::{Kind, Ledger, Status};
use super::source::{Common, Source, zone};
use super::{Error, Export, Progress};
use crate::{Action, Class, Content, Repair, Replaces};

const NAME: &[&str] = &["name", "姓名", "名前"];
const WHAT_TO_CALL: &[&str] = &["what to call them", "what to call", "call them", "preferred address", "称呼"];
/// The fields of USER.md that are settings in Starchild, and not memories.
const SETTINGS: [&[&str]; 3] = [NAME, WHAT_TO_CALL, zone::LABELS];

#[derive(Debug)]
pub struct Request {
    /// The default agent, if `None`.
    pub agent: Option<String>,
    pub output: PathBuf,
    /// Further files and folders to carry.
    pub files: Vec<PathBuf>,
}

/// One repair that writes the bundle, or none if the bundle at that path already holds the same.
pub fn plan(install: &Install, request: &Request, secrets: &Secrets, progress: &Progress) -> Result<Export, Error> {
    let id = request.agent.clone().unwrap_or_else(|| install.default_agent().id.clone());
    let agent = super::choose_agents(install, &[id])?.pop().unwrap_or(install.default_agent());
    let earlier = bundle::fingerprint_of(&request.output)?;
    let mut ledger = Ledger::new(&agent.id);
    let common = Common::read(install, secrets);
    let source = Source::read(&common, agent, &mut ledger);
    let mut bundle = Bundle::new(&agent.id, secrets, progress);

    identity(&source, &mut bundle, &mut ledger);
    soul::add(&source, &mut bundle, &mut ledger);
    memory::add(&source, &mut bundle, &mut ledger);
    settings(&source, &mut bundle, &mut ledger);
    tasks::add(&source, &mut bundle, &mut ledger);
    key_names(&source, &mut bundle, &mut ledger);
    files::add(&source, request, &mut bundle, &mut ledger)?;
    left_behind(&source, &mut ledger);

    let mut export = Export { items: ledger.into_items(), bytes: bundle.size(), ..Export::default() };
    let others = install.agents().iter().filter(|other| other.id != agent.id && request.agent.is_none());
    let others: Vec<&str> = others.map(|other| other.id.as_str()).collect();
    export.next_steps.extend(
        (!others.is_empty()).then(|| format!("A bundle holds one agent. Use --agent for: {}", others.join(", "))),
    );
    if earlier.as_deref() == Some(&bundle.fingerprint()) {
        export
            .items
            .iter_mut()
            .filter(|item| item.status == Status::Carried)
            .for_each(|item| item.status = Status::Unchanged);
    } else {
        let was = if earlier.is_some() { Replaces::Anything } else { Replaces::Nothing };
        let write = Action::write(&request.output, Content::produced(move |file, _| bundle.pack(file)), was);
        export.repairs.push(Repair::new(Class::Import, format!("Pack agent {} for Starchild", agent.id), [write]));
    }
    Ok(export)
}

fn identity(source: &Source, bundle: &mut Bundle, ledger: &mut Ledger) {
    if !source.identity.is_empty() {
        bundle.add_json("identity/profile.json", json!(source.identity));
        ledger.add(Kind::Persona, "identity", Status::Carried).to("identity/profile.json");
    }
}

fn settings(source: &Source, bundle: &mut Bundle, ledger: &mut Ledger) {
    let zone = source.timezone().or_else(|| source.zone_of_jobs()).unwrap_or_else(TimeZone::system);
    let fields = [
        ("name", source.user_field(NAME).map(str::to_owned)),
        ("what_to_call", source.user_field(WHAT_TO_CALL).map(str::to_owned)),
        ("timezone", zone.iana_name().map(str::to_owned)),
        ("language", language::of_user(source, &zone)),
    ];
    for (field, value) in &fields {
        let remark = (*field == "timezone" && source.timezone().is_none())
            .then_some("neither the config nor USER.md names one, so it is the zone of the jobs or of this machine");
        match value {
            Some(value) => ledger
                .add(Kind::Setting, format!("{field} {value}"), Status::Carried)
                .to("user/settings.json")
                .because_of(remark),
            None => ledger.add(Kind::Setting, field, Status::Skipped).because("USER.md does not say"),
        };
    }
    bundle
        .add_json("user/settings.json", fields.into_iter().map(|(field, value)| (field, Value::from(value))).collect());
}

fn key_names(source: &Source, bundle: &mut Bundle, ledger: &mut Ledger) {
    let mut keys: Vec<(String, String, bool)> =
        source.keys().into_iter().map(|(name, key)| (name, key.label, key.required)).collect();
    for channel in &source.channels {
        let login = channel.login().into_iter().map(|(name, _)| name).filter(|name| secrets::is_secret_name(name));
        let new: Vec<String> = login.filter(|name| keys.iter().all(|(known, ..)| known != name)).collect();
        keys.extend(
            new.into_iter().map(|name| (name, format!("Login of the {} channel", channel.platform.name), false)),
        );
    }
    if !keys.is_empty() {
        let names = keys.iter().map(|(name, ..)| name.as_str()).collect::<Vec<_>>().join(", ");
        ledger
            .add(Kind::Key, count(keys.len(), "key name"), Status::Carried)
            .to("env/keys.json")
            .because(format!("no values: {names}"));
        let keys =
            keys.into_iter().map(|(key, label, required)| json!({ "key": key, "label": label, "required": required }));
        bundle.add_json("env/keys.json", json!({ "keys": keys.collect::<Value>() }));
    }
}

/// What the bundle format has no place for.
fn left_behind(source: &Source, ledger: &mut Ledger) {
    let mut skip = |kind, name: &str, why: &str| _ = ledger.add(kind, name, Status::Skipped).because(why);
    let no_transcripts = "Starchild takes memories, and no transcripts";
    match Store::of(source.install, source.agent).sessions() {
        Ok(chats) if chats.is_empty() => {}
        Ok(chats) => skip(Kind::History, &count(chats.len(), "chat"), no_transcripts),
        Err(error) => skip(Kind::History, "chats", &format!("{no_transcripts}; {error}")),
    }
    for channel in &source.channels {
        skip(Kind::Channel, &channel.label(), "channels are connected in Starchild itself");
    }
    for name in source.model_names() {
        skip(Kind::Model, name, "the model is chosen in Starchild itself");
    }
    for (name, _) in source.mcp_servers() {
        skip(Kind::McpServer, name, "a bundle has no place for it");
    }
}

/// Where the bundle goes: `chosen`, or the name that Starchild's own instructions use.
pub fn output_path(install: &Install, chosen: Option<&Path>) -> PathBuf {
    install.paths.expand_user(chosen.unwrap_or(Path::new("migration-bundle.tar.gz")))
}
