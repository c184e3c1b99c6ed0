//! From a path to the items that make up its value. With `$include`, one value can be spread over several files.

use serde_json::{Map, Value};

use super::tree::{Item, Node, Shape};
use super::{Document, Error, INCLUDE, KeyPath, Problem, Segment};

/// An item's address: its file, and its position in each container on the way down.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Place {
    pub file: usize,
    pub steps: Vec<usize>,
}

impl Place {
    pub fn root(file: usize) -> Self {
        Self { file, steps: Vec::new() }
    }

    pub fn child(&self, position: usize) -> Self {
        Self { file: self.file, steps: self.steps.iter().copied().chain([position]).collect() }
    }

    pub fn split_last(&self) -> Option<(Self, usize)> {
        self.steps.split_last().map(|(&last, steps)| (Self { file: self.file, steps: steps.to_vec() }, last))
    }
}

/// Which of the items written for one path are meant, of those before the last.
#[derive(Debug, Clone, Copy)]
pub(super) enum Weaker {
    All,
    /// Those that add nothing to the value.
    Overridden,
    /// Those whose key comes again in the same object.
    Duplicate,
}

impl Document {
    pub(super) fn item(&self, place: &Place) -> &Item {
        place.steps.iter().fold(&self.files[place.file].root, |item, &position| &item.children()[position])
    }

    /// The items written for the root and for each longer prefix of `path`, as far as it exists. Weakest first.
    pub(super) fn trail(&self, path: &KeyPath) -> Vec<Vec<Place>> {
        let mut segments = path.segments().iter();
        let next = |items: &Vec<Place>| Some(self.children(items, segments.next()?)).filter(|found| !found.is_empty());
        std::iter::successors(Some(vec![Place::root(0)]), next).collect()
    }

    /// Every item written for `path`, overridden ones too. Weakest first.
    pub(super) fn items(&self, path: &KeyPath) -> Vec<Place> {
        self.trail(path).into_iter().nth(path.segments().len()).unwrap_or_default()
    }

    fn children(&self, items: &[Place], segment: &Segment) -> Vec<Place> {
        let mut found = Vec::new();
        let mut skipped = 0;
        for layer in self.layers(items) {
            let Some(container) = self.item(&layer).container() else { continue };
            match (segment, container.shape) {
                (Segment::Key(key), Shape::Object) => {
                    found.extend(container.items.named(key).into_iter().map(|position| layer.child(position)));
                }
                (Segment::Index(index), Shape::List) => {
                    let position = index.checked_sub(skipped).filter(|position| *position < container.items.len());
                    found.extend(position.map(|position| layer.child(position)));
                    skipped += container.items.len();
                }
                _ => {}
            }
        }
        found
    }

    pub(super) fn is_weaker(&self, items: &[Place], position: usize, which: Weaker) -> bool {
        let adds_to_value =
            || self.layers(&items[position..=position]).last().is_some_and(|own| self.layers(items).contains(own));
        position + 1 < items.len()
            && match which {
                Weaker::All => true,
                Weaker::Overridden => !adds_to_value(),
                Weaker::Duplicate => Self::is_duplicate(items, position),
            }
    }

    /// Whether a later item of the same object has the same key.
    fn is_duplicate(items: &[Place], position: usize) -> bool {
        let parent = |place: &Place| place.split_last().map(|(parent, _)| parent);
        items.get(position + 1).is_some_and(|next| parent(next) == parent(&items[position]))
    }

    /// The objects or lists whose members together are the value of `items`, includes followed. Weakest first.
    pub(super) fn layers(&self, items: &[Place]) -> Vec<Place> {
        let mut layers = Vec::new();
        for (_, place) in items.iter().enumerate().filter(|(position, _)| !Self::is_duplicate(items, *position)) {
            self.expand(place, &mut layers);
        }
        let shape = |place: &Place| self.item(place).container().map(|container| container.shape);
        let winning = layers.last().and_then(shape);
        let overridden = layers.iter().rposition(|place| winning.is_none() || shape(place) != winning);
        layers.split_off(overridden.map_or(0, |last| last + 1))
    }

    fn expand(&self, place: &Place, layers: &mut Vec<Place>) {
        let item = self.item(place);
        let includes = item.container().map_or(&[][..], |container| &container.includes);
        includes.iter().for_each(|&file| self.expand(&Place::root(file), layers));
        // A bare `{ $include }` is no layer, so that new keys go into the file it names. The main file always takes them.
        if includes.is_empty() || item.children().len() > 1 || *place == Place::root(0) {
            layers.push(place.clone());
        }
    }

    /// The value of one item, with what it includes.
    pub(super) fn merged(&self, item: &Item) -> Result<Value, Error> {
        let container = match &item.node {
            Node::Scalar { value, .. } => return Ok(value.clone()),
            Node::Container(container) => container,
        };
        if container.shape == Shape::List {
            return container.items.iter().map(|item| self.merged(item)).collect();
        }
        let mut own = Map::with_capacity(container.items.len());
        for child in container.items.iter() {
            if let Some(name) = child.name().filter(|name| *name != INCLUDE) {
                own.insert(name.to_owned(), self.merged(child)?);
            }
        }
        if container.includes.is_empty() {
            return Ok(own.into());
        }
        let mut value = Value::Null;
        for &file in &container.includes {
            merge(&mut value, self.merged(&self.files[file].root)?);
        }
        if !own.is_empty() {
            if let Some(at) = self.location(item).filter(|_| !value.is_object()) {
                return Err(Error::at(at, Problem::IncludeSiblings));
            }
            merge(&mut value, own.into());
        }
        Ok(value)
    }
}

/// Objects merge key by key, lists are joined, and otherwise the later value wins.
fn merge(earlier: &mut Value, later: Value) {
    match (earlier, later) {
        (Value::Array(earlier), Value::Array(later)) => earlier.extend(later),
        (Value::Object(earlier), Value::Object(later)) => {
            later.into_iter().for_each(|(key, value)| merge(earlier.entry(key).or_insert(Value::Null), value));
        }
        (earlier, later) => *earlier = later,
    }
}
