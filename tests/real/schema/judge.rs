//! The config examples in a release's manual, and a release's verdict on many configs at once.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::peer::Peer;
use crate::support::{Home, Ran};

/// The text of every different JSON or JSON5 object in the English manual.
pub fn examples(peer: &Peer) -> Vec<String> {
    let is_translated = |page: &Path| page.iter().any(|part| part == "zh-CN" || part == "ja-JP");
    let pages = WalkDir::new(peer.package().join("docs"))
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let (mut examples, mut seen) = (Vec::new(), HashSet::new());
    for page in pages.filter(|page| page.extension().is_some_and(|ending| ending == "md") && !is_translated(page)) {
        let text = fs::read_to_string(page).unwrap();
        let mut lines = text.lines();
        while lines.any(|line| line.trim_start().starts_with("```json")) {
            let block: String = lines
                .by_ref()
                .take_while(|line| !line.trim_start().starts_with("```"))
                .flat_map(|line| [line, "\n"])
                .collect();
            if json5::from_str::<Value>(&block).is_ok_and(|value| value.is_object() && seen.insert(value.to_string())) {
                examples.push(block);
            }
        }
    }
    examples
}

/// What the release holds against each config, were it in `home`. None means that it accepts it.
pub fn complaints(peer: &Peer, home: &Home, configs: &[String]) -> Vec<Vec<String>> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/real/schema/verdicts.mjs");
    let files =
        configs.iter().enumerate().map(|(number, text)| home.write(format!(".openclaw/example-{number}.json5"), text));
    let ran = Ran::from(peer.jail(home, peer.node()).arg(script).arg(peer.package()).args(files)).exits(0);
    let verdicts = ran.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let complaints: Vec<_> =
        verdicts.filter_map(|verdict| serde_json::from_value(verdict["complaints"].clone()).ok()).collect();
    assert_eq!(complaints.len(), configs.len(), "{}", ran.stderr);
    complaints
}
