//! Names from a source, made safe as folder names, item ids and variables.

use std::collections::HashSet;
use std::path::Path;

const LONGEST_SLUG: usize = 60;

/// Lowercase letters and digits of any script, joined by `-` or `_`. Never empty, and always one path component.
pub fn slug(name: &str) -> String {
    let lowercase = name.to_lowercase();
    // macOS may store an accent, or the mark that voices a kana, apart from its letter.
    let is_mark = |c: char| matches!(c, '\u{300}'..='\u{36f}' | '\u{94d}' | '\u{3099}' | '\u{309a}');
    let is_kept = |c: char| c.is_alphanumeric() || is_mark(c) || matches!(c, '_' | '.');
    let words: Vec<_> =
        lowercase.split(|c| !is_kept(c)).map(|word| word.trim_matches('.')).filter(|word| !word.is_empty()).collect();
    match words.join("-") {
        slug if slug.is_empty() => digest(name),
        slug if slug.chars().count() <= LONGEST_SLUG => slug,
        slug => format!("{}-{}", String::from_iter(slug.chars().take(LONGEST_SLUG - 9)), digest(name)),
    }
}

/// A name that OpenClaw expands in `${...}`: ASCII capitals, digits and `_`.
pub fn variable(name: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut variable = words.join("_");
    if !name.is_ascii() {
        variable = format!("{variable}_{}", digest(name));
    }
    if variable.starts_with(|c: char| c.is_ascii_digit()) {
        variable.insert(0, '_');
    }
    variable.to_ascii_uppercase()
}

/// A folder name that says which `path` it stands for and differs for every path.
pub fn label_of(path: &Path) -> String {
    format!("{}-{}", slug(&file_name(path)), digest(&path.to_string_lossy()))
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex().chars().take(8).collect()
}

/// Hands out each name once.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// `name`, or `name-2` and so on if it is taken.
    pub fn claim(&mut self, name: &str) -> String {
        let mut free = name.to_owned();
        for attempt in 2.. {
            if self.0.insert(free.clone()) {
                break;
            }
            free = format!("{name}-{attempt}");
        }
        free
    }
}

#[cfg(test)]
mod tests {
    use std::path::Component;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn slugs_keep_other_scripts() {
        assert_eq!(slug("Git/Release Tag"), "git-release-tag");
        assert_eq!(slug("日报"), "日报");
        assert_eq!(slug("Re\u{301}sume\u{301}"), "re\u{301}sume\u{301}");
        assert_eq!(slug("../../etc"), "etc");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(6), ..ProptestConfig::default() })]

        #[test]
        fn a_slug_is_one_ordinary_path_component(name in r"[./\\:\x00 a~]{0,8}|\PC{0,80}") {
            let slug = slug(&name);
            prop_assert!(matches!(Path::new(&slug).components().collect::<Vec<_>>()[..], [Component::Normal(_)]));
            prop_assert!(!slug.contains(['\\', ':']) && slug.len() < 255);
        }
    }
}
