//! Adding and removing items so that the file still looks like its author's.

use serde_json::Value;

use super::tree::{Container, Item, Key, Node, Shape};
use super::{token, trivia};

/// How a file is written.
#[derive(Debug, Clone)]
pub(super) struct Style {
    pub line_end: &'static str,
    /// One level of indentation; `None` for a file on one line.
    step: Option<String>,
    bare_keys: bool,
    single_quotes: bool,
    trailing_commas: bool,
}

/// An item out of its container, with the indentation it had there.
#[derive(Debug, Clone)]
pub(super) struct Fragment {
    pub item: Item,
    pub indent: String,
}

impl Style {
    pub fn of(root: &Item, text: &str) -> Self {
        let first_key = root.children().first().and_then(|item| item.key.as_ref());
        let quoted_with =
            |quote| root.any(&|item| matches!(&item.node, Node::Scalar { raw, .. } if raw.starts_with(quote)));
        let step = root.children().iter().find_map(|item| trivia::indentation(&item.lead));
        Self {
            line_end: if text.contains("\r\n") { "\r\n" } else { "\n" },
            step: step.or(root.children().is_empty().then_some("  ")).map(str::to_owned),
            bare_keys: first_key.is_some_and(|key| !key.raw.starts_with(['"', '\''])),
            single_quotes: quoted_with('\'') && !quoted_with('"'),
            trailing_commas: root.container().is_some_and(|container| container.trailing_comma),
        }
    }

    pub fn key(&self, name: &str) -> Key {
        let raw =
            if self.bare_keys && token::is_identifier(name) { name.to_owned() } else { self.scalar(&name.into()) };
        Key { name: name.to_owned(), raw, colon: ": ".to_owned() }
    }

    fn scalar(&self, value: &Value) -> String {
        match value {
            Value::String(text)
                if self.single_quotes && !text.contains(|c: char| c.is_control() || "'\\".contains(c)) =>
            {
                format!("'{text}'")
            }
            other => other.to_string(),
        }
    }

    /// A new value, laid out as if it stood at the left margin.
    pub fn fragment(&self, value: &Value) -> Fragment {
        let node = match value {
            Value::Object(map) => {
                self.container(Shape::Object, map.iter().map(|(key, value)| (Some(key.as_str()), value)))
            }
            Value::Array(values) if values.iter().all(|value| !value.is_object() && !value.is_array()) => {
                let items = values
                    .iter()
                    .enumerate()
                    .map(|(position, value)| Item { lead: " ".repeat(position.min(1)), ..self.fragment(value).item });
                Node::Container(Container { items: items.collect(), ..Container::empty(Shape::List) })
            }
            Value::Array(values) => self.container(Shape::List, values.iter().map(|value| (None, value))),
            scalar => Node::Scalar { raw: self.scalar(scalar), value: scalar.clone() },
        };
        Fragment { item: Item::bare(node), indent: String::new() }
    }

    fn container<'a>(&self, shape: Shape, members: impl Iterator<Item = (Option<&'a str>, &'a Value)>) -> Node {
        let mut container = Container::empty(shape);
        members.for_each(|(name, value)| self.append(&mut container, "", name, self.fragment(value)));
        Node::Container(container)
    }

    /// Adds `fragment` as the last item of a container whose own line is indented by `outer`.
    pub fn append(&self, container: &mut Container, outer: &str, name: Option<&str>, fragment: Fragment) {
        let Fragment { mut item, indent: old_indent } = fragment;
        if self.step.is_some() && is_on_one_line(container) && needs_lines(&mut item) {
            self.unfold(container, outer);
        }
        let sibling_indent = container.items.last().and_then(|last| trivia::indentation(&last.lead));
        let opens = container.items.is_empty() && self.step.is_some();
        let own_line = opens || sibling_indent.is_some();
        let indent = sibling_indent.map_or_else(|| self.deeper(outer), str::to_owned);

        let comments: Vec<_> = trivia::comments(&item.lead).collect();
        let line_indent = if own_line || !comments.is_empty() { &indent } else { outer };
        item.each_trivia(&mut |text| *text = trivia::reindent(text, &old_indent, line_indent, self.line_end));
        item.lead = if own_line || !comments.is_empty() {
            self.lines(&comments, &indent) + self.line_end + &indent
        } else {
            " ".repeat(usize::from(container.shape == Shape::Object || !container.items.is_empty()))
        };
        if item.gap.trim().is_empty() {
            item.gap.clear();
        }
        item.key = match (item.key.take(), name) {
            (Some(key), Some(name)) => Some(self.renamed(key, name)),
            (old, name) => {
                let after_old_key: Vec<_> = old.iter().flat_map(|key| trivia::comments(&key.colon)).collect();
                item.trail += &self.lines(&after_old_key, &indent);
                name.map(|name| self.key(name))
            }
        };

        if opens {
            container.trailing_comma = self.trailing_commas;
            // Comments that were alone in the container stay above its first item.
            item.lead.insert_str(0, container.tail.trim_end());
            container.tail = format!("{}{outer}", self.line_end);
        } else if container.items.is_empty() && container.shape == Shape::Object && container.tail.is_empty() {
            container.tail.push(' ');
        }
        container.items.push(item);
    }

    /// Puts each item of a container that was written on one line on a line of its own.
    fn unfold(&self, container: &mut Container, outer: &str) {
        for item in container.items.iter_mut() {
            item.lead = format!("{}{}{}", item.lead.trim_end(), self.line_end, self.deeper(outer));
        }
        container.tail = format!("{}{}{outer}", container.tail.trim_end(), self.line_end);
        container.trailing_comma |= self.trailing_commas;
    }

    /// The style for what goes inside a container that is written on one line.
    pub fn on_one_line(&self) -> Self {
        Self { step: None, ..self.clone() }
    }

    /// The key under another name, in the quotes it had.
    pub fn renamed(&self, key: Key, name: &str) -> Key {
        if key.name == name {
            return key;
        }
        let bare_keys = self.bare_keys || !key.raw.starts_with(['"', '\'']);
        Key { colon: key.colon, ..Self { bare_keys, ..self.clone() }.key(name) }
    }

    /// Takes an item out. The comments on the lines right above it and on its own line go with it.
    pub fn remove(&self, container: &mut Container, position: usize) -> Item {
        let mut item = container.items.remove(position);
        let (section, own) = trivia::split_at_blank_line(&item.lead);
        let (section, own) = (section.to_owned(), own.to_owned());
        let is_empty = container.items.is_empty();
        let next = follower(container, position);
        if position == 0 && next.trim().is_empty() {
            // What is first now takes the spacing of what was first.
            let spacing = if is_empty { "" } else { &item.lead[..item.lead.len() - item.lead.trim_start().len()] };
            if is_empty || spacing.contains('\n') == next.contains('\n') {
                spacing.clone_into(next);
            }
        }
        trivia::prepend(next, &section, self.line_end);
        item.lead = own;
        item
    }

    /// Keeps the comments of a removed item where it stood.
    pub fn leave_comments(&self, container: &mut Container, position: usize, comments: &[String], indent: &str) {
        trivia::prepend(follower(container, position), &self.lines(comments, indent), self.line_end);
    }

    /// Each comment on a line of its own.
    pub fn lines(&self, comments: &[String], indent: &str) -> String {
        comments.iter().flat_map(|comment| [self.line_end, indent, comment]).collect()
    }

    fn deeper(&self, indent: &str) -> String {
        format!("{indent}{}", self.step.as_deref().unwrap_or("  "))
    }
}

/// A long container is judged by its two ends, so that adding to it does not mean reading it.
pub(super) fn is_on_one_line(container: &Container) -> bool {
    let mut ends = container.items.iter().take(1).chain(container.items.iter().rev().take(32));
    !container.items.is_empty() && ends.all(|item| !item.lead.contains('\n'))
}

/// Whether an item has a comment above it, ends in one, or spans lines.
pub(super) fn needs_lines(item: &mut Item) -> bool {
    let mut spans_lines = trivia::comments(&item.lead).next().is_some() || trivia::ends_in_line_comment(&item.trail);
    item.each_inner_trivia(&mut |text| spans_lines |= text.contains('\n'));
    spans_lines
}

/// The white space before the item at `position`, or before the closing bracket.
fn follower(container: &mut Container, position: usize) -> &mut String {
    container.items.get_mut(position).map_or(&mut container.tail, |next| &mut next.lead)
}
