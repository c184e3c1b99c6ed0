//! From text to tree. This finds where each token stands; `json5` says what it means.

use std::ops::Range;

use serde_json::Value;

use super::tree::{Container, Item, Key, Node, Origin, Shape};
use super::{NESTING_LIMIT, Problem, token, trivia};

#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct SyntaxError {
    pub problem: Problem,
    /// The byte at which the text stops making sense.
    pub offset: usize,
}

impl SyntaxError {
    fn at(offset: usize, message: impl ToString) -> Self {
        Self { problem: Problem::Syntax(message.to_string()), offset }
    }
}

/// The value of a JSON or JSON5 text, for files that need no layout kept. Deep nesting is refused.
pub fn parse_value(text: &str) -> Result<Value, SyntaxError> {
    serde_json::from_str(text).or_else(|_| parse(text, 0).map(into_value))
}

fn into_value(item: Item) -> Value {
    match item.node {
        Node::Scalar { value, .. } => value,
        Node::Container(Container { shape: Shape::List, items, .. }) => items.into_iter().map(into_value).collect(),
        Node::Container(Container { items, .. }) => {
            items.into_iter().filter_map(|mut item| Some((item.key.take()?.name, into_value(item)))).collect()
        }
    }
}

pub(super) fn parse(text: &str, file: usize) -> Result<Item, SyntaxError> {
    let mut parser = Parser { text, file, at: 0 };
    if parser.peek()?.is_none() {
        return Err(SyntaxError::at(0, "the file is empty"));
    }
    let start = parser.at;
    let node = parser.node(0)?;
    let span = start..parser.at;
    if parser.peek()?.is_some() {
        return Err(SyntaxError::at(parser.at, "there is more text after the end"));
    }
    let (lead, trail) = (text[..span.start].to_owned(), text[span.end..].to_owned());
    Ok(Item { lead, trail, origin: Some(Origin { file, span }), ..Item::bare(node) })
}

struct Parser<'a> {
    text: &'a str,
    file: usize,
    at: usize,
}

impl Parser<'_> {
    /// Goes to the next token, and gives its first character.
    fn peek(&mut self) -> Result<Option<char>, SyntaxError> {
        self.at += trivia::length(&self.text[self.at..]);
        match &self.text[self.at..] {
            rest if rest.starts_with("/*") => Err(SyntaxError::at(self.at, "this comment is never closed")),
            rest => Ok(rest.chars().next()),
        }
    }

    /// Passes the next token if it is `mark`.
    fn take(&mut self, mark: char) -> Result<bool, SyntaxError> {
        let is_next = self.peek()? == Some(mark);
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    fn expected(&self, what: &str) -> SyntaxError {
        match self.at < self.text.len() {
            true => SyntaxError::at(self.at, format_args!("expected {what}")),
            false => SyntaxError::at(self.text.trim_end().len(), "the file ends before everything is closed"),
        }
    }

    /// Passes a string or a bare word.
    fn token(&mut self, what: &str) -> Result<Range<usize>, SyntaxError> {
        let start = self.at;
        self.at +=
            token::length(&self.text[start..]).ok_or_else(|| SyntaxError::at(start, "this string is never closed"))?;
        if self.at == start { Err(self.expected(what)) } else { Ok(start..self.at) }
    }

    fn node(&mut self, depth: usize) -> Result<Node, SyntaxError> {
        match self.peek()? {
            Some('{' | '[') if depth >= NESTING_LIMIT => {
                Err(SyntaxError { problem: Problem::TooDeep, offset: self.at })
            }
            Some('{') => self.container(Shape::Object, '}', depth),
            Some('[') => self.container(Shape::List, ']', depth),
            _ => {
                let span = self.token("a value")?;
                let raw = self.text[span.clone()].to_owned();
                Ok(Node::Scalar { value: token::value(&raw).map_err(|why| SyntaxError::at(span.start, why))?, raw })
            }
        }
    }

    fn container(&mut self, shape: Shape, closer: char, depth: usize) -> Result<Node, SyntaxError> {
        let mut container = Container::empty(shape);
        self.at += 1;
        loop {
            let last_end = self.at;
            let comma = !container.items.is_empty() && self.take(',')?;
            if self.take(closer)? {
                container.trailing_comma = comma;
                container.tail = close_line(&mut container, &self.text[last_end..self.at - 1]);
                return Ok(Node::Container(container));
            }
            if !comma && !container.items.is_empty() {
                return Err(self.expected(&format!("`,` or `{closer}`")));
            }
            let lead = close_line(&mut container, &self.text[last_end..self.at]);
            let start = self.at;
            let key = (shape == Shape::Object).then(|| self.key()).transpose()?;
            let node = self.node(depth + 1)?;
            let span = start..key.as_ref().map_or(self.at, |key| start + key.raw.len());
            container.items.push(Item {
                lead,
                key,
                origin: Some(Origin { file: self.file, span }),
                ..Item::bare(node)
            });
        }
    }

    fn key(&mut self) -> Result<Key, SyntaxError> {
        let span = self.token("a key")?;
        let raw = self.text[span.clone()].to_owned();
        let name = token::key(&raw).map_err(|why| SyntaxError::at(span.start, why))?;
        if !self.take(':')? {
            return Err(self.expected("`:` after the key"));
        }
        self.peek()?;
        Ok(Key { name, raw, colon: self.text[span.end..self.at].to_owned() })
    }
}

/// Gives the last item, or the opening bracket, its share of the text that follows it. Returns the remainder.
fn close_line(container: &mut Container, between: &str) -> String {
    let (gap, after) = trivia::split_at_comma(between).unwrap_or(("", between));
    let (same_line, remainder) = trivia::split_at_line_end(after);
    match container.items.last_mut() {
        Some(item) => (item.gap, item.trail) = (gap.to_owned(), same_line.to_owned()),
        None => container.head = same_line.to_owned(),
    }
    remainder.to_owned()
}
