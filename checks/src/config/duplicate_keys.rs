use openclaw::Install;
use openclaw::config::{Draft, Duplicate, Edit};
use repairs::{Class, Repair};

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "config/duplicate-keys",
    what: "No key is written twice in one object.",
    why: "OpenClaw takes the last one and ignores the other without a word, even when both are whole sections.",
    repair: "Moves the ignored one to the parked file, with its comments. What OpenClaw sees does not change.",
    run,
};

fn run(install: &Install) -> Outcome {
    let config = install.config()?;
    let duplicates = config.duplicates();
    let mut draft = Draft::new(config);
    duplicates.iter().for_each(|duplicate| draft.apply(Edit::ParkDuplicates { path: duplicate.path.clone() }));
    let repair = Repair::edit(Class::Recommended, "Park the keys that a later one overrides", &draft).shared();
    let finding = |Duplicate { path, ignored, winner }| {
        let message =
            format!("{path} is written twice: line {} wins, and line {} is ignored", winner.line(), ignored.line());
        let hint = "if both were meant, merge them by hand instead";
        Finding { path: Some(path), ..Finding::warning(message) }.on(ignored).hint(hint).repair(repair.clone())
    };
    Ok(duplicates.into_iter().map(finding).collect())
}
