// Prints, for each config file, one JSON line with what a release's own reader holds against it.
//
//   node verdicts.mjs PACKAGE_FOLDER FILE...
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [root, ...files] = process.argv.slice(2);
const dist = path.join(root, "dist");
const [chunk, alias] = fs
  .readdirSync(dist)
  .filter((name) => /^(io|config)\b.*\.m?js$/.test(name))
  .map((name) => [name, fs.readFileSync(path.join(dist, name), "utf8").match(/^export \{.*\breadConfigFileSnapshot as ([\w$]+)/m)?.[1]])
  .find(([, alias]) => alias);
const read = (await import(pathToFileURL(path.join(dist, chunk))))[alias];

for (const file of files) {
  process.env.OPENCLAW_CONFIG_PATH = file;
  const { issues } = await read({ observe: false }).catch((error) => ({ issues: [{ path: "", message: String(error) }] }));
  fs.writeSync(1, `${JSON.stringify({ complaints: issues.map((issue) => `${issue.path}: ${issue.message}`) })}\n`);
}
process.exit(0);
