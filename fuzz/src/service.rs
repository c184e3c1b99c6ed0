//! What holds for a service under any supervisor.

use openclaw::service::{Service, Supervisor, Syntax};
use repairs::service::Edits;
use service_templates::{Gateway, Unwritable};

use crate::Home;

pub fn read(home: &Home, supervisor: &dyn Supervisor) -> Option<Service> {
    let file = supervisor.standard(&home.paths).file;
    supervisor.find(&home.paths, false).into_iter().find(|service| service.file() == file)
}

pub fn words(service: &Service) -> Vec<&str> {
    service.command.iter().map(|word| word.value.as_str()).collect()
}

fn variables(service: &Service) -> Vec<(&str, &str)> {
    service.variables.iter().map(|variable| (variable.name.as_str(), variable.value.as_str())).collect()
}

/// These are no characters to XML, or stand for bytes that are not UTF-8.
fn is_reserved(c: char) -> bool {
    matches!(c, '\u{fffe}' | '\u{ffff}' | '\u{10ff00}'..)
}

/// A new definition gives `value` back, as a word and as a variable.
pub fn fresh_reads_back(
    supervisor: &dyn Supervisor,
    value: &str,
    render: impl Fn(&Gateway) -> Result<String, Unwritable>,
) {
    let gateway = Gateway {
        release: (2026, 9, 6),
        description: value.to_owned(),
        command: ["/bin/node", "/openclaw.mjs", "gateway", value].map(String::from).into(),
        environment: vec![("NAME".to_owned(), value.to_owned())],
    };
    let Some(definition) = render(&gateway).ok().filter(|_| !value.contains(is_reserved)) else { return };
    let home = Home::with([]);
    home.write(supervisor.standard(&home.paths).file, definition.as_bytes());
    let service = read(&home, supervisor).unwrap();
    assert_eq!(words(&service), gateway.command, "{definition}");
    assert_eq!(variables(&service), [("NAME", value)], "{definition}");
}

/// Every piece has a place in its file, and an edit of one changes that piece and no other.
pub fn edits_read_back(home: &Home, supervisor: &dyn Supervisor, value: &str) {
    let Some(service) = read(home, supervisor) else { return };
    let places = (service.command.iter().map(|word| &word.place))
        .chain(service.variables.iter().map(|variable| &variable.place))
        .chain(service.settings.iter().map(|setting| &setting.place));
    places.for_each(|place| _ = place.text());
    _ = (service.entry(), service.port(), service.profile(), service.starts_gateway());
    // The doctor edits only a definition that it understands.
    if service.flaw.is_some() || service.entry().is_none() || !service.starts_gateway() {
        return;
    }
    if value.is_empty() || value.contains(char::is_control) || value.contains(is_reserved) {
        return;
    }
    let after = |edits: Edits| {
        home.apply(&edits.writes());
        let edited = read(home, supervisor).unwrap();
        service.sources.iter().for_each(|source| home.write(&source.path, &source.bytes));
        service
            .variables
            .iter()
            .map(|variable| &variable.place.source)
            .for_each(|source| home.write(&source.path, &source.bytes));
        assert_eq!(edited.flaw, None);
        edited
    };

    let entry = format!("/{value}/openclaw.mjs");
    let position = service.command.iter().position(|word| std::ptr::eq(word, service.entry().unwrap())).unwrap();
    let word = &service.command[position];
    if let Some(edits) = Edits::set_word(word, &entry).filter(|_| word.syntax != Some(Syntax::UnitProgram)) {
        let (edited, mut expected) = (after(edits), words(&service));
        expected[position] = &entry;
        assert_eq!((words(&edited), variables(&edited)), (expected, variables(&service)));
    }
    for (position, variable) in service.variables.iter().enumerate().rev().take(2) {
        let mut expected = variables(&service);
        expected[position].1 = value;
        assert_eq!(variables(&after(Edits::set_variable(variable, value))), expected);
        expected.remove(position);
        assert_eq!(variables(&after(Edits::remove(&variable.place))), expected);
    }
    if let Some(edits) = Edits::add_variable(&service, "ADDED", value) {
        let edited = after(edits);
        assert_eq!(words(&edited), words(&service));
        assert!(variables(&edited).contains(&("ADDED", value)) || service.sources.len() > 1);
    }
}
