//! From text to tree. `json5` judges what is valid; `jsonc-parser`, which accepts more, says where each token stands.

use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::tree::{Container, Item, Key, Node, Origin, Shape};
use super::{NESTING_LIMIT, Problem, trivia};

#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct SyntaxError {
    pub problem: Problem,
    /// The byte at which the text stops making sense.
    pub offset: usize,
}

/// The value of a JSON or JSON5 text, for files that need no layout kept. Deep nesting is refused.
pub fn parse_value(text: &str) -> Result<Value, SyntaxError> {
    serde_json::from_str(text).or_else(|_| Ok(Value::from(checked_ast(text)?)))
}

pub(super) fn parse(text: &str, file: usize) -> Result<Item, SyntaxError> {
    let root = checked_ast(text)?;
    let span = root.start()..root.end();
    let mut item = Item::bare(Builder { text, file }.node(root, 0)?);
    text[..span.start].clone_into(&mut item.lead);
    text[span.end..].clone_into(&mut item.trail);
    item.origin = Some(Origin { file, span });
    Ok(item)
}

fn checked_ast(text: &str) -> Result<ast::Value<'_>, SyntaxError> {
    let syntax = |message: String, offset| SyntaxError { problem: Problem::Syntax(message), offset };
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    // This parser goes first because it bounds the nesting.
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).map_err(|error| match error
        .kind()
    {
        ParseErrorKind::NestingDepthExceeded => SyntaxError { problem: Problem::TooDeep, offset: error.range().start },
        kind => syntax(kind.to_string().to_lowercase(), error.range().start),
    })?;
    let root = parsed.value.ok_or_else(|| syntax("the file is empty".to_owned(), 0))?;
    match json5::from_str::<IgnoredAny>(text) {
        // A number too large for Rust is still one to JavaScript.
        Err(error) if error.code() != Some(json5::ErrorCode::OverflowParsingNumber) => {
            let message = error.code().map_or_else(|| "unexpected text".to_owned(), |code| code.to_string());
            Err(syntax(message, error.position().map_or(text.len(), |position| offset_of(text, position))))
        }
        _ => Ok(root),
    }
}

fn offset_of(text: &str, position: json5::Position) -> usize {
    let line: usize = text.split_inclusive('\n').take(position.line).map(str::len).sum();
    line + text[line..].chars().take(position.column).map(char::len_utf8).sum::<usize>()
}

struct Builder<'a> {
    text: &'a str,
    file: usize,
}

/// A key with its place, and its value.
type Member<'a> = (Option<(String, Range<usize>)>, ast::Value<'a>);

impl Builder<'_> {
    fn node(&self, value: ast::Value, depth: usize) -> Result<Node, SyntaxError> {
        let span = value.start()..value.end();
        let (shape, members): (_, Vec<Member>) = match value {
            ast::Value::Array(list) => (Shape::List, list.elements.into_iter().map(|value| (None, value)).collect()),
            ast::Value::Object(object) => {
                let members = object.properties.into_iter().map(|ast::ObjectProp { name, value, .. }| {
                    let span = name.start()..name.end();
                    (Some((name.into_string(), span)), value)
                });
                (Shape::Object, members.collect())
            }
            scalar => return Ok(Node::Scalar { raw: self.text[span].to_owned(), value: scalar.into() }),
        };
        if depth >= NESTING_LIMIT {
            return Err(SyntaxError { problem: Problem::TooDeep, offset: span.start });
        }

        let mut container = Container::empty(shape);
        container.items.reserve_exact(members.len());
        let mut at = span.start + 1;
        for (key, value) in members {
            let value_span = value.start()..value.end();
            let first_token = key.as_ref().map_or(value_span.clone(), |(_, span)| span.clone());
            let lead = close_line(&mut container, &self.text[at..first_token.start]);
            let key = key.map(|(name, span)| Key {
                name,
                colon: self.text[span.end..value_span.start].to_owned(),
                raw: self.text[span].to_owned(),
            });
            let origin = Some(Origin { file: self.file, span: first_token });
            container.items.push(Item { lead, key, origin, ..Item::bare(self.node(value, depth + 1)?) });
            at = value_span.end;
        }
        let rest = &self.text[at..span.end - 1];
        container.trailing_comma = trivia::split_at_comma(rest).is_some();
        container.tail = close_line(&mut container, rest);
        Ok(Node::Container(container))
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
