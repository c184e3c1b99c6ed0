//! Cutting and pasting the text of a value, in whichever file holds it.

use super::layers::Place;
use super::layout::{Fragment, Style, is_on_one_line, needs_lines};
use super::tree::{Container, Item, Node, Shape};
use super::{Document, INCLUDE, KeyPath, trivia};

impl Document {
    fn item_mut(&mut self, place: &Place) -> Option<(&mut Item, &Style)> {
        let file = self.files.get_mut(place.file)?;
        file.edited = true;
        let mut item = &mut file.root;
        for &position in &place.steps {
            item = item.container_mut()?.items.get_mut(position)?;
        }
        Some((item, &file.style))
    }

    /// The indentation of the line on which an item starts.
    fn indent(&self, place: &Place) -> String {
        let outwards = std::iter::successors(Some(place.clone()), |place| Some(place.split_last()?.0));
        let mut indents = outwards.filter_map(|place| trivia::indentation(&self.item(&place).lead));
        indents.next().unwrap_or_default().to_owned()
    }

    /// Takes an item out, with its comments.
    pub(super) fn cut(&mut self, place: &Place) -> Option<Fragment> {
        let indent = self.indent(place);
        let (parent, position) = place.split_last()?;
        let (parent, style) = self.item_mut(&parent)?;
        Some(Fragment { item: style.remove(parent.container_mut()?, position), indent })
    }

    /// Takes an item out, and leaves its comments where it stood.
    pub(super) fn erase(&mut self, place: &Place) -> Option<()> {
        let Fragment { item, indent } = self.cut(place)?;
        let (parent, position) = place.split_last()?;
        let outer = self.indent(&parent);
        let (parent, style) = self.item_mut(&parent)?;
        let (container, comments) = (parent.container_mut()?, item.into_comments());
        if !comments.is_empty() && container.tail.is_empty() && container.items.is_empty() {
            container.tail = format!("{}{outer}", style.line_end);
        }
        style.leave_comments(container, position, &comments, &indent);
        Some(())
    }

    pub(super) fn rename(&mut self, place: &Place, name: &str) -> Option<()> {
        let key = self.item(place).key.clone()?;
        let (parent, position) = place.split_last()?;
        let (parent, style) = self.item_mut(&parent)?;
        parent.container_mut()?.items.set_key(position, style.renamed(key, name));
        Some(())
    }

    /// Gives an item another value. Comments that came with it, or were inside the old value, go above the key.
    pub(super) fn replace(&mut self, place: &Place, fragment: Fragment) -> Option<()> {
        let mut old = self.exchange(place, fragment)?;
        (old.item.lead, old.item.origin) = Default::default();
        let indent = self.indent(place);
        let (item, style) = self.item_mut(place)?;
        let comments = old.item.into_comments();
        if !comments.is_empty() {
            item.lead =
                format!("{}{}{}{indent}", item.lead.trim_end(), style.lines(&comments, &indent), style.line_end);
        }
        Some(())
    }

    /// Swaps values with an item, which keeps its key and its place. The comments around `fragment` come back with the old value.
    pub(super) fn exchange(&mut self, place: &Place, mut fragment: Fragment) -> Option<Fragment> {
        self.anchor_includes(&mut fragment.item, place.file);
        let indent = self.indent(place);
        let (item, style) = self.item_mut(place)?;
        fragment
            .item
            .each_inner_trivia(&mut |text| *text = trivia::reindent(text, &fragment.indent, &indent, style.line_end));
        std::mem::swap(&mut item.node, &mut fragment.item.node);
        let lead = std::mem::take(&mut fragment.item.lead);
        trivia::prepend(&mut fragment.item.gap, &lead, style.line_end);
        Some(Fragment { indent, ..fragment })
    }

    /// Writes a value at a path that has none, with any objects on the way. It stays in file `home` if it can.
    pub(super) fn paste(
        &mut self,
        path: &KeyPath,
        home: Option<usize>,
        make: impl FnOnce(&Style) -> Fragment,
    ) -> Option<()> {
        let (depth, place) = self.anchor(path, home)?;
        let (first, rest) = path.segments()[depth..].split_first()?;
        let file_style = &self.files[place.file].style;
        let is_tight = self.item(&place).container().is_some_and(is_on_one_line);
        let mut fragment = make(&if is_tight { file_style.on_one_line() } else { file_style.clone() });
        self.anchor_includes(&mut fragment.item, place.file);

        let style =
            if is_tight && !needs_lines(&mut fragment.item) { file_style.on_one_line() } else { file_style.clone() };
        for segment in rest.iter().rev() {
            let mut wrapper = Container::empty(if segment.as_key().is_some() { Shape::Object } else { Shape::List });
            style.append(&mut wrapper, "", segment.as_key(), fragment);
            fragment = Fragment { item: Item::bare(Node::Container(wrapper)), indent: String::new() };
        }
        let outer = self.indent(&place);
        let (item, style) = self.item_mut(&place)?;
        style.append(item.container_mut()?, &outer, first.as_key(), fragment);
        Some(())
    }

    /// The existing container to write `path` under, and how many segments lead to it.
    fn anchor(&self, path: &KeyPath, home: Option<usize>) -> Option<(usize, Place)> {
        let mut trail = self.trail(path);
        trail.truncate(path.segments().len());
        let levels: Vec<_> = trail.iter().map(|items| self.layers(items)).collect();
        let at_home = |depth: usize| {
            let only_keys = path.segments()[depth..].iter().all(|segment| segment.as_key().is_some());
            levels[depth]
                .iter()
                .rfind(|place| only_keys && Some(place.file) == home)
                .map(|place| (depth, place.clone()))
        };
        let deepest = levels.len().checked_sub(1)?;
        // The main file is above everything, so it only counts where it holds the deepest object itself.
        // Nor may a new object go above a level at which one file overrides another, where it might be overridden too.
        let is_object =
            |place: &Place| self.item(place).container().is_some_and(|container| container.shape == Shape::Object);
        let contested = trail.iter().rposition(|items| !items.iter().all(is_object));
        let shallowest = if home == Some(0) { deepest } else { contested.unwrap_or(0) };
        (shallowest..=deepest).rev().find_map(at_home).or_else(|| Some((deepest, levels[deepest].last()?.clone())))
    }

    /// A relative `$include` would mean another file in another folder, so there it becomes absolute.
    fn anchor_includes(&self, item: &mut Item, destination: usize) {
        let folder = |file: usize| self.files.get(file).and_then(|file| file.source.path.parent());
        let Some(container) = item.container_mut() else { return };
        for child in container.items.iter_mut() {
            let moved_away = child.origin.as_ref().is_some_and(|origin| folder(origin.file) != folder(destination));
            if child.name() == Some(INCLUDE) && moved_away {
                let paths = container.includes.iter().map(|&file| self.files[file].source.path.to_string_lossy());
                child.node = self.files[destination].style.fragment(&paths.collect()).item.node;
            } else {
                self.anchor_includes(child, destination);
            }
        }
    }
}
