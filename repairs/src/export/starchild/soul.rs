//! The soul, within Starchild's limit. What is past it goes into the workspace.

use super::bundle::Bundle;
use super::scrub;
use crate::export::ledger::{Kind, Ledger, Status};
use crate::export::source::Source;
use crate::export::source::entries::without_front_matter;

const MOST_LINES: usize = 50;
const REST: &str = "openclaw/soul-continued.md";

pub fn add(source: &Source, bundle: &mut Bundle, ledger: &mut Ledger) {
    let Some(soul) = &source.soul else { return };
    let soul = scrub::mask(source.secrets, without_front_matter(soul));
    let lines: Vec<&str> = soul.trim().lines().collect();
    let (kept, rest) = lines.split_at(cut(&lines));
    let pointer =
        if rest.is_empty() { String::new() } else { format!("\nMore guidelines are in `{REST}` in the workspace.\n") };
    bundle.add_text("identity/soul.md", &format!("{}\n{pointer}", kept.join("\n").trim_end()));
    let item = ledger.add(Kind::Persona, "SOUL.md", Status::Carried).to("identity/soul.md");
    if !rest.is_empty() {
        item.because(format!("the {} lines past Starchild's limit are in files/{REST}", rest.len()));
        bundle.add_text(&format!("files/{REST}"), &(rest.join("\n") + "\n"));
    }
}

/// How many lines stay: all, or as many as leave room for the pointer, ending before a heading if one is near.
fn cut(lines: &[&str]) -> usize {
    if lines.len() <= MOST_LINES {
        return lines.len();
    }
    let most = MOST_LINES - 2;
    let is_outside_code =
        |at: &usize| lines.iter().take(*at).filter(|line| line.trim_start().starts_with("```")).count() % 2 == 0;
    let mut places = (most * 2 / 3..=most).rev().filter(is_outside_code);
    let before_heading = places.clone().find(|at| lines.get(*at).is_some_and(|line| line.starts_with('#')));
    before_heading.or_else(|| places.next()).unwrap_or(most)
}
