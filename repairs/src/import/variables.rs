//! The gateway's variables: those that it has, and adding to the state folder's `.env`.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use openclaw::access::{Access, PRIVATE_FILE};
use openclaw::config::KeyPath;
use openclaw::{Install, dotenv, files};

use super::{change, notes};
use crate::{Action, Content, TaskError};

struct InFile(Result<HashMap<String, String>, Arc<files::Error>>);

/// A variable that the gateway gets from a file or the config. This shell's own say nothing about the service.
pub fn stored(install: &Install, name: &str) -> Result<Option<String>, Arc<files::Error>> {
    let file = install.memo(|| InFile(dotenv::read(&install.paths.dotenv()).map(values).map_err(Arc::new)));
    let in_file = file.0.as_ref().map_err(Arc::clone)?.get(name).map(String::as_str);
    let in_block = |block| change::written(install, &KeyPath::from(block).key(name))?.as_str();
    let value = in_file.or_else(|| in_block("env")).or_else(|| in_block("env.vars"));
    Ok(value.filter(|value| !value.is_empty()).map(str::to_owned))
}

/// Sets `variables` in the `.env` at `path`, which is made private first.
pub fn store(path: &Path, variables: &BTreeMap<&str, &str>) -> Result<Vec<Action>, TaskError> {
    if variables.is_empty() {
        return Ok(Vec::new());
    }
    let was = notes::read_exactly(path)?;
    let text = with_variables(was.as_deref().unwrap_or_default(), variables)
        .ok_or_else(|| format!("the credentials cannot be spelled so that {} reads back right", path.display()))?;
    let is_shared = Access::at(path).is_some_and(Access::is_shared);
    let protect = is_shared.then(|| Action::Chmod { path: path.to_owned(), mode: PRIVATE_FILE });
    let write = Action::write(path, Content::Opaque(text.into_bytes()), was.map(String::into_bytes));
    Ok(protect.into_iter().chain([write]).collect())
}

fn values(assignments: Vec<dotenv::Assignment>) -> HashMap<String, String> {
    assignments.into_iter().map(|assignment| (assignment.name, assignment.value)).collect()
}

/// `text` with each variable on its old line if it has one to itself, else at the end. All others keep their values.
fn with_variables(text: &str, variables: &BTreeMap<&str, &str>) -> Option<String> {
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let assignments = dotenv::parse(text);
    let last: HashMap<_, _> = assignments.iter().map(|old| (old.name.as_str(), old)).collect();
    let (mut lines, mut added) = (Vec::from_iter(text.split_inclusive('\n').map(str::to_owned)), String::new());
    for (name, value) in variables {
        let old = last.get(name);
        if old.is_some_and(|old| old.value == *value) {
            continue;
        }
        let is_whole = |line: &&mut String| match (&dotenv::parse(line)[..], old) {
            ([only], Some(old)) => only.name == old.name && only.value == old.value,
            _ => false,
        };
        let new = assignment(name, value)? + ending;
        match old.and_then(|old| lines.get_mut(old.line - 1)).filter(is_whole) {
            Some(line) => *line = line[..line.find(name)?].to_owned() + &new,
            None => added += &new,
        }
    }
    let kept = lines.concat();
    let gap = if kept.is_empty() || kept.ends_with('\n') || added.is_empty() { "" } else { ending };
    let text = kept + gap + &added;

    // A quote that the file leaves open could be closed by one of ours.
    let mut expected = values(assignments);
    expected.extend(variables.iter().map(|(name, value)| (name.to_string(), value.to_string())));
    (values(dotenv::parse(&text)) == expected).then_some(text)
}

/// The plainest spelling that reads back as `value`. A shell or systemd may read the file too, hence the quotes.
fn assignment(name: &str, value: &str) -> Option<String> {
    let is_plain = value.chars().all(|c| c.is_ascii_alphanumeric() || "_-.:/+=@,".contains(c));
    let quotes: &[&str] = if is_plain { &[""] } else { &["'", "\"", "`"] };
    let mut spellings = quotes.iter().map(|quote| format!("{name}={quote}{value}{quote}"));
    spellings.find(|line| matches!(&dotenv::parse(line)[..], [only] if only.value == value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_values_read_back_unchanged() {
        assert_eq!(assignment("A", "sk-1").unwrap(), "A=sk-1");
        for value in ["a b#c", "it's", "$HOME", "two\nlines", r#"{"a":"b'c\n"}"#] {
            assert_eq!(dotenv::parse(&assignment("A", value).unwrap())[0].value, value);
        }
    }

    #[test]
    fn only_the_variable_itself_changes() {
        for (before, after) in [
            ("\u{feff}export A=old\r\nB=1", "\u{feff}export A=new\r\nB=1"),
            ("A=old\rB=1\r", "A=old\rB=1\r\nA=new\n"),
            ("B=1\rA=old\nC=2\n", "B=1\rA=old\nC=2\nA=new\n"),
            ("A='two\nlines'\n", "A='two\nlines'\nA=new\n"),
        ] {
            assert_eq!(with_variables(before, &[("A", "new")].into()).unwrap(), after);
        }
    }
}
