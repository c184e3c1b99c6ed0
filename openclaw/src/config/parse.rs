//! From text to tree. `jsonc-parser` finds where each token stands; `json5` says what it means.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde::de::IgnoredAny;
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
    serde_json::from_str(text).or_else(|_| parse(text, 0).map(|mut root| take_value(&mut root)))
}

fn take_value(item: &mut Item) -> Value {
    match &mut item.node {
        Node::Scalar { value, .. } => value.take(),
        Node::Container(Container { shape: Shape::List, items, .. }) => {
            items.iter_mut().map(|item| take_value(item)).collect()
        }
        Node::Container(Container { items, .. }) => {
            items.iter_mut().filter_map(|item| Some((item.name()?.to_owned(), take_value(item)))).collect()
        }
    }
}

pub(super) fn parse(text: &str, file: usize) -> Result<Item, SyntaxError> {
    // Unicode's line separators end a comment, but inside a string they are text.
    match parse_outline(text, &outline(text, '\n'), file) {
        Err(error) if text.contains(['\u{2028}', '\u{2029}']) => {
            let as_text = parse_outline(text, &outline(text, ' '), file);
            as_text.ok().filter(|_| json5::from_str::<IgnoredAny>(text).is_ok()).ok_or(error)
        }
        parsed => parsed,
    }
}

fn parse_outline(text: &str, outline: &str, file: usize) -> Result<Item, SyntaxError> {
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let parsed = jsonc_parser::parse_to_ast(outline, &CollectOptions::default(), &options)
        .map_err(|error| explain(&error, text))?;
    let root = parsed.value.ok_or_else(|| SyntaxError::at(0, "the file is empty"))?;
    let span = span_of(&root);
    let node = Builder { text, file }.node(&root, 0)?;
    let (lead, trail) = (text[..span.start].to_owned(), text[span.end..].to_owned());
    Ok(Item { lead, trail, origin: Some(Origin { file, span }), ..Item::bare(node) })
}

/// The text in plain ASCII, with every token where it was. `jsonc-parser` refuses some of what JSON5 allows inside
/// strings and keys (a tab, half a surrogate pair, a combining mark), and it is only asked for the structure.
fn outline(text: &str, line_separator: char) -> String {
    let plain = |c: char| match c {
        '\r' | '\n' | ' '..='~' => c,
        c if trivia::LINE_ENDS.contains(&c) => line_separator,
        c if trivia::is_space(c) => ' ',
        _ => '_',
    };
    let in_place = |c: char| std::iter::repeat_n(plain(c), c.len_utf8());
    text.chars().flat_map(in_place).collect::<String>().replace("\\u", "__")
}

fn explain(error: &ParseError, text: &str) -> SyntaxError {
    use ParseErrorKind::*;

    let offset = error.range().start;
    let message = match error.kind() {
        NestingDepthExceeded => return SyntaxError { problem: Problem::TooDeep, offset },
        UnterminatedArray | UnterminatedObject => {
            return SyntaxError::at(text.trim_end().len(), "the file ends before everything is closed");
        }
        UnterminatedCommentBlock => "this comment is never closed".to_owned(),
        UnexpectedWord => "expected a value; text needs quotes".to_owned(),
        MultipleRootJsonValues => "there is more text after the end".to_owned(),
        other => other.to_string().to_lowercase(),
    };
    SyntaxError::at(offset, message)
}

fn span_of(token: &impl Ranged) -> Range<usize> {
    token.start()..token.end()
}

struct Builder<'a> {
    text: &'a str,
    file: usize,
}

impl Builder<'_> {
    fn node(&self, value: &ast::Value, depth: usize) -> Result<Node, SyntaxError> {
        let span = span_of(value);
        let (shape, members): (_, Vec<_>) = match value {
            ast::Value::Array(list) => (Shape::List, list.elements.iter().map(|value| (None, value)).collect()),
            ast::Value::Object(object) => (
                Shape::Object,
                object.properties.iter().map(|member| (Some(span_of(&member.name)), &member.value)).collect(),
            ),
            _ => return self.read(span, token::value).map(|(raw, value)| Node::Scalar { raw, value }),
        };
        if depth >= NESTING_LIMIT {
            return Err(SyntaxError { problem: Problem::TooDeep, offset: span.start });
        }

        let mut container = Container::empty(shape);
        let mut at = span.start + 1;
        for (key_span, value) in members {
            let first_token = key_span.clone().unwrap_or_else(|| span_of(value));
            let lead = close_line(&mut container, &self.text[at..first_token.start]);
            let key = key_span.map(|span| self.read(span, token::key)).transpose()?;
            let key =
                key.map(|(raw, name)| Key { name, raw, colon: self.text[first_token.end..value.start()].to_owned() });
            let origin = Some(Origin { file: self.file, span: first_token });
            container.items.push(Item { lead, key, origin, ..Item::bare(self.node(value, depth + 1)?) });
            at = value.end();
        }
        let rest = &self.text[at..span.end - 1];
        container.trailing_comma = trivia::split_at_comma(rest).is_some();
        container.tail = close_line(&mut container, rest);
        Ok(Node::Container(container))
    }

    /// A token's text and its meaning.
    fn read<T>(
        &self,
        span: Range<usize>,
        meaning: fn(&str) -> Result<T, &'static str>,
    ) -> Result<(String, T), SyntaxError> {
        let raw = &self.text[span.clone()];
        Ok((raw.to_owned(), meaning(raw).map_err(|why| SyntaxError::at(span.start, why))?))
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
