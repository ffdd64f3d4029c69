// Gives each attached table a variable: an array of row objects, made when it is first used.
"use strict";

const { BigInt, Date, JSON, Map, Object, console } = globalThis;
const CONVERSIONS = { date: (milliseconds) => new Date(milliseconds), bigint: BigInt };

/** By variable. A `version` changes when the file is attached again. */
const known = new Map();

/** `tables` has each variable's `version`, and a `read` that gives what Python's `rows` writes. */
function offer(tables, lexicalNames) {
  for (const name of [...known.keys()].filter((each) => !tables.has(each))) {
    known.delete(name);
    delete globalThis[name];
  }
  const taken = tables.size > known.size ? lexicalNames() : [];
  for (const [name, { version, read }] of tables) {
    const isTheCodesOwn = !known.has(name) && (name in globalThis || taken.includes(name));
    if (isTheCodesOwn) continue;
    if (known.get(name)?.version !== version) expect(name, version);
    known.get(name).read = read;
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
  const nextLine = () => JSON.parse(data.toString("utf8", start, (start = data.indexOf("\n", start) + 1)));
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
  // As d3 has it. An object lists a name such as 2024 before the others.
  return Object.defineProperty(rows, "columns", { value: columns, writable: true });
}

module.exports = {
  expect,
  offer,
  isATable: (name) => known.has(name),
  isUnused: (name) => Boolean(known.get(name)?.isUnused),
  versions: () => new Map([...known].map(([name, { version }]) => [name, version])),
};
