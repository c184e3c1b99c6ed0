use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use openclaw::access::{self, Access, Owner, PRIVATE_DIR};
use openclaw::agents::Agent;
use openclaw::sessions::{self, Entry, Store, agent_of_key};
use openclaw::sqlite::{self, StoreError};
use openclaw::wording::some_of;
use openclaw::{Install, files, parallel};
use repairs::state::transcript_paths;
use repairs::{Action, Class, Repair};

use crate::{Check, Finding, Outcome, Severity, Skip};

pub const CHECK: Check = Check {
    id: "state/sessions",
    what: "Each agent's session folder is there and writable, its index and transcripts agree, the main transcript grows, \
           and its session keys name that agent.",
    why: "A chat whose transcript or key is astray starts again from nothing, and nobody is told.",
    repair: "Creates a missing folder, and corrects transcript paths after a move. History is never removed.",
    run,
};

/// A transcript missing among this many newest sessions is a loss that someone will notice.
const RECENT: usize = 5;

type Entries = [(String, Entry)];

fn run(install: &Install) -> Outcome {
    install.config()?;
    if !install.paths.state.is_dir() || openclaw::gateway::is_remote(install) {
        return Err(Skip::NotApplicable("no sessions are kept here"));
    }
    let mut findings: Vec<_> =
        parallel::map(install.agents(), |agent| of_agent(install, agent)).into_iter().flatten().collect();
    findings.extend(of_removed_agents(install));
    // Findings with one hint are shown as one group.
    findings.sort_by(|a, b| (b.severity, &a.hint).cmp(&(a.severity, &b.hint)));
    Ok(findings)
}

fn of_agent(install: &Install, agent: &Agent) -> Vec<Finding> {
    let store = Store::of(install, agent);
    if store.shared && !agent.is_default {
        return Vec::new();
    }
    let mut findings = Vec::from_iter(folder(install, agent, &store));
    match in_files(install, agent, &store) {
        Ok(found) => findings.extend(found),
        Err(StoreError { path, cause }) => findings.push(
            Finding::error(format!("the sessions of agent {} are out of reach: this {cause}", agent.id))
                .in_file(path)
                .hint("mend or restore it before the gateway starts, or every chat begins anew; the transcripts are not affected"),
        ),
    }
    if !store.shared && install.release() >= sqlite::SESSIONS_SINCE {
        // `state/databases` reports one that cannot be read.
        let keys = sessions::keys_of_other_agents(install, &store.database, &agent.id).unwrap_or_default();
        findings.extend(misfiled(agent, &keys).map(|finding| finding.in_file(&store.database)));
    }
    findings
}

fn folder(install: &Install, agent: &Agent, store: &Store) -> Option<Finding> {
    let folder = store.index.parent()?;
    let Some(access) = Access::at(folder) else {
        // OpenClaw makes it with the agent, so it is only missed where the agent's other files are.
        let is_expected = install.release() < sqlite::SESSIONS_SINCE && agent.is_default && agent.agent_dir.is_dir();
        let create = Repair::new(
            Class::Recommended,
            "Create the sessions folder",
            [Action::CreateDir { path: folder.to_owned() }],
        );
        let finding =
            Finding::warning(format!("agent {} has no sessions folder", agent.id)).in_file(folder).repair(create);
        return is_expected.then(|| finding.hint("if it had one, restore it from a backup: a new folder is empty"));
    };
    let us = Owner::current();
    let can_mend = (us.uid == access.owner.uid && access::writable(folder.parent()?).is_ok()) || us.is_root();
    (folder.is_dir() && access.mode & PRIVATE_DIR != PRIVATE_DIR && can_mend).then(|| {
        let chmod = Action::Chmod { path: folder.to_owned(), mode: access.mode | PRIVATE_DIR };
        Finding::error(format!("agent {} cannot save its sessions (mode {:o})", agent.id, access.mode))
            .in_file(folder)
            .repair(Repair::new(Class::Recommended, "Give the owner full rights on the sessions folder", [chmod]))
    })
}

fn in_files(install: &Install, agent: &Agent, store: &Store) -> Result<Vec<Finding>, StoreError> {
    let mut entries: Vec<(String, Entry)> = sessions::index(&store.index)?;
    if install.release() >= sqlite::SESSIONS_SINCE && entries.is_empty() {
        return Ok(Vec::new());
    }
    let mut on_disk = HashSet::new();
    for folder in store.folders() {
        on_disk.extend(sessions::transcripts(folder)?);
    }
    let foreign: Vec<_> = entries
        .iter()
        .map(|(key, _)| key)
        .filter(|key| agent_of_key(key).is_some_and(|id| id != agent.id))
        .cloned()
        .collect();
    if store.shared {
        // The transcripts of other agents are in those agents' folders.
        entries.retain(|(key, _)| agent_of_key(key).is_none_or(|id| id == agent.id));
    }
    entries.sort_by(|(_, a), (_, b)| b.updated_at.unwrap_or(0.0).total_cmp(&a.updated_at.unwrap_or(0.0)));

    // OpenClaw refuses to start on an index that was changed after it imported it.
    let is_imported = install.release() >= sqlite::SESSIONS_SINCE && store.database.exists();
    let findings = [
        missing(agent, &entries, &on_disk),
        if is_imported { None } else { moved(agent, store, &entries, &on_disk)? },
        misfiled(agent, &foreign).filter(|_| !store.shared),
    ];
    let in_index = findings.into_iter().flatten().map(|finding| finding.in_file(&store.index));
    Ok(in_index
        .chain(stalled(install, agent, store, &entries))
        .chain(orphans(agent, store, &entries, on_disk))
        .collect())
}

fn missing(agent: &Agent, newest_first: &Entries, on_disk: &HashSet<String>) -> Option<Finding> {
    // Cron jobs, hooks and slash commands get an entry whether or not anything is said.
    let is_chat = |key: &str| ![":cron:", ":hook:", ":slash:"].iter().any(|kind| key.contains(kind));
    let is_lost = |entry: &Entry| {
        let elsewhere =
            || entry.session_file.as_deref().map(Path::new).is_some_and(|file| file.is_absolute() && file.is_file());
        entry.file_name().is_some_and(|name| !on_disk.contains(&name)) && !elsewhere()
    };
    let mut lost =
        newest_first.iter().filter(|(key, _)| is_chat(key)).enumerate().filter(|(_, (_, entry))| is_lost(entry));
    let (age, (key, _)) = lost.next()?;
    let severity = if age < RECENT { Severity::Warning } else { Severity::Info };
    let finding = Finding::new(
        severity,
        format!("agent {} is missing the transcript of {}", agent.id, some_of(key, lost.count())),
    );
    Some(
        finding.hint("these chats start again from nothing; look for the files in a backup or in another state folder"),
    )
}

/// Entries that still name the folder from which the install was moved or copied.
fn moved(
    agent: &Agent,
    store: &Store,
    entries: &Entries,
    on_disk: &HashSet<String>,
) -> Result<Option<Finding>, StoreError> {
    let folders = store.folders();
    let real: Vec<_> = folders.iter().map(|folder| files::resolve(folder)).collect();
    let is_ours = |folder: &Path| folders.contains(&folder) || real.iter().any(|real| real == folder);
    let astray = |entry: &Entry| {
        let folder = Path::new(entry.session_file.as_deref()?).parent()?;
        entry.file_name().filter(|name| folder.is_absolute() && !is_ours(folder) && on_disk.contains(name))
    };
    let names: HashMap<_, _> = entries.iter().filter_map(|(key, entry)| Some((key.as_str(), astray(entry)?))).collect();
    let Some(first) = names.keys().min() else { return Ok(None) };
    let message =
        format!("agent {} looks in another folder for the transcript of {}", agent.id, some_of(first, names.len() - 1));
    let summary = format!("Point the sessions of agent {} at the transcripts beside them", agent.id);
    Ok(Some(Finding::warning(message).repair(Repair::new(
        Class::Safe,
        summary,
        [transcript_paths::relink(&store.index, &names)?],
    ))))
}

fn misfiled(agent: &Agent, keys: &[String]) -> Option<Finding> {
    let message = format!(
        "agent {} holds sessions under another agent's keys: {}",
        agent.id,
        some_of(keys.first()?, keys.len() - 1)
    );
    Some(
        Finding::warning(message)
            .hint("no message reaches them; if the agent was renamed, its old id brings them back"),
    )
}

/// A main transcript that holds nothing but its header.
fn stalled(install: &Install, agent: &Agent, store: &Store, entries: &Entries) -> Option<Finding> {
    let main = format!("agent:{}:{}", agent.id, install.settings()["session"]["mainKey"].as_str().unwrap_or("main"));
    let name = entries.iter().find(|(key, _)| key.eq_ignore_ascii_case(&main))?.1.file_name()?;
    let path = store.folders().into_iter().map(|folder| folder.join(&name)).find(|path| path.is_file())?;
    let lines = BufReader::new(files::open(&path).ok()?.take(16 * files::MIB)).split(b'\n').map_while(Result::ok);
    lines.filter(|line| !line.trim_ascii().is_empty()).nth(1).is_none().then(|| {
        Finding::warning(format!(
            "the main transcript of agent {} has only one line, so its history is not growing",
            agent.id
        ))
        .in_file(path)
        .hint("send it a message; if the file stays as it is, the gateway's log says why it cannot append")
    })
}

fn orphans(agent: &Agent, store: &Store, entries: &Entries, mut on_disk: HashSet<String>) -> Option<Finding> {
    for name in entries.iter().filter_map(|(_, entry)| entry.file_name()) {
        on_disk.remove(&name);
    }
    let message =
        format!("no session of agent {} refers to {}", agent.id, some_of(on_disk.iter().min()?, on_disk.len() - 1));
    Some(
        Finding::info(message)
            .in_file(store.index.parent()?)
            .hint("these are earlier conversations, and they are kept"),
    )
}

fn of_removed_agents(install: &Install) -> Vec<Finding> {
    let configured: HashSet<_> = install.agents().iter().map(|agent| install.paths.agent(&agent.id)).collect();
    let has_history =
        |folder: &Path| sessions::transcripts(&folder.join("sessions")).is_ok_and(|names| !names.is_empty());
    let folders = files::list(&install.paths.state.join("agents")).unwrap_or_default();
    let finding = |folder| {
        Finding::info("there is history here of an agent that the config does not name")
            .in_file(folder)
            .hint("an agent with the folder's name as its id would get it back")
    };
    folders.into_iter().filter(|folder| !configured.contains(folder) && has_history(folder)).map(finding).collect()
}
