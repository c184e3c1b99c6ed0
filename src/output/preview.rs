//! What a unit of a plan does, shown from the very actions that the engine will take.

use std::time::Duration;

use owo_colors::{OwoColorize, Style};
use repairs::{Action, Content, Replaces, Unit, Write};
use similar::{ChangeTag, TextDiff};

use super::Console;
use super::console::disarm;

/// After this long the diff settles for a longer answer, which is still right.
const DIFF_DEADLINE: Duration = Duration::from_secs(1);

pub fn print(unit: &Unit, console: &Console) {
    let actions = match &unit.actions {
        Ok(actions) => actions,
        Err(error) => return console.paragraph("  cannot be done: ".red(), &error.to_string()),
    };
    for run in actions.chunk_by(|a, b| texts(a).is_none() && texts(b).is_none()) {
        console.list("  * ".dimmed(), run);
        for line in run.iter().filter_map(|action| diff(action, console)).flatten() {
            let style = match line.chars().next() {
                Some('+') => Style::new().green(),
                Some('-') => Style::new().red(),
                Some('@') => Style::new().cyan(),
                _ => Style::new(),
            };
            console.line(format_args!("    {}", line.style(style)));
        }
    }
}

/// The old and the new text of a write that may be shown.
fn texts(action: &Action) -> Option<(&[u8], &[u8])> {
    let Action::Write(Write { content: Content::Text(new), was, .. }) = action else { return None };
    Some((if let Replaces::Bytes(old) = was { old } else { &[] }, new))
}

/// The lines of a unified diff, masked. The comparison is made before masking, so a changed secret shows as changed.
pub fn diff(action: &Action, console: &Console) -> Option<Vec<String>> {
    let decode = |bytes| openclaw::files::decode(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes).into_owned());
    let (old, new) = texts(action).map(|(old, new)| (decode(old), decode(new)))?;
    let diff = TextDiff::configure().timeout(DIFF_DEADLINE).diff_lines(&old, &new);
    let mut lines = Vec::new();
    for hunk in diff.unified_diff().context_radius(2).iter_hunks() {
        lines.push(hunk.header().to_string());
        lines.extend(hunk.iter_changes().map(|change| {
            let sign = match change.tag() {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            format!("{sign}{}", disarm(&console.secrets().mask_source(change.value().trim_end_matches(['\r', '\n']))))
        }));
    }
    Some(lines)
}
