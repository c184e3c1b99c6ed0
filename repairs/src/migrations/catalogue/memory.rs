//! Memory search, and the QMD backend that the built-in engine replaced.

use openclaw::config::KeyPath;
use serde_json::json;

use super::agents::BUILT_IN;
use crate::migrations::rule::{ALWAYS, Migration, since};
use crate::migrations::scope::{Scope, keys};
use crate::migrations::site::Site;

const OWNERS: Scope = keys!("memory", "agents.list.*.memory", "agents.entries.*.memory").named("<memory>");
const SEARCH: Scope = keys!(
    "memory.search",
    "agents.defaults.memorySearch",
    "agents.list.*.memorySearch",
    "agents.list.*.memory.search",
    "agents.entries.*.memory.search"
)
.named("<memory search>");

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    ALWAYS.merges("memorySearch", "agents.defaults.memorySearch"),
    since(2026, 8, 1).merges("agents.defaults.memorySearch", "memory.search"),
    since(2026, 8, 1).within(keys!("agents.list.*", "agents.entries.*")).merges("memorySearch", "memory.search"),
    since(2026, 5, 27).within(SEARCH).renames("provider", &[("auto", "openai")]),
    since(2026, 6, 9).within(SEARCH).retires(&["store.path"], "the index lives in each agent's database"),
    since(2026, 8, 1).within(SEARCH).moves("maxResults", "query.maxResults"),
    since(2026, 8, 1).within(OWNERS).runs(&["qmd", "search.qmd"], "`extraPaths` and `sources` of the built-in search", qmd),
    since(2026, 8, 1).retires(&["memory.backend"], "the built-in engine is the only one"),
    since(2026, 8, 1).within(SEARCH).retires(&[
        "chunkSize", "chunkOverlap", "chunking", "sync", "query.hybrid", "cache.maxEntries", "store.driver",
        "local.contextSize", "local.modelCacheDir", "remote.nonBatchConcurrency", "remote.batch.wait",
        "remote.batch.concurrency", "remote.batch.pollIntervalMs", "remote.batch.timeoutMinutes",
    ], BUILT_IN),
];

fn qmd(memory: &mut Site) {
    for (old, folders) in [("qmd", "qmd.paths"), ("search.qmd", "search.qmd.extraCollections")] {
        for folder in memory.children(folders) {
            search_too(memory, &folder);
        }
        if memory.flag(&memory.path(old).key("sessions").key("enabled")) == Some(true) {
            memory.fill("search.experimental.sessionMemory", true);
            if !memory.is_filled("search.sources") {
                memory.include("search.sources", "memory");
            }
            memory.include("search.sources", "sessions");
        }
        memory.retire(old, "the QMD backend is gone; the built-in search covers its folders");
    }
}

fn search_too(memory: &mut Site, folder: &KeyPath) {
    let Some(path) = memory.text(&folder.key("path")) else { return };
    match memory.text(&folder.key("pattern")) {
        Some(pattern) => memory.include("search.extraPaths", json!({ "path": path, "pattern": pattern })),
        None => memory.include("search.extraPaths", path),
    }
}
