//! The white space and comments between tokens.

/// What ends a `//` comment.
pub const LINE_ENDS: [char; 4] = ['\r', '\n', '\u{2028}', '\u{2029}'];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Piece<'a> {
    Space(&'a str),
    Comment(&'a str),
    /// A `,` or a `:`.
    Mark,
}

/// What JavaScript takes for white space.
pub fn is_space(c: char) -> bool {
    (c.is_whitespace() && c != '\u{85}') || c == '\u{feff}'
}

/// The length of the comment that starts `text`; `None` if none does, or it is never closed.
pub fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(LINE_ENDS).unwrap_or(text.len()));
    }
    Some(text.strip_prefix("/*")?.find("*/")? + 4)
}

/// Splits the text between two values of valid JSON5; each piece comes with its offset.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = (usize, Piece<'_>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text.get(at..).filter(|rest| !rest.is_empty())?;
        let (length, piece) = if let Some(length) = comment_length(rest) {
            (length, Piece::Comment(&rest[..length]))
        } else if rest.starts_with([',', ':', '/']) {
            (1, Piece::Mark)
        } else {
            let space = &rest[..rest.find([',', ':', '/']).unwrap_or(rest.len())];
            (space.len(), Piece::Space(space))
        };
        at += length;
        Some((at - length, piece))
    })
}

pub(super) fn comments(text: &str) -> impl Iterator<Item = String> {
    pieces(text).filter_map(|(_, piece)| match piece {
        Piece::Comment(comment) => Some(comment.to_owned()),
        _ => None,
    })
}

/// The text before and after the comma, if there is one.
pub(super) fn split_at_comma(text: &str) -> Option<(&str, &str)> {
    pieces(text).find(|(_, piece)| *piece == Piece::Mark).map(|(at, _)| (&text[..at], &text[at + 1..]))
}

/// The rest of the current line, and what follows from its line break on. With no break, all of it follows.
pub(super) fn split_at_line_end(text: &str) -> (&str, &str) {
    let end = pieces(text).find_map(|(at, piece)| match piece {
        Piece::Space(space) => Some(at + space.find(['\r', '\n'])?),
        _ => None,
    });
    text.split_at(end.unwrap_or(0))
}

/// Splits off the comments that a blank line sets apart from a key: they head a section, not that key.
pub(super) fn split_at_blank_line(text: &str) -> (&str, &str) {
    let blanks =
        pieces(text).filter(|(_, piece)| matches!(piece, Piece::Space(space) if space.matches('\n').count() > 1));
    text.split_at(blanks.last().map_or(0, |(at, _)| at))
}

/// The indentation of what follows `text`, if that starts a line.
pub(super) fn indentation(text: &str) -> Option<&str> {
    let (_, line) = text.rsplit_once('\n')?;
    Some(&line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
}

pub(super) fn ends_in_line_comment(text: &str) -> bool {
    matches!(pieces(text).last(), Some((_, Piece::Comment(comment))) if comment.starts_with("//"))
}

/// Puts `before` in front of `text`, with a line break if a `//` comment would swallow what follows.
pub(super) fn prepend(text: &mut String, before: &str, line_end: &str) {
    let first_line = text.split(LINE_ENDS).next().unwrap_or_default();
    if ends_in_line_comment(before) && !first_line.is_empty() {
        text.insert_str(0, line_end);
    }
    text.insert_str(0, before);
}

/// Moves every line from one indentation to another. The inside of a comment stays as it is.
pub(super) fn reindent(text: &str, from: &str, to: &str, line_end: &str) -> String {
    let mut moved = String::new();
    for (at, piece) in pieces(text) {
        match piece {
            Piece::Comment(comment) => moved += comment,
            Piece::Mark => moved += &text[at..=at],
            Piece::Space(space) => match space.rsplit_once('\n') {
                None => moved += space,
                Some((_, indent)) => {
                    moved += &line_end.repeat(space.matches('\n').count());
                    moved.extend([to, indent.strip_prefix(from).unwrap_or("")]);
                }
            },
        }
    }
    moved
}
