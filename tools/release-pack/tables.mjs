// Reduces a JSON Schema to what decides validity, and cuts its objects into named tables of keys.

/** @typedef {import("./from-zod.mjs").Schema} Schema */

const PLAIN = [
  "type", "enum", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "minLength", "maxLength", "minItems",
  "maxItems", "minProperties", "pattern", "format", "trim", "rules", "tolerated",
];
/** Keywords that hold one schema, with the suffix that each adds to a table's name. */
const NESTED = { items: "[]", additionalProperties: ".*", propertyNames: "", not: "!", if: "?", then: "?+", else: "?-" };
const LIST_MARKS = { anyOf: "|", oneOf: "^", allOf: "&" };
const LISTS = /** @type {(keyof LIST_MARKS)[]} */ (Object.keys(LIST_MARKS));

/** @param {Schema | boolean} schema */
const isAnything = (schema) => schema === true || (schema !== false && Object.keys(schema).length === 0);

/**
 * Drops prose and defaults, resolves references, and gives equal schemas one spelling.
 * @param {Schema | boolean} schema
 * @param {Schema[]} [scopes] the enclosing schemas, innermost first: a reference may be relative to any of them
 * @returns {Schema | false}
 */
export function reduce(schema, scopes = []) {
  if (typeof schema === "boolean") return schema && {};
  if (scopes.includes(schema)) return {};
  scopes = [schema, ...scopes];
  if (schema.$ref) {
    const steps = schema.$ref.split("/").slice(1);
    const target = scopes.map((scope) => steps.reduce((/** @type {any} */ at, /** @type {string} */ step) => at?.[step], scope)).findLast(Boolean);
    if (!target) throw new Error(`reference ${schema.$ref} does not resolve`);
    const { $ref, ...siblings } = schema;
    const [named, own] = [reduce(target, scopes), reduce(siblings, scopes)];
    return isAnything(own) ? named : { allOf: [named, own] };
  }

  /** @type {Schema} */
  const out = {};
  for (const key of PLAIN) if (schema[key] !== undefined) out[key] = schema[key];
  if ("const" in schema) out.enum = [schema.const];
  if (out.enum) delete out.type;
  if (out.maximum === Number.MAX_SAFE_INTEGER) delete out.maximum;
  if (out.minimum === Number.MIN_SAFE_INTEGER) delete out.minimum;

  for (const key of Object.keys(NESTED)) {
    if (schema[key] === undefined || Array.isArray(schema[key])) continue;
    const nested = reduce(schema[key], scopes);
    const saysNothing = isAnything(nested) || (key === "propertyNames" && JSON.stringify(nested) === '{"type":"string"}');
    if (!saysNothing || key === "not" || key === "if") out[key] = nested;
  }
  if (out.not && isAnything(out.not)) return false;
  for (const key of LISTS) if (schema[key]) out[key] = schema[key].map((/** @type {Schema} */ item) => reduce(item, scopes));
  if (out.anyOf) out.anyOf = flatten(out.anyOf);
  if (out.anyOf?.length === 1 && Object.keys(out).length === 1) return out.anyOf[0];

  // OpenClaw fills in defaults before it looks for missing keys.
  const required = (schema.required ?? []).filter((/** @type {string} */ key) => schema.properties?.[key]?.default === undefined);
  if (required.length > 0) out.required = required;
  if (schema.patternProperties) {
    out.patternProperties = Object.fromEntries(Object.entries(schema.patternProperties).map(([key, value]) => [key, reduce(value, scopes)]));
  }
  const properties = Object.entries(schema.properties ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  if (properties.length > 0) out.properties = Object.fromEntries(properties.map(([key, value]) => [key, reduce(value, scopes)]));
  return out;
}

/**
 * Lifts nested choices, and joins single values into one list.
 * @param {Schema[]} choices
 * @returns {Schema[]}
 */
function flatten(choices) {
  const only = (/** @type {Schema} */ choice, /** @type {string} */ key) => Object.keys(choice).join() === key;
  const flat = choices.filter(Boolean).flatMap((choice) => (only(choice, "anyOf") ? choice.anyOf : [choice]));
  const values = flat.filter((choice) => only(choice, "enum")).flatMap((choice) => choice.enum);
  return [...(values.length > 0 ? [{ enum: values }] : []), ...flat.filter((choice) => !only(choice, "enum"))];
}

/**
 * A copy of `schema` in which `change` has replaced each schema directly below it, other than its properties.
 * @param {Schema} schema
 * @param {string} path
 * @param {(schema: Schema, path: string) => Schema} change
 * @returns {Schema}
 */
function mapNested(schema, path, change) {
  const out = { ...schema };
  for (const [key, suffix] of Object.entries(NESTED)) if (out[key]) out[key] = change(out[key], path + suffix);
  for (const key of LISTS) out[key] &&= out[key].map((/** @type {Schema} */ item, /** @type {number} */ index) => change(item, `${path}${LIST_MARKS[key]}${index}`));
  return out;
}

/**
 * One row per key. Objects with the same keys share a table, named after the shortest path that uses it.
 * @param {Record<string, Schema>} roots reduced schemas by path
 * @returns {{ rows: import("./history.mjs").Row[], roots: Record<string, Schema> }} and the roots, now naming their tables
 */
export function cutIntoTables(roots) {
  const join = (/** @type {string} */ path, /** @type {string} */ key) => (path === "." ? key : `${path}.${key}`);
  /** @type {Map<string, string>} */
  const names = new Map();
  /** @type {(schema: Schema, path: string) => Schema} */
  const name = (schema, path) => {
    if (schema.properties) {
      const content = JSON.stringify(schema.properties);
      if (path.length < (names.get(content)?.length ?? Infinity)) names.set(content, path);
      for (const [key, value] of Object.entries(schema.properties)) name(value, join(path, key));
    }
    return mapNested(schema, path, name);
  };
  for (const [path, schema] of Object.entries(roots)) name(schema, path);
  if (new Set(names.values()).size !== names.size) throw new Error("two different tables have one name");

  /** @type {Map<string, import("./history.mjs").Row[]>} */
  const tables = new Map();
  /** @type {(schema: Schema) => Schema} */
  const cut = (schema) => {
    if (!schema) return schema;
    const { properties, ...rest } = mapNested(schema, "", cut);
    if (!properties) return rest;
    const table = /** @type {string} */ (names.get(JSON.stringify(properties)));
    if (!tables.has(table)) tables.set(table, Object.entries(properties).map(([key, value]) => [table, key, JSON.stringify(cut(value))]));
    // The commonest object, a closed one, is spelled with one word.
    const { type, additionalProperties, ...others } = rest;
    return type === "object" && additionalProperties === false ? { only: table, ...others } : { keys: table, ...rest };
  };
  const cutRoots = Object.fromEntries(Object.entries(roots).map(([path, schema]) => [path, cut(schema)]));
  return { rows: [...tables.values()].flat(), roots: cutRoots };
}
