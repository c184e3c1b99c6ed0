//! A config file with everything it includes.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::layers::Place;
use super::layout::Style;
use super::tree::{Item, Node, Shape};
use super::{Error, INCLUDE, INCLUDE_LIMIT, KeyPath, Location, Problem, SIZE_LIMIT, Source, parse};
use crate::{files, paths};

#[derive(Debug, Clone)]
pub(super) struct File {
    pub source: Arc<Source>,
    pub root: Item,
    pub style: Style,
    pub edited: bool,
}

#[derive(Debug, Clone)]
pub struct Document {
    /// The main file first.
    pub(super) files: Vec<File>,
    pub(super) value: Value,
}

/// A file's new bytes.
#[derive(Debug, Clone)]
pub struct Rewrite {
    pub source: Arc<Source>,
    pub bytes: Vec<u8>,
}

/// A key written more than once in one object.
#[derive(Debug)]
pub struct Duplicate {
    pub path: KeyPath,
    pub ignored: Location,
    pub winner: Location,
}

impl Document {
    /// Reads a config. A missing one is an empty document.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::load_with(path, &HashMap::new())
    }

    /// Reads a config as it would be if these files had these bytes.
    pub fn load_with(path: &Path, replaced: &HashMap<PathBuf, Vec<u8>>) -> Result<Self, Error> {
        let mut loader = Loader { replaced, files: Vec::new(), loaded: HashMap::new(), chain: Vec::new() };
        loader.load(path, None)?;
        let mut document = Self { files: loader.files.into_iter().flatten().collect(), value: Value::Null };
        document.value = document.merged(&document.files[0].root)?;
        if !document.value.is_object() {
            return Err(Error::at(document.files[0].source.locate(0..0), Problem::NotAnObject));
        }
        Ok(document)
    }

    /// The settings of all files, merged as OpenClaw merges them. `${NAME}` is not filled in.
    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn get(&self, path: impl Into<KeyPath>) -> Option<&Value> {
        path.into().get(&self.value)
    }

    pub fn exists(&self) -> bool {
        self.files[0].source.bytes.is_some()
    }

    pub fn main(&self) -> &Arc<Source> {
        &self.files[0].source
    }

    /// The main file, then the included ones.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.files.iter().map(|file| &file.source)
    }

    /// Where a value was written or, if it is missing or new, the nearest value around it.
    pub fn locate(&self, path: &KeyPath) -> Option<Location> {
        self.trail(path).iter().rev().find_map(|items| self.location(self.item(items.last()?)))
    }

    pub(super) fn location(&self, item: &Item) -> Option<Location> {
        let origin = item.origin.as_ref()?;
        Some(self.files.get(origin.file)?.source.locate(origin.span.clone()))
    }

    /// The keys that are written twice. The last one wins.
    pub fn duplicates(&self) -> Vec<Duplicate> {
        let mut found = Vec::new();
        self.find_duplicates(&KeyPath::root(), &[Place::root(0)], &mut found);
        found
    }

    fn find_duplicates(&self, path: &KeyPath, items: &[Place], found: &mut Vec<Duplicate>) {
        let mut index = 0;
        for layer in self.layers(items) {
            let children = self.item(&layer).children();
            let named = children.iter().enumerate().filter_map(|(position, child)| Some((child.name()?, position)));
            let last: HashMap<_, _> = named.collect();
            for (position, child) in children.iter().enumerate() {
                let here = || child.name().map_or_else(|| path.index(index + position), |name| path.key(name));
                let winner = child.name().map_or(position, |name| last[name]);
                if winner != position {
                    let places = self.location(child).zip(self.location(&children[winner]));
                    found.extend(places.map(|(ignored, winner)| Duplicate { path: here(), ignored, winner }));
                } else if child.container().is_some() {
                    self.find_duplicates(&here(), &[layer.child(position)], found);
                }
            }
            index += children.len();
        }
    }

    /// Whether an edit has touched the file that holds, or would hold, `path`.
    pub fn is_edited_at(&self, path: &KeyPath) -> bool {
        let deepest = self.trail(path).pop().unwrap_or_default();
        self.layers(&deepest).last().or(deepest.last()).is_some_and(|place| self.files[place.file].edited)
    }

    /// The files that edits have changed. They are read back first, and must give exactly the edited settings.
    pub fn rewrites(&self) -> Result<Vec<Rewrite>, Error> {
        let bytes_of = |file: &File| Source::encode(&file.root.print(file.style.line_end));
        let all: HashMap<_, _> = self.files.iter().map(|file| (file.source.path.clone(), bytes_of(file))).collect();
        let main = &self.files[0].source.path;
        if Self::load_with(main, &all)?.value != self.value {
            return Err(Error::in_file(main, Problem::SharedInclude));
        }
        let edited = self.files.iter().filter(|file| file.edited);
        let rewrites =
            edited.map(|file| Rewrite { source: file.source.clone(), bytes: all[&file.source.path].clone() });
        Ok(rewrites.filter(|rewrite| rewrite.source.bytes.as_ref() != Some(&rewrite.bytes)).collect())
    }
}

struct Loader<'a> {
    replaced: &'a HashMap<PathBuf, Vec<u8>>,
    /// A file has its number from when it is opened, and is filled in once its includes are.
    files: Vec<Option<File>>,
    loaded: HashMap<PathBuf, Loaded>,
    chain: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
struct Loaded {
    number: usize,
    /// With all that it includes.
    size: u64,
    depth: usize,
}

impl Loader<'_> {
    fn load(&mut self, path: &Path, named_at: Option<Location>) -> Result<Loaded, Error> {
        let fail = |problem| Error { problem, file: path.to_owned(), location: named_at.clone() };
        if self.chain.iter().any(|open| open == path) {
            return Err(fail(Problem::IncludeCycle(self.chain.iter().cloned().chain([path.to_owned()]).collect())));
        }
        let known = self.loaded.get(path).copied();
        if self.chain.len() + known.map_or(0, |known| known.depth) > INCLUDE_LIMIT {
            return Err(fail(Problem::IncludeDepth));
        }
        if let Some(known) = known {
            return Ok(known);
        }
        let bytes = match self.replaced.get(path).cloned().map_or_else(|| files::read(path, SIZE_LIMIT), Ok) {
            Ok(bytes) => Some(bytes),
            Err(error) if error.is(ErrorKind::NotFound) && named_at.is_none() && !files::occupied(path) => None,
            Err(error) => return Err(fail(Problem::Unreadable(error))),
        };
        let source = Source::new(path.to_owned(), bytes);
        let mut loaded = Loaded { number: self.files.len(), size: source.text.len() as u64, depth: 0 };
        let mut root = parse::parse(&source.text, loaded.number)
            .map_err(|error| Error::at(source.locate(error.offset..error.offset), error.problem))?;

        self.files.push(None);
        self.chain.push(path.to_owned());
        self.link(&mut root, &source, &mut loaded)?;
        self.chain.pop();
        let style = Style::of(&root, &source.text);
        self.files[loaded.number] = Some(File { source, root, style, edited: false });
        self.loaded.insert(path.to_owned(), loaded);
        Ok(loaded)
    }

    /// Loads every file that is included in or below `item`.
    fn link(&mut self, item: &mut Item, source: &Arc<Source>, total: &mut Loaded) -> Result<(), Error> {
        let Some(container) = item.container_mut() else { return Ok(()) };
        if let Some(directive) = container.items.iter().rfind(|item| item.name() == Some(INCLUDE)) {
            let at = source.locate(directive.origin.as_ref().map_or(0..0, |origin| origin.span.clone()));
            let is_list = directive.container().is_some_and(|list| list.shape == Shape::List);
            for named in if is_list { directive.children() } else { std::slice::from_ref(directive) } {
                let Node::Scalar { value: Value::String(name), .. } = &named.node else {
                    return Err(Error::at(at, Problem::IncludeValue));
                };
                let included =
                    self.load(&paths::absolute(&source.path.with_file_name("").join(name)), Some(at.clone()))?;
                container.includes.push(included.number);
                total.size += included.size;
                total.depth = total.depth.max(included.depth + 1);
                if total.size > SIZE_LIMIT {
                    return Err(Error::at(at, Problem::TooLarge));
                }
            }
        }
        container.items.iter_mut().try_for_each(|child| self.link(child, source, total))
    }
}
