// Turns a zod schema into the JSON Schema of what it accepts as input, with the names of its refinements.
import { FORMATS, LOCAL_RULES } from "./rules.mjs";

/** @typedef {Record<string, any>} Schema */
/** @typedef {{ _zod: any, safeParse(value: unknown): { success: boolean } }} Zod */

/**
 * Whether the node's own refinements, leaving its type aside, pass every good value and fail the bad one.
 * @param {any[]} refinements
 * @param {import("./rules.mjs").Example} example
 * @returns {boolean}
 */
function enforces(refinements, { good, bad }) {
  const passes = (/** @type {unknown} */ value) =>
    refinements.every((refinement) => {
      const payload = { value: structuredClone(value), issues: [] };
      refinement._zod.check(payload);
      return payload.issues.length === 0;
    });
  try {
    return good.every(passes) && !passes(bad);
  } catch {
    return false; // The example does not have the shape that this refinement is about.
  }
}

/**
 * @param {any[]} refinements
 * @param {(text: unknown) => unknown} place puts a text where the refinements look for it
 * @returns {string | undefined}
 */
function formatOf(refinements, place) {
  const fits = (/** @type {string} */ name) => enforces(refinements, { good: FORMATS[name].good.map(place), bad: place(FORMATS[name].bad) });
  return Object.keys(FORMATS).find(fits);
}

/**
 * @param {Schema} schema
 * @param {any} check
 */
function applyCheck(schema, check) {
  const [min, max] = schema.type === "array" ? ["minItems", "maxItems"] : ["minLength", "maxLength"];
  switch (check.check) {
    case "min_length": schema[min] = check.minimum; break;
    case "max_length": schema[max] = check.maximum; break;
    case "length_equals": schema[min] = schema[max] = check.length; break;
    case "greater_than": schema[check.inclusive ? "minimum" : "exclusiveMinimum"] = check.value; break;
    case "less_than": schema[check.inclusive ? "maximum" : "exclusiveMaximum"] = check.value; break;
    case "number_format": if (check.format.includes("int")) schema.type = "integer"; break;
    case "overwrite": if (check.tx(" a") === "a") schema.trim = true; break;
    case "string_format":
      if (check.format === "url") schema.format = "uri";
      else if (check.pattern) schema.pattern = check.pattern.ignoreCase ? `(?i:${check.pattern.source})` : check.pattern.source;
  }
}

export class ZodConverter {
  /** @type {Map<Zod, Schema>} */
  #done = new Map();

  /** @param {string[]} refusedKeys keys that an open object may turn out to refuse */
  constructor(refusedKeys) {
    this.refusedKeys = refusedKeys;
  }

  /**
   * @param {Zod} node
   * @returns {Schema}
   */
  convert(node) {
    if (!this.#done.has(node)) {
      this.#done.set(node, {}); // A schema that contains itself accepts anything from there on.
      this.#done.set(node, this.#refined(node));
    }
    return { ...this.#done.get(node) };
  }

  /**
   * @param {Zod} node
   * @returns {Schema}
   */
  #refined(node) {
    const { def } = node._zod;
    const schema = this.#plain(def);
    const checks = [...(def.check ? [node] : []), ...(def.checks ?? [])];
    for (const check of checks) applyCheck(schema, check._zod.def);

    const refinements = checks.filter((check) => check._zod.def.check === "custom");
    if (refinements.length === 0) return schema;
    if (schema.type !== "object") return { ...schema, format: formatOf(refinements, (text) => text) ?? schema.format };

    const rules = Object.keys(LOCAL_RULES).filter((name) => enforces(refinements, LOCAL_RULES[name]));
    if (rules.length > 0) schema.rules = [...(schema.rules ?? []), ...rules];
    const properties = { ...schema.properties };
    for (const [key, property] of Object.entries(properties)) {
      const format = formatOf(refinements, (text) => ({ [key]: text }));
      if (format) properties[key] = { ...property, format };
    }
    if (def.type === "object" && schema.additionalProperties !== false) {
      const refused = this.refusedKeys.filter((key) => !(key in properties) && enforces(refinements, { good: [{ other: {} }], bad: { [key]: {} } }));
      for (const key of refused) properties[key] = false;
    }
    return { ...schema, properties };
  }

  /**
   * @param {any} def
   * @returns {Schema}
   */
  #plain(def) {
    switch (def.type) {
      case "string": case "number": case "boolean": case "null":
        return def.coerce ? {} : { type: def.type };
      case "any": case "unknown": case "custom": case "catch": case "transform":
        return {};
      case "never": case "undefined":
        return { not: {} };
      case "literal": return { enum: def.values };
      case "enum": return { enum: Object.values(def.entries) };
      case "optional": case "default": case "prefault": case "readonly": case "nonoptional":
        return this.convert(def.innerType);
      case "nullable": return { anyOf: [this.convert(def.innerType), { type: "null" }] };
      case "lazy": return this.convert(def.getter());
      case "pipe": return this.convert(def.in._zod.def.type === "transform" ? def.out : def.in);
      case "union": return { anyOf: def.options.map((/** @type {Zod} */ option) => this.convert(option)) };
      case "intersection": return { allOf: [this.convert(def.left), this.convert(def.right)] };
      case "array": return { type: "array", items: this.convert(def.element) };
      case "tuple":
        return {
          type: "array",
          minItems: def.items.length,
          maxItems: def.rest ? undefined : def.items.length,
          items: { anyOf: [...def.items, def.rest].filter(Boolean).map((item) => this.convert(item)) },
        };
      case "record": return { type: "object", propertyNames: this.convert(def.keyType), additionalProperties: this.convert(def.valueType) };
      case "object": {
        const shape = Object.entries(/** @type {Record<string, Zod>} */ (def.shape));
        return {
          type: "object",
          properties: Object.fromEntries(shape.map(([key, value]) => [key, this.convert(value)])),
          required: shape.filter(([, value]) => !value.safeParse(undefined).success).map(([key]) => key),
          additionalProperties: def.catchall?._zod.def.type === "never" ? false : def.catchall && this.convert(def.catchall),
        };
      }
      default: throw new Error(`zod type "${def.type}" is new; teach from-zod.mjs what it accepts`);
    }
  }
}
