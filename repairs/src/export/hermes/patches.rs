//! Local changes to Hermes's code, found by their `# NAME-patch:SLUG` marks. An upgrade overwrites them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use openclaw::files::{self, MIB};
use openclaw::hermes::Home;
use rayon::prelude::*;
use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::export::source::tree::{self, What};

/// The folder that Hermes's installer clones the code into.
pub const CHECKOUT: &str = "hermes-agent";
const CODE: [&str; 7] = ["py", "js", "mjs", "ts", "sh", "toml", "yaml"];
/// How many lines from a mark on may hold its issue's address.
const LINK_WITHIN: usize = 4;

static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:#|//)[ \t]*([\w.-]+-patch:[\w.-]*\w)"));
static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"https?://[\w./#?=&%~+:-]*\w"));

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the pattern is a tested constant")
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {
    /// `NAME-patch:SLUG`
    pub mark: String,
    pub file: String,
    pub line: usize,
    pub issue: Option<String>,
}

#[derive(Debug, Default)]
pub struct Survey {
    /// The folders that were searched. None, if Hermes is not installed here.
    pub code: Vec<PathBuf>,
    pub patches: Vec<Patch>,
}

impl Survey {
    pub fn has(&self, patch: &Patch) -> bool {
        self.patches.iter().any(|found| found.mark == patch.mark)
    }
}

/// Searches the checkout in `root`, and the install of the `hermes` on the PATH.
pub fn find(root: &Home) -> Survey {
    let environment = which::which_global("hermes")
        .ok()
        .and_then(|program| Some(files::resolve(&program).ancestors().nth(2)?.to_owned()));
    let checkouts = [
        Some(root.dir.join(CHECKOUT)),
        environment.as_deref().and_then(Path::parent).map(Path::to_owned).filter(|above| is_checkout(above)),
    ];
    let mut code: Vec<PathBuf> = checkouts
        .into_iter()
        .flatten()
        .filter(|folder| folder.is_dir())
        .map(|folder| files::resolve(&folder))
        .collect();
    code.dedup();
    let in_checkout = |folder: &PathBuf| {
        tree::walk(folder, |inside| [".git", "venv"].iter().any(|name| inside.ends_with(name)))
            .into_iter()
            .filter(|found| matches!(found.what, What::File { .. }))
    };
    let mut candidates: Vec<PathBuf> = code.iter().flat_map(in_checkout).map(|found| found.path).collect();
    if let Some((packages, changed)) = environment.as_deref().and_then(changed_since_install) {
        code.push(packages);
        candidates.extend(changed);
    }
    candidates.retain(|file| file.extension().is_some_and(|extension| CODE.iter().any(|code| extension == *code)));
    Survey { code, patches: candidates.par_iter().flat_map_iter(|file| marks_in(file)).collect() }
}

pub fn is_checkout(folder: &Path) -> bool {
    folder.join("run_agent.py").is_file() && folder.join("hermes_cli").is_dir()
}

/// The packages folder of a Python environment that has Hermes, and the files whose size is no longer the installed one.
fn changed_since_install(environment: &Path) -> Option<(PathBuf, Vec<PathBuf>)> {
    let named = |folder: &Path, start: &'static str| {
        files::list(folder)
            .unwrap_or_default()
            .into_iter()
            .filter(move |path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(start)))
    };
    let mut folders = named(&environment.join("lib"), "python")
        .chain([environment.join("Lib")])
        .map(|python| python.join("site-packages"));
    let (packages, record) = folders.find_map(|packages| {
        let record =
            named(&packages, "hermes_agent-").find_map(|info| files::read_text(&info.join("RECORD"), 8 * MIB).ok())?;
        Some((packages, record))
    })?;
    let changed = record.lines().filter_map(|line| {
        let (rest, size) = line.rsplit_once(',')?;
        let (size, file) = (size.parse::<u64>().ok()?, packages.join(rest.rsplit_once(',')?.0));
        (fs::metadata(&file).ok()?.len() != size).then_some(file)
    });
    let changed = changed.collect();
    Some((packages, changed))
}

fn marks_in(file: &Path) -> Vec<Patch> {
    let code = files::read(file, 8 * MIB).unwrap_or_default();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let patch = |mark: regex::bytes::Match| {
        let (before, after) = code.split_at(mark.start());
        let mut nearby = after
            .split(|byte| *byte == b'\n')
            .take(LINK_WITHIN)
            .enumerate()
            .take_while(|(n, line)| *n == 0 || !MARK.is_match(line));
        let issue = nearby.find_map(|(_, line)| LINK.find(line)).map(|link| text(link.as_bytes()));
        let line = before.split(|byte| *byte == b'\n').count();
        Patch { mark: text(after.get(..mark.len()).unwrap_or_default()), file: file.display().to_string(), line, issue }
    };
    MARK.captures_iter(&code).filter_map(|found| found.get(1)).map(patch).collect()
}
