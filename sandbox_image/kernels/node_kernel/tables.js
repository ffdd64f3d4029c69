// Turns what `console.table` takes into a table of plain values.
"use strict";

const { inspect, types } = require("node:util");

const { Array, Buffer, JSON, Map, Math, Number, Object, Set } = globalThis;
const DIGITS = 15;
const NEEDS_MORE_DIGITS = 1e13; // for its cents
const MOST_ROWS = 100;
const MOST_COLUMNS = 100;
const LONGEST_CELL = 500;
const LARGEST_TABLE = 90_000; // bytes of JSON, since a result or a saved chat holds them all

const isAnObject = (value) => typeof value === "object" && value !== null;
const isARow = (value) => isAnObject(value) && !types.isDate(value);
const isARecord = (value) =>
  isAnObject(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value));
const isRows = (value) =>
  Array.isArray(value) && value.length > 0 && value.slice(0, MOST_ROWS).every(isARecord);
const isTabular = (value) => Array.isArray(value) || types.isMap(value) || isARecord(value);

/** Its columns, each made when it is asked for. Keys make a column that has no name. */
function byColumn(value, chosen) {
  const isAList = Array.isArray(value) || types.isSet(value);
  const all = isAList ? Array.from(value) : types.isMap(value) ? [...value] : Object.entries(value);
  const rows = isAList ? all : all.map((each) => each[1]);
  const records = rows.map((row) => (isARow(row) ? row : { value: row }));
  const fields = Array.isArray(chosen) ? chosen : columnsOf(records, value.columns);
  const keys = isAList ? [] : [""];
  return {
    names: [...keys, ...fields.map((name) => asText(`${name}`))],
    fields,
    count: all.length,
    mostShown: keys.length + MOST_COLUMNS,
    column: (at, end) =>
      at < keys.length
        ? all.slice(0, end).map(([key]) => key)
        : records.slice(0, end).map((row) => row[fields[at - keys.length]]),
  };
}

/** As the host's `Table`. */
function firstRows({ names, count, mostShown, column }) {
  const shown = names.slice(0, mostShown);
  const cells = shown.map((_, at) => column(at, MOST_ROWS).map(plain));
  const length = Math.min(count, MOST_ROWS);
  let rows = Array.from({ length }, (_, at) => cells.map((each) => each[at]));
  while (Buffer.byteLength(JSON.stringify(rows)) > LARGEST_TABLE)
    rows = rows.slice(0, rows.length >> 1);
  return { columns: shown, rows, total_rows: count, total_columns: names.length };
}

function columnsOf(rows, order) {
  const present = new Set();
  for (const row of rows) for (const name of Object.keys(row ?? {})) present.add(name);
  return [
    ...new Set([
      ...(Array.isArray(order) ? order.filter((name) => present.has(name)) : []),
      ...present,
    ]),
  ];
}

/** NaN is spelt out, since here it stands for a mistake and not for a blank. */
function plain(cell) {
  if (cell === undefined || cell === null) return null;
  return typeof cell === "boolean" || Number.isFinite(cell) ? cell : asText(textOf(cell));
}

/** `options` are those of `inspect`. */
function textOf(cell, options = {}) {
  if (typeof cell === "string" || typeof cell === "bigint") return `${cell}`;
  if (types.isDate(cell) && !Number.isNaN(+cell)) {
    return cell
      .toISOString()
      .replace(/(T00:00:00)?\.000Z$|Z$/, "")
      .replace("T", " ");
  }
  const hasOwnText =
    isARow(cell) && !isTabular(cell) && cell.toString !== Object.prototype.toString;
  return hasOwnText ? `${cell}` : inspect(cell, { breakLength: Infinity, ...options });
}

function asText(text) {
  return (text.length <= LONGEST_CELL ? text : `${text.slice(0, LONGEST_CELL)}…`).toWellFormed();
}

/** Without the noise in numbers such as 0.30000000000000004, as deep as a table looks. */
function withoutNoise(value, depth = 2) {
  if (typeof value === "number") {
    return Math.abs(value) < NEEDS_MORE_DIGITS ? Number(value.toPrecision(DIGITS)) : value;
  }
  if (!depth || !isAnObject(value)) return value;
  const inner = (part) => withoutNoise(part, depth - 1);
  const pairs = (entries) => entries.map(([key, part]) => [key, inner(part)]);
  if (value instanceof Map) return new Map(pairs([...value]));
  if (Array.isArray(value)) return value.map(inner);
  const entries = Object.entries(value);
  return entries.length ? Object.fromEntries(pairs(entries)) : value;
}

module.exports = {
  byColumn,
  columnsOf,
  firstRows,
  isARecord,
  isRows,
  isTabular,
  textOf,
  withoutNoise,
};
