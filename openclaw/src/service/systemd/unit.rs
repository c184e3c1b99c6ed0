//! Reading a unit with its drop-ins and environment files, as systemd would.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{environment_file, syntax};
use crate::access::Owner;
use crate::files;
use crate::paths::Paths;
use crate::service::{Flaw, Place, Scope, Service, Setting, Source, Syntax, Variable, Word, launch};

pub fn read(service: &mut Service, folders: &[PathBuf], paths: &Paths) -> Result<(), Flaw> {
    for path in [service.file().to_owned()].into_iter().chain(drop_ins(service.name(), folders)) {
        service.sources.push(Source::read_narrow(&path)?);
    }
    let directives: Vec<_> = service.sources.iter().flat_map(syntax::directives).collect();
    let joined = |setting: &Setting| Setting { value: syntax::without_gaps(&setting.value), ..setting.clone() };
    service.settings = directives.iter().map(joined).collect();

    // In a system unit, `%h` is root's home whatever `User=` says.
    let is_user = service.handle.scope == Scope::User;
    let specifiers = Specifiers { home: if is_user { paths.user_home.clone() } else { "/root".into() }, is_user };
    let home = if is_user { Some(paths.user_home.clone()) } else { service.account_home() };

    for (word, place) in list(&directives, "Service.Environment").flat_map(words) {
        if let Some((name, value)) = specifiers.expand(&word).0.split_once('=') {
            service.variables.push(Variable { name: name.into(), value: value.into(), place, syntax: Syntax::Unit });
        }
    }
    for setting in list(&directives, "Service.EnvironmentFile") {
        let Some(pattern) = specifiers.path(setting, service) else { continue };
        // In a folder that is closed to us, nothing matches.
        service.has_unread_file |= pattern.try_exists().is_err();
        let matches = glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten();
        for path in matches {
            match Source::read(&path) {
                Ok(source) => service.variables.extend(environment_file::variables(&source)),
                // A file that only root may read is no fault: systemd reads it as root.
                Err(_) => service.has_unread_file = true,
            }
        }
    }
    if let Some(setting) = list(&directives, "Service.WorkingDirectory").last() {
        service.folder = specifiers.path(setting, service);
    }
    service.folder = service.folder.take().or_else(|| home.clone().filter(|_| is_user));
    if let Some(setting) = list(&directives, "Service.ExecStart").last() {
        service.command = launch::unwrap(command(setting, &specifiers, service, home.as_deref()));
    }
    Ok(())
}

/// In the order they are applied. Of two with one name, that in the stronger folder hides the other.
fn drop_ins(unit: &str, folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> + use<> {
    let files =
        folders.iter().rev().flat_map(|folder| files::list(&folder.join(format!("{unit}.d"))).unwrap_or_default());
    let by_name: BTreeMap<_, _> = files.map(|path| (path.file_name().map(ToOwned::to_owned), path)).collect();
    by_name.into_values().filter(|path| path.extension().is_some_and(|end| end == "conf") && path.is_file())
}

/// The directives of a list, which an empty one starts anew.
fn list<'a>(directives: &'a [Setting], key: &'a str) -> impl Iterator<Item = &'a Setting> {
    let reset = directives.iter().rposition(|setting| setting.key == key && setting.value.is_empty());
    directives.iter().skip(reset.map_or(0, |at| at + 1)).filter(move |setting| setting.key == key)
}

fn words(setting: &Setting) -> impl Iterator<Item = (String, Place)> {
    let Place { source, range } = &setting.place;
    let words = syntax::words(&setting.value).into_iter();
    words.map(move |(word, at)| (word, source.at(range.start + at.start..range.start + at.end)))
}

fn command(setting: &Setting, specifiers: &Specifiers, service: &Service, home: Option<&Path>) -> Vec<Word> {
    const PREFIXES: [char; 5] = ['-', '@', ':', '+', '!'];
    let mut words = words(setting);
    let Some((first, mut place)) = words.next() else { return Vec::new() };
    let program = first.trim_start_matches(PREFIXES);
    let prefixes = &first[..first.len() - program.len()];
    place.range.start += place.text().len() - place.text().trim_start_matches(PREFIXES).len();
    let (value, is_known) = specifiers.expand(program);
    let mut command = vec![Word { value, place, syntax: Some(Syntax::UnitProgram), is_known }];

    let lookup = |name: &str| match service.variable(name) {
        None if name == "HOME" => home.map(|home| home.to_string_lossy().into_owned()),
        found => found.map(|variable| variable.value.clone()),
    };
    // After `@`, the second word is only the name that the process gets.
    for (word, place) in words.skip(usize::from(prefixes.contains('@'))) {
        let (word, is_known) = specifiers.expand(&word);
        if let Some(value) = word.strip_prefix('$').and_then(lookup) {
            let split = syntax::words(&value).into_iter();
            command.extend(split.map(|(value, _)| Word { value, place: place.clone(), syntax: None, is_known }));
        } else {
            let (value, is_filled) = substitute(&word, lookup);
            let syntax = (!word.replace("$$", "").contains("${")).then_some(Syntax::Unit);
            command.push(Word { value, place, syntax, is_known: is_known && is_filled });
        }
    }
    command
}

/// Fills in `${NAME}`, and says whether every name was known.
fn substitute(word: &str, lookup: impl Fn(&str) -> Option<String>) -> (String, bool) {
    let (mut filled, mut rest, mut is_known) = (String::new(), word, true);
    while let Some((before, after)) = rest.split_once('$') {
        filled += before;
        let named = after.strip_prefix('{').and_then(|inner| inner.split_once('}'));
        if let Some((value, after)) = named.and_then(|(name, after)| Some((lookup(name)?, after))) {
            filled += &value;
            rest = after;
        } else {
            is_known &= named.is_none();
            filled.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
        }
    }
    (filled + rest, is_known)
}

/// The `%` sequences of systemd.unit(5) that paths are built from.
struct Specifiers {
    home: PathBuf,
    is_user: bool,
}

impl Specifiers {
    /// The text with its specifiers filled in, and whether we knew them all.
    fn expand(&self, text: &str) -> (String, bool) {
        let (mut expanded, mut is_known) = (String::new(), true);
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            match (c == '%').then(|| chars.next()).flatten() {
                None => expanded.push(c),
                Some('%') => expanded.push('%'),
                Some('h') => expanded += &self.home.to_string_lossy(),
                Some('E') if self.is_user => expanded += &self.home.join(".config").to_string_lossy(),
                Some('u') if self.is_user => expanded += &Owner::current().name(),
                Some(other) => {
                    is_known = false;
                    expanded.extend(['%', other]);
                }
            }
        }
        (expanded, is_known)
    }

    /// The path that a directive names. Unless a `-` excuses it, the service needs it to start.
    fn path(&self, setting: &Setting, service: &mut Service) -> Option<PathBuf> {
        let (text, is_known) = self.expand(&syntax::without_gaps(&setting.value));
        let path = Some(PathBuf::from(text.trim_start_matches('-'))).filter(|path| is_known && path.is_absolute())?;
        if !text.starts_with('-') && !text.contains(['*', '?', '[']) {
            service.needs.push((path.clone(), setting.place.clone()));
        }
        Some(path)
    }
}
