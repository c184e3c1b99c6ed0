// Writes the pack of one release as JSON. It runs that release's code, so `add.mjs` gives it a process and an empty home.
//
//   node extract.mjs PACKAGE_FOLDER LIBRARIES_JSON OUTPUT_FILE
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ZodConverter } from "./from-zod.mjs";
import { Package } from "./package.mjs";
import placedRules from "./placed-rules.json" with { type: "json" };
import { globalRules, LOCAL_RULES, REFUSED_KEYS, TOLERATED_KEYS } from "./rules.mjs";
import { cutIntoTables, reduce } from "./tables.mjs";

/** @typedef {import("./from-zod.mjs").Schema} Schema */

const [root, libraries, output] = process.argv.slice(2);
const release = new Package(root, JSON.parse(libraries));
const readConfig = await release.binding("readConfigFileSnapshot");
let asked = 0;

/**
 * What the release's own reader says about a config.
 * @param {object} config
 * @returns {Promise<{ path: string, message: string }[]>}
 */
async function complaints(config) {
  process.env.OPENCLAW_CONFIG_PATH = path.join(os.homedir(), `probe-${asked++}.json`);
  fs.writeFileSync(process.env.OPENCLAW_CONFIG_PATH, JSON.stringify(config));
  const { issues } = await readConfig({ observe: false });
  const crash = issues.find((/** @type {any} */ issue) => issue.message.startsWith("read failed"));
  if (crash) throw new Error(`the reader fails on ${JSON.stringify(config).slice(0, 200)}: ${crash.message}`);
  return issues;
}

/** @returns {any[]} the manifests of the plugins inside the package */
function bundledPlugins() {
  const manifests = (/** @type {string} */ folder) =>
    fs.globSync(`${folder}/*/openclaw.plugin.json`, { cwd: root }).sort().map((file) => release.json(file));
  return [manifests("dist/extensions"), manifests("extensions")].find((found) => found.length > 0) ?? [];
}

/** @returns {Map<string, object>} the plugins that OpenClaw publishes as packages of their own */
function officialPlugins() {
  const catalogs = ["dist/channel-catalog.json", ...fs.globSync("scripts/lib/official-external-*.json", { cwd: root }).sort()];
  return new Map(
    catalogs.flatMap((file) => release.json(file)?.entries ?? []).flatMap(({ openclaw: { plugin, channel, providers, install, webSearchProviders } }) => {
      const id = plugin?.id ?? channel?.id ?? providers?.[0]?.id;
      const search = webSearchProviders?.map((/** @type {any} */ provider) => provider.id);
      const spec = install?.npmSpec ?? install?.clawhubSpec;
      return id && spec ? [[id, { package: spec.replace(/(?<=.)@[\d^~].*$/, ""), channels: channel && [channel.id], search }]] : [];
    }),
  );
}

/**
 * @param {string} id
 * @returns {Promise<Schema>} the schema that the code of the release holds for a channel
 */
async function channelInCode(id) {
  const definition = new RegExp(`^const (${id}ConfigSchema) =`, "im");
  // One in lower case only wraps the schema for the setup wizard.
  const name = release.modules.map(({ text }) => text.match(definition)?.[1]).find((name) => name && /^[A-Z]/.test(name));
  return name ? new ZodConverter([]).convert(await release.binding(name)) : {};
}

/**
 * Gives `channels` one key per channel that the release knows, with the schema that it really applies.
 * @param {Schema} channels
 * @param {any[]} plugins
 */
async function addChannels(channels, plugins) {
  const generated = (await release.binding("GENERATED_BUNDLED_CHANNEL_CONFIG_METADATA")) ?? [];
  /** @type {Map<string, Schema | undefined>} */
  const schemas = new Map(generated.map((/** @type {any} */ entry) => [entry.channelId, entry.schema]));
  for (const plugin of plugins) for (const id of plugin.channels ?? []) schemas.set(id, plugin.channelConfigs?.[id]?.schema ?? schemas.get(id));
  const ids = [...schemas.keys()].filter((id) => !(id in channels.properties));
  const ask = async (/** @type {unknown} */ section) => {
    // Validation stops after the first stage that fails, so the channels that drew no complaint are asked again.
    const issues = [];
    for (let left = ids, before = Infinity; left.length > 0 && left.length < before; ) {
      issues.push(...(await complaints({ channels: Object.fromEntries(left.map((id) => [id, section])) })));
      before = left.length;
      left = left.filter((id) => !issues.some((issue) => issue.path.split(".")[1] === id));
    }
    return (/** @type {string} */ id, /** @type {RegExp} */ says) => issues.some((issue) => issue.path.split(".")[1] === id && says.test(issue.message));
  };

  const [empty, mistyped] = [await ask({}), await ask("text")];
  // A few releases ship a JSON Schema for these channels, but judge them by another one in their code.
  const direct = await release.binding("directChannelRuntimeSchemas");
  for (const id of ids.filter((id) => !empty(id, /unknown channel/))) {
    const shipped = direct?.has(id) && mistyped(id, /^Invalid input/) ? undefined : schemas.get(id);
    channels.properties[id] = (mistyped(id, /./) && reduce(shipped ?? (await channelInCode(id)))) || {};
  }
  for (const [rule, { bad, channelSays }] of Object.entries(LOCAL_RULES)) {
    if (!channelSays) continue;
    const broken = await ask(bad);
    for (const id of ids.filter((id) => broken(id, channelSays))) {
      channels.properties[id].rules = [...new Set(channels.properties[id].rules).add(rule)];
    }
  }
  channels.additionalProperties = false;
}

/**
 * Marks the keys that the schema has lost but the reader still takes.
 * @param {Schema} schema
 */
async function addToleratedKeys(schema) {
  for (const [keyPath, example] of TOLERATED_KEYS) {
    const steps = keyPath.split(".");
    const key = /** @type {string} */ (steps.pop());
    const parent = steps.reduce((at, step) => (step === "*" ? at?.additionalProperties : at?.properties?.[step]), schema);
    if (parent && !parent.properties[key] && (await complaints(example)).length === 0) parent.properties[key] = { tolerated: true };
  }
  const agents = schema.properties.agents.properties;
  if (!agents.list && (await complaints({ agents: { list: [{ id: "a" }] } })).length === 0) {
    const entry = agents.entries.additionalProperties;
    const id = { type: "string", pattern: "^[a-z0-9_][a-z0-9_-]{0,63}$" };
    agents.list = { tolerated: true, type: "array", items: { ...entry, required: ["id"], properties: { ...entry.properties, id } } };
  }
}

/**
 * @param {Schema} schema
 * @returns {Promise<string[]>} the rules about the whole config that this release enforces
 */
async function enforcedRules(schema) {
  const keyed = "entries" in schema.properties.agents.properties;
  const roster = (/** @type {Record<string, object>} */ entries, /** @type {object | undefined} */ defaults) => ({
    agents: { defaults, ...(keyed ? { entries } : { list: Object.entries(entries).map(([id, entry]) => ({ id, ...entry })) }) },
  });
  if ((await complaints({ ...roster({ a: {} }), plugins: {} })).length > 0) throw new Error("the reader rejects a plain config");
  const enforced = [];
  for (const [rule, example] of Object.entries(globalRules(roster))) {
    if ((await complaints(example)).some(({ message }) => !/^(Invalid (input|option)|Unrecognized key)/.test(message))) enforced.push(rule);
  }
  return enforced;
}

/** @returns {Promise<string[]>} the rules whose first good example this release takes, and whose first bad one it rejects */
async function enforcedPlacedRules() {
  const enforced = [];
  for (const [rule, { config, good, bad }] of Object.entries(placedRules)) {
    const takes = async (/** @type {unknown} */ value) =>
      (await complaints(JSON.parse(JSON.stringify(config).replace('"?"', () => JSON.stringify(value))))).length === 0;
    if ((await takes(good[0])) && !(await takes(bad[0]))) enforced.push(rule);
  }
  return enforced;
}

/**
 * @param {any[]} plugins
 * @returns {Promise<string[]>} the models that make a config invalid by being named in it
 */
async function withdrawnModels(plugins) {
  const named = plugins.flatMap((plugin) => plugin.modelCatalog?.suppressions ?? []).map(({ provider, model }) => `${provider}/${model}`);
  const issues = await complaints({ agents: { defaults: { model: { fallbacks: named } } } });
  return named.filter((_, index) => issues.some((issue) => issue.path === `agents.defaults.model.fallbacks.${index}`));
}

const plugins = bundledPlugins();
const searchKeys = (await release.binding("LEGACY_WEB_SEARCH_PROVIDER_CONFIG_KEYS")) ?? [];
const converted = new ZodConverter([...REFUSED_KEYS, ...searchKeys]).convert(await release.binding("OpenClawSchema"));
const schema = /** @type {Schema} */ (reduce(converted));
await addChannels(schema.properties.channels, plugins);
await addToleratedKeys(schema);

const settingsPath = (/** @type {any} */ plugin) => `plugins.entries.${plugin.id}.config`;
const tables = cutIntoTables({
  ".": /** @type {Schema} */ (reduce(schema)),
  ...Object.fromEntries(plugins.map((plugin) => [settingsPath(plugin), reduce(plugin.configSchema ?? {})])),
});
const nonEmpty = (/** @type {unknown[] | undefined} */ list) => (list?.length ? list : undefined);
const describe = (/** @type {any} */ plugin) => ({
  channels: nonEmpty(plugin.channels),
  contracts: nonEmpty(plugin.contracts?.webSearchProviders) && { webSearchProviders: plugin.contracts.webSearchProviders },
  kind: plugin.kind,
  configSchema: tables.roots[settingsPath(plugin)],
});
const flags = (/** @type {string} */ table, /** @type {Iterable<string>} */ keys) => [...keys].map((key) => [table, key, true]);
const facts = [
  ["schema", ".", tables.roots["."]],
  ...plugins.map((plugin) => ["bundled-plugin", plugin.id, describe(plugin)]),
  ...[...officialPlugins()].map(([id, plugin]) => ["official-plugin", id, plugin]),
  ...flags("rule", await enforcedRules(schema)),
  ...flags("placed-rule", await enforcedPlacedRules()),
  ...flags("built-in-provider", (await release.binding("BUILT_IN_MODEL_PROVIDER_OVERLAY_IDS")) ?? []),
  ...flags("retired-plugin", (await release.binding("RETIRED_PLUGIN_IDS")) ?? (await release.binding("LEGACY_REMOVED_PLUGIN_IDS")) ?? []),
  ...flags("withdrawn-model", await withdrawnModels(plugins)),
];

/**
 * @param {"state" | "agent"} database
 * @returns {number | string} the `user_version` that the release gives it; a dash if it has no such database
 */
function schemaVersion(database) {
  const source = release.modules.filter(({ file }) => file.includes(`openclaw-${database}-db`)).map(({ text }) => text).join();
  const written = source.match(new RegExp(`(?:${database.toUpperCase()}_SCHEMA_VERSION|PRAGMA user_version) = (\\d+)`))?.[1];
  return release.manifest.openclaw?.schemaVersions?.[database] ?? written ?? "-";
}

fs.writeFileSync(output, JSON.stringify({
  release: [release.manifest.engines.node, schemaVersion("state"), schemaVersion("agent")],
  keys: tables.rows,
  facts: facts.map(([table, key, value]) => [table, key, JSON.stringify(value)]),
}));
process.exit(0); // The release may have left timers running.
