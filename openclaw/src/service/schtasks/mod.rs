//! The Windows Task Scheduler. The task only names a batch script; the script holds the command.

mod script;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::supervisor::PATIENCE;
use super::{Exit, Handle, Kind, Scope, Service, Setting, Source, State, Status, Supervisor, Unreachable, Verb};
use crate::paths::Paths;
use crate::process::Command;

#[derive(Debug)]
pub struct Schtasks;

const SCRIPT: &str = "gateway.cmd";

/// Results that are no exit code. Unlike the words of `schtasks`, they are the same in every language.
const RUNNING: i64 = 0x41301;
const NEVER_RUN: i64 = 0x41303;
const ENDED_BY_USER: i64 = 0x41306;
const ALREADY_RUNNING: i64 = 0x8007_10e0_u32.cast_signed() as i64;

/// One line of `schtasks /Query /V /FO CSV`.
struct Row {
    name: String,
    status: String,
    last_result: i64,
    runs: String,
}

fn rows(listing: &str) -> impl Iterator<Item = Row> {
    listing.lines().filter_map(|line| {
        // Quotes inside a field are not doubled, so this is not quite CSV.
        let fields: Vec<_> = line.trim().strip_prefix('"')?.strip_suffix('"')?.split("\",\"").collect();
        let [_, name, _, status, _, _, last_result, _, runs, ..] = fields[..] else { return None };
        let name = name.trim_start_matches('\\').to_owned();
        Some(Row { name, status: status.to_owned(), last_result: last_result.parse().ok()?, runs: runs.to_owned() })
    })
}

/// Reads what `schtasks /Query` lists of one task.
pub fn parse_status(listing: &str) -> Status {
    let Some(row) = rows(listing).next() else { return Status::NOT_LOADED };
    let (state, last_exit) = match row.last_result {
        _ if row.status == "Running" => (State::Running, None),
        RUNNING | ALREADY_RUNNING if row.status != "Ready" => (State::Running, None),
        RUNNING | NEVER_RUN | ENDED_BY_USER => (State::Stopped, None),
        0 => (State::Stopped, Some(Exit::Code(0))),
        code => (State::Failed, Some(Exit::Code(code))),
    };
    Status { is_enabled: row.status != "Disabled", last_exit, ..Status::of(state) }
}

fn query<'a>(args: impl IntoIterator<Item = &'a str>) -> Command {
    Command::new("schtasks", ["/Query", "/V", "/FO", "CSV", "/NH"].into_iter().chain(args))
}

fn task_name(product: &str, paths: &Paths) -> String {
    let profile = paths.profile.as_ref().map(|profile| format!(" ({})", profile.as_str())).unwrap_or_default();
    format!("{product} Gateway{profile}")
}

fn handle(name: String, file: PathBuf) -> Handle {
    Handle { supervisor: &Schtasks, scope: Scope::User, name, file }
}

impl Supervisor for Schtasks {
    fn kind(&self) -> Kind {
        Kind::Schtasks
    }

    fn program(&self) -> &'static str {
        "schtasks"
    }

    fn standard(&self, paths: &Paths) -> Handle {
        handle(task_name("OpenClaw", paths), paths.state.join(SCRIPT))
    }

    fn profile<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.split_once(" Gateway (")?.1.strip_suffix(')')
    }

    fn find(&self, paths: &Paths, deep: bool) -> Vec<Service> {
        let folders = [paths.state.clone(), paths.home.join(".clawdbot"), paths.home.join(".moltbot")];
        let mut services: Vec<Service> = Vec::new();
        for file in folders.map(|folder| folder.join(SCRIPT)).into_iter().filter(|file| file.is_file()) {
            let mut service = Service::read(handle(task_name("OpenClaw", paths), file), script::read);
            // A script keeps its folder across a change of name, so only its command tells whose task it is.
            let entry = service.entry().map(|word| word.value.to_lowercase()).unwrap_or_default();
            let earlier = ["Clawdbot", "Moltbot"].into_iter().find(|name| entry.contains(&name.to_lowercase()));
            if let Some(product) = earlier.filter(|_| !entry.contains("openclaw")) {
                service.handle.name = task_name(product, paths);
            }
            if services.iter().all(|known| known.name() != service.name()) {
                services.push(service);
            }
        }
        let listing = deep.then(|| query([]).within(PATIENCE * 5).run().ok()).flatten().unwrap_or_default();
        for Row { name, runs, .. } in rows(&listing) {
            if super::names_product(&format!("{name} {runs}")) && services.iter().all(|known| known.name() != name) {
                let file = PathBuf::from(runs.trim().trim_matches('"'));
                services.push(match file.is_file() {
                    true => Service::read(handle(name, file), script::read),
                    false => Service::read(handle(name, PathBuf::new()), |service| script::read_command(service, runs)),
                });
            }
        }
        services
    }

    fn status(&self, handle: &Handle) -> Result<Status, Unreachable> {
        Ok(parse_status(&query(["/TN", &handle.name]).within(PATIENCE).output()?.stdout))
    }

    fn commands(&self, verb: Verb, handle: &Handle) -> Vec<Command> {
        let task =
            |verb, rest: &[&str]| Command::new("schtasks", [verb, "/TN", handle.name.as_str()].iter().chain(rest));
        match verb {
            Verb::Reload | Verb::Forgive => Vec::new(),
            Verb::Enable => vec![task("/Change", &["/ENABLE"])],
            Verb::Disable => vec![task("/Change", &["/DISABLE"])],
            Verb::Load => vec![task("/Run", &[])],
            Verb::Restart => vec![task("/End", &[]), task("/Run", &[])],
            Verb::Stop => vec![task("/End", &[])],
        }
    }

    fn output(&self, _: &Service) -> Option<String> {
        None
    }
}

pub fn register(name: &str, xml: &Path) -> Command {
    Command::new("schtasks", ["/Create", "/F", "/TN", name, "/XML", &xml.to_string_lossy()])
}

pub fn unregister(name: &str) -> Command {
    Command::new("schtasks", ["/Delete", "/F", "/TN", name])
}

/// A task as the scheduler holds it.
#[derive(Debug)]
pub struct Task {
    pub xml: Arc<Source>,
    /// Every element as `Parent.Name`. The place is that of the whole element.
    pub settings: Vec<Setting>,
}

impl Task {
    pub fn export(name: &str) -> Option<Self> {
        let said = Command::new("schtasks", ["/Query", "/TN", name, "/XML"]).within(PATIENCE).run().ok()?;
        // Text in the console's code page has lost its accents by now, and must not be registered again.
        Self::parse(name, said.into_bytes()).filter(|task| !task.xml.text.contains(char::REPLACEMENT_CHARACTER))
    }

    /// `bytes` are UTF-16 or, as `schtasks` prints them in spite of their first line, one byte a character.
    pub fn parse(name: &str, bytes: Vec<u8>) -> Option<Self> {
        let xml = Source::decode(Path::new(name), bytes).ok()?;
        let document = roxmltree::Document::parse(&xml.text).ok()?;
        let setting = |node: roxmltree::Node| {
            let key = format!("{}.{}", node.parent_element()?.tag_name().name(), node.tag_name().name());
            Some(Setting { key, value: node.text().unwrap_or_default().trim().to_owned(), place: xml.at(node.range()) })
        };
        let settings = document.descendants().filter(roxmltree::Node::is_element).filter_map(setting).collect();
        Some(Self { xml, settings })
    }

    pub fn setting(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.key == key)
    }
}
