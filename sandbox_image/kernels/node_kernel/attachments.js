// Gives each attached table a variable: an array of row objects, made when it is first used.
"use strict";

const { BigInt, Date, JSON, Map, Object, Set, console } = globalThis;
const CONVERSIONS = { date: (milliseconds) => new Date(milliseconds), bigint: BigInt };

/** By variable. A `version` changes when the file is attached again. */
const known = new Map();
/** The files that the present block has required. */
const required = new Set();

/**
 * `tables` has each variable's `version`, a `read` that gives what Python's `rows` writes, and
 * its `file` if it is the only table there.
 */
function offer(tables, lexicalNames) {
  required.clear();
  for (const name of [...known.keys()].filter((each) => !tables.has(each))) {
    known.delete(name);
    delete globalThis[name];
  }
  const taken = tables.size > known.size ? lexicalNames() : [];
  for (const [name, { version, read, file }] of tables) {
    const isTheCodesOwn = !known.has(name) && (name in globalThis || taken.includes(name));
    if (isTheCodesOwn) continue;
    if (known.get(name)?.version !== version) expect(name, version);
    Object.assign(known.get(name), { read, file });
  }
}

function expect(name, version) {
  const table = { version, isUnused: true };
  const keep = (value) => {
    table.isUnused = false;
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
    return value;
  };
  known.set(name, table);
  const get = () => keep(rowsIn(table.read(), name));
  Object.defineProperty(globalThis, name, { get, set: keep, configurable: true });
  return true;
}

/** The first line describes the columns. Each further one has some rows, column by column. */
function rowsIn(data, name) {
  let start = 0;
  const nextLine = () =>
    JSON.parse(data.toString("utf8", start, (start = data.indexOf("\n", start) + 1)));
  const { columns, kinds, notes } = nextLine();
  const blank = Object.fromEntries(columns.map((column) => [column, null]));
  const rows = [];
  while (start < data.length) {
    const first = rows.length;
    nextLine().forEach((cells, at) => {
      const [column, convert] = [columns[at], CONVERSIONS[kinds[at]]];
      cells.forEach((cell, offset) => {
        const row = (rows[first + offset] ??= { ...blank });
        row[column] = convert && cell !== null ? convert(cell) : cell;
      });
    });
  }
  for (const note of notes) console.error(`In ${name}, ${note}`);
  return withColumns(rows, columns);
}

/** As d3 has it. An object lists a name such as 2024 before the others. */
function withColumns(rows, columns) {
  return Object.defineProperty(rows, "columns", {
    value: columns,
    writable: true,
    configurable: true,
  });
}

/** Small models `require` a CSV file, which could otherwise only fail. Undefined for any other name. */
function tableIn(specifier) {
  const file = `${specifier}`.replace(/^(\.|\/work)\//, "");
  const [name, table] = [...known].find(([, each]) => each.file === file) ?? [];
  if (!table || file.endsWith(".json")) return undefined;
  required.add(file);
  return rowsIn(table.read(), name);
}

module.exports = {
  expect,
  offer,
  required,
  tableIn,
  withColumns,
  isATable: (name) => known.has(name),
  isUnused: (name) => Boolean(known.get(name)?.isUnused),
  versions: () => new Map([...known].map(([name, { version }]) => [name, version])),
};
