//! A list of checkboxes with rows that act: the ready-made prompts have no such rows.

use std::io;

use dialoguer::console::{Key, Term, truncate_str};

pub struct Row {
    pub label: String,
    pub ticked: bool,
}

pub enum Answer {
    Ticks(Vec<bool>),
    Skip,
    Cancel,
}

#[derive(Clone, Copy)]
enum Line {
    Continue,
    Row(usize),
    All(bool),
    Skip,
}

/// Space acts on the highlighted line. Enter does so too, and goes on.
pub fn ask(title: &str, mut rows: Vec<Row>) -> io::Result<Answer> {
    let term = Term::stderr();
    let lines: Vec<_> = [Line::Continue]
        .into_iter()
        .chain((0..rows.len()).map(Line::Row))
        .chain([Line::All(true), Line::All(false), Line::Skip])
        .collect();
    let (mut cursor, mut just_toggled) = (0, false);
    term.write_line(&format!("{title} (Space toggles, Enter continues)"))?;
    loop {
        let drawn = draw(&term, &lines, &rows, cursor)?;
        let key = term.read_key()?;
        term.clear_last_lines(drawn)?;
        match (&key, lines[cursor]) {
            (Key::Escape | Key::CtrlC | Key::Char('q'), _) => return Ok(Answer::Cancel),
            (Key::ArrowDown | Key::Char('j'), _) => cursor = (cursor + 1) % lines.len(),
            (Key::ArrowUp | Key::Char('k'), _) => cursor = (cursor + lines.len() - 1) % lines.len(),
            (Key::Enter | Key::Char(' '), Line::Skip) => return Ok(Answer::Skip),
            (Key::Enter | Key::Char(' '), Line::All(ticked)) => rows.iter_mut().for_each(|row| row.ticked = ticked),
            (Key::Char(' '), Line::Row(row)) => rows[row].ticked ^= true,
            // Enter must not tick again what Space has just cleared.
            (Key::Enter, Line::Row(row)) => rows[row].ticked |= !just_toggled,
            _ => {}
        }
        just_toggled = key == Key::Char(' ');
        if key == Key::Enter {
            term.write_line(&format!("Selected {} of {}.", rows.iter().filter(|row| row.ticked).count(), rows.len()))?;
            return Ok(Answer::Ticks(rows.iter().map(|row| row.ticked).collect()));
        }
    }
}

/// Draws the lines around the cursor that fit, and says how many those are.
fn draw(term: &Term, lines: &[Line], rows: &[Row], cursor: usize) -> io::Result<usize> {
    let (height, width) = term.size();
    let shown = lines.len().min(usize::from(height).saturating_sub(2).max(1));
    let first = cursor.saturating_sub(shown / 2).min(lines.len() - shown);
    for (position, line) in lines.iter().enumerate().skip(first).take(shown) {
        let text = match *line {
            Line::Continue => "Continue".to_owned(),
            Line::Row(row) => format!("[{}] {}", if rows[row].ticked { 'x' } else { ' ' }, rows[row].label),
            Line::All(ticked) => format!("Toggle all {}", if ticked { "on" } else { "off" }),
            Line::Skip => "Skip for now".to_owned(),
        };
        let text = format!("{} {text}", if position == cursor { '>' } else { ' ' });
        term.write_line(&truncate_str(&text, usize::from(width).saturating_sub(1), "…"))?;
    }
    Ok(shown)
}
