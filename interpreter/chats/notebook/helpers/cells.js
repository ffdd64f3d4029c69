// Runs a notebook's cells with the sandbox's own evaluator. Each comes as a line of JSON.
"use strict";

const fs = require("node:fs");
const attachments = require("./attachments");
const { Display } = require("./display");
const evaluator = require("./evaluator");
const { readRequest } = require("./requests");

const { JSON, Map, Object, process, setImmediate } = globalThis;
const TYPES = {
  "vega-lite": "application/vnd.vegalite.v5+json",
  plotly: "application/vnd.plotly.v1+json",
};

const send = (message) => process.stdout.write(`\0${JSON.stringify(message)}\n`);
const display = new Display((kind, json) =>
  send({ chart: { [TYPES[kind]]: JSON.parse(json), "text/plain": "A chart" } }),
);

function run({ name, code, tables }) {
  const files = Object.entries(tables).map(([variable, table]) => [
    variable,
    { ...table, read: () => fs.readFileSync(table.version) },
  ]);
  attachments.offer(new Map(files), evaluator.lexicalNames);
  display.begin({ printsInFull: true });
  evaluator.evaluate(code, {
    name,
    onEnd(ending) {
      send({ name, ...ending });
      setImmediate(run, readRequest(0));
    },
  });
}

evaluator.start(display);
setImmediate(run, readRequest(0));
