//! Skills, YAML and imports. Input: a letter that says whose files these are, its config, a Markdown file and a `.env`.
//! Words: `repairs/src/import openclaw/src/skills`
#![no_main]

use clawdoctor_fuzz::{Home, names_outside, parts, saved_on_windows, text};
use openclaw::hermes::yaml;
use openclaw::release;
use openclaw::skills::{Manifest, split_front_matter};
use repairs::import::{self, Choices, Depth, Import, Request};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, config, markdown, variables] = parts(input);
    // In YAML a path needs no quotes.
    let stays_inside = !names_outside(input)
        && ![" /", "\t/", "\n/", "=/", "[/", ",/"].iter().any(|start| text(input).contains(start));
    let (provider, config_file, documents) = match kind.first() {
        Some(b'c') => {
            ("claude", ".claude.json", [".claude/CLAUDE.md", ".claude/commands/a.md", ".claude/skills/b/SKILL.md"])
        }
        Some(b'x') => {
            ("codex", ".codex/config.toml", [".codex/AGENTS.md", ".codex/prompts/a.md", ".codex/skills/b/SKILL.md"])
        }
        Some(b'h') => (
            "hermes",
            ".hermes/config.yaml",
            [".hermes/SOUL.md", ".hermes/memories/USER.md", ".hermes/skills/b/SKILL.md"],
        ),
        _ => return reads_alike(&text(config)),
    };
    if stays_inside {
        let files = documents.map(|path| (path, markdown)).into_iter();
        imports_once(&Home::with(files.chain([(config_file, config), (".hermes/.env", variables)])), provider);
    }
});

fn reads_alike(text: &str) {
    let read = |text| (Manifest::parse(text), yaml::parse(text).ok().map(|yaml| (yaml.value, yaml.duplicates)));
    let plain = read(text);
    assert!(split_front_matter(text).is_none_or(|(front, body)| text.contains(front) && text.ends_with(body)));
    if let Some(windows) = saved_on_windows(text) {
        assert_eq!(read(&windows), plain);
    }
}

/// Does the import, and gives the items that it took.
fn import(home: &Home, provider: &str) -> Option<Vec<String>> {
    let (install, request) =
        (home.install(Some(release::latest())), Request { depth: Depth::Files, ..Request::default() });
    assert!(install.config().is_ok(), "the import has broken the config");
    let mut import = Import::plan(&install, &*import::provider(&install, provider).unwrap(), &request).ok()?;
    import.review(Choices { include_secrets: true, overwrite: false });
    let taken = import.planned().map(|item| item.id.clone()).collect();
    home.apply_plan(&import.file_work().plan(&install));
    home.apply_plan(&import.config_work().plan(&install));
    Some(taken)
}

fn imports_once(home: &Home, provider: &str) {
    if import(home, provider).is_some_and(|taken| !taken.is_empty()) {
        assert_eq!(import(home, provider), Some(Vec::new()), "a second import takes these again");
    }
}
