// What a block shows besides text: its tables and its charts.
"use strict";

const { inspect } = require("node:util");

const { Array, JSON, console } = globalThis;
const LONGEST_TEXT = 10_000;
const LONGEST_VALUE = 100_000;
const MOST_TABLES = 100;
const MOST_ROWS_PRINTED = 256;

// Only a block that shows an object pays for loading these.
const charts = () => require("./charts");
const tables = () => require("./tables");

class Display {
  tables = [];
  /** What each of the block's outputs has shown besides text, if it is to keep its value. */
  shown = [];
  #drawChart;
  #options = {};
  #printTable = console.table;

  /** `drawChart` gets `vega-lite` or `plotly`, and the specification as JSON. */
  constructor(drawChart) {
    this.#drawChart = drawChart;
  }

  provide() {
    globalThis.display = (...values) => values.forEach((value) => this.#show(value));
    console.table = (rows, columns) => {
      this.#takeTable(rows, columns);
      this.#print(rows, columns);
    };
    const log = console.log;
    console.log = (...values) => {
      this.#keep(values.length > 1 ? values.filter((each) => typeof each !== "string") : values);
      log(...values);
    };
  }

  /** The block's one value in a list, or an empty list. */
  get onlyValue() {
    return this.shown.length === 1 && this.shown[0].length === 1 ? this.shown[0] : [];
  }

  begin(options) {
    [this.tables, this.shown, this.#options] = [[], [], options];
  }

  /** Shows the last expression's value, and returns the text that stands for it. */
  present(value) {
    this.#keep([value]);
    if (typeof value === "object") {
      if (this.#takeChart(value, false)) return null;
      if (tables().isRows(value)) this.#takeTable(value);
    }
    const { fullOutput, printsInFull } = this.#options;
    if (fullOutput) return inspect(value, { maxArrayLength: null, maxStringLength: null });
    if (!printsInFull) return shorten(inspect(value));
    const text = inspect(value, { maxArrayLength: MOST_ROWS_PRINTED, maxStringLength: null });
    return shorten(text, LONGEST_VALUE);
  }

  #keep(values) {
    if (this.#options.keepsItsValue && this.shown.length < 2) this.shown.push(values);
  }

  #show(value) {
    if (this.#takeChart(value, true)) return;
    if (!tables().isTabular(value)) return console.log(value);
    this.#takeTable(value);
    const isLong =
      Array.isArray(value) && value.length > MOST_ROWS_PRINTED && !this.#options.fullOutput;
    const rows = isLong ? value.slice(0, MOST_ROWS_PRINTED) : value;
    this.#print(rows, tables().isRows(value) && tables().columnsOf(rows, value.columns));
    if (isLong) console.log(`... and ${value.length - MOST_ROWS_PRINTED} more rows`);
  }

  #print(rows, columns) {
    const printed = this.#options.printsInFull ? tables().withoutNoise(rows) : rows;
    this.#printTable(printed, Array.isArray(columns) ? columns : undefined);
  }

  #takeChart(value, isDisplayed) {
    const chart = charts().chartIn(value, isDisplayed);
    // Even if it is not wanted, a block that is run again must fail where it did.
    if (chart) this.#drawChart(chart.kind, chart.json, this.#options.draws);
    return Boolean(chart);
  }

  #takeTable(value, columns) {
    if (!this.#options.draws || this.tables.length === MOST_TABLES) return;
    const all = value && typeof value === "object" && tables().byColumn(value, columns);
    if (!all?.count) return;
    const table = { ...tables().firstRows(all), whole: this.#writeWhole(all) };
    const text = JSON.stringify(table);
    if (this.tables.some((other) => JSON.stringify(other) === text)) return;
    this.tables.push(table);
    this.#options.roomForRows -= table.whole?.size ?? 0;
  }

  #writeWhole(all) {
    const room = this.#options.roomForRows;
    try {
      return room > 0 ? require("./arrow_stream").write(all, room) : null;
    } catch {
      return null; // its first rows are still shown
    }
  }
}

function shorten(text, longest = LONGEST_TEXT) {
  if (text.length <= longest) return text;
  return `${text.slice(0, longest / 2)}\n[...]\n${text.slice(-longest / 2)}`;
}

module.exports = { Display, shorten };
