// Runs one release's own config migrations on many configs, and prints each result as a line of JSON.
// Its `doctor --fix` runs the same functions, but then installs plugins, which takes minutes and a network.
//
//   node doctor.mjs PACKAGE FILE...
import fs from "node:fs";
import { registerHooks } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [root, ...files] = process.argv.slice(2);
const dist = path.join(root, "dist");

// The first releases would start this script a second time, to pass Node a flag.
process.env.OPENCLAW_NO_RESPAWN = "1";

registerHooks({
  load(url, context, next) {
    const loaded = next(url, context);
    const name = new URL(url).searchParams.get("expose");
    return name ? { ...loaded, source: `${loaded.source}\nexport { ${name} as exposed };` } : loaded;
  },
});

/** A function of the release that it does not export, under whichever of these names it has. */
async function internal(...names) {
  for (const file of fs.readdirSync(dist).filter((file) => /^(config|doctor|io|legacy)\b.*\.m?js$/.test(file))) {
    const source = fs.readFileSync(path.join(dist, file), "utf8");
    const name = names.find((name) => source.includes(`\nfunction ${name}(`));
    if (name) return (await import(`${pathToFileURL(path.join(dist, file))}?expose=${name}`)).exposed;
  }
  throw new Error(`none of ${names} is in ${dist}`);
}

const moveKeys = await internal("applyLegacyDoctorMigrations", "applyLegacyMigrations");
const rewriteValues = await internal("normalizeCompatibilityConfigValues", "normalizeLegacyConfigValues");
for (const file of files) {
  const config = JSON.parse(fs.readFileSync(file, "utf8"));
  fs.writeSync(1, `${JSON.stringify(rewriteValues(moveKeys(config, {}).next ?? config).config)}\n`);
}
process.exit(0);
