//! The doctor as a whole: policies, reports, undo, and what goes wrong on real disks.

mod catalogue;
mod faults;
mod layout;
mod moving_faults;
mod odd_files;
mod policies;
mod report;
mod undo;

use crate::support::{CONFIG, Home};

/// The release that the old home is repaired for.
const FOR_OLD: &str = "--release 2026.2.12";

/// A home with every early key, old sessions and a WhatsApp login, and a config that is a link into a dotfiles folder.
fn old_home() -> Home {
    let home = Home::from_fixture("old-home");
    home.write("dotfiles/openclaw.json", home.read(CONFIG));
    std::fs::remove_file(home.path(CONFIG)).unwrap();
    home.link(CONFIG, "../dotfiles/openclaw.json");
    home.chmod(".openclaw/credentials/pre-key-1.json", 0o400);
    home
}
