// Adds releases to openclaw/releases/, or extracts known ones again. Needs Node 24.16 or later, npm and tar.
//
//   node tools/release-pack/add.mjs VERSION...
//
// Packages are kept in RELEASE_PACK_CACHE (default: target/release-pack).
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fetchLibraries, fetchRelease } from "./fetch.mjs";
import { byVersion, readColumns, updateHistory } from "./history.mjs";

/** @typedef {{ release: string[], keys: import("./history.mjs").Row[], facts: import("./history.mjs").Row[] }} Pack */

const repository = path.join(import.meta.dirname, "../..");
const data = path.join(repository, "openclaw/releases");
const cache = path.resolve(process.env.RELEASE_PACK_CACHE ?? path.join(repository, "target/release-pack"));

/**
 * @param {string} version
 * @returns {Pack}
 */
function extract(version) {
  const root = fs.realpathSync(fetchRelease(cache, version));
  const libraries = JSON.stringify(fetchLibraries(cache, root));
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "release-pack-"));
  try {
    const output = path.join(home, "pack.json");
    const script = path.join(import.meta.dirname, "extract.mjs");
    execFileSync(process.execPath, [script, root, libraries, output], { cwd: home, env: { HOME: home }, stdio: "pipe", timeout: 600_000 });
    return JSON.parse(fs.readFileSync(output, "utf8"));
  } finally {
    fs.rmSync(home, { recursive: true });
  }
}

const versions = process.argv.slice(2);
if (versions.length === 0 || !versions.every((version) => /^\d+\.\d+\.\d+(-\d+)?$/.test(version))) {
  console.error("usage: node add.mjs VERSION...   (stable releases, such as 2026.9.6 or 2026.7.1-2)");
  process.exit(2);
}

/** @type {Map<string, Pack>} */
const packs = new Map();
for (const version of versions) {
  try {
    packs.set(version, extract(version));
    console.log(`extracted ${version}`);
  } catch (error) {
    console.error(`${version} was left as it is: ${error}`);
    process.exitCode = 1;
  }
}

const index = path.join(data, "releases.tsv");
const releases = new Map(readColumns(index).map(([version, ...columns]) => [version, columns]));
for (const part of /** @type {const} */ (["keys", "facts"])) {
  updateHistory(path.join(data, `${part}.tsv`), [...releases.keys()], new Map([...packs].map(([version, pack]) => [version, pack[part]])));
}
for (const [version, pack] of packs) releases.set(version, pack.release);
const sorted = [...releases].sort(([a], [b]) => byVersion(a, b));
fs.writeFileSync(index, sorted.map((release) => `${release.flat().join("\t")}\n`).join(""));
