// A history file has one sorted line per fact: table, key, the releases in which it holds, and a JSON value.
import fs from "node:fs";

/** @typedef {[table: string, key: string, json: string]} Row */

/**
 * Orders versions by number; a correction such as 2026.7.1-2 comes after 2026.7.1.
 * @param {string} a
 * @param {string} b
 * @returns {number}
 */
export function byVersion(a, b) {
  const [x, y] = [a, b].map((version) => `${version}-0`.split(/[.-]/).slice(0, 4).map(Number));
  return x.map((part, index) => part - y[index]).find(Boolean) ?? 0;
}

/**
 * @param {string} file
 * @returns {string[][]} its lines as columns; none if there is no such file yet
 */
export function readColumns(file) {
  return fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n").filter(Boolean).map((line) => line.split("\t")) : [];
}

/**
 * Writes `added` into a history, in place of what it held for those releases.
 * @param {string} file
 * @param {string[]} known the releases that the file covers so far
 * @param {Map<string, Row[]>} added
 */
export function updateHistory(file, known, added) {
  /** @type {Map<string, Set<string>>} */
  const holders = new Map();
  const note = (/** @type {Row} */ row, /** @type {string} */ version) => {
    const fact = row.join("\t");
    holders.set(fact, (holders.get(fact) ?? new Set()).add(version));
  };
  for (const [table, key, spans, json] of readColumns(file)) {
    for (const [since, until] of spans.split(",").map((span) => span.split(".."))) {
      const span = known.slice(known.indexOf(since), until ? known.indexOf(until) : undefined);
      for (const version of span) if (!added.has(version)) note([table, key, json], version);
    }
  }
  for (const [version, rows] of added) for (const row of rows) note(row, version);

  const all = [...new Set([...known, ...added.keys()])].sort(byVersion);
  const lines = [...holders].map(([fact, versions]) => {
    const [table, key, json] = fact.split("\t");
    const edges = all.filter((version, index) => versions.has(version) !== versions.has(all[index - 1]));
    const spans = edges.flatMap((since, index) => (index % 2 ? [] : `${since}..${edges[index + 1] ?? ""}`));
    return Buffer.from(`${table}\t${key}\t${spans.join(",")}\t${json}\n`);
  });
  // The reader bisects the file, so the order is that of the bytes.
  fs.writeFileSync(file, Buffer.concat(lines.sort(Buffer.compare)));
}
