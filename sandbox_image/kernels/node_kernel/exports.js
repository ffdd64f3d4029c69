// Writes a value in the form that the host's `interchange` package reads.
"use strict";

const fs = require("node:fs");
const { types } = require("node:util");
const { byColumn, isARecord } = require("./tables");

const { Array, ArrayBuffer, BigInt, Buffer, Error, JSON, Number, Object, RangeError } = globalThis;
const SIGNATURE = "LCIVAL01";
const COUNTED = ["range", [null], 0, 1];

class Refusal extends Error {}

/** Reports the file's size, or why there is none. */
function write(value, path, room) {
  const parts = [];
  try {
    const node = isATable(value) ? frame(byColumn(value, value.length ? null : value.columns), parts) : plain(value);
    parts.push(Buffer.from(JSON.stringify(node)));
  } catch (error) {
    if (error instanceof Refusal) return { refusal: error.message };
    if (error instanceof RangeError) return { refusal: "holds itself, or is too large" };
    throw error;
  }
  const pieces = [Buffer.from(SIGNATURE), ...parts.flatMap((part) => [lengthOf(part), part])];
  const size = pieces.reduce((sum, piece) => sum + piece.length, 0);
  if (size > room) return { refusal: "is too large", is_too_large: true };
  fs.mkdirSync(require("node:path").dirname(path), { recursive: true });
  fs.writeFileSync(path, "");
  for (const piece of pieces) fs.appendFileSync(path, piece);
  return { size };
}

const isACell = (value) => Object(value) !== value || types.isDate(value);
const isARow = (value) => isARecord(value) && Object.values(value).every(isACell);
const isATable = (value) =>
  Array.isArray(value) && (value.length > 0 || Array.isArray(value.columns)) && value.every(isARow);

function lengthOf(part) {
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(part.length));
  return length;
}

function frame({ fields, column: cellsOf }, parts) {
  const columns = fields.map((_, at) => column(cellsOf(at), parts));
  const index = columns.length ? COUNTED : ["level", [null], ["objects", []], null];
  return { frame: [columns, ["level", [null], column(fields, parts), null], index] };
}

function column(given, parts) {
  const arrow = require("@uwdata/flechette");
  const { isWhole } = require("./arrow_stream");
  const cells = given.map((cell) => cell ?? null);
  const all = (test) => cells.every((cell) => cell === null || test(cell));
  const add = (values, type, ...node) => {
    const table = arrow.tableFromColumns({ "": arrow.columnFromArray(values, type) });
    parts.push(arrow.tableToIPC(table, { format: "stream" }));
    return node;
  };
  const filled = (blank) => cells.map((cell) => cell ?? blank);
  const masked = (node) =>
    cells.includes(null)
      ? ["masked", node, add(cells.map((cell) => cell === null), arrow.bool(), "numpy", "bool")]
      : node;
  if (all(() => false)) return ["objects", cells];
  if (all((cell) => typeof cell === "boolean"))
    return masked(add(filled(false), arrow.bool(), "numpy", "bool"));
  if (all(isWhole)) return masked(add(filled(0), arrow.int64(), "numpy", "int64"));
  if (all((cell) => typeof cell === "number"))
    return add(filled(NaN), arrow.float64(), "numpy", "float64");
  if (all(types.isDate)) {
    const noTime = -(2n ** 63n);
    const times = cells.map((cell) => (cell === null || Number.isNaN(+cell) ? noTime : +cell));
    return add(times, arrow.int64(), "numpy", "datetime64[ms]");
  }
  if (all((cell) => typeof cell === "string" && cell.isWellFormed()))
    return add(cells, arrow.utf8(), "text", "str");
  return ["objects", cells.map(plain)];
}

function plain(value) {
  if (value === undefined || value === null) return null;
  if (typeof value === "number") return Number.isFinite(value) ? value : { float: `${value}` };
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "bigint") return { int: value.toString(16) };
  if (types.isDate(value))
    return Number.isNaN(+value) ? null : { datetime: [value.toISOString().slice(0, -1), null] };
  if (Buffer.isBuffer(value)) return { bytes: value.toString("base64") };
  if (Array.isArray(value) || types.isSet(value) || ArrayBuffer.isView(value))
    return Array.from(value, plain);
  if (types.isMap(value)) return { dict: [plain([...value.keys()]), plain([...value.values()])] };
  if (isARecord(value)) return { dict: [Object.keys(value), plain(Object.values(value))] };
  const kind = typeof value === "object" ? value.constructor?.name : typeof value;
  throw new Refusal(`has a value of type ${kind}, which is not plain data`);
}

module.exports = { write };
