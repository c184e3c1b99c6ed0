//! A profile's `.env`, written as python-dotenv reads it.

use std::collections::BTreeMap;

use openclaw::dotenv::{self, Assignment};

#[derive(Debug, Default)]
pub struct EnvFile {
    text: String,
    current: BTreeMap<String, Assignment>,
    changes: BTreeMap<String, String>,
}

impl EnvFile {
    pub fn new(text: String) -> Self {
        let current = dotenv::parse(&text).into_iter().map(|found| (found.name.clone(), found)).collect();
        Self { text, current, changes: BTreeMap::new() }
    }

    /// The value as it will be. An empty one is unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        let value = self.changes.get(name).or(self.current.get(name).map(|found| &found.value));
        value.map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.changes.insert(name.to_owned(), value.to_owned());
    }

    /// The new text, if anything was set. An assignment is replaced where it stands.
    pub fn edited(&self) -> Option<String> {
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut lines: Vec<String> = self.text.lines().map(str::to_owned).collect();
        for (name, value) in &self.changes {
            let one_line = self.current.get(name).filter(|found| !found.value.contains('\n'));
            let assignment = format!("{name}={}", quoted(value));
            match one_line.and_then(|found| lines.get_mut(found.line - 1)) {
                Some(line) => *line = assignment,
                None => lines.push(assignment),
            }
        }
        (!self.changes.is_empty()).then(|| lines.join(line_end) + line_end)
    }
}

fn quoted(value: &str) -> String {
    if value.chars().all(|c| c.is_ascii_alphanumeric() || "_-+=.,:/@*".contains(c)) {
        return value.to_owned();
    }
    // python-dotenv expands `${NAME}` inside any quotes. `${:-$}` is its only way to spell that dollar.
    let value = value.replace("${", "${:-$}{");
    if !value.contains(['\'', '\\', '\n', '\r']) {
        return format!("'{value}'");
    }
    format!("\"{}\"", value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_one_value_and_the_rest_of_the_file_stays() {
        let mut file = EnvFile::new("# keys\r\nA=\r\nB=2".into());
        file.set("A", "two words # x");
        file.set("C", "it's\nD=4");
        assert_eq!(file.edited().unwrap(), "# keys\r\nA='two words # x'\r\nB=2\r\nC=\"it's\\nD=4\"\r\n");
    }
}
