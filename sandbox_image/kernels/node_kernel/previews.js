// Describes variables in brief.
"use strict";

const { inspect, types } = require("node:util");
const { byColumn, firstRows, isRows } = require("./tables");

const { Array, Object } = globalThis;
const [MOST_VARIABLES, MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT] = [100, 5, 12, 300];
const KINDS = { string: "text", bigint: "number", boolean: "yes or no", undefined: "nothing" };
const BRIEFLY = {
  depth: 1,
  maxArrayLength: 6,
  maxStringLength: LONGEST_TEXT,
  customInspect: false,
};

/** `variables` are pairs of a name and a value. */
function previewsOf(variables, most = MOST_VARIABLES) {
  const pairs = variables.slice(0, most).flatMap(([name, value]) => {
    try {
      return [[name, preview(value)]];
    } catch {
      return [];
    }
  });
  return Object.fromEntries(pairs);
}

function preview(value) {
  if (isRows(value)) {
    const first = Object.assign(value.slice(0, MOST_ROWS), { columns: value.columns });
    const table = firstRows({ ...byColumn(first), mostShown: MOST_COLUMNS });
    return { kind: "table", table: { ...table, total_rows: value.length } };
  }
  const text = inspect(value, BRIEFLY).slice(0, LONGEST_TEXT).toWellFormed();
  if (Array.isArray(value)) return { kind: "list", items: value.length, text };
  return { kind: types.isDate(value) ? "date" : (KINDS[typeof value] ?? typeof value), text };
}

module.exports = { previewsOf };
