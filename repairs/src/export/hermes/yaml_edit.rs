//! Sets values in the text of a `config.yaml`, and leaves every other byte as it is.

use std::str::FromStr;

use ::yaml_edit::{Document, Mapping, YamlFile, YamlNode};
use openclaw::hermes::yaml;
use serde_json::{Value, json};

const BOM: char = '\u{feff}';

#[derive(Debug, thiserror::Error)]
#[error("is laid out in a way that cannot be edited safely, such as with an alias for a section that must change")]
pub struct Uneditable;

/// A value, and the keys that lead to it.
pub type Setting = (Vec<String>, Value);

/// `text` with `settings` set. The result is read back, so a wrong edit is never written.
pub fn apply(text: &str, settings: &[Setting]) -> Result<String, Uneditable> {
    let mut expected = yaml::parse(text).map_err(|_| Uneditable)?.value;
    let settings: Vec<_> = settings.iter().filter(|(path, value)| value_at(&expected, path) != Some(value)).collect();
    for (path, value) in &settings {
        set_value(&mut expected, path, value.clone());
    }
    if settings.is_empty() {
        return Ok(text.to_owned());
    }
    let line_end = openclaw::files::line_end(text);
    let body = text.trim_start_matches(BOM).replace(line_end, "\n");
    let mut edited = if body.lines().all(|line| line.trim().is_empty() || line.trim_start().starts_with('#')) {
        let comments: String = body.lines().flat_map(|line| [line, "\n"]).collect();
        comments + &render(&expected)?
    } else {
        let file = YamlFile::from_str(&body).map_err(|_| Uneditable)?;
        let root = file.document().and_then(|document| document.as_mapping()).ok_or(Uneditable)?;
        for (path, _) in settings {
            set_node(&root, path, &expected)?;
        }
        file.to_string()
    };
    edited = edited.replace('\n', line_end);
    if text.starts_with(BOM) {
        edited.insert(0, BOM);
    }
    let read_back = yaml::parse(&edited).map_err(|_| Uneditable)?;
    (read_back.value == expected && read_back.duplicates.is_empty()).then_some(edited).ok_or(Uneditable)
}

pub fn value_at<'v>(root: &'v Value, path: &[String]) -> Option<&'v Value> {
    path.iter().try_fold(root, |parent, key| parent.get(key))
}

pub fn set_value(parent: &mut Value, path: &[String], value: Value) {
    let Some((key, rest)) = path.split_first() else { return *parent = value };
    if !parent.is_object() {
        *parent = json!({});
    }
    if let Some(children) = parent.as_object_mut() {
        set_value(children.entry(key).or_insert(Value::Null), rest, value);
    }
}

/// Follows `path` through the mappings that the text has, and writes the rest of `expected` below the last of them.
fn set_node(mapping: &Mapping, path: &[String], expected: &Value) -> Result<(), Uneditable> {
    let (key, rest) = path.split_first().ok_or(Uneditable)?;
    let expected = expected.get(key).ok_or(Uneditable)?;
    if let Some(child) = mapping.get_mapping(key).filter(|child| !rest.is_empty() && !child.is_empty()) {
        return set_node(&child, rest, expected);
    }
    // Lists only ever grow, and the comments between their items stay.
    match mapping.get_sequence(key).filter(|list| !list.is_empty()).zip(expected.as_array()) {
        Some((list, items)) => {
            items.iter().skip(list.len()).try_for_each(|item| node(item).map(|item| list.push(item)))
        }
        None => node(expected).map(|value| mapping.set(key, value)),
    }
}

fn node(value: &Value) -> Result<YamlNode, Uneditable> {
    Document::from_str(&render(&json!({ "value": value }))?)
        .ok()
        .and_then(|document| document.get("value"))
        .ok_or(Uneditable)
}

/// Each string on one line: a block of text would depend on how deep it is put, and on what follows it.
fn render(value: &Value) -> Result<String, Uneditable> {
    serde_saphyr::to_string_with_options(value, serde_saphyr::ser_options! { prefer_block_scalars: false })
        .map_err(|_| Uneditable)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(text: &str, settings: &[(&str, Value)]) -> String {
        let settings: Vec<Setting> =
            settings.iter().map(|(path, value)| (path.split('.').map(String::from).collect(), value.clone())).collect();
        apply(text, &settings).unwrap()
    }

    #[test]
    fn comments_and_neighbours_stay() {
        let text = "# mine\nterminal:\n    # where\n    cwd: .  # relative\n    timeout: 5\nproviders: {}\n\n# end\n";
        let edited =
            edit(text, &[("terminal.cwd", json!("/work")), ("providers.box", json!({"base_url": "http://box"}))]);
        assert_eq!(
            edited,
            "# mine\nterminal:\n    # where\n    cwd: /work  # relative\n    timeout: 5\nproviders:\n  box:\n    base_url: http://box\n\n# end\n"
        );
    }

    #[test]
    fn a_value_of_several_lines_is_set_once_and_can_be_replaced() {
        for text in ["", "a:\n  b: |\n    old\n    text\n  c: 1\nd: 2\n", "a:\n    c: 1 # one\n"] {
            let settings = [("a.b", json!("one\n  two\n\n"))];
            let edited = edit(text, &settings);
            assert_eq!(edit(&edited, &settings), edited);
            assert!(edit(&edited, &[("a.b", json!("plain"))]).contains("b: plain\n"));
        }
    }

    #[test]
    fn every_way_of_saving_a_file_can_be_edited() {
        let settings = [
            ("terminal.cwd", json!("C:\\a: b #c")),
            ("model.default", json!("on")),
            ("list", json!([{"a": 1}, {"a": "1:30"}, {"a": "x\ny"}])),
        ];
        for text in [
            "",
            "# only a comment",
            "# old Mac\ra: 1\r",
            "\u{feff}a: 1\r\nterminal:\r\n",
            "---\nmodel: x # was\nterminal: {timeout: 5}",
            "base: &b\n  timeout: 5\nterminal: *b\nlist:\n- a: 1\n",
        ] {
            let edited = edit(text, &settings);
            assert_eq!(edited.starts_with(BOM), text.starts_with(BOM));
            assert_eq!(edited.contains("\r\n"), text.contains("\r\n"));
        }
    }
}
