//! A JSON5 file as a tree that prints back to the same bytes. Each item owns the comments around it, so they move with it.

use std::ops::Range;

use serde_json::Value;

use super::items::Items;
use super::trivia;

/// Where a token stood when it was read: the file's number in its document, and the bytes.
#[derive(Debug, Clone)]
pub(super) struct Origin {
    pub file: usize,
    pub span: Range<usize>,
}

#[derive(Debug, Clone)]
pub(super) enum Node {
    Scalar { raw: String, value: Value },
    Container(Container),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Object,
    List,
}

#[derive(Debug, Clone)]
pub(super) struct Container {
    pub shape: Shape,
    /// The rest of the opening bracket's line.
    pub head: String,
    pub items: Items,
    pub trailing_comma: bool,
    /// What stands before the closing bracket.
    pub tail: String,
    /// The numbers of the files that its `$include` names.
    pub includes: Vec<usize>,
}

/// A member of an object, an element of a list, or a whole file.
#[derive(Debug, Clone)]
pub(super) struct Item {
    pub lead: String,
    pub key: Option<Key>,
    pub node: Node,
    /// Between the value and its comma.
    pub gap: String,
    /// The rest of the line after the comma.
    pub trail: String,
    /// Of its key, else of its value. `None` for an item that we made.
    pub origin: Option<Origin>,
}

#[derive(Debug, Clone)]
pub(super) struct Key {
    pub name: String,
    pub raw: String,
    /// Everything between the key and the value.
    pub colon: String,
}

impl Container {
    pub fn empty(shape: Shape) -> Self {
        let (head, items, tail, includes) = Default::default();
        Self { shape, head, items, trailing_comma: false, tail, includes }
    }
}

impl Item {
    pub fn bare(node: Node) -> Self {
        let (lead, gap, trail) = Default::default();
        Self { lead, key: None, node, gap, trail, origin: None }
    }

    pub fn name(&self) -> Option<&str> {
        self.key.as_ref().map(|key| key.name.as_str())
    }

    pub fn container(&self) -> Option<&Container> {
        match &self.node {
            Node::Container(container) => Some(container),
            Node::Scalar { .. } => None,
        }
    }

    pub fn container_mut(&mut self) -> Option<&mut Container> {
        match &mut self.node {
            Node::Container(container) => Some(container),
            Node::Scalar { .. } => None,
        }
    }

    pub fn children(&self) -> &[Box<Item>] {
        self.container().map_or(&[], |container| &container.items)
    }

    /// Whether it, or anything inside it, passes `test`.
    pub fn any(&self, test: &impl Fn(&Item) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    /// Visits all white space and comments inside its value, in reading order.
    pub fn each_inner_trivia(&mut self, visit: &mut impl FnMut(&mut String)) {
        if let Some(container) = self.container_mut() {
            visit(&mut container.head);
            container.items.iter_mut().for_each(|item| item.each_trivia(visit));
            visit(&mut container.tail);
        }
    }

    /// Like [`Item::each_inner_trivia`], with those around it too.
    pub fn each_trivia(&mut self, visit: &mut impl FnMut(&mut String)) {
        visit(&mut self.lead);
        if let Some(key) = &mut self.key {
            visit(&mut key.colon);
        }
        self.each_inner_trivia(visit);
        visit(&mut self.gap);
        visit(&mut self.trail);
    }

    pub fn into_comments(mut self) -> Vec<String> {
        let mut comments = Vec::new();
        self.each_trivia(&mut |text| comments.extend(trivia::comments(text)));
        comments
    }

    pub fn print(&self, line_end: &str) -> String {
        let mut printer = Printer { text: String::new(), in_comment: false, line_end };
        printer.item(self, false);
        printer.text
    }
}

struct Printer<'a> {
    text: String,
    /// The text ends in a `//` comment, which would swallow whatever an edit has put after it.
    in_comment: bool,
    line_end: &'a str,
}

impl Printer<'_> {
    fn token(&mut self, text: &str) {
        if std::mem::take(&mut self.in_comment) && !text.starts_with(['\r', '\n']) {
            self.text += self.line_end;
        }
        self.text += text;
    }

    fn trivia(&mut self, text: &str) {
        if !text.is_empty() {
            self.token(text);
            self.in_comment = trivia::ends_in_line_comment(text);
        }
    }

    fn item(&mut self, item: &Item, comma: bool) {
        self.trivia(&item.lead);
        if let Some(key) = &item.key {
            self.token(&key.raw);
            self.trivia(&key.colon);
        }
        match &item.node {
            Node::Scalar { raw, .. } => self.token(raw),
            Node::Container(container) => self.container(container),
        }
        self.trivia(&item.gap);
        if comma {
            self.token(",");
        }
        self.trivia(&item.trail);
    }

    fn container(&mut self, container: &Container) {
        let (open, close) = if container.shape == Shape::Object { ("{", "}") } else { ("[", "]") };
        self.token(open);
        self.trivia(&container.head);
        for (position, item) in container.items.iter().enumerate() {
            self.item(item, container.trailing_comma || position + 1 < container.items.len());
        }
        self.trivia(&container.tail);
        self.token(close);
    }
}
