//! What was pasted along with a config: Markdown fences, and the sentences around them.

use super::scanner::{line_length, trivia};
use super::{Fix, Slip};

/// Where the config starts, and the fixes for what stands before it.
pub(super) fn before(text: &str) -> Option<(usize, Vec<Fix>)> {
    let (start, fixes) = stray_lines(text, 0)?;
    (start < text.len()).then_some((start, fixes))
}

/// The fixes for what follows the config, which ends at `end`.
pub(super) fn after(text: &str, end: usize) -> Option<Vec<Fix>> {
    let (stop, fixes) = stray_lines(text, end)?;
    (stop == text.len()).then_some(fixes)
}

/// Goes over stray lines until an opening bracket or the end. Gives up at one that could be a setting.
fn stray_lines(text: &str, mut at: usize) -> Option<(usize, Vec<Fix>)> {
    let mut fixes = Vec::new();
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty() && !rest.starts_with(['{', '['])) {
        if let Some(length) = trivia(rest) {
            at += length;
            continue;
        }
        let line = &rest[..line_length(rest)];
        let (removed, text, passed) = if line.starts_with("```") && !line.contains(['{', '[']) {
            let with_line_end = rest.find('\n').map_or(rest.len(), |end| end + 1);
            (with_line_end, "", with_line_end)
        } else if line.chars().all(|c| c.is_whitespace() || matches!(c, ';' | ',' | '\0' | '\u{1a}' | '\u{200b}')) {
            (line.len(), "", line.len())
        } else if could_be_setting(line) {
            return None;
        } else {
            // A sentence becomes a comment, so that nothing the user pasted is deleted.
            (0, "// ", line.len())
        };
        fixes.push(Fix { slip: Slip::StrayText, span: at..at + removed, text: text.to_owned() });
        at += passed;
    }
    Some((at, fixes))
}

fn could_be_setting(line: &str) -> bool {
    let starts_like_one =
        line.split_once([':', '=']).is_some_and(|(name, _)| !name.trim_matches([',', ' ']).contains(' '));
    starts_like_one || line.contains(['{', '}', '[', ']']) || line.starts_with("/*")
}
