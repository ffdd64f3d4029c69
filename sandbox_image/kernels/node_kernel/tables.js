// Has `console.table` leave out the noise in numbers such as 0.30000000000000004.
"use strict";

const { Array, Map, Math, Number, Object, console } = globalThis;
const DIGITS = 15;
const NEEDS_MORE_DIGITS = 1e13; // for its cents

/** A copy, as deep as a table looks: its rows, and their cells. */
function withoutNoise(value, depth = 2) {
  if (typeof value === "number") {
    return Math.abs(value) < NEEDS_MORE_DIGITS ? Number(value.toPrecision(DIGITS)) : value;
  }
  if (!depth || typeof value !== "object" || value === null) return value;
  const inner = (part) => withoutNoise(part, depth - 1);
  const pairs = (entries) => entries.map(([key, part]) => [key, inner(part)]);
  if (value instanceof Map) return new Map(pairs([...value]));
  if (Array.isArray(value)) return value.map(inner);
  const entries = Object.entries(value);
  return entries.length ? Object.fromEntries(pairs(entries)) : value;
}

function watchTables(isWanted) {
  const { table } = console;
  console.table = (rows, columns) => table(isWanted() ? withoutNoise(rows) : rows, columns);
}

module.exports = { watchTables };
