// Loads parts of an unpacked release without installing its several hundred dependencies.
import childProcess from "node:child_process";
import fs from "node:fs";
import { createRequire, isBuiltin, registerHooks, syncBuiltinESMExports } from "node:module";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const STAND_IN = "stand-in:";
const ANYTHING = new URL("anything.cjs", import.meta.url).href;
const EXPOSE = "?expose=";

/**
 * A module that exports everything `importer` takes from `specifier`, each as a value that allows any use.
 * @param {string} specifier
 * @param {string} importer
 * @returns {string}
 */
function standIn(specifier, importer) {
  const names = new Set(["default"]);
  const text = fs.readFileSync(importer, "utf8");
  const imports = /(?:import|export)\s*(?:[\w$]+\s*,\s*)?(?:\{([^}]*)\}|\* as (\w+))\s*from\s*["']([^"']+)["']/g;
  for (const [, list, namespace, from] of text.matchAll(imports)) {
    if (from !== specifier) continue;
    for (const item of list?.split(",") ?? []) names.add(item.trim().split(/\s+/)[0]);
    if (namespace) for (const [, member] of text.matchAll(new RegExp(`\\b${namespace}(?:\\.|, ")(\\w+)`, "g"))) names.add(member);
  }
  const exported = [...names].filter(Boolean).map((name) => `anything as ${name}`);
  return `import anything from "${ANYTHING}"; export { ${exported.join(", ")} };`;
}

/** @param {string} text a module, which runs the command line if it imports the entry point */
const startsCli = (text) => text.includes('from "./entry.js"');

export class Package {
  /**
   * @param {string} root the unpacked package
   * @param {Record<string, string>} libraries see `fetchLibraries`
   */
  constructor(root, libraries) {
    this.root = root;
    this.manifest = this.json("package.json");
    const dist = path.join(root, "dist");
    /** Top-level chunks of a bundled release, or the config and plugin folders of an unbundled one. */
    this.modules = ["", "config", "plugins", "channels"]
      .map((folder) => path.join(dist, folder))
      .filter((folder) => fs.existsSync(folder))
      .flatMap((folder) => fs.readdirSync(folder).filter((name) => /\.m?js$/.test(name)).map((name) => path.join(folder, name)))
      .map((file) => ({ file, text: fs.readFileSync(file, "latin1") }))
      .sort((a, b) => Number(startsCli(a.text)) - Number(startsCli(b.text)) || a.text.length - b.text.length);

    // Some releases would run `npm install` for a channel as they read a config that names it.
    for (const name of ["spawn", "spawnSync", "execSync", "execFileSync"]) {
      Object.assign(childProcess, { [name]: () => { throw new Error("no program is started while a pack is made"); } });
    }
    syncBuiltinESMExports();

    registerHooks({
      resolve(specifier, context, next) {
        const name = specifier.match(/^(@[^/]+\/)?[^./#][^/:]*(?=\/|$)/)?.[0];
        if (!name || name === "openclaw" || isBuiltin(specifier) || !context.parentURL?.startsWith(pathToFileURL(root).href)) return next(specifier, context);
        const required = ![...context.conditions].includes("import");
        if (libraries[name]) {
          const parentURL = pathToFileURL(`${libraries[name]}/`).href;
          if (!required) return next(specifier, { ...context, parentURL });
          return { url: pathToFileURL(createRequire(parentURL).resolve(specifier)).href, shortCircuit: true };
        }
        if (required) return { url: ANYTHING, shortCircuit: true };
        const query = new URLSearchParams({ specifier, importer: fileURLToPath(context.parentURL) });
        return { url: `${STAND_IN}${query}`, shortCircuit: true };
      },
      load(url, context, next) {
        if (url.startsWith(STAND_IN)) {
          const { specifier, importer } = Object.fromEntries(new URLSearchParams(url.slice(STAND_IN.length)));
          return { format: "module", source: standIn(specifier, importer), shortCircuit: true };
        }
        const loaded = next(url, context);
        const name = url.split(EXPOSE)[1];
        return name ? { ...loaded, source: `${loaded.source}\nexport { ${name} as exposed };` } : loaded;
      },
    });
  }

  /**
   * @param {string} file relative to the package
   * @returns {any} undefined if this release has no such file
   */
  json(file) {
    const full = path.join(this.root, file);
    return fs.existsSync(full) ? JSON.parse(fs.readFileSync(full, "utf8")) : undefined;
  }

  /**
   * A top-level constant or function of the release, exported or not, from the smallest module that defines it.
   * @param {string} name
   * @returns {Promise<any>} undefined if this release has none
   */
  async binding(name) {
    const definition = new RegExp(`^(export )?(const|let|var|(async )?function) ${name}\\b(?!\\$)`, "m");
    const module = this.modules.find(({ text }) => text.includes(name) && definition.test(text));
    return module && (await import(pathToFileURL(module.file).href + EXPOSE + name)).exposed;
  }
}
