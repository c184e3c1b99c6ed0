// Gets a published release and the few libraries that its config reader needs. No install script runs.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** What reading and validating a config really uses. Every other import is replaced by a stand-in. */
const LIBRARIES = [
  "zod", "json5", "ajv", "ajv-formats", "typebox", "@sinclair/typebox", "@openclaw/fs-safe",
  "dotenv", "ms", "semver", "ipaddr.js", "kysely", "jiti", "yaml", "tslog", "chalk",
];

/**
 * Fills `folder` by calling `fill` on a draft, so that an interrupted download is never taken for a whole one.
 * @param {string} folder
 * @param {(draft: string) => void} fill
 * @returns {string} the folder
 */
function cached(folder, fill) {
  if (!fs.existsSync(folder)) {
    fs.mkdirSync(path.dirname(folder), { recursive: true });
    const draft = fs.mkdtempSync(`${folder}.`);
    fill(draft);
    fs.renameSync(draft, folder);
  }
  return folder;
}

/**
 * @param {string} cache
 * @param {string} version
 * @returns {string} the folder of the unpacked package
 */
export function fetchRelease(cache, version) {
  return cached(path.join(cache, "releases", version), (cwd) => {
    const archive = execFileSync("npm", ["pack", "--silent", `openclaw@${version}`], { cwd, encoding: "utf8" }).trim();
    execFileSync("tar", ["-xzf", archive, "--strip-components=1"], { cwd });
    fs.rmSync(path.join(cwd, archive));
  });
}

/**
 * Installs each library at the version that the release asks for; releases that agree share the copy.
 * @param {string} cache
 * @param {string} root the unpacked package
 * @returns {Record<string, string>} for each library, the folder whose node_modules holds it
 */
export function fetchLibraries(cache, root) {
  const { dependencies } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
  return Object.fromEntries(
    LIBRARIES.filter((name) => name in dependencies).map((name) => {
      const wanted = `${name}@${dependencies[name].replace(/^[\^~]/, "")}`;
      const folder = cached(path.join(cache, "libraries", wanted.replace("/", "+")), (cwd) => {
        execFileSync("npm", ["install", "--prefix", ".", "--ignore-scripts", "--no-audit", "--silent", wanted], { cwd });
      });
      return [name, folder];
    }),
  );
}
