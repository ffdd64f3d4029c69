// Writes all the rows of a table in the one form that the host reads: Arrow, in plain types.
"use strict";

const { createHash } = require("node:crypto");
const fs = require("node:fs");
const { types } = require("node:util");
const arrow = require("@uwdata/flechette");
const { textOf } = require("./tables");

const { BigInt, Math, Number, process } = globalThis;
const FOLDER = "/tmp/.cache/rows";
const COPIES = 4; // it is in memory as values, as columns, as a stream and as a file
const IN_FULL = { depth: null, compact: true, maxArrayLength: null, maxStringLength: null };
const BYTES_OF_A_CELL = 8;
const MILLISECONDS_OF_A_DAY = 86_400_000;

/** Gives the size and the digest of the file, which is named for that. Null if it is too large. */
function write({ names, count, column }, room) {
  room = Math.min(room, process.availableMemory() / COPIES);
  if (count * names.length * BYTES_OF_A_CELL > room) return null;
  const columns = [];
  for (const [at, name] of names.entries()) {
    const [values, type] = typed(column(at).map((cell) => cell ?? null));
    room -= values.reduce((sum, cell) => sum + (cell?.length ?? 0) + BYTES_OF_A_CELL, 0);
    if (room < 0) return null;
    columns.push([name, arrow.columnFromArray(values, type)]);
  }
  const data = arrow.tableToIPC(arrow.tableFromColumns(columns), { format: "stream" });
  const digest = createHash("sha256").update(data).digest("hex");
  fs.mkdirSync(FOLDER, { recursive: true });
  fs.writeFileSync(`${FOLDER}/${digest}`, data);
  return { size: data.length, digest };
}

const isWhole = (cell) =>
  Number.isSafeInteger(cell) || (typeof cell === "bigint" && BigInt.asIntN(64, cell) === cell);
const isATime = (cell) => types.isDate(cell) && !Number.isNaN(+cell);

/** What has no plain type that holds it exactly becomes text. */
function typed(cells) {
  const all = (test) => cells.every((cell) => cell === null || test(cell));
  if (all((cell) => typeof cell === "boolean")) return [cells, arrow.bool()];
  if (all(isWhole)) return [cells, arrow.int64()];
  if (all((cell) => typeof cell === "number")) return [cells, arrow.float64()];
  if (all(isATime)) {
    const areDays = all((cell) => cell % MILLISECONDS_OF_A_DAY === 0);
    return [cells, areDays ? arrow.dateDay() : arrow.timestamp(arrow.TimeUnit.MICROSECOND)];
  }
  const text = (cell) => textOf(cell, IN_FULL).toWellFormed();
  return [cells.map((cell) => (cell === null ? null : text(cell))), arrow.utf8()];
}

module.exports = { isWhole, write };
